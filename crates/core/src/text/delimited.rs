//! Delimited tables, as a stream of rows with line numbers. The crate `csv` splits them.

use std::collections::VecDeque;
use std::io::{self, Chain, Read};

use csv::{Reader, ReaderBuilder, StringRecord};

use super::decode::LineReader;
use super::format::plural;
use crate::error::{Error, Result};

/// How far down a header is looked for.
pub const SEARCHED_LINES: usize = 50;

/// As a separator, it stands for any run of blanks.
pub const BLANKS: u8 = b' ';

const SEPARATORS: [u8; 5] = [b'\t', b';', b',', b'|', BLANKS];

/// The most lines that one row may span.
const MAX_ROW_LINES: u64 = 100;

/// A sentinel line, appended to every table. It ends up in a cell if a quote is never closed.
const END: &str = "\0";

const NEVER_CLOSED: &str = "a quote is never closed";

/// The cells of each line, under one separator.
pub(crate) type SplitLines = (u8, Vec<Vec<String>>);

/// Some lines, split by each separator in turn.
pub fn split_by_each_separator(lines: &[String]) -> [SplitLines; 5] {
    SEPARATORS.map(|separator| {
        let text: String = lines.iter().map(|line| tidy(line, separator)).collect();
        let mut reader = csv_reader(text.as_bytes(), separator);

        let mut rows = Vec::new();
        for record in reader.records().flatten() {
            rows.resize(first_line(&record) as usize - 1, Vec::new());
            rows.push(record.iter().map(|cell| cell.trim().to_owned()).collect());
        }
        (separator, rows)
    })
}

/// A line and its end, without the blanks that a CSV reader would take for content: those of a
/// run, and those outside quotes. An empty line gets a blank, so that readers count it.
fn tidy(line: &str, separator: u8) -> String {
    let separator = char::from(separator);
    let line = if separator == char::from(BLANKS) {
        line.split_whitespace().collect::<Vec<_>>().join(" ")
    } else if line.contains('"') {
        Vec::from_iter(line.split(separator).map(trim_around_quotes)).join(&separator.to_string())
    } else {
        line.to_owned()
    };
    if line.is_empty() { " \n".to_owned() } else { line + "\n" }
}

fn trim_around_quotes(piece: &str) -> &str {
    let piece = Some(piece.trim_start()).filter(|rest| rest.starts_with('"')).unwrap_or(piece);
    Some(piece.trim_end()).filter(|rest| rest.ends_with('"')).unwrap_or(piece)
}

fn csv_reader<R: Read>(bytes: R, separator: u8) -> Reader<R> {
    ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(bytes)
}

fn first_line(record: &StringRecord) -> u64 {
    record.position().map_or(1, csv::Position::line)
}

/// The lines below a table's header, tidied for a CSV reader.
pub struct TableBody {
    text: LineReader,
    separator: u8,
    unread: VecDeque<u8>,
    /// The place of a quote that has opened a cell, and is not closed yet.
    open_quote: Option<String>,
}

impl TableBody {
    pub fn new(mut text: LineReader, separator: u8, lines_above: usize) -> Result<Self> {
        (0..lines_above).try_for_each(|_| text.next_line().map(drop))?;
        Ok(Self { text, separator, unread: VecDeque::new(), open_quote: None })
    }

    /// Refuses a stray quote, which would merge all the rows up to the next quote into one cell.
    /// The sign of one is that the next quote is not at the end of a cell.
    fn follow_quotes(&mut self, line: &str) -> Result<()> {
        let mut earlier = self.open_quote.clone();
        for piece in line.trim_end_matches('\n').split(char::from(self.separator)) {
            let quoted = match (&self.open_quote, piece.strip_prefix('"')) {
                (Some(_), _) => piece,
                (None, Some(rest)) => rest,
                (None, None) => continue,
            };
            match (quoted.replace("\"\"", "").split_once('"'), &earlier) {
                (None, _) => _ = self.open_quote.get_or_insert_with(|| self.text.place()),
                (Some((_, "")), _) | (Some(_), None) => (self.open_quote, earlier) = (None, None),
                (Some(_), Some(place)) => return Err(Error::new(NEVER_CLOSED).at(place)),
            }
        }
        Ok(())
    }
}

