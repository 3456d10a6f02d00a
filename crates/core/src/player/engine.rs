//! The player `engine:N`: the search on a pattern evaluation.

use super::choice::Choice;
use super::evaluator::Evaluator;
use super::interface::Player;
use super::move_values::{MoveValues, Unit};
use super::search::Engine;
use crate::error::Result;
use crate::game::{History, Move, Moves};

impl Player for Engine {
    fn choose(&self, history: History, allowed: Moves) -> Result<Choice> {
        if allowed.len() == 1 {
            return Ok(allowed.into());
        }
        Ok(self.best(history.position().into(), allowed)?.0.into())
    }

    fn move_values(&self, history: History) -> Result<MoveValues> {
        let (board, legal) = (history.position().into(), history.position().legal);
        let values = MoveValues::new(self.unit(history), legal, self.values(board, legal)?);
        Ok(MoveValues { is_exact: self.is_exact(board), ..values })
    }

    /// Each move is found by a search that is one shallower than the last.
    fn principal_variation(&self, history: History, mv: Move) -> Result<Vec<Move>> {
        let is_exact = self.is_exact(history.position().into());
        let (mut position, mut line) = (history.rules.play(history.position(), mv), Vec::new());

        for depth in (1..if is_exact { history.rules.max_moves() } else { self.depth }).rev() {
            let rest = if is_exact { self } else { &Self { depth, exact: 0, ..self.clone() } };
            let Some(mv) = rest.best((&position).into(), position.legal)?.0.first() else { break };
            position = history.rules.play(&position, mv);
            line.push(mv);
        }
        Ok(line)
    }
}

impl Evaluator for Engine {
    fn value(&self, history: History) -> Result<f64> {
        Ok(self.best(history.position().into(), history.position().legal)?.1)
    }

    fn scale(&self) -> Option<f64> {
        Some(1.0)
    }

    fn unit(&self, history: History) -> Unit {
        if self.is_exact(history.position().into()) { Unit::Discs } else { self.tables.unit }
    }
}
