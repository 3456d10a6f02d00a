//! Parquet files, through polars.

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

use polars::prelude::{
    self as pl, ArrowField, CompatLevel, DataFrame, DataType, NamedFrom, ParallelStrategy, ParquetReader, PolarsResult,
    SerReader,
};
use polars_parquet::write::{
    CompressionOptions, Compressor, DynIter, DynStreamingIterator, Encoding, FallibleStreamingIterator, FileWriter,
    KeyValue, StatisticsOptions, Version, WriteOptions, array_to_columns,
};

use super::frame::{Column, Frame};
use super::pages;
use crate::error::{Error, ErrorKind, Result, ResultExt, caught};
use crate::{disk, memory};

/// The key of our note in a file's metadata.
const NOTE: &str = "fliplab";

pub(super) fn is_parquet(path: &Path) -> bool {
    let mut magic = [0; 4];
    path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok() && magic == *b"PAR1"
}

pub(super) fn write(path: &Path, frame: &Frame, note: String) -> Result<()> {
    disk::write_with(path, |out| encode(out, frame, note).map_err(Error::new))
}

fn encode(out: &mut dyn Write, frame: &Frame, note: String) -> PolarsResult<()> {
    let options = WriteOptions {
        statistics: StatisticsOptions::empty(),
        version: Version::V1,
        compression: CompressionOptions::Uncompressed,
        data_page_size: None,
    };
    let array = |column: &Column, rows| column.series("", rows).to_arrow(0, CompatLevel::newest());
    let field = |(name, column): &(String, Column)| {
        let nullable = matches!(column, Column::Margin(_));
        ArrowField::new(name.into(), array(column, 0).dtype().clone(), nullable)
    };
    let mut writer = FileWriter::try_new(out, frame.0.iter().map(field).collect(), options)?;

    let schema = writer.parquet_schema().clone();
    let chunk = |(index, (_, column)): (usize, &(String, Column))| {
        let pages = match pages::encode(column, &schema.columns()[index].descriptor) {
            Some(pages) => pages,
            None => {
                let (array, kind) = (array(column, column.len()), schema.fields()[index].clone());
                let encoded = array_to_columns(array, kind, options, &[Encoding::Plain])?;
                encoded.into_iter().flatten().collect::<PolarsResult<_>>()?
            }
        };

        // Packed numbers and transcripts hardly shrink.
        let shrinks = matches!(column, Column::Int16(_) | Column::UInt64(_) | Column::Float(_));
        let compression = if shrinks { CompressionOptions::Snappy } else { options.compression };
        let pages = Compressor::new(pages.into_iter().map(Ok), compression, Vec::new());
        Ok(DynStreamingIterator::new(pages.map_err(Into::into)))
    };

    if frame.height() > 0 {
        writer.write(frame.height() as u64, DynIter::new(frame.0.iter().enumerate().map(chunk)))?;
    }
    writer.end(Some(vec![KeyValue { key: NOTE.into(), value: Some(note) }])).map(drop)
}

/// polars panics on some damaged files, which is an error like any other here.
fn guarded<T>(path: &Path, read: impl FnOnce() -> PolarsResult<T>) -> Result<T> {
    let read = caught(read).and_then(|read| read.map_err(|why| why.to_string()));
    read.map_err(|why| {
        let cause = format!("this is not a sound Parquet file: {why}");
        Error::of(ErrorKind::Damaged, cause).at(path.display())
    })
}

/// Anyone's Parquet file, and our note if it has one.
pub(super) fn read_frame(path: &Path) -> Result<(DataFrame, Option<String>)> {
    let file = File::open(path).cannot("read", path)?;
    let mut reader = ParquetReader::new(file).read_parallel(ParallelStrategy::None);

    let (rows, columns) = guarded(path, || Ok((reader.num_rows()?, reader.schema()?.len())))?;
    memory::ensure(rows as f64 * columns as f64 * 4.0, &path.display().to_string())?;

    guarded(path, || {
        let notes = reader.get_metadata()?.key_value_metadata.iter().flatten();
        let note = notes.filter(|pair| pair.key == NOTE).find_map(|pair| pair.value.clone());
        Ok((reader.finish()?, note))
    })
}

/// A part of one of our datasets, and its note.
pub(super) fn read(path: &Path) -> Result<(Frame, Option<String>)> {
    let (frame, note) = read_frame(path)?;
    let named = |column: &pl::Column| Ok((column.name().to_string(), from_polars(column)?));
    let columns = guarded(path, || frame.columns().iter().map(named).collect())?;
    Ok((Frame(columns), note))
}

fn from_polars(column: &pl::Column) -> PolarsResult<Column> {
    fn values<T: pl::PolarsNumericType>(chunks: &pl::ChunkedArray<T>) -> Vec<T::Native> {
        chunks.data_views().collect::<Vec<_>>().concat()
    }

    Ok(match column.dtype() {
        DataType::Int8 if column.name() == "result" => Column::Margin(column.i8()?.iter().collect()),
        DataType::Int8 => Column::Int8(values(column.i8()?)),
        DataType::Int16 => Column::Int16(values(column.i16()?)),
        DataType::UInt32 => Column::UInt32(values(column.u32()?)),
        DataType::UInt64 => Column::UInt64(values(column.u64()?)),
        DataType::String => {
            let texts = column.str()?.iter();
            Column::Text(texts.map(|text| text.unwrap_or_default().to_owned()).collect())
        }
        _ => Column::Float(values(column.cast(&DataType::Float64)?.f64()?)),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rng::Rng;

    #[test]
    fn polars_reads_back_every_kind_of_column_at_every_width_and_length() {
        let (folder, mut rng) = (tempfile::tempdir().unwrap(), Rng::new(1, 0));
        for (rows, span) in
            [0, 1, 7, 8, 9, 1001].into_iter().flat_map(|rows| [1, 2, 3, 5, 9, 17, 33, 65, 256].map(|span| (rows, span)))
        {
            let small: Vec<i8> = (0..rows).map(|_| (rng.below(span) as i8).wrapping_sub(100)).collect();
            let frame = Frame(vec![
                (
                    "game".into(),
                    Column::UInt32((0..rows).map(|row| u32::MAX - 300_000 + row * span as u32 / 3).collect()),
                ),
                ("wide".into(), Column::Int16(small.iter().map(|&value| i16::from(value) * 99).collect())),
                ("float".into(), Column::Float(small.iter().map(|&value| f64::from(value) / 7.0).collect())),
                ("legal".into(), Column::UInt64((0..rows).map(|_| rng.draw()).collect())),
                ("moves".into(), Column::Text(small.iter().map(|value| value.to_string().repeat(9)).collect())),
                (
                    "result".into(),
                    Column::Margin(small.iter().map(|&value| (value % 3 != 0).then_some(value)).collect()),
                ),
                ("small".into(), Column::Int8(small)),
            ]);
            write(&folder.path().join("part"), &frame, "note".into()).unwrap();
            assert_eq!(read(&folder.path().join("part")).unwrap(), (frame, Some("note".into())));
        }
    }
}
