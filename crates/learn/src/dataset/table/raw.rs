//! The cells of a user's table, before anything is known about what they mean.

use std::path::{Path, PathBuf};

use fliplab_core::error::{Error, Result, ResultExt, bail};
use fliplab_core::feature::MAX_COLUMNS;
use fliplab_core::text::{
    DecimalMark, LineReader, NumberParser, SEARCHED_LINES, normalize, normalize_name,
};
use fliplab_core::{disk, memory, stats};
use polars::prelude::{Column, DataFrame, DataType, PolarsError, PolarsResult};

use super::layout::{Layout, MISSING};
use super::spec::TableSpec;
use super::text::{FrameWithLines, delimited, fixed_width};
use crate::dataset::parquet::{self, ParquetFile};

const READING: &str = "reading the table";

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Cell {
    Missing,
    /// A fraction from a Parquet file, which needs no guess at its decimal mark.
    Number(f64),
    Text(String),
}

impl Cell {
    fn of(text: Option<&str>) -> Self {
        let text = text.unwrap_or_default().trim();
        let is_missing =
            text.is_empty() || MISSING.iter().any(|word| word.eq_ignore_ascii_case(text));
        if is_missing { Self::Missing } else { Self::Text(text.to_owned()) }
    }

    /// Equal for cells that name the same group.
    pub(super) fn identity(&self) -> Option<String> {
        match self {
            Self::Missing => None,
            Self::Text(word) => Some(normalize(word)),
            Self::Number(number) => Some(number.to_string()),
        }
    }

    pub(super) fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

pub(super) struct RawTable {
    file: String,
    /// The rows, file by file. Only a folder has several, and all have the same columns.
    parts: Vec<(String, DataFrame)>,
    /// The name of each column, as written and normalised. Names need not be unique.
    names: Vec<(String, String)>,
    /// The line of each row. A Parquet file has none.
    lines: Vec<usize>,
    separator: u8,
    /// Notices for the user on how the file was read.
    pub(super) notices: Vec<String>,
}

impl RawTable {
    /// The `wanted` column names distinguish the header from a title.
    pub(super) fn read(spec: &TableSpec, wanted: &[String]) -> Result<Self> {
        let path: &Path = &spec.file;
        if path.is_dir() || parquet::is_parquet(path) {
            return Self::of_parquet(path, wanted.len());
        }

        let size = std::fs::metadata(path).cannot("read", path)?.len() as f64;
        let mut text = LineReader::open(path)?;
        let top = text.peek(SEARCHED_LINES)?;
        // The later half of these lines is less likely to include titles.
        let lengths =
            Vec::from_iter(top[top.len() / 2..].iter().map(|line| line.len() as f64 + 1.0));
        let ensure_memory = |names: &[String]| {
            check_size(names).in_file(path)?;
            let rows = size / stats::mean(&lengths).max(names.len() as f64);
            memory::ensure(size + bytes_to_read(rows, names.len(), wanted.len()), READING)
        };

        if let (Some(names), Some(widths)) = (&spec.columns, &spec.widths) {
            ensure_memory(names)?;
            return Ok(Self::new(path, fixed_width(text, widths, names.len())?, names));
        }

        let layout = match &spec.columns {
            Some(names) => Layout::with_names(top, names),
            None => Layout::with_header(top, wanted),
        };
        ensure_memory(&layout.names)?;

        let mut notices = layout.notices(top, &path.display().to_string());
        let table = Self::new(path, delimited(text, &layout, &mut notices)?, &layout.names);
        Ok(Self { separator: layout.separator, notices, ..table })
    }

    /// Reads a Parquet file or a folder of them. `used` is the number of columns that are needed.
    fn of_parquet(path: &Path, used: usize) -> Result<Self> {
        let files = if path.is_dir() { disk::parquet_files(path)? } else { vec![path.to_owned()] };
        let need = |file: &PathBuf| {
            let (rows, columns) = ParquetFile::open(file)?.shape();
            Ok(bytes_to_read(rows as f64, columns, used))
        };
        memory::ensure(files.iter().map(need).sum::<Result<f64>>()?, READING)?;

        let (mut parts, mut first) = (Vec::new(), None);
        for file in files {
            let mut frame = ParquetFile::open(&file)?.read()?;
            add_partitions(&mut frame, file.strip_prefix(path).unwrap_or(&file)).in_file(&file)?;
            let columns = Vec::from_iter(frame.columns().iter().map(|c| c.name().to_string()));
            check_size(&columns).in_file(&file)?;

            let (names, other) = first.get_or_insert_with(|| (columns, file.clone()));
            let differ = |_| Error::new(format!("this part lacks a column of {}", other.display()));
            let frame = frame.select(names.iter()).map_err(differ).in_file(&file)?;
            parts.push((file.display().to_string(), frame));
        }

        let names = first.map(|(names, _)| names).unwrap_or_default();
        Ok(Self { parts, ..Self::new(path, FrameWithLines::default(), &names) })
    }

    fn new(path: &Path, (frame, lines): FrameWithLines, names: &[String]) -> Self {
        let names = names.iter().map(|name| (name.clone(), normalize_name(name))).collect();
        let file = path.display().to_string();
        let parts = vec![(file.clone(), frame)];
        Self { file, parts, names, lines, separator: b',', notices: Vec::new() }
    }

