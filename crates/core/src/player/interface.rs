//! What it is to play: a player names its best moves, and a draw picks one.

use std::sync::Arc;

use super::move_values::{MoveValues, Unit};
use crate::error::Result;
use crate::game::{History, Move, Moves};
use crate::rng;

/// A player says what it would do and leaves the dice to the caller. So one player serves every
/// thread, and its chances can be summed exactly.
pub trait Player: Send + Sync {
    /// Its choice among `allowed`, which is a non-empty set of legal moves.
    fn choose(&self, history: History, allowed: Moves) -> Result<Choice>;

    /// If it answers in batches: the same player, with its answers at the ends of these `games` at
    /// hand.
    fn prefetch(&self, _games: &[History]) -> Result<Option<Arc<dyn Player>>> {
        Ok(None)
    }

    /// What it thinks of each move at the end of an unfinished `history`.
    fn move_values(&self, history: History) -> Result<MoveValues> {
        let legal = history.position().legal;
        Ok(self.choose(history, legal)?.probabilities(legal))
    }

    /// The moves that it expects to follow `mv`, if it looks ahead: its principal variation.
    fn principal_variation(&self, _history: History, _mv: Move) -> Result<Vec<Move>> {
        Ok(Vec::new())
    }

    /// If its liking for `mv` is a sum, each part with its name. All moves have the same names.
    fn contributions(&self, _history: History, _mv: Move) -> Result<Vec<(String, f64)>> {
        Ok(Vec::new())
    }
}

/// Judges unfinished games for a search.
pub trait Evaluator: Send + Sync {
    /// How good the end of `history` is for the side to move.
    fn value(&self, history: History) -> Result<f64>;

    /// The factor that takes its values to the range of a final margin, if there is one. Only then
    /// can they stand beside exact scores, as a teacher's do.
    fn scale(&self) -> Option<f64> {
        None
    }

    /// What its scaled value at the end of `history` is counted in.
    fn unit(&self, _history: History) -> Unit {
        Unit::Points
    }
}

/// One of `best` at random or, with chance `epsilon`, one of `allowed`.
#[derive(Clone, Copy, Debug)]
pub struct Choice {
    pub best: Moves,
    /// The same, unless the player cannot be kept to the allowed moves and wanted another.
    #[doc(hidden)]
    pub wanted: Moves,
    allowed: Moves,
    epsilon: f64,
}

impl From<Moves> for Choice {
    fn from(best: Moves) -> Self {
        Self { best, wanted: best, allowed: best, epsilon: 0.0 }
    }
}

impl Choice {
    /// That of an outside engine, which cannot be kept to the `allowed` moves. If it wants another,
    /// any of those will do.
    pub(super) fn of_engine(mv: Move, allowed: Moves) -> Self {
        let best = if allowed.contains(mv) { mv.into() } else { allowed };
        Self { wanted: mv.into(), ..best.into() }
    }

    /// The move for one random draw. Its low half decides on exploring, its high half on the move.
    pub fn pick(self, draw: u64) -> Move {
        let explores = f64::from(draw as u32) < self.epsilon * 2f64.powi(32);
        let moves = if explores { self.allowed } else { self.best };
        moves.iter().nth(rng::scale(draw, moves.len())).unwrap_or_default()
    }

    pub fn probability(self, mv: Move) -> f64 {
        let share = |moves: Moves| f64::from(moves.contains(mv)) / moves.len() as f64;
        (1.0 - self.epsilon) * share(self.best) + self.epsilon * share(self.allowed)
    }

    /// Each move's chance, which is all that some players can say.
    #[doc(hidden)]
    pub fn probabilities(self, legal: Moves) -> MoveValues {
        MoveValues::new(Unit::Probability, legal, legal.iter().map(|mv| self.probability(mv)))
    }
}

struct EpsilonGreedy {
    player: Arc<dyn Player>,
    epsilon: f64,
}

impl Player for EpsilonGreedy {
    fn choose(&self, history: History, allowed: Moves) -> Result<Choice> {
        let choice = self.player.choose(history, allowed)?;
        Ok(Choice {
            allowed,
            epsilon: choice.epsilon + self.epsilon - choice.epsilon * self.epsilon,
            ..choice
        })
    }

    fn prefetch(&self, games: &[History]) -> Result<Option<Arc<dyn Player>>> {
        Ok(self.player.prefetch(games)?.map(|player| epsilon_greedy(player, self.epsilon)))
    }

    fn move_values(&self, history: History) -> Result<MoveValues> {
        self.player.move_values(history)
    }

    fn principal_variation(&self, history: History, mv: Move) -> Result<Vec<Move>> {
        self.player.principal_variation(history, mv)
    }

    fn contributions(&self, history: History, mv: Move) -> Result<Vec<(String, f64)>> {
        self.player.contributions(history, mv)
    }
}

/// `player`, moving at random with chance `epsilon`.
pub fn epsilon_greedy(player: Arc<dyn Player>, epsilon: f64) -> Arc<dyn Player> {
    if epsilon == 0.0 { player } else { Arc::new(EpsilonGreedy { player, epsilon }) }
}

/// One side, played by an opener and, from some turn on, by another.
pub struct WithOpener {
    pub opener: Arc<dyn Player>,
    pub until: usize,
    pub then: Arc<dyn Player>,
}

impl Player for WithOpener {
    fn choose(&self, history: History, allowed: Moves) -> Result<Choice> {
        if history.turn() < self.until { &self.opener } else { &self.then }.choose(history, allowed)
    }

    fn prefetch(&self, games: &[History]) -> Result<Option<Arc<dyn Player>>> {
        let (early, late): (Vec<_>, Vec<_>) =
            games.iter().partition(|game| game.turn() < self.until);
        Ok(match (self.opener.prefetch(&early)?, self.then.prefetch(&late)?) {
            (None, None) => None,
            (opener, then) => Some(Arc::new(Self {
                opener: opener.unwrap_or_else(|| self.opener.clone()),
                until: self.until,
                then: then.unwrap_or_else(|| self.then.clone()),
            })),
        })
    }
}
