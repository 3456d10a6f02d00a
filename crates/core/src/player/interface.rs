//! The traits of players and evaluators. A player returns its best moves, and a draw picks one.

use std::sync::Arc;

use super::move_values::{MoveValues, Unit};
use crate::error::Result;
use crate::game::{History, Move, Moves};
use crate::rng;

/// A way of choosing moves. The randomness is left to the caller, so one player serves every thread
/// and its move probabilities are known exactly.
pub trait Player: Send + Sync {
    /// Chooses among `allowed`, a non-empty set of legal moves at the end of `history`.
    fn choose(&self, history: History, allowed: Moves) -> Result<Choice>;

    /// For a player that predicts in batches: a copy that has cached its predictions for the
    /// current positions of `games`. By default, `None`.
    fn prefetch(&self, _games: &[History]) -> Result<Option<Arc<dyn Player>>> {
        Ok(None)
    }

    /// The value of each legal move of an unfinished `history`. By default, its probability.
    fn move_values(&self, history: History) -> Result<MoveValues> {
        let legal = history.position().legal;
        Ok(self.choose(history, legal)?.probabilities(legal))
    }

    /// The moves that the player expects to follow `mv`; empty unless it looks ahead.
    fn principal_variation(&self, _history: History, _mv: Move) -> Result<Vec<Move>> {
        Ok(Vec::new())
    }

    /// The named terms of the value of `mv`, if that is a sum. All moves have the same names.
    fn contributions(&self, _history: History, _mv: Move) -> Result<Vec<(String, f64)>> {
        Ok(Vec::new())
    }
}

/// Evaluates unfinished games for a search.
pub trait Evaluator: Send + Sync {
    /// How good the end of `history` is for the side to move.
    fn value(&self, history: History) -> Result<f64>;

    /// The factor that scales the values to the range of a final margin, if there is one. Only then
    /// can they be mixed with exact scores, as a teacher's are.
    fn scale(&self) -> Option<f64> {
        None
    }

    /// The unit of the scaled value at the end of `history`.
    fn unit(&self, _history: History) -> Unit {
        Unit::Points
    }
}

/// A player's choice: a random one of `best` or, with probability epsilon, any allowed move.
#[derive(Clone, Copy, Debug)]
pub struct Choice {
    /// The moves that the player rates highest.
    pub best: Moves,
    /// Equal to `best`, unless an outside engine chose a move that was not allowed.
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
    /// The choice of an outside engine, which cannot be restricted to the `allowed` moves. If `mv`
    /// is not among them, all of them count as best.
    pub(super) fn of_engine(mv: Move, allowed: Moves) -> Self {
        let best = if allowed.contains(mv) { mv.into() } else { allowed };
        Self { wanted: mv.into(), ..best.into() }
    }

    /// Picks a move with a random `draw`: its low 32 bits decide on exploring, the rest which move.
    pub fn pick(self, draw: u64) -> Move {
        let explores = f64::from(draw as u32) < self.epsilon * 2f64.powi(32);
        let moves = if explores { self.allowed } else { self.best };
        moves.iter().nth(rng::scale(draw, moves.len())).unwrap_or_default()
    }

    /// The probability that [`Self::pick`] returns `mv`.
    pub fn probability(self, mv: Move) -> f64 {
        let share = |moves: Moves| f64::from(moves.contains(mv)) / moves.len() as f64;
        (1.0 - self.epsilon) * share(self.best) + self.epsilon * share(self.allowed)
    }

    /// Each legal move's probability, as the move values of a player that has no others.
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
        let epsilon = choice.epsilon + self.epsilon - choice.epsilon * self.epsilon;
        Ok(Choice { allowed, epsilon, ..choice })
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

/// `player`, moving at random with probability `epsilon`.
pub fn epsilon_greedy(player: Arc<dyn Player>, epsilon: f64) -> Arc<dyn Player> {
    if epsilon == 0.0 { player } else { Arc::new(EpsilonGreedy { player, epsilon }) }
}

/// Plays as `opener` before the turn `until`, and as `then` from that turn on.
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
