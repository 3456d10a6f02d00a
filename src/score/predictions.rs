//! The table of a model's predictions, one line for each test decision.

use std::path::Path;

use polars::prelude::{Column, DataFrame};

use crate::disk;
use crate::error::{Error, Result};
use crate::game::Move;
use crate::model::Task;
use crate::text::inert;

/// They become a data frame so many at a time.
const CHUNK: usize = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Prediction {
    pub(super) game: usize,
    pub(super) turn: usize,
    pub(super) truth: Said,
    pub(super) guess: Said,
    /// Of the guess, where the model gives probabilities.
    pub(super) probability: Option<f64>,
    /// What it adds to the accuracy: a part of 1 where the model likes several answers equally.
    pub(super) credit: Option<f64>,
}

impl Prediction {
    pub(super) fn new(game: usize, turn: usize, [truth, guess]: [Said; 2]) -> Self {
        Self { game, turn, truth, guess, probability: None, credit: None }
    }
}

/// An answer, right or not.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Said {
    Class(usize),
    Move(Move),
    Number(f64),
}

pub(crate) fn write_predictions(
    path: &Path,
    predictions: &[Prediction],
    task: &Task,
) -> Result<()> {
    // An empty table still has its header.
    let chunks = predictions.chunks(CHUNK).chain(predictions.is_empty().then_some(&[][..]));
    disk::write_csv(path, chunks.map(|chunk| table(chunk, task)))
}

fn table(predictions: &[Prediction], task: &Task) -> Result<DataFrame> {
    let classes = task.target.class_names();
    let name = |said: Said| match said {
        Said::Class(class) => inert(&classes[class]),
        Said::Move(mv) => task.game.move_name(mv),
        Said::Number(number) => number.to_string(),
    };
    let turn = |of: &Prediction| task.table.is_none().then_some(of.turn as u32);
    let probability = |of: &Prediction| of.probability.map(|exact| (exact * 1e6).round() / 1e6);

    let each = || predictions.iter();
    let columns = vec![
        Column::new("game".into(), Vec::from_iter(each().map(|of| of.game as u64))),
        Column::new("turn".into(), Vec::from_iter(each().map(turn))),
        Column::new("truth".into(), Vec::from_iter(each().map(|of| name(of.truth)))),
        Column::new("predicted".into(), Vec::from_iter(each().map(|of| name(of.guess)))),
        Column::new("probability".into(), Vec::from_iter(each().map(probability))),
        Column::new("credit".into(), Vec::from_iter(each().map(|of| of.credit))),
    ];
    DataFrame::new(predictions.len(), columns).map_err(Error::new)
}
