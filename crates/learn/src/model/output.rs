//! The scores that a model gives a row, and what they mean.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Output {
    /// For each class the log of its probability, up to a constant.
    Logits,
    /// For each class a score, of which only the order counts.
    Margins,
    /// One number, in the first score.
    Value,
}

impl Output {
    /// The output of a learner that predicts either a number or probabilities.
    pub(crate) fn of_numbers(is_numeric: bool) -> Self {
        if is_numeric { Self::Value } else { Self::Logits }
    }

    /// How much the scores of a row with two classes favour class 1.
    pub(crate) fn preference(self, scores: &[f64]) -> f64 {
        if self == Self::Value { scores[0] } else { scores[1] - scores[0] }
    }
}

/// The log of a probability, kept finite as scikit-learn does.
pub fn log_share(part: f64, total: f64) -> f64 {
    (part / total).max(1e-15).ln()
}

/// Turns logits into probabilities, and returns their log-sum-exp.
pub fn softmax(scores: &mut [f64]) -> f64 {
    let max = scores.iter().copied().fold(f64::MIN, f64::max);
    scores.iter_mut().for_each(|score| *score = (*score - max).exp());
    let sum: f64 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= sum);
    max + sum.ln()
}

/// The loss of `logits` for the true `class`. Replaces them with the gradient.
#[inline]
pub fn cross_entropy(logits: &mut [f64], class: usize) -> f64 {
    let logit = logits[class];
    let loss = softmax(logits) - logit;
    logits[class] -= 1.0;
    loss
}

#[inline]
pub fn sigmoid(logit: f64) -> f64 {
    1.0 / (1.0 + (-logit).exp())
}
