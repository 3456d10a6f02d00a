//! Multinomial logistic regression with an L2 penalty, at scikit-learn's optimum.
//!
//! linfa-logistic ignores counts, and hangs or stops early once logits span about 34. So it fits a
//! sample under a penalty that keeps its logits small, and Newton steps on all rows finish the job.

use linfa::prelude::{Dataset, Fit};
use ndarray::{Array1, Array2, Axis};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::model::Linear;
use super::newton::{Loss, Problem};
use crate::dataset::Samples;
use crate::error::{Error, Result, within};
use crate::model::{OURSELVES, Output, Trained, Trainer, Training, softmax};
use crate::player::Context;

/// The rows that linfa gets.
const SAMPLE: usize = 2000;

/// The largest logit that linfa's optimum can have.
const SAFE_LOGIT: f64 = 8.0;

/// The intercept of a class without rows, such as a centre square. Its optimum is at minus infinity,
/// and here its probability is 0 already.
const NEVER: f64 = -1000.0;

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Logistic {
    /// The inverse of the strength of the L2 penalty.
    #[serde(rename = "C", alias = "c")]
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
    const ABOUT: &'static str = "Multinomial logistic regression with an L2 penalty (linfa-logistic).";
    type Model = Linear;

    fn check(&self, _: Context) -> Result<()> {
        within("C", self.c, 1e-9..=1e9)?;
        within("max_iter", self.max_iter, 1..=1_000_000)
    }

    fn fit(&self, training: &Training) -> Result<Trained<Linear>> {
        let samples = training.classified_rows()?;
        // For two classes scikit-learn penalises one weight vector, which is the difference of our two.
        let alpha = if samples.classes() == 2 { 2.0 } else { 1.0 } / self.c;
        let problem = Problem::new(samples, alpha, self.fit_intercept.then_some(0.0));
        let mut start = linfa_fit(&problem.x, samples)?;
        for (class, count) in samples.class_counts().into_iter().enumerate() {
            if count == 0.0 && self.fit_intercept {
                start[(samples.columns(), class)] = NEVER;
            }
        }
        let weights = problem.solve(&CrossEntropy, start, self.max_iter, training.context.progress)?;
        Ok(Trained::by(OURSELVES, Linear::new(weights.view(), Output::Logits)))
    }
}

fn linfa_fit(x: &Array2<f64>, samples: &Samples) -> Result<Array2<f64>> {
    let cases: Vec<usize> =
        samples.order.iter().step_by(samples.order.len().div_ceil(SAMPLE)).map(|&case| case as usize).collect();
    let (x, y) = (x.select(Axis(0), &cases), cases.iter().map(|&case| samples.class(case)).collect::<Array1<_>>());
    let mut weights = Array2::zeros((x.ncols(), samples.classes()));
    let longest = x.rows().into_iter().map(|row| row.dot(&row)).fold(0.0, f64::max);
    if longest == 0.0 || y.iter().all(|&class| class == y[0]) {
        return Ok(weights);
    }
    // No step that lowers the loss from n·ln(k) can have a penalty above it, which bounds the weights.
    // Scaling by √n keeps the curvature near 1, so that the first trial step is not wild either.
    let scale = (cases.len() as f64 * longest).sqrt();
    let alpha = 2.0 * (samples.classes() as f64).ln() / SAFE_LOGIT.powi(2);
    let learner = linfa_logistic::MultiLogisticRegression::new()
        .with_intercept(false)
        .alpha(alpha)
        .max_iterations(10)
        .gradient_tolerance(1e-2);
    let fit = learner.fit(&Dataset::new(x / scale, y)).map_err(Error::new)?;
    for (column, &class) in fit.params().columns().into_iter().zip(fit.classes()) {
        weights.column_mut(class).assign(&(&column / scale));
    }
    Ok(weights)
}

/// Its state is the probabilities.
struct CrossEntropy;

impl Loss for CrossEntropy {
    fn value(&self, scores: &mut [f64], class: usize, state: &mut [f64]) -> f64 {
        let own = scores[class];
        let loss = softmax(scores) - own;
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
