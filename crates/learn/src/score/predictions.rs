//! The table of a model's predictions, one line for each test decision.

use std::path::Path;

use fliplab_core::disk;
use fliplab_core::error::{Error, Result};
use fliplab_core::game::Move;
use fliplab_core::text::escape_formula;
use polars::prelude::{Column, DataFrame};

use crate::dataset::write_csv;
use crate::model::Task;

/// The number of predictions in one data frame.
const CHUNK: usize = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Prediction {
    pub(super) game: usize,
    pub(super) turn: usize,
    pub(super) truth: AnswerValue,
    pub(super) guess: AnswerValue,
    /// The probability of the guess, if the model gives probabilities.
    pub(super) probability: Option<f64>,
    /// The contribution to the accuracy: a fraction if several answers tie for the best score.
    pub(super) credit: Option<f64>,
}

impl Prediction {
    pub(super) fn new(game: usize, turn: usize, [truth, guess]: [AnswerValue; 2]) -> Self {
        Self { game, turn, truth, guess, probability: None, credit: None }
    }
}

/// An answer, right or not.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum AnswerValue {
    Class(usize),
    Move(Move),
    Number(f64),
}

/// The predictions for a sequence of decisions.
#[derive(Clone, Default)]
pub struct Predictions {
    pub(crate) all: Vec<Prediction>,
    /// Each class's probability, row after row. Empty unless the model gives class probabilities.
    pub(super) probabilities: Vec<f32>,
}

impl Predictions {
    pub(super) fn append(&mut self, more: Self) {
        self.all.extend(more.all);
        self.probabilities.extend(more.probabilities);
    }

    pub fn write(&self, path: &Path, task: &Task) -> Result<()> {
        let classes = self.probabilities.len() / self.all.len().max(1);
        // An empty table still has its header.
        let chunks = (0..self.all.len().max(1)).step_by(CHUNK).map(|first| {
            let end = self.all.len().min(first + CHUNK);
            table(&self.all[first..end], &self.probabilities[first * classes..end * classes], task)
        });
        disk::write_with(path, |out| write_csv(out, chunks))
    }
}

fn table(predictions: &[Prediction], probabilities: &[f32], task: &Task) -> Result<DataFrame> {
    let classes = task.target.class_names();
    let name = |answer: AnswerValue| match answer {
        AnswerValue::Class(class) => escape_formula(&classes[class]),
        AnswerValue::Move(mv) => task.game.move_name(mv),
        AnswerValue::Number(number) => number.to_string(),
    };
    let turn = |of: &Prediction| task.table.is_none().then_some(of.turn as u32);
    let rounded = |exact: f64| (exact * 1e6).round() / 1e6;
    let probability = |of: &Prediction| of.probability.map(rounded);

    let each = || predictions.iter();
    let mut columns = vec![
        Column::new("game".into(), Vec::from_iter(each().map(|of| of.game as u64))),
        Column::new("turn".into(), Vec::from_iter(each().map(turn))),
        Column::new("truth".into(), Vec::from_iter(each().map(|of| name(of.truth)))),
        Column::new("predicted".into(), Vec::from_iter(each().map(|of| name(of.guess)))),
        Column::new("probability".into(), Vec::from_iter(each().map(probability))),
        Column::new("credit".into(), Vec::from_iter(each().map(|of| of.credit))),
    ];
    for (nth, class) in classes.iter().enumerate().filter(|_| !probabilities.is_empty()) {
        let values = probabilities.chunks(classes.len()).map(|row| rounded(row[nth].into()));
        columns.push(Column::new(format!("probability_{class}").into(), Vec::from_iter(values)));
    }
    DataFrame::new(predictions.len(), columns).map_err(Error::new)
}
