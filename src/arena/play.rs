//! Plays one game.

use crate::error::Result;
use crate::game::Line;
use crate::player::Player;
use crate::rng::Rng;

/// Plays `line` to its end, with Black's player first. Every turn uses one draw, a pass too: that
/// is how games in vector lanes stay in step, and so it is part of the dataset format.
pub(crate) fn play_out(line: &mut Line, players: [&dyn Player; 2], rng: &mut Rng) -> Result<()> {
    while !line.position().is_over() {
        let history = line.history();
        if history.follows_pass() {
            rng.draw();
        }
        let choice =
            players[history.position().side as usize].choose(history, history.position().legal)?;
        line.push(choice.pick(rng.draw()));
    }
    Ok(())
}
