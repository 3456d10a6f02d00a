//! The Smart Game Format: `(;GM[2]SZ[8];B[f5];W[d6]…)`.

use super::format::Format;
use super::moves;
use super::properties::{self, Properties};
use super::raw_game::RawGame;
use super::start::{self, ensure_eight};
use crate::error::Result;
use crate::game::{Grid, Move, Moves};

pub(super) const FORMAT: Format = Format {
    name: "sgf",
    about: "The Smart Game Format, `(;GM[2];B[f5]…)`; squares as two letters too.",
    recognises: |file| {
        let marks = ["GM[2]", "FF[", "SZ[", ";B["];
        marks.iter().any(|mark| file.contains(mark)) && !file.contains("BO[")
    },
    read: |file, sink| properties::read(file, sink, parse_game),
    writer: None,
};

fn parse_game(game: &Properties) -> Result<RawGame> {
    game.all("SZ").try_for_each(ensure_eight)?;
    let raw_game = game.to_game(ply)?;

    // Any discs that are set up take the place of the usual four.
    if game.all("AB").chain(game.all("AW")).next().is_none() {
        return Ok(raw_game);
    }

    let discs = |key| Moves::from_iter(game.all(key).filter_map(ply).flatten()).0;
    start::orient(raw_game, discs("AB"), discs("AW"))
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