    fn frames(&self) -> impl Iterator<Item = &DataFrame> {
        self.parts.iter().map(|(_, frame)| frame)
    }

    pub(super) fn height(&self) -> usize {
        self.frames().map(DataFrame::height).sum()
    }

    pub(super) fn place(&self, mut row: usize) -> String {
        if let Some(line) = self.lines.get(row) {
            return format!("{}:{line}", self.file);
        }
        for (file, frame) in &self.parts {
            if row < frame.height() {
                return format!("{file}, row {}", row + 1);
            }
            row -= frame.height();
        }
        self.file.clone()
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.columns_named(name).len() == 1
    }

    /// The columns with exactly this name, or else those whose normalised name matches.
    fn columns_named(&self, name: &str) -> Vec<usize> {
        let all = 0..self.names.len();
        let exact: Vec<usize> = all.clone().filter(|&at| self.names[at].0 == name).collect();
        if !exact.is_empty() {
            return exact;
        }
        let normalized = normalize_name(name);
        all.filter(|&at| self.names[at].1 == normalized).collect()
    }

    pub(super) fn column(&self, name: &str) -> Result<Vec<Cell>> {
        let names = || self.names.iter().map(|(name, _)| name);
        let unknown = || Error::unknown("column", name, names());
        let found = match self.columns_named(name)[..] {
            [at] => self.frames().try_fold(Vec::new(), |mut all, frame| {
                let column = &frame.columns()[at];
                all.append(&mut cells(column).map_err(|_| {
                    let kind = column.dtype();
                    Error::new(format!("column `{name}` holds {kind}, not numbers or words"))
                })?);
                Ok(all)
            }),
            [] if names().all(|name| NumberParser::is_number(name)) => {
                Err(Error::new("the table has no header")
                    .help("name its columns in `table.columns`"))
            }
            [] if names().all(|name| name.is_ascii()) => Err(unknown()),
            [] => Err(unknown().help(
                "If its names come out garbled, the file is too short to tell its encoding: save \
                 it as UTF-8.",
            )),
            _ => Err(Error::new(format!("the table has several columns named `{name}`"))),
        };
        found.map_err(|error| error.at(&self.file))
    }

    /// The parser for this file's numbers. If no cell settles the decimal mark, the usual mark for
    /// the separator applies, unless the other mark appears.
    pub(super) fn numbers(&self, stated: Option<DecimalMark>) -> NumberParser {
        let columns = || self.frames().flat_map(DataFrame::columns).filter_map(Column::try_str);
        let texts = || columns().flat_map(|column| column.iter().flatten().map(str::trim));

        let (usual, other) = match self.separator {
            b';' => (DecimalMark::Comma, '.'),
            _ => (DecimalMark::Point, ','),
        };

        let has_other = texts().any(|text| text.contains(other) && NumberParser::is_number(text));
        NumberParser::of(stated, texts()).or(Some(usual).filter(|_| !has_other))
    }
}

/// Adds a column for each folder `NAME=VALUE` on the way to a `part`, as Hive lays a table out.
fn add_partitions(frame: &mut DataFrame, part: &Path) -> Result<()> {
    let folders = part.parent().into_iter().flatten().filter_map(|folder| folder.to_str());
    for folder in folders.filter(|folder| folder.contains('=')) {
        // The name is percent-encoded as in a URL, but `+` and `&` are literal.
        let query = folder.replace('+', "%2B").replace('&', "%26");
        for (name, value) in form_urlencoded::parse(query.as_bytes()) {
            if frame.column(&name).is_err() {
                let value = Some(&*value).filter(|value| *value != "__HIVE_DEFAULT_PARTITION__");
                let column = Column::new((*name).into(), vec![value; frame.height()]);
                frame.with_column(column).map_err(Error::new)?;
            }
        }
    }
    Ok(())
}

/// The peak memory while a table is read: a view of each cell, and a copy of the `used` columns.
fn bytes_to_read(rows: f64, columns: usize, used: usize) -> f64 {
    rows * (16 * columns + 33 * used + 170) as f64
}

fn check_size(names: &[String]) -> Result<()> {
    match names.len() {
        0 => bail!("the table is empty"),
        n if n > MAX_COLUMNS => bail!("the table has {n} columns, past the limit of {MAX_COLUMNS}"),
        _ => Ok(()),
    }
}

/// Each value as a CSV file would have it, so that a narrow float's 0.1 is 0.1.
fn cells(column: &Column) -> PolarsResult<Vec<Cell>> {
    // Some writers store text as bytes. The cast would make any other bytes look alike.
    if let Ok(bytes) = column.binary()
        && bytes.iter().flatten().any(|value| str::from_utf8(value).is_err())
    {
        return Err(PolarsError::InvalidOperation("raw bytes are no text".into()));
    }

    let is_fraction =
        column.dtype().is_float() || matches!(column.dtype(), DataType::Decimal(_, 1..));
    let cell = |text: Option<&str>| match text.filter(|_| is_fraction).map(str::parse::<f64>) {
        Some(Ok(number)) if !number.is_nan() => Cell::Number(number),
        _ => Cell::of(text),
    };
    Ok(column.cast(&DataType::String)?.str()?.iter().map(cell).collect())
}
