//! Plays one game.

use crate::error::{ErrorKind, Result};
use crate::game::Line;
use crate::player::Player;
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
        if let Some(resigned) = play_move(line, players[line.position().side as usize], rng)? {
            return Ok(resigned);
        }
    }
    Ok(line.history().into())
}

/// Lets `player` move, and returns the game if it resigns instead. Every turn uses one draw, even a
/// pass. That keeps games in vector lanes in lockstep, and so is part of the dataset format.
#[inline]
pub(super) fn play_move(
    line: &mut Line,
    player: &dyn Player,
    rng: &mut Rng,
) -> Result<Option<GameRecord>> {
    let (history, side) = (line.history(), line.position().side);
    if history.follows_pass() {
        rng.draw();
    }
    match player.choose(history, history.position().legal) {
        Err(error) if error.kind() == ErrorKind::Resigned => {
            let result = Some(-side.sign() * RESIGNED);
            return Ok(Some(GameRecord { result, ..history.into() }));
        }
        choice => line.push(choice?.pick(rng.draw())),
    }
    Ok(None)
}
