//! Players that look one move ahead at most.

use std::sync::Arc;

use super::choice::Choice;
use super::evaluator::{Evaluator, GuideRole, result_of_log_odds};
use super::interface::Player;
use super::move_values::{MoveValues, Unit};
use super::weights::SquareWeights;
use crate::error::Result;
use crate::game::othello::{FlipRanking, flips};
use crate::game::{History, Moves, Rules};
use crate::kernel::SimplePlayer;

impl Player for SimplePlayer {
    fn choose(&self, history: History, allowed: Moves) -> Result<Choice> {
        Ok(match *self {
            Self::Random => allowed.into(),
            Self::Top(n) => FlipRanking::among(history.position(), allowed).top(n).into(),
        })
    }
}

/// Plays for the largest lead in square weights.
pub struct WeightsPlayer(pub SquareWeights);

impl WeightsPlayer {
    pub fn standard() -> Self {
        Self(SquareWeights::standard())
    }
}

impl Player for WeightsPlayer {
    fn choose(&self, history: History, allowed: Moves) -> Result<Choice> {
        let before = history.position();
        let gain = |mv| {
            let flips =
                if history.rules == Rules::Othello { flips(before.own, before.opp, mv) } else { 0 };
            self.0.of(mv) + 2.0 * self.0.difference(flips, 0)
        };
        Ok(allowed.best_by(gain).into())
    }

    fn move_values(&self, history: History) -> Result<MoveValues> {
        let before = history.position();
        let value = |mv| {
            let (own, opp) = history.rules.play(before, mv).discs(before.side);
            self.0.difference(own, opp)
        };
        Ok(MoveValues::new(Unit::Points, before.legal, before.legal.iter().map(value)))
    }

    fn into_evaluator(self: Arc<Self>, _: GuideRole) -> Result<Arc<dyn Evaluator>> {
        Ok(self)
    }
}

impl Evaluator for WeightsPlayer {
    fn value(&self, history: History) -> Result<f64> {
        Ok(self.0.difference(history.position().own, history.position().opp))
    }

    /// Weights have any scale, so a lead is measured by the largest of them.
    fn expected_result(&self, value: f64) -> f64 {
        let largest = self.0.0.iter().map(|weight| weight.abs()).fold(f64::MIN_POSITIVE, f64::max);
        result_of_log_odds(value / largest)
    }
}
