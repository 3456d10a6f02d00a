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
use super::{Exhibit, Needs, Row, Scorer, Series, Task, Trainer, Training, empty_training_set, softmax};
use crate::dataset::{Asked, Extractor, Role};
use crate::error::{Error, Result, within};
use crate::feature::{Label, Sheet};
use crate::memory;
use crate::player::Venue;
use crate::record::Record;
use crate::rng::Rng;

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
}

impl Default for Sgd {
    fn default() -> Self {
        Self { epochs: 4, rate: 0.01, alpha: 0.0, phases: 6, overlap: 0 }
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

    fn check(&self, venue: Venue) -> Result<()> {
        within("epochs", self.epochs, 1..=10_000).and(within(
            "phases",
            self.phases,
            1..=venue.rules.longest().max(6),
        ))?;
        within("rate", self.rate, 1e-9..=10.0).and(within("alpha", self.alpha, 0.0..=1.0)).and(within(
            "overlap",
            self.overlap,
            0..=60,
        ))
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
            let mut weights = vec![vec![0.0; size]; outputs];
            let turns = (phase * turns).saturating_sub(self.overlap)..(phase + 1) * turns + self.overlap;
            let losses = self.descend(training, extractor, &games, &model.scaler, turns, &mut weights)?;
            // Four decimals lose nothing that matters, and make the file a third of the size.
            weights.iter_mut().flatten().for_each(|weight: &mut f32| *weight = (*weight * 1e4).round() / 1e4 + 0.0);
            Ok((weights, losses))
        };
        let phases: Vec<_> = (0..self.phases).into_par_iter().with_max_len(1).map(train).collect::<Result<_>>()?;
        let total = |epoch: usize, part: usize| phases.iter().map(|(_, losses)| losses[epoch][part]).sum::<f64>();
        if total(0, 1) == 0.0 {
            return Err(empty_training_set());
        }
        model.losses = (0..self.epochs).map(|epoch| total(epoch, 0) / total(epoch, 1)).collect();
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
    walker.walk(games.iter().copied().take(200), 0..usize::MAX, |_, sheet| {
        values.extend(&sheet.values);
        rows += sheet.rows;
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

impl Sgd {
    /// Trains one phase. Returns each epoch's total loss and number of decisions.
    fn descend(
        &self,
        training: &Training,
        extractor: &Extractor,
        games: &[(usize, &Record)],
        scaler: &Scaler,
        turns: Range<usize>,
        weights: &mut [Vec<f32>],
    ) -> Result<Vec<[f64; 2]>> {
        let (mut walker, mut rng, mut slopes) =
            (extractor.walker(), Rng::new(training.seed, turns.end as u64), Vec::new());
        let mut losses = vec![[0.0; 2]; self.epochs];
        // A split by row counts a game's decisions from its start.
        let from = if training.split.is_by_row() { 0 } else { turns.start };
        for (epoch, [loss, decisions]) in losses.iter_mut().enumerate() {
            training.progress.detail(format!("sgd from turn {}, epoch {} of {}", turns.start, epoch + 1, self.epochs));
            let (order, mut done) = (rng.permutation(games.len()), 0.0);
            walker.walk(order.into_iter().map(|index| games[index]), from..turns.end, |asked, sheet| {
                let Asked { game, nth, history, answer } = asked;
                done += f64::from(nth == 0) / games.len() as f64;
                if history.turn() >= turns.start && training.split.role(game, nth) == Role::Train {
                    let rate = self.rate * (1.0 - (epoch as f64 + done) / self.epochs as f64).max(0.0);
                    *loss +=
                        self.step(weights, scaler, sheet, (extractor.question.label, answer.truth), rate, &mut slopes);
                    *decisions += 1.0;
                }
                Ok(())
            })?;
        }
        Ok(losses)
    }

    /// Learns from one decision and returns its loss. The softmax runs over the rows of a `move`,
    /// the classes of a `rank` or `square`, and for an `outcome` over its one row and a fixed 0.
    fn step(
        &self,
        weights: &mut [Vec<f32>],
        scaler: &Scaler,
        sheet: &Sheet,
        (label, truth): (Label, usize),
        rate: f64,
        slopes: &mut Vec<f64>,
    ) -> f64 {
        let fixed = usize::from(label == Label::Outcome);
        slopes.clear();
        slopes.resize(fixed, 0.0);
        weights
            .iter()
            .for_each(|weights| slopes.extend((0..sheet.rows).map(|row| logit(weights, scaler, sheet.row(row)))));
        let own = slopes[truth];
        let loss = softmax(slopes) - own;
        slopes[truth] -= 1.0;
        let keep = (1.0 - rate * self.alpha) as f32;
        // Most moves are plainly bad, and their update would change next to nothing.
        for (option, slope) in slopes[fixed..].iter().enumerate().filter(|(_, slope)| slope.abs() > 1e-3) {
            let (weights, (values, cells), change) =
                (&mut weights[option / sheet.rows], sheet.row(option % sheet.rows), (rate * slope) as f32);
            weights[0] -= change;
            let (dense, sparse) = weights[1..].split_at_mut(values.len());
            dense
                .iter_mut()
                .zip(scaler.apply(values))
                .for_each(|(weight, value)| *weight = *weight * keep - change * value as f32);
            cells.iter().for_each(|&cell| sparse[cell as usize] = sparse[cell as usize] * keep - change);
        }
        loss
    }
}

impl Scorer for Phased {
    fn score(&self, row: Row, scores: &mut [f64]) {
        let weights = &self.weights[(row.turn / self.turns).min(self.weights.len() - 1)];
        let first = scores.len() - self.outputs;
        scores[first..]
            .iter_mut()
            .zip(weights)
            .for_each(|(score, weights)| *score = logit(weights, &self.scaler, (row.values, row.cells)));
    }

    fn streams(&self) -> bool {
        true
    }

    fn explain(&self, _: &Task) -> Vec<Exhibit> {
        vec![Exhibit::curve(
            "Training loss",
            "epoch",
            "cross-entropy",
            vec![Series::counted("loss", self.losses.iter().copied())],
        )]
    }
}
