//! A board that is drawn in eight lines, perhaps with coordinates and a frame.

use crate::error::{Result, bail};
use crate::game::BoardText;
use crate::game::board_text::{is_disc, is_gap, is_mark};

/// One line of a diagram.
pub(super) struct Row {
    number: Option<u32>,
    cells: String,
}

impl Row {
    /// The row that a line holds, and whatever is written beside it.
    pub(super) fn parse(line: &str) -> Option<(Self, &str)> {
        let line = line.trim_start();
        let number = line.chars().next()?.to_digit(9);
        let line = &line[usize::from(number.is_some())..];
        let (cells, beside) = between_bars(line).or_else(|| spaced(line))?;
        Some((Self { number, cells }, beside))
    }

    pub(super) fn has_disc(&self) -> bool {
        self.cells.contains(is_disc)
    }
}

/// Eight cells with a bar on either side, of which a blank one is empty.
fn between_bars(line: &str) -> Option<(String, &str)> {
    let pieces = Vec::from_iter(line.splitn(10, ['|', '│']).map(str::trim));
    let ["", cells @ .., beside] = &pieces[..] else { return None };
    let cells: String =
        cells.iter().map(|&cell| if cell.is_empty() { "-" } else { cell }).collect();
    let is_row = pieces.len() == 10 && cells.chars().count() == 8 && cells.chars().all(is_mark);
    is_row.then_some((cells, *beside))
}

/// Eight marks in one piece, or one by one.
fn spaced(line: &str) -> Option<(String, &str)> {
    let (mut cells, mut rest, mut pieces) = (String::new(), line, 0);
    while pieces < 8 && cells.chars().count() < 8 {
        let start = rest.trim_start_matches(is_gap);
        rest = start.trim_start_matches(is_mark);
        cells += &start[..start.len() - rest.len()];
        pieces += 1;
    }

    let is_row = matches!(pieces, 1 | 8) && cells.chars().count() == 8;
    let has_ninth = pieces == 8 && rest.trim().chars().count() == 1 && rest.contains(is_mark);
    (is_row && !has_ninth && rest.chars().next().is_none_or(is_gap)).then_some((cells, rest))
}

/// Whether a line is the columns' letters, or part of a frame.
pub(super) fn is_frame(line: &str) -> bool {
    let letters = String::from_iter(line.chars().filter(|&c| !is_gap(c)));
    letters.eq_ignore_ascii_case("abcdefgh")
        || letters.chars().all(|c| matches!(c, '+' | '-' | '=' | '─'..='╿'))
}

/// The board of consecutive rows. Their numbers, if any, may count down.
pub(super) fn board(mut rows: Vec<Row>) -> Result<BoardText> {
    if rows.len() != 8 {
        bail!("the diagram has {} of 8 rows; a row has 8 cells of `X`, `O` or `-`", rows.len());
    }
    if rows[0].number == Some(8) {
        rows.reverse();
    }
    if (1..).zip(&rows).any(|(nth, row)| row.number.is_some_and(|number| number != nth)) {
        bail!("the rows of the diagram are not numbered in order");
    }
    let cells: String = rows.into_iter().map(|row| row.cells).collect();
    Ok(BoardText::parse(&cells)?.0)
}
