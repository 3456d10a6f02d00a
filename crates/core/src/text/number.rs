//! Numbers as people write them, with a point or a comma for the decimals.

use self::DecimalMark::{Comma, Point};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::normalize::to_half_width;
use crate::error::{Error, Result, excerpt};

/// The mark before the decimals.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum DecimalMark {
    #[serde(rename = ".")]
    Point,
    #[serde(rename = ",")]
    Comma,
}

/// Reads the numbers of one file, all with the same decimal mark.
#[derive(Clone, Copy)]
pub struct NumberParser(Option<DecimalMark>);

impl NumberParser {
    /// Uses the `stated` mark, or else the mark of the first unambiguous cell.
    pub fn of<'a>(stated: Option<DecimalMark>, cells: impl IntoIterator<Item = &'a str>) -> Self {
        let mut marked = cells.into_iter().filter(|cell| cell.contains(['.', ',']));
        let only_mark = |cell: &str| match (read(cell, Point), read(cell, Comma)) {
            (Some(_), None) => Some(Point),
            (None, Some(_)) => Some(Comma),
            _ => None,
        };
        Self(stated.or_else(|| marked.find_map(only_mark)))
    }

    /// Falls back on `mark` if the cells were all ambiguous.
    pub fn or(self, mark: Option<DecimalMark>) -> Self {
        Self(self.0.or(mark))
    }

    /// Whether a cell is a number with either mark.
    pub fn is_number(cell: &str) -> bool {
        read(cell, Point).or_else(|| read(cell, Comma)).is_some()
    }

    pub fn parse(self, cell: &str) -> Result<f64> {
        let number = read(cell, self.0.unwrap_or(Point));
        let cause = match number {
            Some(_) if self.0.is_none() && cell.contains(['.', ',']) => {
                "could hold a decimal mark or a thousands mark"
            }
            Some(number) if number.abs() <= 1e100 => return Ok(number),
            Some(_) => "is beyond the limit of 1e100",
            None if Self::is_number(cell) => "has another decimal mark than the rest of the file",
            None => "is not a number",
        };
        Err(Error::new(format!("`{}` {cause}", excerpt(cell))))
    }
}

fn read(cell: &str, mark: DecimalMark) -> Option<f64> {
    if let Ok(integer) = cell.parse::<i32>() {
        return Some(integer.into());
    }
    let (decimal, thousands) = if mark == Point { ('.', ',') } else { (',', '.') };
    let cell = to_half_width(cell);
    let (integer, fraction) = cell.split_once(decimal).unwrap_or((&cell, ""));
    let digits = integer.trim_start_matches(['-', '+']);

    let groups: Vec<&str> = digits.split([thousands, ' ', '\'']).collect();
    let grouped = matches!(groups[0].len(), 1..=3)
        && !digits.starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3);
    if groups.len() > 1 && !grouped {
        return None;
    }

    let point = if cell.contains(decimal) { "." } else { "" };
    let sign = &integer[..integer.len() - digits.len()];
    let plain = format!("{sign}{}{point}{fraction}", groups.concat());
    plain.parse().ok().filter(|number: &f64| number.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(cells: &[&str]) -> Result<Vec<f64>> {
        let numbers = NumberParser::of(None, cells.iter().copied());
        cells.iter().map(|cell| numbers.parse(cell)).collect()
    }

    #[test]
    fn one_clear_cell_settles_the_mark_for_all() {
        assert_eq!(parse(&["1,234", "0,5", "−2"]).unwrap(), [1.234, 0.5, -2.0]);
        assert_eq!(parse(&["1,234", "0.5", "1e3"]).unwrap(), [1234.0, 0.5, 1000.0]);
        assert_eq!(parse(&["1.234,5", "1 000"]).unwrap(), [1234.5, 1000.0]);
        assert_eq!(parse(&["－１２", "０.９"]).unwrap(), [-12.0, 0.9]);
    }

    #[test]
    fn ambiguous_and_invalid_numbers_are_refused() {
        for cells in [&["1,234"][..], &["0.5", "0,5"], &["inf"], &["1e200"], &["1,2,3"], &["--1"]] {
            assert!(parse(cells).is_err(), "{cells:?}");
        }
    }
}
