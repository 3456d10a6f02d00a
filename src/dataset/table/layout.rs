//! Finds the separator and the header of a table in text. The config names the columns that it
//! wants, and that tells the header from a title.

use std::cmp::Reverse;
use std::collections::HashSet;

use crate::text;
use crate::text::{BLANKS, Numbers, folded_name};

pub(super) struct Layout {
    pub(super) separator: u8,
    /// The lines above the first row.
    pub(super) lines_above: usize,
    pub(super) names: Vec<String>,
}

/// The cells of a row up to its last that is not empty.
pub(super) fn filled<S: AsRef<str>>(row: &[S]) -> &[S] {
    &row[..row.iter().rposition(|cell| !cell.as_ref().is_empty()).map_or(0, |last| last + 1)]
}

impl Layout {
    /// The header is the first line with the most of the `wanted` names, and then the most cells.
    pub(super) fn with_header(lines: &[String], wanted: &[String]) -> Self {
        let wanted: HashSet<String> = wanted.iter().map(|name| folded_name(name)).collect();
        let mut best = Self { separator: b',', lines_above: 0, names: Vec::new() };
        let mut best_merit = (0, 0);

        for (separator, rows) in text::readings(lines) {
            for (line, row) in rows.iter().map(|row| filled(row)).enumerate() {
                let names: HashSet<String> = row.iter().map(|cell| folded_name(cell)).collect();
                // Any title has many words.
                let width = if separator == BLANKS { row.len().min(2) } else { row.len() };

                let merit = (names.intersection(&wanted).count(), width);
                if merit > best_merit {
                    // A quoted name may hold a line break.
                    let height =
                        1 + row.iter().map(|cell| cell.matches('\n').count()).sum::<usize>();
                    best = Self { separator, lines_above: line + height, names: row.to_vec() };
                    best_merit = merit;
                }
            }
        }
        best
    }

    /// The separator is the first that gives the most rows a cell for each of the `names`.
    pub(super) fn with_names(lines: &[String], names: &[String]) -> Self {
        let mut readings = text::readings(lines);
        readings.sort_by_cached_key(|(_, rows)| {
            let fitting = rows.iter().filter(|row| filled(row).len() == names.len()).count();
            Reverse((fitting, rows.iter().map(Vec::len).min()))
        });
        let [(separator, rows), ..] = readings;

        // Lines without any number are a title, or a header that the names replace.
        let has_number = |row: &Vec<String>| row.iter().any(|cell| Numbers::is_number(cell));
        let lines_above = rows.iter().position(has_number).unwrap_or(0);
        Self { separator, lines_above, names: names.to_vec() }
    }
}
