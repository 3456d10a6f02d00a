//! Reads a position from a row, once it is known which columns hold its board, its side to move and
//! its score.

mod find;

use std::borrow::Cow;

pub(super) use self::find::has_side_column;
pub use self::find::is_rows_export;
use super::ColumnName;
use super::names::Viewpoint;
use crate::error::{Error, Result, bail, excerpt};
use crate::game::side_text::{side_in, side_named};
use crate::game::{BoardText, Diagram, Side};
use crate::record::positions::{ParsedPosition, parse_score};
use crate::text::{NumberParser, ensure_width, is_missing, to_half_width};

pub(super) struct PositionColumns {
    names: Vec<ColumnName>,
    /// One column, or one for each square.
    board: Vec<usize>,
    /// Each column that gives the side, with the side that it means by true if it is a flag.
    sides: Vec<(usize, Option<Side>)>,
    scores: Vec<(usize, Viewpoint)>,
    /// Black's and White's discs, at the end or now.
    discs: Option<[usize; 2]>,
    /// Whether `X` is the mover even where a side is given, as in the file of `fliplab rows`.
    x_is_mover: bool,
    joins_sides: bool,
    numbers: NumberParser,
    /// The columns that were not used, if the boards lack a side or a score.
    unused_columns: Vec<usize>,
}

/// The text of the board in a row, which may be short.
fn board_text<'a>(columns: &[usize], cells: &'a [impl AsRef<str>]) -> Cow<'a, str> {
    let cell = |&at: &usize| cells.get(at).map_or("", AsRef::as_ref);
    match columns {
        [only] => to_half_width(cell(only)),
        squares => {
            let marks =
                squares.iter().map(cell).map(|mark| if mark.is_empty() { "-" } else { mark });
            String::from_iter(marks).into()
        }
    }
}

impl PositionColumns {
    pub(super) fn has_side(&self) -> bool {
        !self.sides.is_empty()
    }

    /// Names the columns that could have held the side or the score, but are not known to.
    pub(super) fn notice(&self, file: &str) -> Option<String> {
        let names = self.unused_columns.iter().take(10).map(|&at| self.names[at].to_string());
        let names = Some(Vec::from_iter(names).join(", ")).filter(|names| !names.is_empty())?;
        Some(format!(
            "{file}: passed over the columns {names}; the side to move is read from `side`, and \
             its final lead from `score`"
        ))
    }

    /// The position of a row. An inner error is about this row and can be skipped, while an outer
    /// one is about the whole file. `needs_side` is set where other rows give a side.
    pub(super) fn position(
        &self,
        cells: &[&str],
        needs_side: bool,
    ) -> Result<Result<ParsedPosition>> {
        let mut position = match self.board(cells, needs_side) {
            Ok(parsed) => parsed,
            Err(error) => return Ok(Err(error)),
        };

        let mut source = self.board[0];
        for score in self.scores(cells, position.scored.diagram) {
            let (at, score) = match score {
                Ok(score) => score,
                Err(error) => return Ok(Err(error)),
            };
            if position.scored.score.replace(score).is_some_and(|known| known != score) {
                let (first, second) = (&self.names[source], &self.names[at]);
                let cause = format!("both {first} and {second} seem to give the score, and differ");
                return Err(Error::new(cause).help("rename the one that is not meant"));
            }
            source = at;
        }
        Ok(Ok(position))
    }

    /// The position, with any scores from the board's own cell.
    fn board(&self, cells: &[&str], needs_side: bool) -> Result<ParsedPosition> {
        // A line with nothing but a board cannot have its cells in the wrong columns.
        if cells.len() > 1 || self.board != [0] {
            ensure_width(cells.len(), self.names.len())?;
        }
        let text = board_text(&self.board, cells);
        let in_column =
            |error: Error| error.context(format!("column {}", self.names[self.board[0]]));
        let (board, rest) = BoardText::parse(&text).map_err(in_column)?;
        let mut board = board.ensure_joined(self.joins_sides)?;

        for &(at, if_true) in &self.sides {
            let cell = cells.get(at).copied().unwrap_or_default();
            board = board.with_side(self.side(at, cell, if_true)?)?;
        }
        if needs_side && board.side.is_none() && !self.x_is_mover {
            return Err(BoardText::lacks_side());
        }
        if self.x_is_mover && board.side == Some(Side::White) {
            (board.x, board.o) = (board.o, board.x);
        }
        ParsedPosition::new(board, rest)
    }

    fn side(&self, at: usize, cell: &str, if_true: Option<Side>) -> Result<Option<Side>> {
        if is_missing(cell) || cell == "unknown" {
            return Ok(None);
        }
        let side = match if_true {
            None => side_named(cell).or_else(|| side_in(cell)),
            Some(side) => match cell.to_lowercase().trim_end_matches(".0") {
                "1" | "true" | "yes" => Some(side),
                "0" | "-1" | "false" | "no" => Some(side.other()),
                _ => None,
            },
        };
        if side.is_none() {
            bail!("column {}: `{}` does not say who is to move", self.names[at], excerpt(cell));
        }
        Ok(side)
    }

    /// The mover's score according to each column that gives one.
    fn scores<'a>(
        &'a self,
        cells: &'a [&str],
        diagram: Diagram,
    ) -> impl Iterator<Item = Result<(usize, f64)>> + use<'a> {
        let number = move |at: usize| {
            let cell = cells.get(at).filter(|cell| !is_missing(cell))?;
            let score = parse_score(cell, self.numbers);
            Some(score.map_err(|error| error.context(format!("column {}", self.names[at]))))
        };
        let for_mover = move |score: f64, viewpoint| match viewpoint {
            Viewpoint::Colour(side) if Some(side) == diagram.side => score,
            Viewpoint::Mover => score,
            _ => 0.0 - score,
        };

        let on_board = f64::from(diagram.own.count_ones() + diagram.opp.count_ones());
        let by_discs = self.discs.and_then(|[black, white]| {
            Some(match (number(black)?, number(white)?) {
                // The discs that are on the board now are no score.
                (Ok(black), Ok(white)) if black + white == on_board => return None,
                (Ok(ours), Ok(theirs)) => {
                    Ok((black, for_mover(ours - theirs, Viewpoint::Colour(Side::Black))))
                }
                (Err(error), _) | (_, Err(error)) => Err(error),
            })
        });
        let of_column = move |&(at, viewpoint): &(usize, Viewpoint)| {
            Some(number(at)?.map(|score| (at, for_mover(score, viewpoint))))
        };
        self.scores.iter().filter_map(of_column).chain(by_discs)
    }
}
