//! Prepares delimited text for polars, which has no line numbers, pads short rows silently and
//! refuses a quote within a cell. This notes each row's line and width, and normalises its quotes.

use std::borrow::Cow;

use super::decode::LineReader;
use super::format::plural;
use crate::error::{Error, Result, bail};

/// As a separator, it stands for any run of blanks.
pub(crate) const BLANKS: u8 = b' ';

/// The words for a missing value. An empty cell is missing too.
const MISSING: [&str; 5] = ["na", "n/a", "#n/a", "nan", "null"];

/// The most lines that one row may span.
const MAX_ROW_LINES: usize = 100;

const NEVER_CLOSED: &str = "a quote is never closed";

pub fn is_missing(cell: &str) -> bool {
    cell.is_empty() || MISSING.iter().any(|word| word.eq_ignore_ascii_case(cell))
}

/// Whether a cell is such as `#DIV/0!`, `#NAME?` or `####`, in any language.
pub fn is_spreadsheet_error(cell: &str) -> bool {
    let is_error = |name: &str| {
        !name.contains(char::is_lowercase)
            && (name.ends_with(['!', '?', '#']) || name.contains('/'))
    };
    cell.strip_prefix('#').is_some_and(is_error)
}

/// Checks that a row has as many `cells` as its table has `columns`.
pub fn ensure_width(cells: usize, columns: usize) -> Result<()> {
    if cells != columns {
        let fault = if cells < columns { "short" } else { "long" };
        bail!("the row is too {fault}: it has {cells} cells, and the table {columns} columns");
    }
    Ok(())
}

/// A line without the blanks that a CSV reader would take for content: those of a run, and those
/// outside quotes.
pub(super) fn tidy(line: &str, separator: u8) -> Cow<'_, str> {
    let mark = char::from(separator);
    if separator == BLANKS {
        Vec::from_iter(line.split_whitespace()).join(" ").into()
    } else if line.contains('"') {
        Vec::from_iter(line.split(mark).map(trim_around_quotes)).join(&mark.to_string()).into()
    } else {
        line.into()
    }
}

fn trim_around_quotes(piece: &str) -> &str {
    let piece = Some(piece.trim_start()).filter(|rest| rest.starts_with('"')).unwrap_or(piece);
    Some(piece.trim_end()).filter(|rest| rest.ends_with('"')).unwrap_or(piece)
}

/// Where a row is, and how wide.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RowShape {
    /// The line that it begins on.
    pub line: usize,
    cells: usize,
    /// The cells up to the last that is not empty.
    filled: usize,
}

impl RowShape {
    /// The number of its cells. Empty ones past the table's `columns` do not count.
    pub fn width(self, columns: usize) -> usize {
        self.cells.min(columns).max(self.filled)
    }

    fn add_cell(&mut self, is_empty: bool) {
        self.cells += 1;
        self.filled = if is_empty { self.filled } else { self.cells };
    }
}

/// The rows below a table's header.
pub struct TableBody {
    text: LineReader,
    separator: u8,
    /// The first line of each row that has several.
    multiline_rows: Vec<usize>,
}

impl TableBody {
    pub fn new(mut text: LineReader, separator: u8, lines_above: usize) -> Result<Self> {
        (0..lines_above).try_for_each(|_| text.next_line().map(drop))?;
        Ok(Self { text, separator, multiline_rows: Vec::new() })
    }

    /// A notice about rows that span lines, since a pair of stray quotes also makes such a row.
    pub fn notice(&self) -> Option<String> {
        let (name, first) = (self.text.name(), self.multiline_rows.first()?);
        let rows = plural(self.multiline_rows.len(), "row");
        Some(format!("{name}: quotes join several lines into {rows}, the first at line {first}"))
    }

    /// Appends the next row that is not blank to `csv`, with standard quotes.
    pub fn next_row(&mut self, csv: &mut String) -> Result<Option<RowShape>> {
        while let Some(line) = self.text.next_line()? {
            let (start, line) = (csv.len(), tidy(&line, self.separator));
            let mut shape = RowShape { line: self.text.line(), cells: 0, filled: 0 };
            if line.contains('"') {
                self.quoted_row(line.into_owned(), csv, &mut shape)?;
            } else {
                let cells = line.split(char::from(self.separator));
                cells.for_each(|cell| shape.add_cell(cell.trim().is_empty()));
                csv.push_str(&line);
            }

            if shape.filled > 0 {
                csv.push('\n');
                return Ok(Some(shape));
            }
            csv.truncate(start);
        }
        Ok(None)
    }

