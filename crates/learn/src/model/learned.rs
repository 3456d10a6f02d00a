//! What a learner can make: a model of rows, or a policy for the game itself.

use std::any::Any;

use fliplab_core::error::Result;
use fliplab_core::feature::Row;
use fliplab_core::game::{History, Moves};
use fliplab_core::player::{Choice, MoveValues, Player, PlayerSpec, SquareWeights};
use fliplab_core::record::GameRecord;
use ndarray::ArrayView2;
use serde::Serialize;
use serde_json::value::RawValue;

use super::foreign::ForeignModel;
use super::output::Output;
use super::plot::Plot;
use super::task::Task;

pub enum Learned {
    Rows(Box<dyn RowModel>),
    Foreign(Box<dyn ForeignModel>),
    Policy(Box<dyn Policy>),
}

impl<M: RowModel> From<M> for Learned {
    fn from(model: M) -> Self {
        Self::Rows(Box::new(model))
    }
}

/// Serialises a model whose type is no longer known.
pub trait ToJson {
    fn to_json(&self) -> serde_json::Result<Box<RawValue>>;
}

impl<T: Serialize> ToJson for T {
    fn to_json(&self) -> serde_json::Result<Box<RawValue>> {
        serde_json::value::to_raw_value(self)
    }
}

/// A model that predicts from features.
pub trait RowModel: ToJson + Send + Sync + 'static {
    /// Fills `scores`, which has an element for each class and starts as zeros.
    fn score(&self, row: Row, scores: &mut [f64]);

    /// Scores many dense rows, one after another.
    fn score_all(&self, rows: ArrayView2<f64>, scores: &mut [f64]) {
        let outputs = scores.len() / rows.nrows();
        for (row, scores) in rows.rows().into_iter().zip(scores.chunks_mut(outputs)) {
            let values = row.as_slice().unwrap_or_default();
            self.score(Row { values, indicators: &[], turn: 0 }, scores);
        }
    }

    fn output(&self) -> Output {
        Output::Logits
    }

    /// Whether equal dense values always get equal scores, so that they need be scored only once.
    fn reads_values_only(&self) -> bool {
        true
    }

    /// Whether each score is a sum of one term for each column and indicator.
    fn is_linear(&self) -> bool {
        false
    }

    /// For a model that predicts one number from indicators alone: the turns that its phases span,
    /// and each phase's intercept and indicator weights.
    fn phases(&self) -> Option<(usize, Vec<Vec<f32>>)> {
        None
    }

    /// What the report shows of the model.
    fn explain(&self, _task: &Task) -> Vec<Plot> {
        Vec::new()
    }
}

/// A model that chooses moves from the game itself.
pub trait Policy: ToJson + Any + Send + Sync {
    fn recommend(&self, history: History, allowed: Moves) -> Result<Recommendation>;

    fn move_values(&self, history: History) -> Result<MoveValues>;

    /// The square weights that the policy plays by, if any.
    fn square_weights(&self) -> Option<SquareWeights> {
        None
    }

    /// The player that chooses after [`Recommendation::Undecided`]; `random` by default.
    fn fallback(&self) -> Option<&PlayerSpec> {
        None
    }

    /// What the report shows of the model, given games that it has not seen.
    fn explain(&self, task: &Task, unseen: &[&GameRecord]) -> Vec<Plot>;

    /// The training log, as CSV.
    fn log(&self) -> Option<String> {
        None
    }
}

pub enum Recommendation {
    /// These moves are the best.
    Play(Moves),
    /// The policy has no preference among these moves.
    Undecided(Moves),
}

impl Recommendation {
    /// Plays the recommended moves, or lets `fallback` choose among the undecided ones.
    pub fn follow(self, fallback: &dyn Player, history: History) -> Result<Choice> {
        match self {
            Self::Play(best) => Ok(best.into()),
            Self::Undecided(moves) => fallback.choose(history, moves),
        }
    }
}
