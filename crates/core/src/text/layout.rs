//! Finds the separator and the header of a text table. The names of the columns that are
//! wanted distinguish the header from a title.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::delimited::{BLANKS, is_missing, tidy};
use super::ignored::IgnoredLines;
use super::normalize::{normalize_name, same_name};
use super::number::NumberParser;

/// How far down a header is looked for.
pub const SEARCHED_LINES: usize = 50;

const SEPARATORS: [u8; 5] = [b'\t', b';', b',', b'|', BLANKS];

/// The cells of the first `lines` of a file under each separator in turn, line by line.
pub(crate) fn split_by_each_separator(lines: &[String]) -> [(u8, Vec<Vec<String>>); 5] {
    SEPARATORS.map(|separator| {
        // The reader would not count an empty line, so each gets a blank.
        let line = |line: &String| format!("{:1}\n", tidy(line, separator));
        let text: String = lines.iter().map(line).collect();
        let mut reader = csv::ReaderBuilder::new();
        reader.delimiter(separator).has_headers(false).flexible(true);

        let mut rows = Vec::new();
        for record in reader.from_reader(text.as_bytes()).records().flatten() {
            rows.resize(record.position().map_or(1, csv::Position::line) as usize - 1, Vec::new());
            rows.push(record.iter().map(|cell| cell.trim().to_owned()).collect());
        }
        (separator, rows)
    })
}

#[derive(Default)]
pub struct Layout {
    pub separator: u8,
    /// The lines at the top that are neither the header nor a row.
    titles: usize,
    /// The title lines and the header's lines.
    pub lines_above: usize,
    pub names: Vec<String>,
    /// Whether each row begins with a name that the header has no cell for, as R writes them.
    has_row_names: bool,
}

/// The cells of a row up to its last that is not empty.
pub(crate) fn trimmed<S: AsRef<str>>(row: &[S]) -> &[S] {
    &row[..row.iter().rposition(|cell| !cell.as_ref().is_empty()).map_or(0, |last| last + 1)]
}

impl Layout {
    /// The header is the first line with the most of the `wanted` names, and then the most cells.
    pub fn with_header(lines: &[String], wanted: &[String]) -> Self {
        let wanted: HashSet<String> = wanted.iter().map(|name| normalize_name(name)).collect();
        let (mut best, mut best_fit) = (Self::default(), (0, 0));

        for (separator, rows) in split_by_each_separator(lines) {
            for (line, row) in rows.iter().map(|row| trimmed(row)).enumerate() {
                let names: HashSet<String> = row.iter().map(|cell| normalize_name(cell)).collect();
                // Split at blanks, any title would look like a wide header.
                let width = if separator == BLANKS { row.len().min(2) } else { row.len() };

                let fit = (names.intersection(&wanted).count(), width);
                if fit > best_fit {
                    (best, best_fit) = (Self::below(line, &rows, separator), fit);
                }
            }
        }
        best
    }

    /// The layout whose header is `rows[header]`.
    pub(crate) fn below(header: usize, rows: &[Vec<String>], separator: u8) -> Self {
        // A last column may have no name, as pandas' index has.
        let below = rows[header + 1..].iter().map(|row| trimmed(row).len()).max().unwrap_or(0);
        let width = trimmed(&rows[header]).len().max(below.min(rows[header].len()));
        let mut names = rows[header][..width].to_vec();
        // A quoted name may hold a line break.
        let height = 1 + names.iter().map(|name| name.matches('\n').count()).sum::<usize>();

        let body = Vec::from_iter(rows[header + 1..].iter().filter(|row| !trimmed(row).is_empty()));
        let firsts: HashSet<&String> = body.iter().map(|row| &row[0]).collect();
        let has_row_names = body.len() > 1
            && firsts.len() == body.len()
            && body.iter().all(|row| row.len() == rows[header].len() + 1)
            && body.iter().any(|row| trimmed(row).len() > names.len());
        if has_row_names {
            names.insert(0, String::new());
        }
        Self { separator, titles: header, lines_above: header + height, names, has_row_names }
    }

    /// The separator is the first that gives the most rows a cell for each of the `names`.
    pub fn with_names(lines: &[String], names: &[String]) -> Self {
        let mut splits = split_by_each_separator(lines);
        splits.sort_by_cached_key(|(_, rows)| {
            let fitting = rows.iter().filter(|row| trimmed(row).len() == names.len()).count();
            Reverse((fitting, rows.iter().map(Vec::len).min()))
        });
        let [(separator, rows), ..] = splits;

        // Lines without a value that a feature could have are a title, or a header.
        let is_value = |cell: &String| {
            let is_flag = ["true", "false"].iter().any(|word| word.eq_ignore_ascii_case(cell));
            NumberParser::is_number(cell) || is_flag || is_missing(cell) && !cell.is_empty()
        };
        let lines_above = rows.iter().position(|row| row.iter().any(is_value)).unwrap_or(0);

        let is_header = |row: &Vec<String>| {
            row.len() == names.len() && row.iter().zip(names).all(|(a, b)| same_name(a, b))
        };
        let titles = lines_above - usize::from(rows[..lines_above].last().is_some_and(is_header));
        Self { separator, titles, lines_above, names: names.to_vec(), has_row_names: false }
    }

    /// Notices for the user on how the `top` lines of a `file` were interpreted.
    pub fn notices(&self, top: &[String], file: &str) -> Vec<String> {
        let mut ignored = IgnoredLines::default();
        ignored.add_top(&top[..self.titles]);
        let warning = "the header is one cell short, so the first column is taken for row names";
        let row_names = self.has_row_names.then(|| format!("{file}: {warning}"));
        ignored.notice(file).into_iter().chain(row_names).collect()
    }
}