    /// Follows the quotes from a `line` to the end of its row.
    fn quoted_row(
        &mut self,
        mut line: String,
        csv: &mut String,
        shape: &mut RowShape,
    ) -> Result<()> {
        let separator = char::from(self.separator);
        // The line of a quote that has opened a cell, and is not closed yet.
        let mut open = None;
        loop {
            for (nth, piece) in line.split(separator).enumerate() {
                csv.extend((nth > 0).then_some(separator));
                let inner = match (open, piece.strip_prefix('"')) {
                    (Some(_), _) => piece,
                    (None, Some(inner)) => {
                        csv.push('"');
                        open = Some(self.text.line());
                        inner
                    }
                    (None, None) => {
                        csv.extend(["\"", &piece.replace('"', "\"\""), "\""]);
                        shape.add_cell(piece.trim().is_empty());
                        continue;
                    }
                };

                let Some(close) = closing_quote(inner) else {
                    csv.push_str(inner);
                    continue;
                };
                // Text after a quote on a later line shows that the first quote was a stray one.
                let after = &inner[close + 1..];
                if !after.is_empty() && open != Some(self.text.line()) {
                    return Err(self.never_closed(open));
                }
                csv.extend([&inner[..close], &after.replace('"', "\"\""), "\""]);
                shape.add_cell(piece == "\"\"");
                open = None;
            }
            if open.is_none() {
                self.multiline_rows.extend((self.text.line() > shape.line).then_some(shape.line));
                return Ok(());
            }

            let next =
                self.text.next_line()?.filter(|_| self.text.line() < shape.line + MAX_ROW_LINES);
            line = tidy(&next.ok_or_else(|| self.never_closed(open))?, self.separator).into_owned();
            csv.push('\n');
        }
    }

    fn never_closed(&self, line: Option<usize>) -> Error {
        Error::new(NEVER_CLOSED).at(format!("{}:{}", self.text.name(), line.unwrap_or_default()))
    }
}

/// The place of the first quote that is not doubled.
fn closing_quote(text: &str) -> Option<usize> {
    let mut quotes = text.match_indices('"').map(|(at, _)| at).peekable();
    while let Some(at) = quotes.next() {
        if quotes.next_if_eq(&(at + 1)).is_none() {
            return Some(at);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The regular text, and the line and width of each row.
    fn rows(text: &'static str, separator: u8) -> Result<(String, Vec<(usize, usize)>)> {
        let lines = LineReader::new(text.as_bytes(), encoding_rs::UTF_8, "file");
        let (mut body, mut csv, mut shapes) =
            (TableBody::new(lines, separator, 1)?, String::new(), Vec::new());
        while let Some(shape) = body.next_row(&mut csv)? {
            shapes.push((shape.line, shape.width(2)));
        }
        Ok((csv, shapes))
    }

    #[test]
    fn quotes_and_blanks_become_regular_and_each_row_knows_its_line_and_width() {
        let (csv, shapes) =
            rows("title\n \"b, c\" ,,5\" x\n,,\n\"d\ne\",\"\"\"\"\nf\ng,h,,", b',').unwrap();
        assert_eq!(csv, "\"b, c\",\"\",\"5\"\" x\"\n\"d\ne\",\"\"\"\"\nf\ng,h,,\n");
        assert_eq!(shapes, [(2, 3), (4, 2), (6, 1), (7, 2)]);
        assert_eq!(rows("title\n  1 \t 2  \"3 4\" ", BLANKS).unwrap().0, "\"1\" \"2\" \"3 4\"\n");
    }

    #[test]
    fn a_quote_that_is_never_closed_is_named_at_its_line() {
        for text in ["title\na,b\nc,\"d\ne,f\n", "title\na,b\nc,\"d\ne,\"f\"\n"] {
            assert_eq!(
                rows(text, b',').unwrap_err().to_string(),
                "a quote is never closed\n  file:3"
            );
        }
    }
}
