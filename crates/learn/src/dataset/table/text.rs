//! Reads a table in text into a data frame. Every column is read as text, because only the whole
//! file can tell what a comma in a number means.

use std::io::{Cursor, Read};
use std::sync::Arc;

use fliplab_core::error::{Error, Result, bail};
use fliplab_core::text::{LineReader, RowReader, TableBody};
use polars::prelude::{
    BooleanChunked, Column, CsvReadOptions, DataFrame, DataType, Field, NewChunkedArray,
    PolarsResult, Schema, SerReader,
};

use super::layout::{Layout, filled};

/// The rows that are not blank, and the line that each is on. The columns are named by number.
pub(super) type FrameWithLines = (DataFrame, Vec<usize>);

pub(super) fn delimited(
    text: LineReader,
    layout: &Layout,
    notices: &mut Vec<String>,
) -> Result<FrameWithLines> {
    let Layout { separator, lines_above, ref names, .. } = *layout;
    let file = text.name().to_owned();
    let mut body = String::new();
    TableBody::new(text, separator, lines_above)?.read_to_string(&mut body)?;

    // polars silently pads a short row, and does not report line numbers.
    let mut rows = RowReader::new(body.as_bytes(), separator, &file, lines_above);
    let (mut lines, mut has_cells, mut first_quote) = (Vec::new(), Vec::new(), None);
    while let Some((cells, line)) = rows.next_row()? {
        let is_blank = filled(&cells).is_empty();
        has_cells.push(!is_blank);
        if !is_blank {
            check_width(&cells, names.len()).map_err(|error| error.at(format!("{file}:{line}")))?;
            lines.push(line);
        }
        first_quote = first_quote.or(cells.iter().any(|cell| cell.contains('"')).then_some(line));
    }
    notices.extend(rows.notice());

    let has_cells = BooleanChunked::from_slice("".into(), &has_cells);
    let frame = read_csv(&body, separator, names.len()).and_then(|frame| frame.filter(&has_cells));
    let frame = frame.map_err(|_| {
        Error::new("a quote stands within a cell, in a file where quotes also enclose cells")
            .at(first_quote.map_or(file.clone(), |line| format!("{file}:{line}")))
            .help("enclose that cell in quotes, and double each quote within it")
    })?;
    Ok((frame, lines))
}

fn read_csv(body: &str, separator: u8, width: usize) -> PolarsResult<DataFrame> {
    let names: Vec<String> = (0..width).map(|column| column.to_string()).collect();
    let schema: Schema =
        names.iter().map(|name| Field::new(name.into(), DataType::String)).collect();
    let text = format!("{}\n{body}", names.join(&char::from(separator).to_string()));

    // Where no cell opens with a quote, one within a cell is just a character.
    let has_quote_after = |byte: u8| text.contains(&format!("{}\"", char::from(byte)));
    let has_quoted_cells = has_quote_after(b'\n') || has_quote_after(separator);
    CsvReadOptions::default()
        .with_schema(Some(Arc::new(schema)))
        .map_parse_options(|options| {
            options
                .with_separator(separator)
                .with_quote_char(has_quoted_cells.then_some(b'"'))
                .with_truncate_ragged_lines(true)
        })
        .into_reader_with_file_handle(Cursor::new(text))
        .finish()
}

/// Whatever is left of a line after the `widths` goes to the last column.
pub(super) fn fixed_width(
    mut text: LineReader,
    widths: &[usize],
    columns: usize,
) -> Result<FrameWithLines> {
    let (mut cells, mut lines) = (vec![Vec::new(); columns], Vec::new());
    let mut number = 0;
    while let Some(line) = text.next_line()? {
        number += 1;
        if line.trim().is_empty() {
            continue;
        }

        let mut rest = line.trim_end().chars();
        let widths = widths.iter().copied().take(columns - 1).chain([usize::MAX]);
        let fields = widths.map(|width| rest.by_ref().take(width).collect::<String>());
        let row: Vec<String> = fields.filter(|field| !field.is_empty()).collect();
        check_width(&row, columns).map_err(|error| error.at(text.place()))?;

        cells.iter_mut().zip(row).for_each(|(column, cell)| column.push(cell));
        lines.push(number);
    }

    let column = |(at, cells): (usize, Vec<String>)| Column::new(at.to_string().into(), cells);
    let frame = DataFrame::new(lines.len(), cells.into_iter().enumerate().map(column).collect());
    Ok((frame.map_err(Error::new)?, lines))
}

fn check_width(row: &[impl AsRef<str>], width: usize) -> Result<()> {
    if row.len() < width || filled(row).len() > width {
        let fault = if row.len() < width { "short" } else { "long" };
        bail!("the row is too {fault}: it has {} cells, and the table {width} columns", row.len());
    }
    Ok(())
}
