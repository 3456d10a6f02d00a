//! A sparse logistic and softmax learner. It takes one decision at a time, so its rows
//! need never be in memory together.
//!
//! Each phase of the game has weights of its own and is trained on its own thread, in a seeded
//! order. That keeps the weights in cache, and the result the same on any number of threads.

use std::ops::Range;

use ndarray::Array1;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::dataset::{Example, Matrix, Role, Size};
use crate::error::{Error, ErrorKind, Result, within};
use crate::feature::{Answer, Label, Row};
use crate::memory;
use crate::model::{
    Exhibit, Footprint, Needs, OURSELVES, RowModel, Scaler, Task, Trained, Trainer, Training,
    empty_training_set, softmax,
};
use crate::player::Context;
use crate::rng::Rng;

/// What AdaGrad's sums start from: about twenty decisions' worth, so that the first steps are not
/// wild.
const ADAGRAD_START: f32 = 5.0;

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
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
    /// Whether a weight's rate falls as it is used, so that rare patterns are learned faster than
    /// common ones.
    adagrad: bool,
    /// Above 0, an `outcome` is learned as the sigmoid of the final lead divided by this: less
    /// noisy than a win.
    margin: f64,
}

impl Default for Sgd {
    fn default() -> Self {
        Self {
            epochs: 4,
            rate: 0.01,
            alpha: 0.0,
            phases: 6,
            overlap: 0,
            adagrad: false,
            margin: 0.0,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Phased {
    /// So many turns make up `phases` phases. Release 0.1 gave those of one phase.
    turns: usize,
    #[serde(default = "one")]
    phases: usize,
    /// 1 where a row is a yes or a no, else the number of classes.
    outputs: usize,
    scaler: Scaler,
    /// For each phase and output: the intercept, a weight for each column, and one for each
    /// indicator.
    weights: Vec<Vec<Vec<f32>>>,
    /// The mean training loss in each epoch.
    losses: Vec<f64>,
}

fn one() -> usize {
    1
}

impl Trainer for Sgd {
    const KIND: &'static str = "sgd";
    const ABOUT: &'static str =
        "Logistic or softmax regression that streams over games and takes sparse patterns.";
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

    fn check_numbers(&self) -> Result<()> {
        Ok(())
    }

    fn memory(&self, size: Size) -> Footprint {
        let outputs = if size.outputs > 2.0 { size.outputs } else { 1.0 };
        let phase = 4.0 * outputs * (1.0 + size.columns + size.cells);
        let model = self.phases as f64 * phase;

        // Each phase in training has an order of the games, and AdaGrad's sums.
        let training = 16.0 * size.games + if self.adagrad { phase } else { 0.0 };
        let peak = model + memory::side_by_side(vec![training; self.phases]);
        Footprint { peak, model, file: 1.5 * model }
    }

    fn fit(&self, training: &Training) -> Result<Trained<Phased>> {
        let (task, games) = (training.task, training.games());
        let is_yes_or_no = matches!(task.label(), Some(Label::Outcome | Label::Move));
        let outputs = if is_yes_or_no { 1 } else { task.target.outputs() };
        let size = 1 + task.columns.len() + training.data.cells();

        let turns = task.game.longest();
        let first_turn = |phase: usize| (phase * turns).div_ceil(self.phases);
        let scaler = scaler(training, &games)?;
        let train = |phase: usize| {
            let mut descent = Descent {
                params: self,
                training,
                scaler: &scaler,
                weights: vec![vec![0.0; size]; outputs],
                squares: vec![vec![0.0; if self.adagrad { size } else { 0 }]; outputs],
                slopes: Vec::new(),
            };
            let first = first_turn(phase).saturating_sub(self.overlap);
            let epochs = descent.run(&games, first..first_turn(phase + 1) + self.overlap)?;
            Ok((descent.rounded_weights(), epochs))
        };
        let phases = (0..self.phases).into_par_iter().with_max_len(1).map(train);
        let (weights, epochs): (Vec<_>, Vec<Vec<Epoch>>) = phases.collect::<Result<_>>()?;

        let decisions: f64 = epochs.iter().map(|of_phase| of_phase[0].decisions).sum();
        if decisions == 0.0 {
            return Err(empty_training_set());
        }
        let loss = |epoch: usize| {
            epochs.iter().map(|of_phase| of_phase[epoch].loss).sum::<f64>() / decisions
        };
        let model = Phased {
            turns,
            phases: self.phases,
            outputs,
            scaler,
            weights,
            losses: (0..self.epochs).map(loss).collect(),
        };

        if !model.is_finite() {
            return Err(Error::of(ErrorKind::Fit, "training diverged").help("lower `rate`"));
        }
        Ok(Trained::by(OURSELVES, model))
    }
}

impl Phased {
    fn is_finite(&self) -> bool {
        self.weights.iter().flatten().flatten().all(|weight| weight.is_finite())
            && self.losses.iter().all(|loss| loss.is_finite())
    }
}

/// Dense columns are standardised on the first training games, so that one rate suits them all.
fn scaler(training: &Training, games: &[usize]) -> Result<Scaler> {
    let mut values = Matrix::default();
    let first_games = games.iter().copied().take(200);
    training.fold.split.walk(training.data, Role::Train, first_games, |example| {
        example.rows().for_each(|row| values.push(row.values));
        Ok(())
    })?;

    // Where those games give no row, the columns stay as they are.
    if values.len() == 0 {
        values.push(&vec![0.0; training.task.columns.len()]);
    }
    Ok(Scaler::fit(&values, &Array1::ones(values.len())))
}

fn logit(weights: &[f32], scaler: &Scaler, Row { values, cells, .. }: Row) -> f64 {
    let (dense, sparse) = weights[1..].split_at(values.len());
    // Four sums at once, so that the look-ups do not wait for each other's additions.
    let (quads, rest) = cells.as_chunks::<4>();
    let sums = quads.iter().fold([weights[0], 0.0, 0.0, 0.0], |sums, quad| {
        std::array::from_fn(|i| sums[i] + sparse[quad[i] as usize])
    });
    let sum =
        sums.iter().sum::<f32>() + rest.iter().map(|&cell| sparse[cell as usize]).sum::<f32>();

    f64::from(sum)
        + scaler
            .apply(values)
            .zip(dense)
            .map(|(value, &weight)| value * f64::from(weight))
            .sum::<f64>()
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
    training: &'a Training<'a>,
    scaler: &'a Scaler,
    /// For each output, as in [`Phased`].
    weights: Vec<Vec<f32>>,
    /// For AdaGrad, the sum of each weight's squared slopes.
    squares: Vec<Vec<f32>>,
    slopes: Vec<f64>,
}

impl Descent<'_> {
    /// Learns from the decisions within `turns`.
    fn run(&mut self, games: &[usize], turns: Range<usize>) -> Result<Vec<Epoch>> {
        let mut rng = Rng::new(self.training.seed, turns.end as u64);
        let epochs = self.params.epochs;
        let run_epoch = |epoch: usize| {
            self.training.report(format!(
                "sgd from turn {}, epoch {} of {epochs}",
                turns.start,
                epoch + 1
            ))?;
            let order: Vec<usize> =
                rng.permutation(games.len()).into_iter().map(|at| games[at]).collect();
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
    fn rounded_weights(mut self) -> Vec<Vec<f32>> {
        self.weights
            .iter_mut()
            .flatten()
            .for_each(|weight| *weight = (*weight * 1e4).round() / 1e4 + 0.0);
        self.weights
    }

    /// Returns the loss of one decision, and finds the slope of each logit. The softmax runs over
    /// the rows of a choice, or the classes of one row.
    fn loss(&mut self, example: &Example) -> f64 {
        self.slopes.clear();
        let truth = match example.answer {
            Answer::Choice { played, .. } => played,
            Answer::Class { class, .. } if self.weights.len() > 1 => class,
            outcome => return self.outcome_loss(example, outcome.label(0) == 1.0),
        };

        for weights in &self.weights {
            self.slopes.extend(example.rows().map(|row| logit(weights, self.scaler, row)));
        }
        let own = self.slopes[truth];
        let loss = softmax(&mut self.slopes) - own;
        self.slopes[truth] -= 1.0;
        loss
    }

    /// The same for an outcome, whose one logit stands against a fixed 0.
    fn outcome_loss(&mut self, example: &Example, won: bool) -> f64 {
        let result = self.training.data.records()[example.game].result;
        let lead = f64::from(result.unwrap_or(0).unsigned_abs());
        let certainty = 1.0 / (1.0 + (-lead / self.params.margin.max(1e-9)).exp());
        let target = if won { certainty } else { 1.0 - certainty };

        let logit = logit(&self.weights[0], self.scaler, example.row(0));
        let mut chances = [0.0, logit];
        let loss = softmax(&mut chances) - target * logit;
        self.slopes.push(chances[1] - target);
        loss
    }

    fn step(&mut self, example: &Example, rate: f64) {
        let (keep, adagrad) = ((1.0 - rate * self.params.alpha) as f32, self.params.adagrad);
        let rows = example.row_count();

        // Most moves are plainly bad, and their update would change next to nothing.
        for (option, &slope) in
            self.slopes.iter().enumerate().filter(|(_, slope)| slope.abs() > 1e-3)
        {
            let (output, Row { values, cells, .. }) = (option / rows, example.row(option % rows));
            let (weights, squares) = (&mut self.weights[output], &mut self.squares[output]);
            let mut update = |at: usize, keep: f32, mut slope: f32| {
                if adagrad {
                    squares[at] += slope * slope;
                    slope /= (1.0 + squares[at] / ADAGRAD_START).sqrt();
                }
                weights[at] = weights[at] * keep - rate as f32 * slope;
            };
            update(0, 1.0, slope as f32);
            (1..)
                .zip(self.scaler.apply(values))
                .for_each(|(at, value)| update(at, keep, (slope * value) as f32));
            cells
                .iter()
                .for_each(|&cell| update(1 + values.len() + cell as usize, keep, slope as f32));
        }
    }
}

impl RowModel for Phased {
    fn score(&self, row: Row, scores: &mut [f64]) {
        let weights =
            &self.weights[(row.turn * self.phases / self.turns).min(self.weights.len() - 1)];
        let first = scores.len() - self.outputs;
        for (score, weights) in scores[first..].iter_mut().zip(weights) {
            *score = logit(weights, &self.scaler, row);
        }
    }

    fn reads_values_only(&self) -> bool {
        false
    }

    fn explain(&self, _: &Task) -> Vec<Exhibit> {
        vec![Exhibit::loss("epoch", (1..).map(f64::from).zip(self.losses.iter().copied()))]
    }
}
