//! A linear support vector classifier, as scikit-learn's `LinearSVC`. linfa-svm would build a
//! kernel matrix of all pairs of rows.

use fliplab_core::error::Result;
use fliplab_core::player::Context;
use ndarray::Array2;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::model::Linear;
use super::newton::{Loss, Problem, check_parameters};
use crate::dataset::{PairEncoding, Size};
use crate::model::{FLIPLAB, Output, Trained, Trainer, Training};

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Svc {
    /// The inverse of the strength of the L2 penalty, which covers the intercept too.
    #[serde(rename = "C")]
    c: f64,
    /// Whether to fit a constant term.
    fit_intercept: bool,
    /// The most Newton steps.
    max_iter: usize,
}

impl Default for Svc {
    fn default() -> Self {
        Self { c: 1.0, fit_intercept: true, max_iter: 1000 }
    }
}

impl Trainer for Svc {
    const KIND: &'static str = "svc";
    const ABOUT: &'static str = "A linear SVC: squared hinge, each class against the rest.";
    const OUTPUT: Output = Output::Margins;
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
        let alpha = 1.0 / self.c;
        let problem = Problem::new(samples, alpha, self.fit_intercept.then_some(alpha));
        let start = Array2::zeros((samples.columns() + 1, samples.classes()));
        let mut weights = problem.solve(&SquaredHinge, start, self.max_iter, progress)?;

        if samples.classes() == 2 {
            // The two problems mirror each other, and one of them is the model.
            weights.column_mut(0).fill(0.0);
        }
        Ok(Trained::by(FLIPLAB, Linear::new(weights.view(), Output::Margins)))
    }
}

/// The state that it keeps for the Hessian is each class's second derivative.
struct SquaredHinge;

impl Loss for SquaredHinge {
    fn value(&self, scores: &mut [f64], class: usize, state: &mut [f64]) -> f64 {
        let mut loss = 0.0;
        for (other, (score, state)) in scores.iter_mut().zip(state).enumerate() {
            let sign = if other == class { 1.0 } else { -1.0 };
            let slack = (1.0 - sign * *score).max(0.0);
            loss += slack * slack;
            (*score, *state) = (-2.0 * sign * slack, 2.0 * f64::from(slack > 0.0));
        }
        loss
    }

    fn hessian_product(&self, state: &[f64], direction: &mut [f64]) {
        direction.iter_mut().zip(state).for_each(|(direction, state)| *direction *= state);
    }

    fn curvature(&self, state: &[f64]) -> f64 {
        fliplab_core::stats::mean(state)
    }
}
