//! Parquet files, through polars.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use polars::prelude::{
    self as pl, DataFrame, DataType, KeyValueMetadata, ParallelStrategy, ParquetCompression, ParquetReader,
    ParquetWriter, PolarsResult, SerReader,
};

use super::cells::Cell;
use super::frame::{Column, Frame, numbers};
use crate::disk;
use crate::error::{Context, Error, Result};

/// The key of our note in a file's metadata.
const NOTE: &str = "fliplab";

pub(super) fn is_parquet(path: &Path) -> bool {
    let mut magic = [0; 4];
    path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok() && magic == *b"PAR1"
}

pub(super) fn write(path: &Path, frame: &Frame, note: String) -> Result<()> {
    let column = |(name, column): &(String, Column)| {
        numbers!(column, values => pl::Column::new(name.into(), values),
            Column::Margin(values) => pl::Column::new(name.into(), values),
            Column::Text(values) => pl::Column::new(name.into(), values))
    };
    let mut table = DataFrame::new(frame.height(), frame.0.iter().map(column).collect()).map_err(Error::new)?;
    disk::write_with(path, |out| {
        let writer = ParquetWriter::new(out).set_parallel(false).with_compression(ParquetCompression::Snappy);
        let writer = writer.with_key_value_metadata(Some(KeyValueMetadata::from_static(vec![(NOTE.into(), note)])));
        writer.finish(&mut table).map(drop).map_err(Error::new)
    })
}

/// Reads a file and converts it. polars panics on some damaged files, which is an error like any other here.
fn open<T>(path: &Path, convert: impl FnOnce(DataFrame, Option<String>) -> PolarsResult<T>) -> Result<T> {
    let mut reader = ParquetReader::new(File::open(path).cannot("read", path)?).read_parallel(ParallelStrategy::None);
    let damaged =
        |why: &dyn std::fmt::Display| Error::new(format!("this is not a sound Parquet file: {why}")).at(path.display());
    let size = crate::error::caught(|| Ok(reader.get_metadata()?.num_rows as f64 * reader.schema()?.len() as f64));
    crate::memory::ensure(
        size.map_err(|why| damaged(&why))?.map_err(|why: pl::PolarsError| damaged(&why))? * 4.0,
        &path.display().to_string(),
    )?;
    let read = crate::error::caught(|| {
        let notes = reader.get_metadata()?.key_value_metadata.iter().flatten();
        let note = notes.filter(|pair| pair.key == NOTE).find_map(|pair| pair.value.clone());
        convert(reader.finish()?, note)
    });
    read.map_err(|why| damaged(&why))?.map_err(|why| damaged(&why))
}

/// A part of one of our datasets, and its note.
pub(super) fn read(path: &Path) -> Result<(Frame, Option<String>)> {
    fn values<T: pl::PolarsNumericType>(chunks: &pl::ChunkedArray<T>) -> Vec<T::Native> {
        chunks.data_views().collect::<Vec<_>>().concat()
    }
    let convert = |column: &pl::Column| {
        let ours = match column.dtype() {
            DataType::Int8 if column.name() == "result" => Column::Margin(column.i8()?.iter().collect()),
            DataType::Int8 => Column::Int8(values(column.i8()?)),
            DataType::Int16 => Column::Int16(values(column.i16()?)),
            DataType::UInt32 => Column::UInt32(values(column.u32()?)),
            DataType::UInt64 => Column::UInt64(values(column.u64()?)),
            DataType::String => {
                Column::Text(column.str()?.iter().map(|text| text.unwrap_or_default().to_owned()).collect())
            }
            _ => Column::Float(values(column.cast(&DataType::Float64)?.f64()?)),
        };
        Ok((column.name().to_string(), ours))
    };
    open(path, |table, note| Ok((Frame(table.columns().iter().map(convert).collect::<PolarsResult<_>>()?), note)))
}

/// The columns of anyone's table.
pub(super) fn read_cells(path: &Path) -> Result<Vec<(String, Vec<Cell>)>> {
    let convert = |column: &pl::Column| {
        let cells = match column.dtype() {
            DataType::String => column.str()?.iter().map(|text| Cell::of(text.unwrap_or_default().trim())).collect(),
            kind if kind.is_primitive_numeric() || kind.is_bool() => {
                let cell =
                    |number: Option<f64>| number.filter(|number| !number.is_nan()).map_or(Cell::Missing, Cell::Number);
                column.cast(&DataType::Float64)?.f64()?.iter().map(cell).collect()
            }
            kind => vec![Cell::Text(format!("a value of type {kind}")); column.len()],
        };
        Ok((column.name().to_string(), cells))
    };
    open(path, |table, _| table.columns().iter().map(convert).collect())
}
