//! The cells of a user's table, before anything is known about what they mean.

use std::path::{Path, PathBuf};

use fliplab_core::error::{Error, Result, ResultExt, bail};
use fliplab_core::feature::MAX_COLUMNS;
use fliplab_core::record::GameFile;
use fliplab_core::text::{
    DecimalMark, Layout, NumberParser, SEARCHED_LINES, ensure_width, is_missing, normalize,
    normalize_name,
};
use fliplab_core::{disk, memory, stats};
use polars::prelude::{Column, DataFrame, DataType, PolarsResult};

use super::spec::TableSpec;
use crate::dataset::columns::{Batch, delimited, fixed_width, plain_text};
use crate::dataset::parquet::{self, ParquetFile};

/// The memory that a table in JSON takes for each byte of its file.
const BYTES_PER_JSON_BYTE: f64 = 12.0;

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
        if is_missing(text) { Self::Missing } else { Self::Text(text.to_owned()) }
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
    /// All have the same columns.
    batches: Vec<Batch>,
    /// The name of each column, as written and normalised. Names need not be unique.
    names: Vec<(String, String)>,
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
        let file = GameFile::open(path)?;
        if spec.columns.is_none() && path.is_file() && file.is_json() {
            memory::ensure(size * BYTES_PER_JSON_BYTE, READING)?;
            let notices = Vec::from_iter(file.json_titles().notice(&file.name));
            return Ok(Self { notices, ..Self::new(path, vec![Batch::of_json(file)?])? });
        }

        let mut text = file.text();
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
            return Self::new(path, vec![fixed_width(text, widths, names)?]);
        }

        let layout = match &spec.columns {
            Some(names) => Layout::with_names(top, names),
            None => Layout::with_header(top, wanted),
        };
        ensure_memory(&layout.names)?;

        let mut notices = layout.notices(top, &path.display().to_string());
        let mut batches = Vec::new();
        notices.extend(delimited(text, &layout, |batch| {
            batches.push(batch);
            Ok(())
        })?);
        Ok(Self { separator: layout.separator, notices, ..Self::new(path, batches)? })
    }

    /// Reads a Parquet file or a folder of them. `used` is the number of columns that are needed.
    fn of_parquet(path: &Path, used: usize) -> Result<Self> {
        let files = if path.is_dir() { disk::parquet_files(path)? } else { vec![path.to_owned()] };
        let need = |file: &PathBuf| {
            let (rows, columns) = ParquetFile::open(file)?.shape();
            Ok(bytes_to_read(rows as f64, columns, used))
        };
        memory::ensure(files.iter().map(need).sum::<Result<f64>>()?, READING)?;

        let mut batches = Vec::<Batch>::new();
        for file in files {
            let folders = file.strip_prefix(path).ok().and_then(Path::parent);
            let folders = folders.unwrap_or(Path::new(""));
            let mut batch = Batch::of_parquet(ParquetFile::open(&file)?, folders)?;
            if let Some(Batch { names, file: first, .. }) = batches.first() {
                let differ = |_| Error::new(format!("this part lacks a column of {first}"));
                batch.frame = batch.frame.select(names.iter()).map_err(differ).in_file(&file)?;
                batch.names = names.clone();
            }
            batches.push(batch);
        }
        Self::new(path, batches)
    }

    /// Fails unless every row has a cell for each column.
    fn new(path: &Path, batches: Vec<Batch>) -> Result<Self> {
        let names = batches.first().map(|batch| batch.names.clone()).unwrap_or_default();
        check_size(&names).in_file(path)?;
        for batch in &batches {
            for (place, width) in (0..batch.frame.height()).map(|row| batch.shape(row)) {
                ensure_width(width, names.len())
                    .map_err(|error| error.at(place.within(&batch.file)))?;
            }
        }

        let names = names.iter().map(|name| (name.clone(), normalize_name(name))).collect();
        let file = path.display().to_string();
        Ok(Self { file, batches, names, separator: b',', notices: Vec::new() })
    }

    fn frames(&self) -> impl Iterator<Item = &DataFrame> {
        self.batches.iter().map(|batch| &batch.frame)
    }

    pub(super) fn height(&self) -> usize {
        self.frames().map(DataFrame::height).sum()
    }

    pub(super) fn place(&self, mut row: usize) -> String {
        for batch in &self.batches {
            if row < batch.frame.height() {
                return batch.shape(row).0.within(&batch.file);
            }
            row -= batch.frame.height();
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

fn cells(column: &Column) -> PolarsResult<Vec<Cell>> {
    let is_fraction =
        column.dtype().is_float() || matches!(column.dtype(), DataType::Decimal(_, 1..));
    let cell = |text: Option<&str>| match text.filter(|_| is_fraction).map(str::parse::<f64>) {
        Some(Ok(number)) if !number.is_nan() => Cell::Number(number),
        _ => Cell::of(text),
    };
    Ok(plain_text(column)?.iter().map(cell).collect())
}
