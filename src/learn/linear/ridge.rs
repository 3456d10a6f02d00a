//! Least squares and ridge through linfa-linear.

use linfa::prelude::{Dataset, Fit};
use ndarray::{Array1, Array2, s};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::model::Linear;
use crate::dataset::{Pairing, Size};
use crate::error::{Error, Result, bail, within};
use crate::feature::{Classes, Target};
use crate::model::{Footprint, Output, Scaler, Trained, Trainer, Training};
use crate::player::Context;

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct LeastSquares {
    /// Whether to fit a constant term.
    fit_intercept: bool,
}

impl Default for LeastSquares {
    fn default() -> Self {
        Self { fit_intercept: true }
    }
}

impl Trainer for LeastSquares {
    const KIND: &'static str = "linear";
    const ABOUT: &'static str =
        "Least squares on the label as a number (linfa-linear), scored by R².";
    const OUTPUT: Output = Output::Value;
    const PAIRING: Pairing = Pairing::Linear;
    type Model = Linear;

    fn memory(&self, size: Size) -> Footprint {
        Ridge::default().memory(size)
    }

    fn fit(&self, training: &Training) -> Result<Trained<Linear>> {
        Ridge { alpha: 0.0, fit_intercept: self.fit_intercept }.fit(training)
    }
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Ridge {
    /// The strength of the L2 penalty.
    alpha: f64,
    /// Whether to fit a constant term.
    fit_intercept: bool,
}

impl Default for Ridge {
    fn default() -> Self {
        Self { alpha: 1.0, fit_intercept: true }
    }
}

impl Trainer for Ridge {
    const KIND: &'static str = "ridge";
    const ABOUT: &'static str = "Least squares with an L2 penalty (linfa-linear), scored by R².";
    const OUTPUT: Output = Output::Value;
    const PAIRING: Pairing = Pairing::Linear;
    type Model = Linear;

    fn check(&self, _: Context) -> Result<()> {
        within("alpha", self.alpha, 0.0..=1e12)
    }

    fn memory(&self, size: Size) -> Footprint {
        // The rows weighted, and linfa's copy of them.
        Footprint::of_work(2.0 * size.matrix() + 32.0 * size.cases + 32.0 * size.columns.powi(2))
    }

    fn fit(&self, training: &Training) -> Result<Trained<Linear>> {
        let (samples, target) = (training.rows()?, &training.task.target);
        if matches!(target, Target::Class(Classes { numbers: None, .. })) && samples.classes() > 2 {
            bail!("the label's values are words, and a regression needs numbers");
        }
        let targets: Array1<f64> =
            samples.labels.iter().map(|&label| target.number(label)).collect();
        let (cases, columns, total) = (targets.len(), samples.columns(), samples.weights.sum());

        let mut scaler = Scaler::fit(&samples.values, &samples.weights);
        let mut centre = targets.dot(&samples.weights) / total;
        if !self.fit_intercept {
            (scaler.means, centre) = (vec![0.0; columns], 0.0);
        }

        // linfa knows neither weights nor a penalty, so both become rows. The penalty is never
        // quite 0, or collinear features would get huge coefficients.
        let (mut x, mut y) =
            (Array2::zeros((cases + columns, columns)), Array1::zeros(cases + columns));

        let roots = samples.weights.mapv(f64::sqrt);
        x.slice_mut(s![..cases, ..]).assign(
            &(scaler.apply_all(&samples.values) * roots.view().insert_axis(ndarray::Axis(1))),
        );
        y.slice_mut(s![..cases]).assign(&((targets - centre) * &roots));
        for (column, spread) in scaler.spreads.iter().enumerate() {
            x[(cases + column, column)] = (self.alpha.sqrt() / spread).max(1e-6 * total.sqrt());
        }

        let fit = linfa_linear::LinearRegression::new()
            .with_intercept(false)
            .fit(&Dataset::new(x, y))
            .map_err(Error::new)?;

        let mut weights: Vec<f64> = fit
            .params()
            .iter()
            .zip(&scaler.spreads)
            .map(|(weight, spread)| weight / spread)
            .collect();

        weights.push(
            centre
                - weights
                    .iter()
                    .zip(&scaler.means)
                    .map(|(weight, mean)| weight * mean)
                    .sum::<f64>(),
        );
        Ok(Trained::by("linfa-linear", Linear { weights: vec![weights], output: Output::Value }))
    }
}