impl Read for TableBody {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread.is_empty()
            && let Some(line) = self.text.next_line().map_err(io::Error::other)?
        {
            let line = tidy(&line, self.separator);
            if line.contains('"') {
                self.follow_quotes(&line).map_err(io::Error::other)?;
            }
            self.unread = line.into_bytes().into();
        }
        self.unread.read(buffer)
    }
}

/// The rows of a [`TableBody`], blank ones too.
pub struct RowReader<R> {
    reader: Reader<Chain<R, &'static [u8]>>,
    record: StringRecord,
    name: String,
    lines_above: usize,
    /// The first line of each row that has several.
    multiline_rows: Vec<usize>,
}

impl<R: Read> RowReader<R> {
    pub fn new(body: R, separator: u8, name: &str, lines_above: usize) -> Self {
        Self {
            reader: csv_reader(body.chain(END.as_bytes()), separator),
            record: StringRecord::new(),
            name: name.to_owned(),
            lines_above,
            multiline_rows: Vec::new(),
        }
    }

    /// A notice about rows that span lines, since a pair of stray quotes also makes such a row.
    pub fn notice(&self) -> Option<String> {
        let (name, first) = (&self.name, self.multiline_rows.first()?);
        let rows = plural(self.multiline_rows.len(), "row");
        Some(format!("{name}: quotes join several lines into {rows}, the first at line {first}"))
    }

    /// The trimmed cells of the next row, and the line of the file that it begins on.
    pub fn next_row(&mut self) -> Result<Option<(Vec<&str>, usize)>> {
        self.reader.read_record(&mut self.record).map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(error) => Error::from(error),
            other => Error::new(format!("{other:?}")).at(&self.name),
        })?;
        if self.record.is_empty() || self.record.as_slice() == END {
            return Ok(None);
        }

        let line = self.lines_above + first_line(&self.record) as usize;
        let height = self.reader.position().line() - first_line(&self.record);
        if self.record.as_slice().ends_with(END) || height > MAX_ROW_LINES {
            return Err(Error::new(NEVER_CLOSED).at(format!("{}:{line}", self.name)));
        }
        self.multiline_rows.extend((height > 1).then_some(line));
        Ok(Some((self.record.iter().map(str::trim).collect(), line)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(text: &'static str, separator: u8) -> Result<Vec<(String, usize)>> {
        let lines = LineReader::new(text.as_bytes(), encoding_rs::UTF_8, "file");
        let mut table = RowReader::new(TableBody::new(lines, separator, 1)?, separator, "file", 1);
        let mut rows = Vec::new();
        while let Some((cells, line)) = table.next_row()? {
            rows.push((cells.join("/"), line));
        }
        Ok(rows)
    }

    #[test]
    fn quotes_and_blanks_are_understood_and_each_row_knows_its_line() {
        let commas = rows("title\n a , \"b, c\" ,,5\" x\n\n\"d\ne\",\"\"\"\"\nf", b',').unwrap();
        let expected = [("a/b, c//5\" x", 2), ("", 3), ("d\ne/\"", 4), ("f", 6)];
        assert_eq!(commas, expected.map(|(cells, line)| (cells.to_owned(), line)));
        assert_eq!(rows("title\n  1 \t 2  \"3 4\" ", BLANKS).unwrap()[0].0, "1/2/3 4");
    }

    #[test]
    fn a_quote_that_is_never_closed_is_named_at_its_line() {
        let error = rows("title\na,b\nc,\"d\ne,f\n", b',').unwrap_err();
        assert_eq!(error.to_string(), "a quote is never closed\n  file:3");
    }
}
