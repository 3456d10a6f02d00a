//! A sparse logistic and softmax learner. It makes its rows from the games as it goes, so its
//! memory does not grow with them.
//!
//! Each phase of the game has weights of its own and is trained on its own thread, in a seeded
//! order. That keeps the weights in cache, and the result the same on any number of threads.

use std::ops::Range;

use ndarray::{Array1, Array2};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::samples::Scaler;
use super::{Exhibit, Needs, Row, Scorer, Task, Trainer, Training, empty_training_set, softmax};
use crate::dataset::{Asked, Extractor, Role};
use crate::error::{Error, Result, within};
use crate::feature::{Batch, Label};
use crate::memory;
use crate::player::Context;
use crate::record::Record;
use crate::rng::Rng;

/// What AdaGrad's sums start from: about twenty decisions' worth, so that the first steps are not wild.
const ADAGRAD_START: f32 = 5.0;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Sgd {
    /// Passes over the training games.
    epochs: usize,
    /// The first learning rate; it falls evenly to 0.
    rate: f64,
    /// The L2 penalty on each weight that a row uses.
    alpha: f64,
    /// The stretches of the game that have weights of their own.
    phases: usize,
    /// How many turns before and after its own a phase also learns from.
    overlap: usize,
    /// Whether a weight's rate falls as it is used, so that rare patterns are learned faster than common ones.
    adagrad: bool,
    /// Above 0, an `outcome` is learned as the sigmoid of the final lead divided by this: less noisy than a win.
    margin: f64,
}

impl Default for Sgd {
    fn default() -> Self {
        Self { epochs: 4, rate: 0.01, alpha: 0.0, phases: 6, overlap: 0, adagrad: false, margin: 0.0 }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Phased {
    /// The turns in a phase.
    turns: usize,
    /// 1 where a row is a yes or a no, else the number of classes.
    outputs: usize,
    scaler: Scaler,
    /// For each phase and output: the intercept, a weight for each column, and one for each indicator.
    weights: Vec<Vec<Vec<f32>>>,
    /// The mean training loss in each epoch.
    losses: Vec<f64>,
}

impl Trainer for Sgd {
    const KIND: &'static str = "sgd";
    const ABOUT: &'static str = "Logistic or softmax regression that streams over games and takes sparse patterns.";
    const NEEDS: Needs = Needs::Stream;
    type Model = Phased;

    fn check(&self, context: Context) -> Result<()> {
        within("epochs", self.epochs, 1..=10_000)?;
        within("rate", self.rate, 1e-9..=10.0)?;
        within("alpha", self.alpha, 0.0..=1.0)?;
        within("phases", self.phases, 1..=context.rules.longest().max(6))?;
        within("overlap", self.overlap, 0..=60)?;
        within("margin", self.margin, 0.0..=1000.0)
    }

    fn fit(&self, training: &Training) -> Result<Phased> {
        let extractor = training.data.extractor.as_ref().ok_or_else(empty_training_set)?;
        let (question, games) = (&*extractor.question, training.games().collect::<Vec<_>>());
        let outputs = if matches!(question.label, Label::Outcome | Label::Move) { 1 } else { question.classes() };
        let size = 1 + question.columns.len() + question.cells;
        memory::ensure((self.phases * outputs * size) as f64 * 40.0, "the weights")?;
        let turns = question.rules.longest().div_ceil(self.phases);
        let mut model =
            Phased { turns, outputs, scaler: scaler(extractor, &games)?, weights: Vec::new(), losses: Vec::new() };
        let train = |phase: usize| {
            let mut descent = Descent {
                params: self,
                label: question.label,
                scaler: &model.scaler,
                weights: vec![vec![0.0; size]; outputs],
                squares: vec![vec![0.0; if self.adagrad { size } else { 0 }]; outputs],
                slopes: Vec::new(),
            };
            let turns = (phase * turns).saturating_sub(self.overlap)..(phase + 1) * turns + self.overlap;
            let epochs = descent.run(training, extractor, &games, turns)?;
            let mut weights = descent.weights;
            // Four decimals lose nothing that matters, and make the file a third of the size.
            weights.iter_mut().flatten().for_each(|weight: &mut f32| *weight = (*weight * 1e4).round() / 1e4 + 0.0);
            Ok((weights, epochs))
        };
        let phases: Vec<_> = (0..self.phases).into_par_iter().with_max_len(1).map(train).collect::<Result<_>>()?;
        let decisions: f64 = phases.iter().map(|(_, epochs)| epochs[0].decisions).sum();
        if decisions == 0.0 {
            return Err(empty_training_set());
        }
        let loss = |epoch: usize| phases.iter().map(|(_, epochs)| epochs[epoch].loss).sum::<f64>() / decisions;
        model.losses = (0..self.epochs).map(loss).collect();
        model.weights = phases.into_iter().map(|(weights, _)| weights).collect();
        if model.weights.iter().flatten().flatten().any(|weight| !weight.is_finite())
            || model.losses.iter().any(|loss| !loss.is_finite())
        {
            return Err(Error::new("training diverged").help("lower `rate`"));
        }
        Ok(model)
    }
}

/// Dense columns are standardised on the first training games, so that one rate suits them all.
fn scaler(extractor: &Extractor, games: &[(usize, &Record)]) -> Result<Scaler> {
    let (mut walker, mut values, mut rows) = (extractor.walker(), Vec::new(), 0);
    walker.walk(games.iter().copied().take(200), 0..usize::MAX, |_, batch| {
        values.extend(&batch.values);
        rows += batch.rows;
        Ok(())
    })?;
    let values = Array2::from_shape_vec((rows, extractor.question.columns.len()), values).map_err(Error::new)?;
    Ok(Scaler::fit(&values, &Array1::ones(rows)))
}

fn logit(weights: &[f32], scaler: &Scaler, (values, cells): (&[f64], &[u32])) -> f64 {
    let (dense, sparse) = weights[1..].split_at(values.len());
    // Four sums at once, so that the look-ups do not wait for each other's additions.
    let (quads, rest) = cells.as_chunks::<4>();
    let sums = quads
        .iter()
        .fold([weights[0], 0.0, 0.0, 0.0], |sums, quad| std::array::from_fn(|i| sums[i] + sparse[quad[i] as usize]));
    let sum = sums.iter().sum::<f32>() + rest.iter().map(|&cell| sparse[cell as usize]).sum::<f32>();
    f64::from(sum) + scaler.apply(values).zip(dense).map(|(value, &weight)| value * f64::from(weight)).sum::<f64>()
}

/// The totals of one pass over a phase.
#[derive(Clone, Default)]
struct Epoch {
    loss: f64,
    decisions: f64,
}

/// One phase in training.
struct Descent<'a> {
    params: &'a Sgd,
    label: Label,
    scaler: &'a Scaler,
    /// For each output, as in [`Phased`].
    weights: Vec<Vec<f32>>,
    /// For AdaGrad, the sum of each weight's squared slopes.
    squares: Vec<Vec<f32>>,
    slopes: Vec<f64>,
}

impl Descent<'_> {
    /// Learns from the decisions within `turns`.
    fn run(
        &mut self,
        training: &Training,
        extractor: &Extractor,
        games: &[(usize, &Record)],
        turns: Range<usize>,
    ) -> Result<Vec<Epoch>> {
        let Sgd { epochs, rate, .. } = *self.params;
        let (mut walker, mut rng) = (extractor.walker(), Rng::new(training.seed, turns.end as u64));
        let mut totals = vec![Epoch::default(); epochs];
        // A split by row counts a game's decisions from its start.
        let from = if training.split.is_by_row() { 0 } else { turns.start };
        for (epoch, Epoch { loss, decisions }) in totals.iter_mut().enumerate() {
            training.progress.detail(format!("sgd from turn {}, epoch {} of {epochs}", turns.start, epoch + 1));
            let (order, mut done) = (rng.permutation(games.len()), 0.0);
            walker.walk(order.into_iter().map(|index| games[index]), from..turns.end, |asked, batch| {
                let Asked { game, nth, history, answer } = asked;
                done += f64::from(nth == 0) / games.len() as f64;
                if history.turn() >= turns.start && training.split.role(game, nth) == Role::Train {
                    *loss += self.judge(batch, answer.truth, training.data.games[game].result);
                    *decisions += 1.0;
                    self.step(batch, rate * (1.0 - (epoch as f64 + done) / epochs as f64).max(0.0));
                }
                Ok(())
            })?;
        }
        Ok(totals)
    }

