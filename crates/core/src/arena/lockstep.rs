//! Plays many games in lockstep, one move in each at a time, for players that prefer batches.
//! The games are exactly those that [`play_out`](super::play::play_out) gives.

use super::play::play_move;
use super::targets::Targets;
use crate::error::Result;
use crate::game::{History, Line};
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
    /// Filled in as the game goes on, if they are wanted.
    pub(super) targets: Option<Targets>,
}

impl LiveGame {
    pub(super) fn new(line: Line, rng: Rng, black: usize) -> Self {
        Self { line, rng, black, targets: None }
    }
}

/// Plays each of the `games` to its end, or until an engine resigns. Each game is a step of
/// `progress`, and those steps are spread over the moves.
pub(super) fn play_in_lockstep(
    games: &mut [LiveGame],
    players: [&dyn Player; 2],
    progress: &Progress,
) -> Result<Vec<GameRecord>> {
    let mut resigned: Vec<Option<GameRecord>> = vec![None; games.len()];
    let is_open = |game: &LiveGame, resigned: &Option<GameRecord>| {
        resigned.is_none() && !game.line.position().is_over()
    };

    let mut reported = 0;
    while games.iter().zip(&resigned).any(|(game, resigned)| is_open(game, resigned)) {
        for (nth, player) in players.into_iter().enumerate() {
            let mut waiting = Vec::from_iter(games.iter_mut().zip(&mut resigned));
            waiting.retain(|(game, resigned)| {
                is_open(game, resigned) && game.black ^ game.line.position().side as usize == nth
            });

            let histories = Vec::from_iter(waiting.iter().map(|(game, _)| game.line.history()));
            let choices = player.choose_all(&histories)?;
            for ((game, resigned), choice) in waiting.into_iter().zip(choices) {
                *resigned = play_move(&mut game.line, &choice, &mut game.rng);
                if let (Some(targets), None) = (&mut game.targets, resigned) {
                    targets.push(&choice);
                }
            }
            progress.check()?;
        }

        let share = |game: History| game.turn() as f64 / game.rules.max_moves() as f64;
        let done = games.iter().map(|game| share(game.line.history())).sum::<f64>() as usize;
        progress.advance(done - std::mem::replace(&mut reported, done));
    }
    progress.advance(games.len() - reported);

    let record = |(game, resigned): (&LiveGame, Option<GameRecord>)| {
        resigned.unwrap_or_else(|| game.line.history().into())
    };
    Ok(games.iter().zip(resigned).map(record).collect())
}
