//! A user's Parquet file, with the columns that its folders add.

use std::path::Path;

use fliplab_core::error::{Error, Result, ResultExt};
use polars::prelude::{Column, DataFrame, IntoColumn};

use super::Batch;
use crate::dataset::parquet::ParquetFile;

impl Batch {
    /// `folders` are those between the table's own folder and the `file`.
    pub(in crate::dataset) fn of_parquet(file: ParquetFile, folders: &Path) -> Result<Self> {
        let path = file.path;
        let mut frame = file.read()?;
        add_partitions(&mut frame, folders).in_file(path)?;
        add_fields(&mut frame).in_file(path)?;

        let names = frame.columns().iter().map(|column| column.name().to_string()).collect();
        Ok(Self { file: path.display().to_string(), names, frame, shapes: Vec::new() })
    }
}

/// Adds a column, unless the frame has one of that name.
fn add(frame: &mut DataFrame, column: Column) -> Result<()> {
    if frame.column(column.name()).is_err() {
        frame.with_column(column).map_err(Error::new)?;
    }
    Ok(())
}

/// Adds a column for each folder `NAME=VALUE`, as Hive lays a table out.
fn add_partitions(frame: &mut DataFrame, folders: &Path) -> Result<()> {
    let folders = folders.iter().filter_map(|folder| folder.to_str());
    for folder in folders.filter(|folder| folder.contains('=')) {
        // The name is percent-encoded as in a URL, but `+` and `&` are literal.
        let query = folder.replace('+', "%2B").replace('&', "%26");
        for (name, value) in form_urlencoded::parse(query.as_bytes()) {
            let value = Some(&*value).filter(|value| *value != "__HIVE_DEFAULT_PARTITION__");
            add(frame, Column::new((*name).into(), vec![value; frame.height()]))?;
        }
    }
    Ok(())
}

/// Adds a column for each field of a structure, such as `black_rating`.
fn add_fields(frame: &mut DataFrame) -> Result<()> {
    for column in frame.columns().to_vec() {
        for field in column.struct_().map(|all| all.fields_as_series()).unwrap_or_default() {
            let name = format!("{}_{}", column.name(), field.name());
            add(frame, field.with_name(name.into()).into_column())?;
        }
    }
    Ok(())
}
