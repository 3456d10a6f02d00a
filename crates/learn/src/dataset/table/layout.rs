//! Finds the separator and the header of a text table. The column names that the config uses
//! distinguish the header from a title.

use std::cmp::Reverse;
use std::collections::HashSet;

use fliplab_core::text::{self, BLANKS, IgnoredLines, NumberParser, normalize_name, same_name};

/// The words for a missing value. An empty cell is missing too.
pub(super) const MISSING: [&str; 5] = ["na", "n/a", "#n/a", "nan", "null"];

#[derive(Default)]
pub(super) struct Layout {
    pub(super) separator: u8,
    /// The lines at the top that are neither the header nor a row.
    titles: usize,
    /// The title lines and the header's lines.
    pub(super) lines_above: usize,
    pub(super) names: Vec<String>,
    /// Whether each row begins with a name that the header has no cell for, as R writes them.
    has_row_names: bool,
}

/// The cells of a row up to its last that is not empty.
pub(super) fn filled<S: AsRef<str>>(row: &[S]) -> &[S] {
    &row[..row.iter().rposition(|cell| !cell.as_ref().is_empty()).map_or(0, |last| last + 1)]
}

impl Layout {
    /// The header is the first line with the most of the `wanted` names, and then the most cells.
    pub(super) fn with_header(lines: &[String], wanted: &[String]) -> Self {
        let wanted: HashSet<String> = wanted.iter().map(|name| normalize_name(name)).collect();
        let (mut best, mut best_fit) = (Self::default(), (0, 0));

        for (separator, rows) in text::split_by_each_separator(lines) {
            for (line, row) in rows.iter().map(|row| filled(row)).enumerate() {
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
    fn below(header: usize, rows: &[Vec<String>], separator: u8) -> Self {
        let mut names = filled(&rows[header]).to_vec();
        // A quoted name may hold a line break.
        let height = 1 + names.iter().map(|name| name.matches('\n').count()).sum::<usize>();

        let body = Vec::from_iter(rows[header + 1..].iter().filter(|row| !filled(row).is_empty()));
        let firsts: HashSet<&String> = body.iter().map(|row| &row[0]).collect();
        let has_row_names = body.len() > 1
            && firsts.len() == body.len()
            && body.iter().all(|row| row.len() == rows[header].len() + 1)
            && body.iter().any(|row| filled(row).len() > names.len());
        if has_row_names {
            names.insert(0, String::new());
        }
        Self { separator, titles: header, lines_above: header + height, names, has_row_names }
    }

    /// The separator is the first that gives the most rows a cell for each of the `names`.
    pub(super) fn with_names(lines: &[String], names: &[String]) -> Self {
        let mut splits = text::split_by_each_separator(lines);
        splits.sort_by_cached_key(|(_, rows)| {
            let fitting = rows.iter().filter(|row| filled(row).len() == names.len()).count();
            Reverse((fitting, rows.iter().map(Vec::len).min()))
        });
        let [(separator, rows), ..] = splits;

        // Lines without a value that a feature could have are a title, or a header.
        let is_value = |cell: &String| {
            let mut words = MISSING.iter().chain(&["true", "false"]);
            NumberParser::is_number(cell) || words.any(|word| word.eq_ignore_ascii_case(cell))
        };
        let lines_above = rows.iter().position(|row| row.iter().any(is_value)).unwrap_or(0);

        let is_header = |row: &Vec<String>| {
            row.len() == names.len() && row.iter().zip(names).all(|(a, b)| same_name(a, b))
        };
        let titles = lines_above - usize::from(rows[..lines_above].last().is_some_and(is_header));
        Self { separator, titles, lines_above, names: names.to_vec(), has_row_names: false }
    }

    /// Notices for the user on how the `top` lines of a `file` were interpreted.
    pub(super) fn notices(&self, top: &[String], file: &str) -> Vec<String> {
        let mut ignored = IgnoredLines::default();
        ignored.add_top(&top[..self.titles]);
        let warning = "the header is one cell short, so the first column is taken for row names";
        let row_names = self.has_row_names.then(|| format!("{file}: {warning}"));
        ignored.notice(file).into_iter().chain(row_names).collect()
    }
}
