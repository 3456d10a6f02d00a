//! Standardises columns.

use ndarray::{Array1, Array2, aview1};
use serde::{Deserialize, Serialize};

use crate::dataset::Matrix;

/// Gives each column mean 0 and variance 1 on the training rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scaler {
    pub(crate) means: Vec<f64>,
    pub(crate) spreads: Vec<f64>,
}

impl Scaler {
    pub(crate) fn fit(values: &Matrix, weights: &Array1<f64>) -> Self {
        let of_column = |column: usize| {
            let Scale { mean, spread } = Scale::fit(values.column(column).collect(), weights);
            (mean, spread)
        };
        let (means, spreads) = (0..values.width()).map(of_column).unzip();
        Self { means, spreads }
    }

    pub(crate) fn apply<'a>(&'a self, row: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
        let columns = row.iter().zip(&self.means).zip(&self.spreads);
        columns.map(|((value, mean), spread)| (value - mean) / spread)
    }

    pub(crate) fn apply_all(&self, mut rows: Array2<f64>) -> Array2<f64> {
        rows -= &aview1(&self.means);
        rows /= &aview1(&self.spreads);
        rows
    }
}

/// The mean and standard deviation of one variable, such as a numeric label.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Scale {
    pub(crate) mean: f64,
    pub(crate) spread: f64,
}

impl Scale {
    pub(crate) const IDENTITY: Self = Self { mean: 0.0, spread: 1.0 };

    pub(crate) fn fit(values: Array1<f64>, weights: &Array1<f64>) -> Self {
        let total = weights.sum().max(1.0);
        let mean = values.dot(weights) / total;
        let spread = (values.mapv_into(|value| (value - mean).powi(2)).dot(weights) / total).sqrt();

        // The spread of a constant is only rounding error.
        Self { mean, spread: if spread > 1e-13 * mean.abs() + 1e-150 { spread } else { 1.0 } }
    }

    pub(crate) fn apply(self, value: f64) -> f64 {
        (value - self.mean) / self.spread
    }

    pub(crate) fn undo(self, value: f64) -> f64 {
        value * self.spread + self.mean
    }
}
