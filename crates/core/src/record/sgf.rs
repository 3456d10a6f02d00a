//! The Smart Game Format: `(;GM[2]SZ[8];B[f5];W[d6]…)`.

use super::format::Format;
use super::moves;
use super::properties::{self, Properties};
use super::raw_game::RawGame;
use super::start::{StartBoard, ensure_eight};
use crate::error::Result;
use crate::game::{Grid, Move};

pub(super) const FORMAT: Format = Format {
    name: "sgf",
    about: "The Smart Game Format, `(;GM[2];B[f5]…)`; squares as two letters too.",
    recognises: |source| {
        let marks = ["GM[2]", "FF[", "SZ[", ";B["];
        marks.iter().any(|mark| source.contains(mark)) && !source.contains("BO[")
    },
    read: |source, sink| properties::read(source, sink, parse_game),
    writer: None,
};

fn parse_game(game: &Properties) -> Result<RawGame> {
    game.all("SZ").try_for_each(ensure_eight)?;
    let raw_game = game.to_game(ply)?;

    // Any discs that are set up take the place of the usual four.
    let discs = |key| Vec::from_iter(game.all(key).map(|value| ply(value).flatten()));
    let (black, white) = (discs("AB"), discs("AW"));
    if black.is_empty() && white.is_empty() {
        return Ok(raw_game);
    }

    let cell = |square: Move| match [&black, &white].map(|discs| discs.contains(&Some(square))) {
        [true, _] => 'X',
        [_, true] => 'O',
        _ => '-',
    };
    StartBoard::new(Grid::OTHELLO.squares().map(cell), false).orient(raw_game)
}

/// `f5`, or the column and the row as letters: `fe`. A pass is empty, or lies off the board.
fn ply(value: &str) -> Option<Option<Move>> {
    let by_letters = |column: u8, row: u8| {
        Grid::OTHELLO.square(column.wrapping_sub(b'a'), row.wrapping_sub(b'a')).map(Some)
    };
    match *value.trim().to_ascii_lowercase().as_bytes() {
        [] | [b't', b't'] => Some(None),
        [column, row] => by_letters(column, row).or_else(|| moves::ply(value)),
        _ => moves::ply(value),
    }
}
