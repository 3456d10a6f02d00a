//! Anyone's Parquet table, as cells. It is read as Arrow arrays, which can show a value of any type:
//! polars' own columns would take dates, decimals and the like only in a much larger build.

use std::fmt::Write;
use std::io::Cursor;
use std::path::Path;

use polars::prelude::{PolarsError, PolarsResult};
use polars_arrow::array::{Array, BinaryViewArray, Int128Array, Utf8ViewArray, get_display};
use polars_arrow::datatypes::ArrowDataType::{Decimal, Decimal256, Dictionary, Float16, Float32, Float64};
use polars_arrow::datatypes::Field;
use polars_parquet::read::{
    BasicDecompressor, ColumnChunkMetadata, PageReader, RowGroupMetadata, column_iter_to_arrays, infer_schema,
    read_metadata,
};

use super::cells::Cell;
use super::parquet::guarded;
use crate::error::{Result, ResultExt};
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
    // Categories are stored as their values, and so can be read as those.
    let kind = if let Dictionary(_, values, _) = field.dtype() { values } else { field.dtype() };
    let field = Field::new(field.name.clone(), kind.clone(), field.is_nullable);
    Ok(column_iter_to_arrays(chunks.iter().map(pages).collect(), types, field, None)?.0)
}

/// Each value as a CSV file would have it, but that a fraction needs no guess at its decimal mark.
fn cells(array: &dyn Array) -> Vec<Cell> {
    let any = array.as_any();
    if let Some(texts) = any.downcast_ref::<Utf8ViewArray>() {
        return texts.iter().map(|text| Cell::of(text.unwrap_or_default().trim())).collect();
    }
    if let Some(texts) = any.downcast_ref::<BinaryViewArray>() {
        return texts.iter().map(|text| Cell::of(String::from_utf8_lossy(text.unwrap_or_default()).trim())).collect();
    }
    let (show, kind) = (get_display(array, ""), array.dtype());
    let cell = |row: usize| {
        let mut text = String::new();
        // Writing to a string cannot fail.
        let _ = match (kind, any.downcast_ref::<Int128Array>()) {
            _ if array.is_null(row) => Ok(()),
            // polars would show the decimal 1.05 as 1.5.
            (Decimal(_, 0), Some(digits)) => write!(text, "{}", digits.value(row)),
            (Decimal(_, scale), Some(digits)) => write!(text, "{}e-{scale}", digits.value(row)),
            (Decimal256(..), _) => write!(text, "a decimal of 256 bits"),
            _ => show(&mut text, row),
        };
        match (kind, text.parse::<f64>()) {
            (Float16 | Float32 | Float64 | Decimal(_, 1..), Ok(number)) if !number.is_nan() => Cell::Number(number),
            _ => Cell::of(&text),
        }
    };
    (0..array.len()).map(cell).collect()
}
