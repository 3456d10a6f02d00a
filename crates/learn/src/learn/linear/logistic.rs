//! Multinomial logistic regression with an L2 penalty, at scikit-learn's optimum.
//!
//! linfa-logistic fits it wherever that is safe and quick, and the result is checked. Newton's
//! method takes the strong signals and the large data, and finishes what linfa leaves short.

use fliplab_core::error::Result;
use fliplab_core::player::Context;
use fliplab_core::stats;
use ndarray::{Array1, Array2};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::lbfgs;
use super::model::Linear;
use super::newton::{Loss, Outlook, Problem, check_parameters};
use crate::dataset::{PairEncoding, Samples, Size};
use crate::model::{FLIPLAB, Output, Trained, Trainer, Training, softmax};

/// linfa's loss is wrong once the logits of two rows are about 34 apart, and then it crawls, hangs
/// or stops early. It is used only if no logit is estimated to move further than this.
const MAX_LOGIT_CHANGE: f64 = 12.0;

/// A fit that removes more than this share of the loss may all but separate the classes. The loss is
/// then far from quadratic, and the logits move much further than estimated.
const MAX_GAIN: f64 = 0.2;

/// The intercept of a class without rows, such as a centre square. Its optimum is at minus
/// infinity, and here its probability is 0 already.
const ABSENT_CLASS_INTERCEPT: f64 = -1000.0;

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Logistic {
    /// The inverse of the strength of the L2 penalty.
    #[serde(rename = "C")]
    c: f64,
    /// Whether to fit a constant term.
    fit_intercept: bool,
    /// The most Newton steps.
    max_iter: usize,
}

impl Default for Logistic {
    fn default() -> Self {
        Self { c: 1.0, fit_intercept: true, max_iter: 200 }
    }
}

impl Trainer for Logistic {
    const KIND: &'static str = "logistic";
    const ABOUT: &'static str =
        "Multinomial logistic regression with an L2 penalty (linfa-logistic).";
    const PAIR_ENCODING: PairEncoding = PairEncoding::Linear;
    const ALIASES: &'static [(&'static str, &'static str)] = &[("c", "C")];
    type Model = Linear;

    fn check(&self, _: Context) -> Result<()> {
        check_parameters(self.c, self.max_iter)
    }

    fn bytes(&self, size: Size) -> f64 {
        Problem::bytes(size)
    }

    fn fit(&self, training: &Training) -> Result<Trained<Linear>> {
        let (samples, progress) = (training.varied_rows()?, training.context.progress);
        // With two classes scikit-learn penalises one weight vector: the difference of our two.
        let alpha = if samples.classes() == 2 { 2.0 } else { 1.0 } / self.c;
        let problem = Problem::new(samples, alpha, self.fit_intercept.then_some(0.0));
        let mut theta = without_features(samples, self.fit_intercept);

        if lbfgs::is_quick(samples)
            && is_weak_signal(problem.outlook(&CrossEntropy, &theta)?)
            && let Some(weights) = lbfgs::fit(samples, alpha, self.fit_intercept, &theta, progress)
            && weights.iter().all(|weight| weight.is_finite())
        {
            theta = problem.standardised(&weights);
            if problem.is_optimum(&CrossEntropy, &theta)? {
                let model = Linear::new(weights.view(), Output::Logits);
                return Ok(Trained::by("linfa-logistic", model));
            }
        }

        let weights = problem.solve(&CrossEntropy, theta, self.max_iter, progress)?;
        Ok(Trained::by(FLIPLAB, Linear::new(weights.view(), Output::Logits)))
    }
}

fn is_weak_signal(outlook: Outlook) -> bool {
    outlook.logit_change <= MAX_LOGIT_CHANGE && outlook.gain <= MAX_GAIN
}

/// Where both solvers start: no weight on any column, and intercepts that give each class its
/// share. They add up to 0, as scikit-learn's do.
fn without_features(samples: &Samples, has_intercept: bool) -> Array2<f64> {
    let mut weights = Array2::zeros((samples.columns() + 1, samples.classes()));
    if has_intercept {
        let counts = samples.class_counts();
        let present = counts.iter().filter(|&&count| count > 0.0);
        let logs = Vec::from_iter(present.map(|count| count.ln()));
        let intercept = |&count: &f64| {
            if count > 0.0 { count.ln() - stats::mean(&logs) } else { ABSENT_CLASS_INTERCEPT }
        };
        weights.row_mut(samples.columns()).assign(&Array1::from_iter(counts.iter().map(intercept)));
    }
    weights
}

/// The state that it keeps for the Hessian is the probabilities.
struct CrossEntropy;

impl Loss for CrossEntropy {
    fn value(&self, scores: &mut [f64], class: usize, state: &mut [f64]) -> f64 {
        let logit = scores[class];
        let loss = softmax(scores) - logit;
        state.copy_from_slice(scores);
        scores[class] -= 1.0;
        loss
    }

    fn hessian_product(&self, state: &[f64], direction: &mut [f64]) {
        let mean: f64 = state.iter().zip(&*direction).map(|(p, d)| p * d).sum();
        direction.iter_mut().zip(state).for_each(|(d, p)| *d = p * (*d - mean));
    }

    fn curvature(&self, state: &[f64]) -> f64 {
        state.iter().map(|p| p * (1.0 - p)).sum::<f64>() / (state.len() - 1) as f64
    }
}
