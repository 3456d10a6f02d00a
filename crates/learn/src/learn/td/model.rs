//! The model: fixed-point weights in discs, for each phase of the game.

use fliplab_core::feature::Row;
use fliplab_core::player::{PatternWeights, STEPS_PER_DISC};
use serde::{Deserialize, Serialize};

use crate::model::{Output, Plot, RowModel, Series, Task};

/// The opponent that measures progress during training. Nothing is learned from those games.
pub(super) const REFERENCE_OPPONENT: &str = "search:3,exact=0";

#[derive(Serialize, Deserialize)]
pub(crate) struct TdModel {
    /// The number of turns that the phases span.
    turns: usize,
    /// For each phase: the intercept, and then a weight for each indicator.
    weights: Vec<Vec<i16>>,
    checks: Vec<CurvePoint>,
}

/// A point of the learning curve.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct CurvePoint {
    pub(super) games: usize,
    /// The mean absolute error against the TD targets, in discs.
    pub(super) error: f64,
    /// The score against the reference opponent, and its interval.
    pub(super) score: (f64, f64, f64),
}

impl TdModel {
    pub(super) fn new(weights: &PatternWeights, checks: Vec<CurvePoint>) -> Self {
        let rounded = |phase: &Vec<f32>| {
            phase.iter().map(|weight| (weight * STEPS_PER_DISC).round() as i16).collect()
        };
        Self { turns: weights.turns, weights: weights.phases.iter().map(rounded).collect(), checks }
    }
}

impl RowModel for TdModel {
    fn score(&self, row: Row, scores: &mut [f64]) {
        let phases = self.weights.len();
        let weights = &self.weights[(row.turn * phases / self.turns).min(phases - 1)];
        let weight = |&indicator: &u32| i32::from(weights[1 + indicator as usize]);
        let sum: i32 = row.indicators.iter().map(weight).sum();
        scores[0] = f64::from(i32::from(weights[0]) + sum) / f64::from(STEPS_PER_DISC);
    }

    fn output(&self) -> Output {
        Output::Value
    }

    fn reads_values_only(&self) -> bool {
        false
    }

    fn is_linear(&self) -> bool {
        true
    }

    fn phases(&self) -> Option<(usize, Vec<Vec<f32>>)> {
        Some((self.turns, PatternWeights::phases_from_steps(&self.weights)))
    }

    fn explain(&self, _: &Task) -> Vec<Plot> {
        let series = |name, of: fn(&CurvePoint) -> f64| {
            Series::new(name, self.checks.iter().map(|check| (check.games as f64, of(check))))
        };
        let errors = series("error", |check| check.error);
        let scores = Series {
            intervals: self.checks.iter().map(|check| (check.score.1, check.score.2)).collect(),
            ..series(REFERENCE_OPPONENT, |check| check.score.0)
        };

        let strength = format!("Strength at depth 1, against {REFERENCE_OPPONENT}");
        vec![
            Plot::curve("Error against its own targets", "games", "discs", vec![errors]),
            Plot::curve(&strength, "games", "score", vec![scores]),
        ]
    }
}
