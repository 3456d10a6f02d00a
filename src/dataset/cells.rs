//! Reads the cells of an outside table, before anything is known about what they mean.

use super::{TableSpec, arrow, parquet};
use crate::error::{Error, Result, ResultExt};
use crate::feature::MOST_COLUMNS;
use crate::memory;
use crate::text::{DecimalMark, Delimited, Numbers, SEARCHED_LINES, Text, same_name};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Cell {
    Missing,
    Number(f64),
    Text(String),
}

impl Cell {
    pub(super) fn of(text: &str) -> Self {
        let missing = ["", "na", "n/a", "#n/a", "nan", "null"].iter().any(|word| word.eq_ignore_ascii_case(text));
        if missing { Self::Missing } else { Self::Text(text.to_owned()) }
    }

    pub(super) fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

pub(super) struct Cells {
    pub(super) columns: Vec<(String, Vec<Cell>)>,
    /// The place of each row; a Parquet file has only row numbers.
    places: Vec<String>,
    name: String,
    separator: char,
}

impl Cells {
    /// The header is told from a title by the `wanted` names in it.
    pub(super) fn read(spec: &TableSpec, wanted: &[String]) -> Result<Self> {
        let path = &spec.file;
        let mut cells =
            Self { columns: Vec::new(), places: Vec::new(), name: path.display().to_string(), separator: ',' };
        if parquet::is_parquet(path) {
            cells.columns = arrow::read_cells(path)?;
            return cells.check_width().map(|()| cells);
        }
        memory::ensure(std::fs::metadata(path).cannot("read", path)?.len() as f64 * 30.0, "reading the table")?;
        let mut text = Text::open(path)?;
        if let (Some(names), Some(widths)) = (&spec.columns, &spec.widths) {
            cells.name_columns(names)?;
            while let Some(line) = text.next_line()? {
                if !line.trim().is_empty() {
                    cells.push(cut(line.trim_end(), widths, names.len()), text.place())?;
                }
            }
            return Ok(cells);
        }
        let (separator, skip, names) = layout(text.peek(SEARCHED_LINES)?, spec.columns.as_deref(), wanted);
        cells.separator = separator;
        cells.name_columns(&names)?;
        let mut table = Delimited::new(text, separator, skip)?;
        while let Some(row) = table.next_row()? {
            cells.push(row, table.text.place())?;
        }
        Ok(cells)
    }

    fn name_columns(&mut self, names: &[String]) -> Result<()> {
        self.columns = names.iter().map(|name| (name.clone(), Vec::new())).collect();
        self.check_width()
    }

    fn check_width(&self) -> Result<()> {
        match self.columns.len() {
            0 => Err(Error::new("the table is empty").at(&self.name)),
            n if n > MOST_COLUMNS => {
                Err(Error::new(format!("the table has {n} columns, past the limit of {MOST_COLUMNS}")).at(&self.name))
            }
            _ => Ok(()),
        }
    }

    fn push(&mut self, row: Vec<String>, place: String) -> Result<()> {
        let width = self.columns.len();
        if row.len() < width || row[width..].iter().any(|extra| !extra.is_empty()) {
            let fault = if row.len() < width { "short" } else { "long" };
            let cause = format!("the row is too {fault}: it has {} cells, and the table {width} columns", row.len());
            return Err(Error::new(cause).at(place));
        }
        for ((_, cells), text) in self.columns.iter_mut().zip(&row) {
            cells.push(Cell::of(text));
        }
        self.places.push(place);
        Ok(())
    }

    pub(super) fn height(&self) -> usize {
        self.columns[0].1.len()
    }

    pub(super) fn place(&self, row: usize) -> String {
        self.places.get(row).cloned().unwrap_or_else(|| format!("{}, row {}", self.name, row + 1))
    }

    pub(super) fn column(&self, name: &str) -> Result<&[Cell]> {
        let named = |alike: fn(&str, &str) -> bool| {
            self.columns.iter().filter(|(other, _)| alike(other, name)).collect::<Vec<_>>()
        };
        let exact = named(|a, b| a == b);
        match (if exact.is_empty() { named(same_name) } else { exact })[..] {
            [(_, cells)] => Ok(cells),
            [] if self.columns.iter().all(|(name, _)| Numbers::is_number(name)) => {
                Err(Error::new("the table has no header").at(&self.name).help("name its columns in `table.columns`"))
            }
            [] => Err(Error::unknown("column", name, self.columns.iter().map(|(name, _)| name)).at(&self.name)),
            _ => Err(Error::new(format!("the table has several columns named `{name}`")).at(&self.name)),
        }
    }

    /// How this file writes numbers. Where no cell tells, the usual mark for its separator holds,
    /// unless the other mark appears.
    pub(super) fn numbers(&self, stated: Option<DecimalMark>) -> Numbers {
        let texts = || self.columns.iter().flat_map(|(_, cells)| cells).filter_map(Cell::text);
        let (usual, other) = if self.separator == ';' { (DecimalMark::Comma, '.') } else { (DecimalMark::Point, ',') };
        Numbers::of(stated, texts())
            .or(Some(usual).filter(|_| !texts().any(|text| text.contains(other) && Numbers::is_number(text))))
    }
}

/// The fields of a fixed-width line. A line that ends early has too few.
fn cut(line: &str, widths: &[usize], columns: usize) -> Vec<String> {
    let mut rest = line.chars();
    let mut fields = Vec::new();
    for (index, &width) in widths.iter().chain(&[usize::MAX]).take(columns).enumerate() {
        let field: String = rest.by_ref().take(if index + 1 == columns { usize::MAX } else { width }).collect();
        if !field.is_empty() {
            fields.push(field.trim().to_owned());
        }
    }
    fields
}

/// The separator, the number of lines above the first row, and the names of the columns.
fn layout(lines: &[String], given: Option<&[String]>, wanted: &[String]) -> (char, usize, Vec<String>) {
    let readings = Delimited::readings(lines);
    let filled = |row: &[String]| row.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
    if let Some(names) = given {
        let fitting = |rows: &Vec<Vec<String>>| rows.iter().filter(|row| filled(row) == names.len()).count();
        let (separator, rows) = readings
            .iter()
            .rev()
            .max_by_key(|(_, rows)| (fitting(rows), rows.iter().map(Vec::len).min()))
            .unwrap_or(&readings[0]);
        // Lines without any number are a title, or a header that `columns` replaces.
        let skip = rows.iter().position(|row| row.iter().any(|cell| Numbers::is_number(cell))).unwrap_or(0);
        return (*separator, skip, names.to_vec());
    }
    // The header is the first line with the most of the wanted names, and then with the most cells.
    let (mut best, mut most) = ((',', 0, Vec::new()), (0, 0));
    for (separator, rows) in readings {
        for (line, row) in rows.into_iter().enumerate() {
            let found = wanted.iter().filter(|name| row.iter().any(|cell| same_name(cell, name))).count();
            let width = if separator == ' ' { filled(&row).min(2) } else { filled(&row) };
            if (found, width) > most {
                (best, most) = ((separator, line + 1, row[..filled(&row)].to_vec()), (found, width));
            }
        }
    }
    best
}