    /// Returns the loss of one decision, and finds the slope of each logit. The softmax runs over the
    /// rows of a `move`, the classes of a `rank` or `square`, and for an `outcome` its one row and a fixed 0.
    fn judge(&mut self, batch: &Batch, truth: usize, result: Option<i8>) -> f64 {
        self.slopes.clear();
        if self.label == Label::Outcome {
            let lead = f64::from(result.unwrap_or(0).unsigned_abs());
            let certainty = 1.0 / (1.0 + (-lead / self.params.margin.max(1e-9)).exp());
            let target = if truth == 1 { certainty } else { 1.0 - certainty };
            let logit = logit(&self.weights[0], self.scaler, batch.row(0));
            let mut chances = [0.0, logit];
            let loss = softmax(&mut chances) - target * logit;
            self.slopes.push(chances[1] - target);
            return loss;
        }
        for weights in &self.weights {
            self.slopes.extend((0..batch.rows).map(|row| logit(weights, self.scaler, batch.row(row))));
        }
        let own = self.slopes[truth];
        let loss = softmax(&mut self.slopes) - own;
        self.slopes[truth] -= 1.0;
        loss
    }

    fn step(&mut self, batch: &Batch, rate: f64) {
        let (keep, adagrad) = ((1.0 - rate * self.params.alpha) as f32, self.params.adagrad);
        // Most moves are plainly bad, and their update would change next to nothing.
        for (option, &slope) in self.slopes.iter().enumerate().filter(|(_, slope)| slope.abs() > 1e-3) {
            let (output, (values, cells)) = (option / batch.rows, batch.row(option % batch.rows));
            let (weights, squares) = (&mut self.weights[output], &mut self.squares[output]);
            let mut update = |at: usize, keep: f32, mut slope: f32| {
                if adagrad {
                    squares[at] += slope * slope;
                    slope /= (1.0 + squares[at] / ADAGRAD_START).sqrt();
                }
                weights[at] = weights[at] * keep - rate as f32 * slope;
            };
            update(0, 1.0, slope as f32);
            (1..).zip(self.scaler.apply(values)).for_each(|(at, value)| update(at, keep, (slope * value) as f32));
            cells.iter().for_each(|&cell| update(1 + values.len() + cell as usize, keep, slope as f32));
        }
    }
}

impl Scorer for Phased {
    fn score(&self, row: Row, scores: &mut [f64]) {
        let weights = &self.weights[(row.turn / self.turns).min(self.weights.len() - 1)];
        let first = scores.len() - self.outputs;
        for (score, weights) in scores[first..].iter_mut().zip(weights) {
            *score = logit(weights, &self.scaler, (row.values, row.cells));
        }
    }

    fn streams(&self) -> bool {
        true
    }

    fn explain(&self, _: &Task) -> Vec<Exhibit> {
        vec![Exhibit::loss("epoch", (1..).map(f64::from).zip(self.losses.iter().copied()))]
    }
}
