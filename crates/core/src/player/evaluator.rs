//! The trait of whatever guides a search: heuristics, fitted models, networks and playouts.

use smallvec::SmallVec;

use super::move_values::Unit;
use crate::error::Result;
use crate::game::History;

/// A lead of this many discs counts as 88% of the points.
const CLEAR_LEAD: f64 = 16.0;

/// A number for each legal move of a position, in ascending order of move.
pub type PerMove = SmallVec<[f32; 16]>;

/// A policy and a value for one position.
#[derive(Clone, Debug, Default)]
pub struct Evaluation {
    /// Empty if the evaluator has no policy.
    pub logits: PerMove,
    /// For the side to move, on the evaluator's own scale.
    pub value: f64,
}

impl From<f64> for Evaluation {
    fn from(value: f64) -> Self {
        Self { logits: PerMove::new(), value }
    }
}

/// What a search wants of an evaluator.
#[derive(Clone, Copy, PartialEq)]
pub enum GuideRole {
    /// Values, with a policy if that comes at no cost.
    Eval,
    /// A policy. Its values are ignored.
    Prior,
}

/// Evaluates unfinished games. An answer depends on its game alone, and not on the batch.
pub trait Evaluator: Send + Sync {
    /// How good the end of `history` is for the side to move.
    fn value(&self, history: History) -> Result<f64>;

    /// A policy and a value for the end of each of the `games`.
    fn evaluate(&self, games: &[History]) -> Result<Vec<Evaluation>> {
        games.iter().map(|&game| self.value(game).map(Evaluation::from)).collect()
    }

    /// Whether a call costs as much as hundreds of positions, as a call into Python does. A search
    /// then makes its batches as large as it can.
    fn is_slow_to_call(&self) -> bool {
        false
    }

    /// The result that a `value` stands for, from -1 for a sure loss to 1 for a sure win.
    fn expected_result(&self, value: f64) -> f64 {
        result_of_margin(value)
    }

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

// These functions use `libm`, so that games are the same on every system to the last digit.

/// The expected result, from -1 to 1, for an expected final margin.
pub fn result_of_margin(discs: f64) -> f64 {
    libm::tanh(discs / CLEAR_LEAD)
}

/// The expected result, from -1 to 1, for the log odds of a win.
pub fn result_of_log_odds(logit: f64) -> f64 {
    libm::tanh(logit / 2.0)
}

/// Turns logits into probabilities. At least one must be finite.
pub(super) fn softmax(logits: &mut [f32]) {
    let max = logits.iter().copied().fold(f32::MIN, f32::max);
    logits.iter_mut().for_each(|logit| *logit = libm::expf(*logit - max));
    let sum: f32 = logits.iter().sum();
    logits.iter_mut().for_each(|weight| *weight /= sum);
}
