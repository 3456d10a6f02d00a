//! Perfect play in a game that is small enough to solve completely.

use std::collections::HashMap;

use super::choice::Choice;
use super::evaluator::Evaluator;
use super::interface::Player;
use super::move_values::{MoveValues, Unit};
use crate::error::Result;
use crate::game::{History, Move, Moves, Position, Rules};

/// The result of every position, from Black's side.
pub(super) struct Perfect(HashMap<Position, i8, foldhash::fast::FixedState>);

impl Perfect {
    pub(super) fn new(rules: Rules) -> Self {
        let mut perfect = Self(HashMap::default());
        perfect.solve(rules, rules.start());
        perfect
    }

    fn solve(&mut self, rules: Rules, position: Position) -> i8 {
        if let Some(&known) = self.0.get(&position) {
            return known;
        }

        let sign = position.side.sign();
        let for_mover = |mv| sign * self.solve(rules, rules.play(&position, mv));
        let best = position.legal.iter().map(for_mover).max();
        let result = best.map_or_else(|| rules.result(&position), |best| sign * best);
        self.0.insert(position, result);
        result
    }

    /// The result of `mv` for the side that plays it.
    fn move_value(&self, history: History, mv: Move) -> f64 {
        let position = history.position();
        (position.side.sign() * self.0[&history.rules.play(position, mv)]).into()
    }
}

impl Player for Perfect {
    fn choose(&self, history: History, allowed: Moves) -> Result<Choice> {
        Ok(allowed.best_by(|mv| self.move_value(history, mv)).into())
    }

    fn move_values(&self, history: History) -> Result<MoveValues> {
        let legal = history.position().legal;
        let results = legal.iter().map(|mv| self.move_value(history, mv));
        Ok(MoveValues { is_exact: true, ..MoveValues::new(Unit::Result, legal, results) })
    }
}

impl Evaluator for Perfect {
    fn value(&self, history: History) -> Result<f64> {
        Ok((history.position().side.sign() * self.0[history.position()]).into())
    }

    fn scale(&self) -> Option<f64> {
        Some(1.0)
    }
}
