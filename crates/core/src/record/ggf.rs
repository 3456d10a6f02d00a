//! The Generic Game Format of the GGS server: `(;GM[Othello]…B[f5]W[d6]…;)`.

use super::format::Format;
use super::moves;
use super::properties::{self, Properties};
use super::raw_game::RawGame;
use super::start::{self, ensure_eight};
use crate::error::{Result, bail};
use crate::game::BoardText;

pub(super) const FORMAT: Format = Format {
    name: "ggf",
    about: "The GGS server's `(;GM[Othello]…;)`.",
    recognises: |file| file.contains("(;") && file.contains("["),
    read: |file, sink| properties::read(file, sink, parse_game),
    writer: None,
};

fn parse_game(game: &Properties) -> Result<RawGame> {
    let board = game.all("BO").next().map(board).transpose()?;
    // In a move's value, the square is followed by an evaluation and a time.
    let mut raw_game = game.to_game(|value| moves::ply(value.split('/').next()?))?;

    // A type is the size and a letter for each option, as in `s8r20`. An `a` means anti-Othello.
    let is_anti = |kind: &str| kind.split(|c: char| !c.is_alphabetic()).any(is_anti_option);
    if game.all("TY").any(is_anti) {
        raw_game.add_tag("Variant", "Anti");
    }
    match board {
        Some(board) => start::orient_on(raw_game, board),
        None => Ok(raw_game),
    }
}

fn is_anti_option(letters: &str) -> bool {
    letters.contains('a') && letters.chars().all(|letter| "abkrsw".contains(letter))
}

/// Parses a `BO` value: the size, the cells and the side to move.
fn board(value: &str) -> Result<BoardText> {
    let cells = value.trim_start().trim_start_matches(|c: char| c.is_ascii_digit());
    ensure_eight(&value[..value.len() - cells.len()])?;
    let Ok((start, _)) = BoardText::parse(cells) else { bail!("its board is not one of Othello") };
    Ok(start)
}
