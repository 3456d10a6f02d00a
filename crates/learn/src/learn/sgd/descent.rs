//! The training of one phase.

use std::ops::Range;

use fliplab_core::error::Result;
use fliplab_core::feature::{Answer, Row};
use fliplab_core::rng::Rng;

use super::params::Sgd;
use super::phased::logit;
use crate::dataset::{Example, Role};
use crate::model::{Scale, Scaler, Training, cross_entropy, sigmoid, softmax};

/// AdaGrad's initial accumulator: about twenty decisions' worth, which damps the first steps.
const ADAGRAD_START: f32 = 5.0;

/// The totals of one pass over a phase.
#[derive(Default)]
pub(super) struct Epoch {
    pub(super) loss: f64,
    pub(super) decisions: f64,
}

pub(super) struct PhaseTrainer<'a> {
    pub(super) params: &'a Sgd,
    pub(super) training: &'a Training<'a>,
    pub(super) scaler: &'a Scaler,
    /// The scale of a numeric label.
    pub(super) scale: Option<Scale>,
    /// For each output, as in the model.
    pub(super) weights: Vec<Vec<f32>>,
    /// For AdaGrad, the sum of each weight's squared gradients.
    pub(super) squares: Vec<Vec<f32>>,
    pub(super) slopes: Vec<f64>,
}

impl PhaseTrainer<'_> {
    /// Learns from the decisions within `turns`.
    pub(super) fn run(&mut self, games: &[usize], turns: Range<usize>) -> Result<Vec<Epoch>> {
        let mut rng = Rng::new(self.training.seed, turns.end as u64);
        let epochs = self.params.epochs;
        let may_reach = |&game: &usize| self.training.data.may_reach(game, &turns);
        let games = Vec::from_iter(games.iter().copied().filter(may_reach));
        let run_epoch = |epoch: usize| {
            let (first, nth) = (turns.start, epoch + 1);
            self.training.report(format!("sgd from turn {first}, epoch {nth} of {epochs}"))?;
            let order = Vec::from_iter(rng.permutation(games.len()).iter().map(|&at| games[at]));
            self.epoch(epoch, &order, &turns)
        };
        (0..epochs).map(run_epoch).collect()
    }

    fn epoch(&mut self, epoch: usize, games: &[usize], turns: &Range<usize>) -> Result<Epoch> {
        let Sgd { epochs, rate, .. } = *self.params;
        let Training { data, fold, .. } = *self.training;
        // A split by row counts a game's decisions from its start.
        let from = if fold.split.is_by_row() { 0 } else { turns.start };

        let (mut totals, mut done) = (Epoch::default(), 0.0);
        data.walk(games.iter().copied(), from..turns.end, |example| {
            done += f64::from(example.nth == 0) / games.len() as f64;
            if example.turn >= turns.start
                && fold.split.role(example.game, example.nth) == Role::Train
            {
                totals.loss += self.loss(example);
                totals.decisions += 1.0;
                self.step(example, rate * (1.0 - (epoch as f64 + done) / epochs as f64).max(0.0));
            }
            Ok(())
        })?;
        Ok(totals)
    }

    /// Four decimals lose nothing that matters, and make the file a third of the size.
    pub(super) fn rounded_weights(mut self) -> Vec<Vec<f32>> {
        for weight in self.weights.iter_mut().flatten() {
            *weight = (*weight * 1e4).round() / 1e4 + 0.0;
        }
        self.weights
    }

    /// Returns the loss of one decision, and writes each logit's gradient to `slopes`. The softmax
    /// runs over the rows of a choice, or the classes of one row.
    fn loss(&mut self, example: &Example) -> f64 {
        self.slopes.clear();
        let truth = match example.answer {
            Answer::Number(truth) => return self.number_loss(example.row(0), truth),
            Answer::Choice { played, .. } => played,
            Answer::Class { class, .. } if self.weights.len() > 1 => class,
            outcome => return self.outcome_loss(example, outcome.label(0) == 1.0),
        };

        for weights in &self.weights {
            self.slopes.extend(example.rows().map(|row| logit(weights, self.scaler, row)));
        }
        cross_entropy(&mut self.slopes, truth)
    }

    /// The loss of an outcome, which has one logit against a fixed 0.
    fn outcome_loss(&mut self, example: &Example, won: bool) -> f64 {
        let result = self.training.data.records()[example.game].result;
        let difference = f64::from(result.unwrap_or(0).unsigned_abs());
        let certainty = sigmoid(difference / self.params.margin.max(1e-9));
        let target = if won { certainty } else { 1.0 - certainty };

        let logit = logit(&self.weights[0], self.scaler, example.row(0));
        let mut chances = [0.0, logit];
        let loss = softmax(&mut chances) - target * logit;
        self.slopes.push(chances[1] - target);
        loss
    }

    /// The loss of a numeric label, which is learned in standardised units.
    fn number_loss(&mut self, row: Row, truth: f64) -> f64 {
        let scale = self.scale.unwrap_or(Scale::IDENTITY);
        let error = logit(&self.weights[0], self.scaler, row) - scale.apply(truth);

        // The gradient of a squared error is unbounded, so the step is damped not to overshoot. Up
        // to eight symmetries of a pattern may share one weight.
        let dense: f64 = self.scaler.apply(row.values).map(|value| value * value).sum();
        let squared_norm = 1.0 + dense + 8.0 * row.indicators.len() as f64;
        self.slopes.push(error / (1.0 + self.params.rate * squared_norm));
        (error * scale.spread).powi(2)
    }

    fn step(&mut self, example: &Example, rate: f64) {
        let (decay, adagrad) = ((1.0 - rate * self.params.alpha) as f32, self.params.adagrad);
        let rows = example.row_count();

        // Most moves are plainly bad, and their update would change next to nothing.
        let large = self.slopes.iter().enumerate().filter(|(_, slope)| slope.abs() > 1e-3);
        for (option, &slope) in large {
            let output = option / rows;
            let Row { values, indicators, .. } = example.row(option % rows);
            let (weights, squares) = (&mut self.weights[output], &mut self.squares[output]);
            let mut update = |at: usize, decay: f32, mut slope: f32| {
                if adagrad {
                    squares[at] += slope * slope;
                    slope /= (1.0 + squares[at] / ADAGRAD_START).sqrt();
                }
                weights[at] = weights[at] * decay - rate as f32 * slope;
            };

            update(0, 1.0, slope as f32);
            for (at, value) in (1..).zip(self.scaler.apply(values)) {
                update(at, decay, (slope * value) as f32);
            }
            for &indicator in indicators {
                update(1 + values.len() + indicator as usize, decay, slope as f32);
            }
        }
    }
}
