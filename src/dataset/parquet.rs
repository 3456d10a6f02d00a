//! Parquet files, through polars.

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;
use std::sync::Arc;

use polars::prelude::{
    ArrowDataType, ArrowField, Column, CompatLevel, DataFrame, DataType, ParallelStrategy,
    ParquetReader, PolarsResult, SerReader,
};
use polars_parquet::read::{FileMetadata, infer_schema, read_metadata};
use polars_parquet::write::{
    CompressionOptions, Compressor, DynIter, DynStreamingIterator, Encoding,
    FallibleStreamingIterator, FileWriter, KeyValue, StatisticsOptions, Version, WriteOptions,
    array_to_columns, schema_to_metadata_key,
};

use super::pages;
use super::part::RESULT;
use crate::error::{Error, ErrorKind, Result, ResultExt, caught};
use crate::{disk, memory};

/// The key of our note in a file's metadata.
const NOTE: &str = "fliplab";

pub(super) fn is_parquet(path: &Path) -> bool {
    let mut magic = [0; 4];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok()
        && magic == *b"PAR1"
}

pub(super) fn write(path: &Path, frame: &DataFrame, note: String) -> Result<()> {
    disk::write_with(path, |out| encode(out, frame, note).map_err(Error::new))
}

fn encode(out: &mut dyn Write, frame: &DataFrame, note: String) -> PolarsResult<()> {
    let options = WriteOptions {
        statistics: StatisticsOptions::empty(),
        version: Version::V1,
        compression: CompressionOptions::Uncompressed,
        data_page_size: None,
    };

    let field = |column: &Column| {
        let kind = column.dtype().to_arrow(CompatLevel::newest());
        ArrowField::new(column.name().clone(), kind, column.name() == RESULT)
    };
    let mut writer =
        FileWriter::try_new(out, frame.columns().iter().map(field).collect(), options)?;

    let schema = writer.parquet_schema().clone();
    let chunk = |(index, column): (usize, &Column)| {
        let pages = match pages::encode(column, &schema.columns()[index].descriptor) {
            Some(pages) => pages,
            None => {
                let array = column.clone().rechunk_to_arrow(CompatLevel::newest());
                let kind = schema.fields()[index].clone();
                let encoded = array_to_columns(array, kind, options, &[Encoding::Plain])?;
                encoded.into_iter().flatten().collect::<PolarsResult<_>>()?
            }
        };

        // Packed numbers and transcripts hardly shrink.
        let shrinks =
            matches!(column.dtype(), DataType::Int16 | DataType::UInt64 | DataType::Float64);
        let compression = if shrinks { CompressionOptions::Snappy } else { options.compression };
        let pages = Compressor::new(pages.into_iter().map(Ok), compression, Vec::new());
        Ok(DynStreamingIterator::new(pages.map_err(Into::into)))
    };

    if frame.height() > 0 {
        writer.write(
            frame.height() as u64,
            DynIter::new(frame.columns().iter().enumerate().map(chunk)),
        )?;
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
pub(super) fn read(path: &Path) -> Result<(DataFrame, Option<String>)> {
    let mut file = File::open(path).cannot("read", path)?;
    let mut metadata = guarded(path, || read_metadata(&mut file))?;
    let values = metadata.num_rows as f64 * metadata.schema().columns().len() as f64;
    memory::ensure(values * 4.0, &path.display().to_string())?;

    let note = guarded(path, || take_notes(&mut metadata))?;
    let mut reader = ParquetReader::new(file).read_parallel(ParallelStrategy::None);
    reader.set_metadata(Arc::new(metadata));
    let mut frame = guarded(path, || reader.finish())?;
    frame.rechunk_mut();
    Ok((frame, note))
}

/// Returns our note, and drops the writer's own types for the columns: polars refuses some, such
/// as a period of pandas, and reads Parquet's plain types instead. Only half floats need theirs.
fn take_notes(metadata: &mut FileMetadata) -> PolarsResult<Option<String>> {
    let noted = infer_schema(metadata)?;
    let mut notes = metadata.key_value_metadata.take().into_iter().flatten();

    let mut plain = infer_schema(metadata)?;
    for field in noted.iter_values().filter(|field| field.dtype == ArrowDataType::Float16) {
        plain.insert(field.name.clone(), field.clone());
    }
    metadata.key_value_metadata = Some(vec![schema_to_metadata_key(&plain)]);

    Ok(notes.find(|pair| pair.key == NOTE).and_then(|pair| pair.value))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rng::Rng;

    #[test]
    fn polars_reads_back_every_kind_of_column_at_every_width_and_length() {
        let (folder, mut rng) = (tempfile::tempdir().unwrap(), Rng::new(1, 0));
        for (rows, span) in [0, 1, 7, 8, 9, 1001]
            .into_iter()
            .flat_map(|rows| [1, 2, 3, 5, 9, 17, 33, 65, 256].map(|span| (rows, span)))
        {
            let small: Vec<i8> =
                (0..rows).map(|_| (rng.below(span) as i8).wrapping_sub(100)).collect();
            let games = (0..rows).map(|row| u32::MAX - 300_000 + row * span as u32 / 3);
            let each = || small.iter().copied();
            let frame = polars::df!(
                "game" => Vec::from_iter(games),
                "wide" => Vec::from_iter(each().map(|value| i16::from(value) * 99)),
                "float" => Vec::from_iter(each().map(|value| f64::from(value) / 7.0)),
                "legal" => Vec::from_iter(each().map(|_| rng.draw())),
                "moves" => Vec::from_iter(each().map(|value| value.to_string().repeat(9))),
                RESULT => Vec::from_iter(each().map(|value| (value % 3 != 0).then_some(value))),
                "small" => &small,
            )
            .unwrap();

            write(&folder.path().join("part"), &frame, "note".into()).unwrap();
            let (found, note) = read(&folder.path().join("part")).unwrap();
            assert!(found.equals_missing(&frame) && found.dtypes() == frame.dtypes());
            assert_eq!(note.as_deref(), Some("note"));
        }
    }
}
