//! Plays one game.

use crate::error::{ErrorKind, Result};
use crate::game::Line;
use crate::player::Player;
use crate::record::Record;
use crate::rng::Rng;

/// What a game of Othello is lost by when it is resigned.
const RESIGNED: i8 = 64;

/// Plays `line` to its end, with Black's player first, or until an engine resigns. Every turn uses
/// one draw, a pass too: that is how games in vector lanes stay in step, and so it is part of the
/// dataset format.
pub(crate) fn play_out(
    line: &mut Line,
    players: [&dyn Player; 2],
    rng: &mut Rng,
) -> Result<Record> {
    while !line.position().is_over() {
        let (history, side) = (line.history(), line.position().side);
        if history.follows_pass() {
            rng.draw();
        }
        match players[side as usize].choose(history, history.position().legal) {
            Err(error) if error.kind() == ErrorKind::Resigned => {
                return Ok(Record { result: Some(-side.sign() * RESIGNED), ..history.into() });
            }
            choice => line.push(choice?.pick(rng.draw())),
        }
    }
    Ok(line.history().into())
}
