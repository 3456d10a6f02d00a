//! The two things that a learner can make: a model of rows, or a policy for the game itself.

use std::any::Any;

use ndarray::ArrayView2;
use serde::Serialize;
use serde_json::value::RawValue;

use super::exhibit::Exhibit;
use super::output::Output;
use super::task::Task;
use crate::error::Result;
use crate::feature::Row;
use crate::game::{History, Moves};
use crate::player::{Choice, Player, PlayerSpec};
use crate::record::Record;

pub(crate) enum Learned {
    Rows(Box<dyn RowModel>),
    Policy(Box<dyn Policy>),
}

impl<M: RowModel> From<M> for Learned {
    fn from(model: M) -> Self {
        Self::Rows(Box::new(model))
    }
}

/// Serialises a model whose type is no longer known.
pub(crate) trait Saved {
    fn to_json(&self) -> serde_json::Result<Box<RawValue>>;
}

impl<T: Serialize> Saved for T {
    fn to_json(&self) -> serde_json::Result<Box<RawValue>> {
        serde_json::value::to_raw_value(self)
    }
}

/// A model that answers from features.
pub(crate) trait RowModel: Saved + Send + Sync + 'static {
    /// Fills `scores`, which has a place for each class and starts as zeros.
    fn score(&self, row: Row, scores: &mut [f64]);

    /// The same for many rows of dense values, with the scores of one after those of another.
    fn score_all(&self, rows: ArrayView2<f64>, scores: &mut [f64]) {
        let outputs = scores.len() / rows.nrows();
        for (row, scores) in rows.rows().into_iter().zip(scores.chunks_mut(outputs)) {
            self.score(
                Row { values: row.as_slice().unwrap_or_default(), cells: &[], turn: 0 },
                scores,
            );
        }
    }

    fn output(&self) -> Output {
        Output::Logits
    }

    /// Whether equal dense values always get equal scores, so that they need be scored only once.
    fn reads_values_only(&self) -> bool {
        true
    }

    /// What the report shows of the model.
    fn explain(&self, _task: &Task) -> Vec<Exhibit> {
        Vec::new()
    }
}

/// A model that chooses moves from the game itself.
pub(crate) trait Policy: Saved + Any + Send + Sync {
    fn advise(&self, history: History, allowed: Moves) -> Result<Advice>;

    /// Who chooses where the advice is [`Advice::Open`]; chance, by default.
    fn fallback(&self) -> Option<&PlayerSpec> {
        None
    }

    /// What the report shows of the model, given games that it has not seen.
    fn explain(&self, task: &Task, unseen: &[&Record]) -> Vec<Exhibit>;

    /// The course of its training, as CSV.
    fn log(&self) -> Option<String> {
        None
    }
}

pub(crate) enum Advice {
    /// These moves are the best.
    Play(Moves),
    /// It has no opinion among these.
    Open(Moves),
}

impl Advice {
    /// Takes the advice, and leaves to `fallback` what it leaves open.
    pub(crate) fn follow(self, fallback: &dyn Player, history: History) -> Result<Choice> {
        match self {
            Self::Play(best) => Ok(best.into()),
            Self::Open(moves) => fallback.choose(history, moves),
        }
    }
}
