//! Standardises columns.

use ndarray::{Array1, Array2, Axis};
use serde::{Deserialize, Serialize};

/// Gives each column mean 0 and variance 1 on the training rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Scaler {
    pub(crate) means: Vec<f64>,
    pub(crate) spreads: Vec<f64>,
}

impl Scaler {
    pub(crate) fn fit(values: &Array2<f64>, weights: &Array1<f64>) -> Self {
        let total = weights.sum().max(1.0);
        let of_column = |column: ndarray::ArrayView1<f64>| {
            let mean = column.dot(weights) / total;
            let spread = (column.mapv(|value| (value - mean).powi(2)).dot(weights) / total).sqrt();
            // A constant column has no spread but that of rounding.
            (mean, if spread > 1e-13 * mean.abs() + 1e-150 { spread } else { 1.0 })
        };
        let (means, spreads) = values.axis_iter(Axis(1)).map(of_column).unzip();
        Self { means, spreads }
    }

    pub(crate) fn apply<'a>(&'a self, row: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
        row.iter()
            .zip(&self.means)
            .zip(&self.spreads)
            .map(|((value, mean), spread)| (value - mean) / spread)
    }

    pub(crate) fn apply_all(&self, values: &Array2<f64>) -> Array2<f64> {
        Array2::from_shape_fn(values.dim(), |(row, column)| {
            (values[(row, column)] - self.means[column]) / self.spreads[column]
        })
    }
}
