//! Fits all phases in parallel.

use std::collections::HashSet;

use fliplab_core::error::{Error, ErrorKind, Result, check_range};
use fliplab_core::feature::{Label, Target};
use fliplab_core::player::Context;
use ndarray::Array1;
use rayon::prelude::*;

use super::descent::{Epoch, PhaseTrainer};
use super::params::Sgd;
use super::phased::PhasedLinear;
use crate::dataset::{Matrix, Size};
use crate::model::{FLIPLAB, Needs, Scale, Scaler, Trained, Trainer, Training, empty_training_set};

/// Columns and labels are standardised on the first training games, in batches of this size.
const BATCH_OF_GAMES: usize = 200;

/// The batch size where each game is one row. Such a batch is spread over the training set.
const BATCH_OF_ROWS: usize = 10_000;

/// A filter may leave few rows, so batches are added until this many games have given a row.
const SCALING_GAMES: usize = 100;

impl Trainer for Sgd {
    const KIND: &'static str = "sgd";
    const ABOUT: &'static str =
        "Logistic, softmax or linear regression that streams, and takes sparse patterns.";
    const NEEDS: Needs = Needs::Stream;
    const REGRESSES: bool = true;
    type Model = PhasedLinear;

    fn check(&self, context: Context) -> Result<()> {
        check_range("epochs", self.epochs, 1..=10_000)?;
        check_range("rate", self.rate, 1e-9..=10.0)?;
        check_range("alpha", self.alpha, 0.0..=1.0)?;
        check_range("phases", self.phases, 1..=context.rules.max_moves().max(6))?;
        check_range("overlap", self.overlap, 0..=60)?;
        check_range("margin", self.margin, 0.0..=1000.0)
    }

    fn bytes(&self, size: Size) -> f64 {
        // Four bytes a weight, and three times as much again while it is saved.
        let outputs = if size.outputs > 2.0 { size.outputs } else { 1.0 };
        16.0 * self.phases as f64 * outputs * (1.0 + size.columns + size.indicators)
    }

    fn fit(&self, training: &Training) -> Result<Trained<PhasedLinear>> {
        let (task, games) = (training.task, training.games());
        let is_yes_or_no = matches!(task.label(), Some(Label::Outcome | Label::Move));
        let outputs = if is_yes_or_no { 1 } else { task.target.outputs() };
        let size = 1 + task.columns.len() + training.data.indicators();

        let turns = task.game.max_moves();
        // The rows of a table have no turn.
        let phases = if task.table.is_some() { 1 } else { self.phases };
        let first_turn = |phase: usize| (phase * turns).div_ceil(phases);
        let (scaler, scale) = scales(training, &games)?;
        let scale = Some(scale).filter(|_| task.target == Target::Number);

        let train = |phase: usize| {
            let mut trainer = PhaseTrainer {
                params: self,
                training,
                scaler: &scaler,
                scale,
                weights: vec![vec![0.0; size]; outputs],
                squares: vec![vec![0.0; if self.adagrad { size } else { 0 }]; outputs],
                slopes: Vec::new(),
            };
            let first = first_turn(phase).saturating_sub(self.overlap);
            let epochs = trainer.run(&games, first..first_turn(phase + 1) + self.overlap)?;
            Ok((trainer.rounded_weights(), epochs))
        };
        let trained = (0..phases).into_par_iter().with_max_len(1).map(train);
        let (weights, epochs): (Vec<_>, Vec<Vec<Epoch>>) = trained.collect::<Result<_>>()?;

        let decisions: f64 = epochs.iter().map(|of_phase| of_phase[0].decisions).sum();
        if decisions == 0.0 {
            return Err(empty_training_set());
        }
        let loss = |epoch: usize| {
            epochs.iter().map(|of_phase| of_phase[epoch].loss).sum::<f64>() / decisions
        };
        let losses = (0..self.epochs).map(loss).collect();
        let model = PhasedLinear { turns, phases, outputs, scaler, scale, weights, losses };

        if !model.is_finite() {
            return Err(Error::of(ErrorKind::Fit, "training diverged").help("lower `rate`"));
        }
        Ok(Trained::by(FLIPLAB, model))
    }
}

/// The scales of the dense columns and of the label, so that one rate suits them all.
fn scales(training: &Training, games: &[usize]) -> Result<(Scaler, Scale)> {
    let batches: Vec<Vec<usize>> = if training.data.records().is_empty() {
        let step = games.len().div_ceil(BATCH_OF_ROWS);
        (0..step).map(|first| games[first..].iter().copied().step_by(step).collect()).collect()
    } else {
        games.chunks(BATCH_OF_GAMES).map(<[_]>::to_vec).collect()
    };

    let (mut values, mut labels, mut with_rows) = (Matrix::default(), Vec::new(), HashSet::new());
    for batch in &batches {
        training.walk(batch, |example| {
            example.rows().for_each(|row| values.push(row.values));
            labels.resize(values.len(), example.answer.label(0));
            with_rows.insert(example.game);
            Ok(())
        })?;
        if with_rows.len() >= SCALING_GAMES {
            break;
        }
    }
    if labels.is_empty() {
        values.push(&vec![0.0; training.task.columns.len()]);
        labels.push(0.0);
    }

    let weights = Array1::ones(labels.len());
    Ok((Scaler::fit(&values, &weights), Scale::fit(labels.into(), &weights)))
}
