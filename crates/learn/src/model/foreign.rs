//! A model of a learner that is not built in. Its answers are checked, and it may fail.

use fliplab_core::error::{Error, ErrorKind, Result};
use ndarray::Array2;
use serde_json::Value;

use super::output::{Output, log_share};

/// What a [`ForeignModel`] says of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scores {
    /// Each class's probability. They need not add up to 1.
    Probabilities,
    /// A number for each class, of which only the order counts.
    Margins,
    /// One number.
    Number,
}

impl From<Scores> for Output {
    fn from(scores: Scores) -> Self {
        match scores {
            Scores::Probabilities => Self::Logits,
            Scores::Margins => Self::Margins,
            Scores::Number => Self::Value,
        }
    }
}

/// A model that a [`ForeignLearner`](crate::ForeignLearner) has fitted.
pub trait ForeignModel: Send + Sync {
    /// What it says of a row.
    fn scores(&self) -> Scores;

    /// The library whose code found it, for [`Entry::fitted_by`](crate::Entry::fitted_by).
    fn fitted_by(&self) -> String;

    /// Whether each call is so costly that rows should be gathered into large batches.
    fn is_slow_to_call(&self) -> bool;

    /// Takes rows of `columns` values, one after another, and returns their scores in the same way.
    fn predict(&self, values: Vec<f64>, columns: usize, classes: usize) -> Result<Vec<f64>>;

    /// What its file holds, for [`ForeignLearner::open`](crate::ForeignLearner::open).
    fn save(&self) -> Result<Value>;
}

impl dyn ForeignModel {
    /// Its answers, checked, as so many `outputs` a row.
    pub(super) fn score_all(&self, rows: Array2<f64>, outputs: usize) -> Result<Vec<f64>> {
        let (count, columns) = rows.dim();
        let mut said = self.predict(rows.into_raw_vec_and_offset().0, columns, outputs)?;

        let refuse = |cause: String| Err(Error::of(ErrorKind::Fit, cause));
        let due = count * if self.scores() == Scores::Number { 1 } else { outputs };
        if said.len() != due {
            return refuse(format!("the model gave {} numbers, where {due} are due", said.len()));
        }
        if let Some(odd) = said.iter().find(|value| value.is_nan() || value.abs() > 1e100) {
            return refuse(format!("the model predicted {odd:e}"));
        }

        match self.scores() {
            Scores::Margins => {}
            Scores::Number => {
                let padded = |&number| std::iter::once(number).chain(vec![0.0; outputs - 1]);
                said = said.iter().flat_map(padded).collect();
            }
            Scores::Probabilities => {
                for row in said.chunks_mut(outputs) {
                    let sum: f64 = row.iter().sum();
                    if sum == 0.0 || row.iter().any(|&share| share < 0.0) {
                        return refuse(format!("the model gave {row:?} as probabilities"));
                    }
                    row.iter_mut().for_each(|share| *share = log_share(*share, sum));
                }
            }
        }
        Ok(said)
    }
}
