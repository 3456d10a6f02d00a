//! Plays many games in lockstep, one move in each at a time, for players that predict in batches.
//! The games are exactly those that [`play_out`](super::play::play_out) gives.

use rayon::prelude::*;

use super::play::play_move;
use crate::error::Result;
use crate::game::Line;
use crate::player::Player;
use crate::progress::Progress;
use crate::record::GameRecord;
use crate::rng::Rng;

/// The number of games in a batch. It is the same on every machine, because the last digits of a
/// prediction may depend on its batch.
pub(super) const LOCKSTEP_GAMES: usize = 1024;

/// A game that is being played, with its own random stream.
pub(super) struct LiveGame {
    pub(super) line: Line,
    pub(super) rng: Rng,
    /// Which of the two players has Black.
    pub(super) black: usize,
}

/// Whether either player predicts in batches, which is when lockstep pays.
pub(super) fn answers_in_batches(players: [&dyn Player; 2]) -> Result<bool> {
    Ok(players[0].prefetch(&[])?.or(players[1].prefetch(&[])?).is_some())
}

/// Plays each of the `games` to its end, or until an engine resigns.
pub(super) fn play_in_lockstep(
    games: &mut [LiveGame],
    players: [&dyn Player; 2],
    progress: &Progress,
) -> Result<Vec<GameRecord>> {
    let mut resigned: Vec<Option<GameRecord>> = vec![None; games.len()];
    let is_open = |game: &LiveGame, resigned: &Option<GameRecord>| {
        resigned.is_none() && !game.line.position().is_over()
    };

    while games.iter().zip(&resigned).any(|(game, resigned)| is_open(game, resigned)) {
        for (nth, player) in players.into_iter().enumerate() {
            let mut waiting = Vec::from_iter(games.iter_mut().zip(&mut resigned));
            waiting.retain(|(game, resigned)| {
                is_open(game, resigned) && game.black ^ game.line.position().side as usize == nth
            });

            let histories = Vec::from_iter(waiting.iter().map(|(game, _)| game.line.history()));
            let prefetched = player.prefetch(&histories)?;
            let player = prefetched.as_deref().unwrap_or(player);
            waiting.into_par_iter().try_for_each(|(game, resigned)| {
                *resigned = play_move(&mut game.line, player, &mut game.rng)?;
                progress.check()
            })?;
        }
    }

    let record = |(game, resigned): (&LiveGame, Option<GameRecord>)| {
        resigned.unwrap_or_else(|| game.line.history().into())
    };
    Ok(games.iter().zip(resigned).map(record).collect())
}
