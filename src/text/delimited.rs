//! Tables in text: finds the separator and the header, and splits lines into cells.

use unicode_normalization::UnicodeNormalization;

use super::decode::Text;
use crate::error::{Error, Result};

/// How far down a header is looked for.
pub(crate) const SEARCHED_LINES: usize = 50;

/// A space stands for any run of blanks.
const SEPARATORS: [char; 5] = ['\t', ';', ',', '|', ' '];

/// The most lines that one quoted cell may span.
const TALLEST_CELL: usize = 100;

/// A word without what people vary in typing it: case, width, how an accent is encoded, a full stop after it.
pub(crate) fn folded(word: &str) -> String {
    word.trim().trim_end_matches('.').nfkc().flat_map(char::to_lowercase).collect()
}

/// Whether two column names are one word, with a space as good as an underscore.
pub(crate) fn same_name(a: &str, b: &str) -> bool {
    folded(a).replace(' ', "_") == folded(b).replace(' ', "_")
}

pub(crate) struct Delimited {
    pub(crate) text: Text,
    separator: char,
}

impl Delimited {
    /// Some lines, split by each separator in turn.
    pub(crate) fn readings(lines: &[String]) -> [(char, Vec<Vec<String>>); 5] {
        let reading = |separator| lines.iter().map(|line| split(line, separator).unwrap_or_default()).collect();
        SEPARATORS.map(|separator| (separator, reading(separator)))
    }

    /// Reads cells from the line after the first `skip`.
    pub(crate) fn new(mut text: Text, separator: char, skip: usize) -> Result<Self> {
        (0..skip).try_for_each(|_| text.next_line().map(drop))?;
        Ok(Self { text, separator })
    }

    /// The cells of the next row that is not blank.
    pub(crate) fn next_row(&mut self) -> Result<Option<Vec<String>>> {
        while let Some(mut line) = self.text.next_line()? {
            let (mut cells, mut opened) = (split(&line, self.separator), None);
            for _ in 0..TALLEST_CELL {
                if cells.is_some() {
                    break;
                }
                opened.get_or_insert_with(|| self.text.place());
                let Some(more) = self.text.next_line()? else { break };
                line = format!("{line}\n{more}");
                cells = split(&line, self.separator);
            }
            let cells = cells.ok_or_else(|| Error::new("a quote is never closed").at(opened.unwrap_or_default()))?;
            if cells.iter().any(|cell| !cell.is_empty()) {
                return Ok(Some(cells));
            }
        }
        Ok(None)
    }
}

/// The trimmed cells of a line; none if a quote is still open at its end. Unlike strict CSV,
/// this allows blanks before a quote and runs of blanks as a separator.
fn split(line: &str, separator: char) -> Option<Vec<String>> {
    let blanks = separator == ' ';
    let (mut cells, mut cell, mut quoted) = (Vec::new(), String::new(), false);
    let mut characters = if blanks { line.trim() } else { line }.chars().peekable();
    while let Some(c) = characters.next() {
        match c {
            '"' if quoted && characters.next_if_eq(&'"').is_some() => cell.push('"'),
            '"' if quoted || cell.trim().is_empty() => quoted = !quoted,
            _ if !quoted && (c == separator || blanks && c.is_whitespace()) => {
                while blanks && characters.next_if(|c| c.is_whitespace()).is_some() {}
                cells.push(cell.trim().to_owned());
                cell.clear();
            }
            _ => cell.push(c),
        }
    }
    cells.push(cell.trim().to_owned());
    (!quoted).then_some(cells)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_and_blanks_are_understood() {
        assert_eq!(split(r#" a , "b,""c""" ,,5" x"#, ',').unwrap(), ["a", "b,\"c\"", "", "5\" x"]);
        assert_eq!(split("  1 \t 2  3 ", ' ').unwrap(), ["1", "2", "3"]);
        assert_eq!(split("a,\"b", ','), None);
    }
}
