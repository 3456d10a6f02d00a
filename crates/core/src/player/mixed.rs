//! Players that leave some of their moves to chance, or to another player.

use std::sync::Arc;

use super::choice::Choice;
use super::interface::Player;
use super::move_values::{Explanation, MoveValues};
use crate::error::Result;
use crate::game::{History, Move, Moves};

struct EpsilonGreedy {
    player: Arc<dyn Player>,
    epsilon: f64,
}

impl Player for EpsilonGreedy {
    fn choose(&self, history: History, allowed: Moves) -> Result<Choice> {
        Ok(self.player.choose(history, allowed)?.or_random(self.epsilon, allowed))
    }

    fn choose_all(&self, games: &[History]) -> Result<Vec<Choice>> {
        let choices = self.player.choose_all(games)?.into_iter().zip(games);
        Ok(choices.map(|(it, game)| it.or_random(self.epsilon, game.position().legal)).collect())
    }

    fn prefers_batches(&self) -> bool {
        self.player.prefers_batches()
    }

    fn move_values(&self, history: History) -> Result<MoveValues> {
        self.player.move_values(history)
    }

    fn principal_variation(&self, history: History, mv: Move) -> Result<Vec<Move>> {
        self.player.principal_variation(history, mv)
    }

    fn explain(&self, history: History, mv: Move) -> Result<Explanation> {
        self.player.explain(history, mv)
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

    fn choose_all(&self, games: &[History]) -> Result<Vec<Choice>> {
        let is_early = |game: &History| game.turn() < self.until;
        let (early, late): (Vec<_>, Vec<_>) = games.iter().copied().partition(is_early);
        let mut early = self.opener.choose_all(&early)?.into_iter();
        let mut late = self.then.choose_all(&late)?.into_iter();
        let next = |game| if is_early(game) { early.next() } else { late.next() };
        Ok(games.iter().filter_map(next).collect())
    }

    fn prefers_batches(&self) -> bool {
        self.opener.prefers_batches() || self.then.prefers_batches()
    }
}
