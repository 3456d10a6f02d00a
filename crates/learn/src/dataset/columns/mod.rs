//! The one reader of files with named columns: CSV, Parquet and JSON. Tables keep its data frames,
//! and games and positions go through their rows.

mod json;
mod parquet;
mod text;

use fliplab_core::error::{Error, Result};
use fliplab_core::record::{HeaderNames, NamedRows, Place};
use polars::prelude::{Column, DataFrame, PolarsError, PolarsResult, StringChunked};
use polars::prelude::{DataType, IntoColumn};

pub(super) use self::text::{delimited, fixed_width};

/// The rows that are turned into text at a time.
const ROWS_AT_ONCE: usize = 1 << 14;

/// Consecutive rows of one file.
pub(super) struct Batch {
    pub(super) file: String,
    /// As they are written. They need not differ, so the frame's columns may have others.
    pub(super) names: HeaderNames,
    pub(super) frame: DataFrame,
    /// The place of each row, and the number of its cells. Parquet needs neither.
    shapes: Vec<(Place, usize)>,
}

impl Batch {
    /// A frame of text, from the cells of each column.
    fn of_cells(
        file: &str,
        names: HeaderNames,
        cells: Vec<Vec<String>>,
        shapes: Vec<(Place, usize)>,
    ) -> Result<Self> {
        let column = |(at, cells): (usize, Vec<String>)| Column::new(at.to_string().into(), cells);
        let columns = cells.into_iter().enumerate().map(column).collect();
        let frame = DataFrame::new(shapes.len(), columns).map_err(Error::new)?;
        Ok(Self { file: file.to_owned(), names, frame, shapes })
    }

    /// The place of a row, and the number of cells that the file has in it.
    pub(super) fn shape(&self, row: usize) -> (Place, usize) {
        self.shapes.get(row).copied().unwrap_or((Place::Row(row + 1), self.names.len()))
    }

    /// Passes each row on as text.
    pub(super) fn push_to(&self, rows: &mut NamedRows) -> Result<()> {
        for first in (0..self.frame.height()).step_by(ROWS_AT_ONCE) {
            let frame = self.frame.slice(first as i64, ROWS_AT_ONCE);
            // A column of raw bytes can be no game, board or tag.
            let blank = |_| StringChunked::from_iter(vec![""; frame.height()]);
            let texts = frame.columns().iter().map(|column| as_text(column).unwrap_or_else(blank));
            let texts = Vec::from_iter(texts);

            let mut columns = Vec::from_iter(texts.iter().map(StringChunked::iter));
            let mut cells = Vec::new();
            for row in first..first + frame.height() {
                let (place, width) = self.shape(row);
                cells.clear();
                cells.extend(
                    columns
                        .iter_mut()
                        .map(|column| column.next().flatten().unwrap_or_default().trim()),
                );
                cells.resize(width, "");
                rows.push(&self.names, &cells, place)?;
            }
        }
        Ok(())
    }
}

/// Each value as a CSV file would have it, so that a narrow float's 0.1 is 0.1.
pub(super) fn plain_text(column: &Column) -> PolarsResult<StringChunked> {
    // Some writers store text as bytes. The cast would make any other bytes look alike.
    if let Ok(bytes) = column.binary()
        && bytes.iter().flatten().any(|value| str::from_utf8(value).is_err())
    {
        return Err(PolarsError::InvalidOperation("raw bytes are no text".into()));
    }
    Ok(column.cast(&DataType::String)?.str()?.clone())
}

/// Like [`plain_text`], and a list is its items in brackets.
fn as_text(column: &Column) -> PolarsResult<StringChunked> {
    let Ok(lists) = column.list() else { return plain_text(column) };
    let list = |row: usize| {
        let Some(items) = lists.get_as_series(row) else { return Ok(None) };
        let items = as_text(&items.into_column())?;
        Ok(Some(format!("[{}]", Vec::from_iter(items.iter().flatten()).join(", "))))
    };
    (0..lists.len()).map(list).collect()
}
