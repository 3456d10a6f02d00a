//! The model of a learner that is not built in. It may fail, and its predictions are checked.

use fliplab_core::error::{Error, ErrorKind, Result};
use ndarray::Array2;
use serde_json::Value;

use super::output::{Output, log_share};

/// What a [`ForeignModel`] predicts for a row.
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

/// A model that a [`ForeignLearner`](crate::learn::ForeignLearner) has fitted.
pub trait ForeignModel: Send + Sync {
    /// What its predictions mean.
    fn scores(&self) -> Scores;

    /// The library that fitted the model, for `Entry::fitted_by`.
    fn fitted_by(&self) -> String;

    /// Whether each call is so costly that rows should be gathered into large batches.
    fn is_slow_to_call(&self) -> bool;

    /// Takes rows of `columns` values, one after another, and returns their scores in the same way.
    fn predict(&self, values: Vec<f64>, columns: usize, classes: usize) -> Result<Vec<f64>>;

    /// The content of its file, for [`ForeignLearner::open`](crate::learn::ForeignLearner::open).
    fn save(&self) -> Result<Value>;
}

impl dyn ForeignModel {
    /// Predicts and validates `outputs` scores for each row.
    pub(super) fn score_all(&self, rows: Array2<f64>, outputs: usize) -> Result<Vec<f64>> {
        let (count, columns) = rows.dim();
        let mut scores = self.predict(rows.into_raw_vec_and_offset().0, columns, outputs)?;

        let refuse = |cause: String| Err(Error::of(ErrorKind::Fit, cause));
        let due = count * if self.scores() == Scores::Number { 1 } else { outputs };
        if scores.len() != due {
            return refuse(format!("the model gave {} numbers, where {due} are due", scores.len()));
        }
        if let Some(bad) = scores.iter().find(|value| value.is_nan() || value.abs() > 1e100) {
            return refuse(format!("the model predicted {bad:e}"));
        }

        match self.scores() {
            Scores::Margins => {}
            Scores::Number => {
                let padded = |&number| std::iter::once(number).chain(vec![0.0; outputs - 1]);
                scores = scores.iter().flat_map(padded).collect();
            }
            Scores::Probabilities => {
                for row in scores.chunks_mut(outputs) {
                    let sum: f64 = row.iter().sum();
                    if sum == 0.0 || row.iter().any(|&share| share < 0.0) {
                        return refuse(format!("the model gave {row:?} as probabilities"));
                    }
                    row.iter_mut().for_each(|share| *share = log_share(*share, sum));
                }
            }
        }
        Ok(scores)
    }
}
