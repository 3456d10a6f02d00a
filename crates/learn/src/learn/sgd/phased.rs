//! The model: a linear one for each phase of the game.

use fliplab_core::feature::Row;
use serde::{Deserialize, Serialize};

use crate::model::{Output, Plot, RowModel, Scale, Scaler, Task};

#[derive(Serialize, Deserialize)]
pub(crate) struct PhasedLinear {
    /// The number of turns that `phases` phases span. Release 0.1 stored the turns of one phase.
    pub(super) turns: usize,
    #[serde(default = "one")]
    pub(super) phases: usize,
    /// 1 for a binary or numeric label, else the number of classes.
    pub(super) outputs: usize,
    pub(super) scaler: Scaler,
    /// The scale of a numeric label.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) scale: Option<Scale>,
    /// For each phase and output: the intercept, the columns' weights, and the indicators' weights.
    pub(super) weights: Vec<Vec<Vec<f32>>>,
    /// The mean training loss in each epoch.
    pub(super) losses: Vec<f64>,
}

fn one() -> usize {
    1
}

impl PhasedLinear {
    pub(super) fn is_finite(&self) -> bool {
        self.weights.iter().flatten().flatten().all(|weight| weight.is_finite())
            && self.losses.iter().all(|loss| loss.is_finite())
    }
}

pub(super) fn logit(weights: &[f32], scaler: &Scaler, Row { values, indicators, .. }: Row) -> f64 {
    let (dense, sparse) = weights[1..].split_at(values.len());
    // Four accumulators, so that the look-ups do not wait for each other's additions.
    let (quads, rest) = indicators.as_chunks::<4>();
    let sums = quads.iter().fold([weights[0], 0.0, 0.0, 0.0], |sums, quad| {
        std::array::from_fn(|i| sums[i] + sparse[quad[i] as usize])
    });
    let sum = sums.iter().sum::<f32>()
        + rest.iter().map(|&indicator| sparse[indicator as usize]).sum::<f32>();

    let columns = scaler.apply(values).zip(dense);
    f64::from(sum) + columns.map(|(value, &weight)| value * f64::from(weight)).sum::<f64>()
}

impl RowModel for PhasedLinear {
    fn score(&self, row: Row, scores: &mut [f64]) {
        let phase = (row.turn * self.phases / self.turns).min(self.weights.len() - 1);
        let first = scores.len() - self.outputs;
        for (score, weights) in scores[first..].iter_mut().zip(&self.weights[phase]) {
            let sum = logit(weights, &self.scaler, row);
            *score = self.scale.map_or(sum, |scale| scale.undo(sum));
        }
    }

    fn output(&self) -> Output {
        Output::of_numbers(self.scale.is_some())
    }

    fn reads_values_only(&self) -> bool {
        false
    }

    fn is_linear(&self) -> bool {
        true
    }

    fn phases(&self) -> Option<(usize, Vec<Vec<f32>>)> {
        let Scale { mean, spread } = self.scale.unwrap_or(Scale::IDENTITY);
        let unscaled = |outputs: &Vec<Vec<f32>>| {
            let mut weights =
                Vec::from_iter(outputs[0].iter().map(|weight| weight * spread as f32));
            weights[0] += mean as f32;
            weights
        };

        let is_sparse_number = self.outputs == 1 && self.scaler.means.is_empty();
        let turns = self.turns * self.weights.len() / self.phases;
        is_sparse_number.then(|| (turns, self.weights.iter().map(unscaled).collect()))
    }

    fn explain(&self, _: &Task) -> Vec<Plot> {
        let losses = (1..).map(f64::from).zip(self.losses.iter().copied());
        vec![Plot::loss("epoch", self.output(), losses)]
    }
}
