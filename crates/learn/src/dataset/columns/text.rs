//! Delimited text, which polars parses, and text of fixed widths. Every column is read as text,
//! because only the whole file can tell what a comma in a number means.

use std::io::Cursor;
use std::sync::Arc;

use fliplab_core::error::{Error, Result};
use fliplab_core::record::{HeaderNames, Place};
use fliplab_core::text::{Layout, LineReader, TableBody};
use polars::prelude::{CsvReadOptions, DataType, Field, Schema, SerReader};

use super::Batch;

/// The text that polars is given at a time, so that a file of any size can be streamed.
const BATCH_BYTES: usize = 1 << 22;

/// Passes the rows below the header to `take`, in at least one batch. Returns any notice.
pub(in crate::dataset) fn delimited(
    text: LineReader,
    layout: &Layout,
    mut take: impl FnMut(Batch) -> Result<()>,
) -> Result<Option<String>> {
    let (file, names) = (text.name().to_owned(), HeaderNames::from(&layout.names[..]));
    let numbers = Vec::from_iter((0..names.len()).map(|column| column.to_string()));
    let schema = numbers.iter().map(|name| Field::new(name.into(), DataType::String));
    let options = CsvReadOptions::default()
        .with_schema(Some(Arc::new(Schema::from_iter(schema))))
        .map_parse_options(|options| {
            options.with_separator(layout.separator).with_truncate_ragged_lines(true)
        });

    let mut body = TableBody::new(text, layout.separator, layout.lines_above)?;
    loop {
        let mut csv = numbers.join(&char::from(layout.separator).to_string()) + "\n";
        let mut shapes = Vec::new();
        while csv.len() < BATCH_BYTES
            && let Some(row) = body.next_row(&mut csv)?
        {
            shapes.push((Place::Line(row.line), row.width(names.len())));
        }

        let is_last = csv.len() < BATCH_BYTES;
        let frame = options.clone().into_reader_with_file_handle(Cursor::new(csv)).finish();
        let frame = frame.map_err(|why| Error::new(why).at(&file))?;
        take(Batch { file: file.clone(), names: names.clone(), frame, shapes })?;
        if is_last {
            return Ok(body.notice());
        }
    }
}

/// Whatever is left of a line after the `widths` goes to the last column.
pub(in crate::dataset) fn fixed_width(
    mut text: LineReader,
    widths: &[usize],
    names: &[String],
) -> Result<Batch> {
    let (mut cells, mut shapes) = (vec![Vec::new(); names.len()], Vec::new());
    while let Some(line) = text.next_line()? {
        if line.trim().is_empty() {
            continue;
        }

        let mut rest = line.trim_end().chars();
        let widths = widths.iter().copied().take(names.len() - 1).chain([usize::MAX]);
        let row = Vec::from_iter(widths.map(|width| String::from_iter(rest.by_ref().take(width))));
        let width = row.iter().filter(|cell| !cell.is_empty()).count();
        shapes.push((Place::Line(text.line()), width));
        cells.iter_mut().zip(row).for_each(|(column, cell)| column.push(cell));
    }
    Batch::of_cells(text.name(), names.into(), cells, shapes)
}
