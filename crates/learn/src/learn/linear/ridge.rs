//! Least squares and ridge through linfa-linear.

use fliplab_core::error::{Error, Result, check_range};
use fliplab_core::player::Context;
use linfa::prelude::{Dataset, Fit};
use linfa_linalg::qr::QRInto;
use ndarray::{Array1, Array2, Axis, NewAxis, ShapeBuilder, concatenate, s};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::model::Linear;
use crate::dataset::{PairEncoding, Size};
use crate::model::{Output, Scaler, Trained, Trainer, Training};

/// The rows that are added to the system at a time.
const BLOCK: usize = 2048;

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
    const ABOUT: &'static str = "Least squares on the label as a number (linfa-linear).";
    const OUTPUT: Output = Output::Value;
    const PAIR_ENCODING: PairEncoding = PairEncoding::Linear;
    const REGRESSES: bool = true;
    type Model = Linear;

    fn bytes(&self, size: Size) -> f64 {
        Ridge::default().bytes(size)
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
    const ABOUT: &'static str = "Least squares with an L2 penalty (linfa-linear).";
    const OUTPUT: Output = Output::Value;
    const PAIR_ENCODING: PairEncoding = PairEncoding::Linear;
    const REGRESSES: bool = true;
    type Model = Linear;

    fn check(&self, _: Context) -> Result<()> {
        check_range("alpha", self.alpha, 0.0..=1e12)
    }

    fn bytes(&self, size: Size) -> f64 {
        // A few copies of a block of rows.
        32.0 * (BLOCK as f64 + size.columns) * size.columns
    }

    fn fit(&self, training: &Training) -> Result<Trained<Linear>> {
        let (samples, target) = (training.rows()?, &training.task.target);
        target.ensure_numbers()?;
        let targets = Array1::from_iter(samples.labels.iter().map(|&label| target.number(label)));
        let (cases, columns, total) = (targets.len(), samples.columns(), samples.weights.sum());

        let mut scaler = Scaler::fit(&samples.values, &samples.weights);
        let mut centre = targets.dot(&samples.weights) / total;
        if !self.fit_intercept {
            (scaler.means, centre) = (vec![0.0; columns], 0.0);
        }

        // linfa knows neither weights nor a penalty, so both become rows, with the target last. The
        // penalty is never quite 0, or collinear features would get huge coefficients.
        let mut system = Array2::zeros((columns, columns + 1));
        for (column, spread) in scaler.spreads.iter().enumerate() {
            system[(column, column)] = (self.alpha.sqrt() / spread).max(1e-6 * total.sqrt());
        }
        for first in (0..cases).step_by(BLOCK) {
            training.context.progress.check()?;
            let block = first..cases.min(first + BLOCK);
            let x = scaler.apply_all(samples.values.floats(block.clone()));
            let y = &targets.slice(s![block.clone(), NewAxis]) - centre;
            let roots = samples.weights.slice(s![block, NewAxis]).sqrt();
            system = stacked(system, &(concatenate![Axis(1), x, y] * roots))?;
        }

        let (x, y) =
            (system.slice(s![.., ..columns]).to_owned(), system.column(columns).to_owned());
        let regression = linfa_linear::LinearRegression::new().with_intercept(false);
        let fit = regression.fit(&Dataset::new(x, y)).map_err(Error::new)?;

        // Back from the standardised columns to the original ones.
        let slopes = fit.params().iter().zip(&scaler.spreads);
        let mut weights = Vec::from_iter(slopes.map(|(slope, spread)| slope / spread));
        let at_means: f64 =
            weights.iter().zip(&scaler.means).map(|(weight, mean)| weight * mean).sum();
        weights.push(centre - at_means);
        Ok(Trained::by("linfa-linear", Linear { weights: vec![weights], output: Output::Value }))
    }
}

/// Appends `more` rows to `system`, after reducing that to its triangular QR factor. The factor has
/// the same solution, so the rows need never all be floats at once.
fn stacked(mut system: Array2<f64>, more: &Array2<f64>) -> Result<Array2<f64>> {
    if system.nrows() > system.ncols() {
        system = system.qr_into().map_err(Error::new)?.into_r();
    }

    // The factorisation goes column by column.
    let mut all = Array2::zeros((system.nrows() + more.nrows(), system.ncols()).f());
    all.slice_mut(s![..system.nrows(), ..]).assign(&system);
    all.slice_mut(s![system.nrows().., ..]).assign(more);
    Ok(all)
}
