//! Parquet files, through polars.

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;
use std::sync::Arc;

use fliplab_core::disk;
use fliplab_core::error::{Error, ErrorKind, Result, ResultExt, catch_panic};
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
use super::tags::is_tag_column;

/// The key of our note in a file's metadata.
const NOTE: &str = "fliplab";

/// The key of the columns' types as they are in memory. In the file no integer has fewer than 32
/// bits, so that a reader's arithmetic does not overflow.
const NARROW_SCHEMA: &str = "fliplab:schema";

pub(super) fn is_parquet(path: &Path) -> bool {
    let mut magic = [0; 4];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok()
        && magic == *b"PAR1"
}

pub(super) fn write(path: &Path, frame: &DataFrame, note: String) -> Result<()> {
    // Readers take every file in a folder of parts for a part, so the temporary file goes above it.
    let above = path.parent().and_then(Path::parent).unwrap_or(path);
    disk::write_via(above, path, |out| encode(out, [Ok(frame.clone())], note))
}

fn options() -> WriteOptions {
    WriteOptions {
        statistics: StatisticsOptions::empty(),
        version: Version::V1,
        compression: CompressionOptions::Uncompressed,
        data_page_size: None,
    }
}

/// Writes one or more `frames` with the same columns, each as a row group.
pub(crate) fn encode(
    out: &mut dyn Write,
    frames: impl IntoIterator<Item = Result<DataFrame>>,
    note: String,
) -> Result<()> {
    // A feature may have a tag's name. Its column is then encoded in `pages`, without nulls.
    let is_tag = |column: &Column| {
        is_tag_column(column.name().trim_end_matches('_')) && column.dtype() != &DataType::Int8
    };
    encode_with(out, frames, note, |column| column.name() == RESULT || is_tag(column))
}

/// Writes a table in which any value may be missing.
pub fn write_parquet(out: &mut dyn Write, table: DataFrame) -> Result<()> {
    encode_with(out, [Ok(table)], String::new(), |_| true)
}

fn encode_with(
    out: &mut dyn Write,
    frames: impl IntoIterator<Item = Result<DataFrame>>,
    note: String,
    is_nullable: impl Fn(&Column) -> bool,
) -> Result<()> {
    let mut frames = frames.into_iter();
    let first = frames.next().transpose()?.unwrap_or_default();

    let field = |column: &Column| {
        let kind = column.dtype().to_arrow(CompatLevel::newest());
        ArrowField::new(column.name().clone(), kind, is_nullable(column))
    };
    let widened = |mut field: ArrowField| {
        use ArrowDataType::{Int8, Int16, Int32, UInt32};
        if matches!(field.dtype, Int8 | Int16 | UInt32) {
            field.dtype = Int32;
        }
        field
    };
    let fields = || first.columns().iter().map(field);
    let narrow = schema_to_metadata_key(&fields().collect());
    let mut writer =
        FileWriter::try_new(out, fields().map(widened).collect(), options()).map_err(Error::new)?;

    for frame in [Ok(first)].into_iter().chain(frames) {
        write_rows(&mut writer, &frame?).map_err(Error::new)?;
    }

    let notes = [(NOTE, Some(note)), (NARROW_SCHEMA, narrow.value)];
    let notes = notes.map(|(key, value)| KeyValue { key: key.into(), value });
    writer.end(Some(notes.into())).map(drop).map_err(Error::new)
}

fn write_rows(writer: &mut FileWriter<&mut dyn Write>, frame: &DataFrame) -> PolarsResult<()> {
    let schema = writer.parquet_schema().clone();
    let chunk = |(index, column): (usize, &Column)| {
        let pages = match pages::encode(column, &schema.columns()[index].descriptor) {
            Some(pages) => pages,
            None => {
                let array = column.clone().rechunk_to_arrow(CompatLevel::newest());
                let kind = schema.fields()[index].clone();
                let encoded = array_to_columns(array, kind, options(), &[Encoding::Plain])?;
                encoded.into_iter().flatten().collect::<PolarsResult<_>>()?
            }
        };

        // Packed numbers and transcripts hardly shrink.
        let shrinks = match column.dtype() {
            DataType::String => column.name() != "moves",
            kind => matches!(kind, DataType::Int16 | DataType::UInt64 | DataType::Float64),
        };
        let compression = if shrinks { CompressionOptions::Snappy } else { options().compression };
        let pages = Compressor::new(pages.into_iter().map(Ok), compression, Vec::new());
        Ok(DynStreamingIterator::new(pages.map_err(Into::into)))
    };

    if frame.height() > 0 {
        let chunks = frame.columns().iter().enumerate().map(chunk);
        writer.write(frame.height() as u64, DynIter::new(chunks))?;
    }
    Ok(())
}

