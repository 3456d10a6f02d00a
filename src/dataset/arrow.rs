//! Anyone's Parquet table, as cells. It is read as Arrow arrays, which can show a value of any type:
//! polars' own columns would take dates, decimals and the like only in a much larger build.

use std::fmt::Write;
use std::io::Cursor;
use std::path::Path;

use polars::prelude::{PolarsError, PolarsResult};
use polars_arrow::array::{Array, Int128Array, get_display};
use polars_arrow::datatypes::{ArrowDataType, Field};
use polars_parquet::read::{
    BasicDecompressor, ColumnChunkMetadata, PageReader, RowGroupMetadata, column_iter_to_arrays, infer_schema,
    read_metadata,
};

use super::cells::Cell;
use super::parquet::guarded;
use crate::error::{Context, Result};
use crate::memory;

pub(super) fn read_cells(path: &Path) -> Result<Vec<(String, Vec<Cell>)>> {
    let bytes = std::fs::read(path).cannot("read", path)?;
    let metadata = guarded(path, || read_metadata(&mut Cursor::new(&bytes)))?;
    let schema = guarded(path, || infer_schema(&metadata))?;
    memory::ensure(metadata.num_rows as f64 * schema.len() as f64 * size_of::<Cell>() as f64, "reading the table")?;
    let column = |field: &Field| {
        let mut column = Vec::new();
        for group in &metadata.row_groups {
            for array in arrays(&bytes, group, field)? {
                column.extend(cells(&*array));
            }
        }
        if column.len() != metadata.num_rows {
            return Err(PolarsError::ShapeMismatch("a column has another length than the table".into()));
        }
        Ok((field.name.to_string(), column))
    };
    guarded(path, || schema.iter_values().map(column).collect())
}

/// One column of one group of rows.
fn arrays(file: &[u8], group: &RowGroupMetadata, field: &Field) -> PolarsResult<Vec<Box<dyn Array>>> {
    let chunks: Vec<&ColumnChunkMetadata> = group.columns_under_root_iter(&field.name).into_iter().flatten().collect();
    let pages = |chunk: &&ColumnChunkMetadata| {
        let range = chunk.byte_range();
        let bytes = Cursor::new(file[range.start as usize..range.end as usize].to_vec().into());
        BasicDecompressor::new(PageReader::new(bytes, chunk, Vec::new(), usize::MAX), Vec::new())
    };
    let types = chunks.iter().map(|chunk| &chunk.descriptor().descriptor.primitive_type).collect();
    Ok(column_iter_to_arrays(chunks.iter().map(pages).collect(), types, field.clone(), None)?.0)
}

fn cells(array: &dyn Array) -> impl Iterator<Item = Cell> {
    let (show, kind) = (get_display(array, ""), array.dtype());
    let digits = array.as_any().downcast_ref::<Int128Array>();
    (0..array.len()).map(move |row| {
        let mut text = String::new();
        // Writing to a string cannot fail.
        let _ = match (kind, digits) {
            _ if array.is_null(row) => Ok(()),
            // polars would show the decimal 1.05 as 1.5.
            (ArrowDataType::Decimal(_, scale), Some(digits)) => write!(text, "{}e-{scale}", digits.value(row)),
            (ArrowDataType::Decimal256(..), _) => write!(text, "a decimal of 256 bits"),
            _ => show(&mut text, row),
        };
        match (Cell::of(text.trim()), text.parse()) {
            (Cell::Text(_), Ok(number)) if kind.is_numeric() => Cell::Number(number),
            (Cell::Text(_), _) if *kind == ArrowDataType::Boolean => Cell::Number(f64::from(text == "true")),
            (cell, _) => cell,
        }
    })
}
