//! The trait of players.

use std::sync::Arc;

use rayon::prelude::*;

use super::choice::Choice;
use super::evaluator::{Evaluator, GuideRole};
use super::move_values::{Explanation, MoveValues};
use crate::error::{Result, bail};
use crate::game::{History, Move, Moves};

/// A way of choosing moves. The randomness is left to the caller, so one player serves every thread
/// and its move probabilities are known exactly.
pub trait Player: Send + Sync {
    /// Chooses among `allowed`, a non-empty set of legal moves at the end of `history`.
    fn choose(&self, history: History, allowed: Moves) -> Result<Choice>;

    /// Chooses among the legal moves of each of these unfinished games, as `choose` would.
    fn choose_all(&self, games: &[History]) -> Result<Vec<Choice>> {
        choose_each(self, games)
    }

    /// Whether [`choose_all`](Self::choose_all) is much quicker than one game at a time. Games are
    /// then played in lockstep.
    fn prefers_batches(&self) -> bool {
        false
    }

    /// The value of each legal move of an unfinished `history`. By default, its probability.
    #[doc(hidden)]
    fn move_values(&self, history: History) -> Result<MoveValues> {
        let legal = history.position().legal;
        Ok(self.choose(history, legal)?.probabilities(legal))
    }

    /// The moves that the player expects to follow `mv`; empty unless it looks ahead.
    fn principal_variation(&self, _history: History, _mv: Move) -> Result<Vec<Move>> {
        Ok(Vec::new())
    }

    /// How the value of `mv` comes about.
    #[doc(hidden)]
    fn explain(&self, _history: History, _mv: Move) -> Result<Explanation> {
        Ok(Explanation::Opaque)
    }

    /// The player as the `eval` or the `prior` of a search.
    #[doc(hidden)]
    fn into_evaluator(self: Arc<Self>, _role: GuideRole) -> Result<Arc<dyn Evaluator>> {
        bail!("it only names its moves; use a model or a network")
    }
}

/// Asks `player` about each game alone.
pub fn choose_each(player: &(impl Player + ?Sized), games: &[History]) -> Result<Vec<Choice>> {
    let choose = |&game: &History| player.choose(game, game.position().legal);
    games.par_iter().map(|game| choose(game).or_else(Choice::if_resigned)).collect()
}
