//! Plays one game.

use crate::error::Result;
use crate::game::Line;
use crate::player::{Choice, Player};
use crate::progress::Progress;
use crate::record::GameRecord;
use crate::rng::Rng;

/// The margin by which a resigned game of Othello is lost.
const RESIGNED: i8 = 64;

/// Plays `line` to its end, with Black's player first, or until an engine resigns.
pub fn play_out(
    line: &mut Line,
    players: [&dyn Player; 2],
    rng: &mut Rng,
    progress: &Progress,
) -> Result<GameRecord> {
    while !line.position().is_over() {
        progress.check()?;
        let position = line.position();
        let choice = players[position.side as usize].choose(line.history(), position.legal);
        if let Some(resigned) = play_move(line, &choice.or_else(Choice::if_resigned)?, rng) {
            return Ok(resigned);
        }
    }
    Ok(line.history().into())
}

/// Plays a move of `choice`, or returns the game if that is to resign. Every turn uses one draw,
/// even a pass. That keeps games in vector lanes in lockstep, and so is part of the dataset format.
#[inline]
pub(super) fn play_move(line: &mut Line, choice: &Choice, rng: &mut Rng) -> Option<GameRecord> {
    let history = line.history();
    if history.follows_pass() {
        rng.draw();
    }
    if choice.resigns() {
        let result = Some(-line.position().side.sign() * RESIGNED);
        return Some(GameRecord { result, ..history.into() });
    }
    line.push(choice.pick(rng.draw()));
    None
}