/// polars panics on some damaged files. Such a panic becomes an ordinary error.
fn guarded<T>(path: &Path, read: impl FnOnce() -> PolarsResult<T>) -> Result<T> {
    let read = catch_panic(read).and_then(|read| read.map_err(|why| why.to_string()));
    read.map_err(|why| {
        let cause = format!("this is not a sound Parquet file: {why}");
        Error::of(ErrorKind::Damaged, cause).at(path.display())
    })
}

/// A Parquet file of which only the footer has been read.
pub(crate) struct ParquetFile<'a> {
    pub(super) path: &'a Path,
    file: File,
    metadata: FileMetadata,
}

impl<'a> ParquetFile<'a> {
    pub(crate) fn open(path: &'a Path) -> Result<Self> {
        let mut file = File::open(path).cannot("read", path)?;
        let metadata = guarded(path, || read_metadata(&mut file))?;
        Ok(Self { path, file, metadata })
    }

    fn value(&self, key: &str) -> Option<&str> {
        let mut pairs = self.metadata.key_value_metadata.iter().flatten();
        pairs.find(|pair| pair.key == key)?.value.as_deref()
    }

    /// The numbers of rows and of columns.
    pub(super) fn shape(&self) -> (usize, usize) {
        (self.metadata.num_rows, self.metadata.schema().columns().len())
    }

    pub(super) fn names(&self) -> Vec<String> {
        self.metadata.schema().fields().iter().map(|field| field.name().to_string()).collect()
    }

    pub(crate) fn note(&self) -> Option<&str> {
        self.value(NOTE)
    }

    /// Whether integers were widened to 32 bits. Release 0.1 did not widen them.
    pub(super) fn is_widened(&self) -> bool {
        self.value(NARROW_SCHEMA).is_some()
    }

    /// Reads a file of fliplab's, with the narrow types that it was written from. Only the part's
    /// hash shows whether the values still fit those types.
    pub(super) fn read_narrow(mut self) -> Result<DataFrame> {
        let Some(narrow) = self.value(NARROW_SCHEMA).map(str::to_owned) else { return self.read() };
        let key = schema_to_metadata_key(&Default::default()).key;
        self.metadata.key_value_metadata = Some(vec![KeyValue { key, value: Some(narrow) }]);
        self.decode()
    }

    /// Reads any Parquet file with Parquet's plain types, because polars refuses some types that
    /// writers declare, such as a pandas period. Half floats and 128-bit integers keep their
    /// declared types, without which they would be raw bytes.
    pub(crate) fn read(mut self) -> Result<DataFrame> {
        guarded(self.path, || {
            let declared = infer_schema(&self.metadata)?;
            self.metadata.key_value_metadata = None;

            let mut plain = infer_schema(&self.metadata)?;
            let is_bytes = |field: &&ArrowField| {
                matches!(field.dtype, ArrowDataType::Float16 | ArrowDataType::Int128)
            };
            for field in declared.iter_values().filter(is_bytes) {
                plain.insert(field.name.clone(), field.clone());
            }
            self.metadata.key_value_metadata = Some(vec![schema_to_metadata_key(&plain)]);
            Ok(())
        })?;
        self.decode()
    }

    fn decode(self) -> Result<DataFrame> {
        let mut reader = ParquetReader::new(self.file).read_parallel(ParallelStrategy::None);
        reader.set_metadata(Arc::new(self.metadata));
        let mut frame = guarded(self.path, || reader.finish())?;
        frame.rechunk_mut();
        Ok(frame)
    }
}

#[cfg(test)]
mod tests {
    use fliplab_core::rng::Rng;

    use super::*;

    #[test]
    fn polars_reads_back_every_kind_of_column_at_every_width_and_length() {
        let (folder, mut rng) = (tempfile::tempdir().unwrap(), Rng::new(1, 0));
        let (lengths, spans) = ([0, 1, 7, 8, 9, 1001], [1, 2, 3, 5, 9, 17, 33, 65, 256]);
        for (rows, span) in lengths.into_iter().flat_map(|rows| spans.map(|span| (rows, span))) {
            let small: Vec<i8> =
                (0..rows).map(|_| (rng.below(span) as i8).wrapping_sub(100)).collect();
            let games = (0..rows).map(|row| 1_000_000_000 + row * span as u32 / 3);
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

            let path = folder.path().join("rows/part");
            write(&path, &frame, "note".into()).unwrap();
            let open = || ParquetFile::open(&path).unwrap();
            assert_eq!(open().note(), Some("note"));

            let (narrow, wide) = (open().read_narrow().unwrap(), open().read().unwrap());
            assert!(narrow.equals_missing(&frame) && narrow.dtypes() == frame.dtypes());
            for name in ["game", "wide", RESULT, "small"] {
                let expected = frame.column(name).unwrap().cast(&DataType::Int32).unwrap();
                let found = wide.column(name).unwrap();
                assert!(found.dtype() == &DataType::Int32 && found.equals_missing(&expected));
            }
        }
    }
}
