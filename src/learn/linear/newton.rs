//! Minimises a convex loss of a linear model, on distinct rows with their counts, by Newton's
//! method. Conjugate gradients find each step, so many classes cost no large matrix.

use linfa_linalg::cholesky::InverseC;
use ndarray::{Array1, Array2, Axis, s};

use crate::dataset::Samples;
use crate::error::{Error, ErrorKind, Result};
use crate::model::Scaler;
use crate::progress::Progress;

/// The loss of one row, as a function of its scores.
pub(super) trait Loss {
    /// Returns the loss. It replaces `scores` with their gradient, and writes what [`Self::hessian_product`] needs.
    fn value(&self, scores: &mut [f64], class: usize, state: &mut [f64]) -> f64;
    /// Multiplies `direction` by the Hessian.
    fn hessian_product(&self, state: &[f64], direction: &mut [f64]);
    /// The mean of the Hessian's diagonal.
    fn curvature(&self, state: &[f64]) -> f64;
}

/// The problem in standardised columns, which has the same optimum and is better conditioned.
pub(super) struct Problem<'a> {
    samples: &'a Samples,
    /// The rows, with a last column for the intercept.
    pub(super) x: Array2<f64>,
    /// Turns coefficients of `x` into those of the original columns.
    restore: Array2<f64>,
    penalty: Array2<f64>,
}

struct Point {
    value: f64,
    gradient: Array2<f64>,
    states: Array2<f64>,
}

fn inner(a: &Array2<f64>, b: &Array2<f64>) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

impl<'a> Problem<'a> {
    /// Adds `alpha` times half the square of each weight. `intercept` is the same factor for the
    /// intercept, or none to leave that at 0.
    pub(super) fn new(samples: &'a Samples, alpha: f64, intercept: Option<f64>) -> Self {
        let columns = samples.columns();
        let mut scaler = Scaler::fit(&samples.values, &samples.weights);
        if intercept.is_none() {
            scaler.means.fill(0.0);
        }
        let mut x = Array2::from_elem((samples.labels.len(), columns + 1), f64::from(intercept.is_some()));
        x.slice_mut(s![.., ..columns]).assign(&scaler.apply_all(&samples.values));
        let mut restore = Array2::eye(columns + 1);
        for (column, (mean, spread)) in scaler.means.iter().zip(&scaler.spreads).enumerate() {
            (restore[(column, column)], restore[(columns, column)]) = (1.0 / spread, -mean / spread);
        }
        let factors: Array1<f64> = std::iter::repeat_n(alpha, columns).chain([intercept.unwrap_or(1.0)]).collect();
        let penalty = restore.t().dot(&(&restore * &factors.insert_axis(Axis(1))));
        Self { samples, x, restore, penalty }
    }

    /// Sums the rows' `slopes` into a gradient of the coefficients, at or along `theta`.
    fn gather(&self, slopes: Array2<f64>, theta: &Array2<f64>) -> Array2<f64> {
        self.x.t().dot(&(slopes * self.samples.weights.view().insert_axis(Axis(1)))) + self.penalty.dot(theta)
    }

    fn scores(&self, theta: &Array2<f64>) -> Array2<f64> {
        self.x.dot(theta).as_standard_layout().into_owned()
    }

    fn point(&self, loss: &impl Loss, theta: &Array2<f64>) -> Point {
        let mut scores = self.scores(theta);
        let (mut states, mut value) = (Array2::zeros(scores.dim()), inner(theta, &self.penalty.dot(theta)) / 2.0);
        for (case, (scores, state)) in rows(&mut scores).zip(rows(&mut states)).enumerate() {
            value += self.samples.weights[case] * loss.value(scores, self.samples.class(case), state);
        }
        Point { value, gradient: self.gather(scores, theta), states }
    }

    fn step(&self, loss: &impl Loss, point: &mut Point) -> Result<Array2<f64>> {
        let curvatures: Array1<f64> = rows(&mut point.states).map(|state| loss.curvature(state)).collect();
        let mut preconditioner =
            self.x.t().dot(&(&self.x * &(curvatures * &self.samples.weights).insert_axis(Axis(1)))) + &self.penalty;
        preconditioner.diag_mut().mapv_inplace(|entry| entry * (1.0 + 1e-9) + 1e-12);
        let inverse = preconditioner.invc().map_err(Error::new)?;
        let (mut step, mut residual) = (Array2::zeros(point.gradient.dim()), -&point.gradient);
        let mut direction = inverse.dot(&residual);
        let mut size = inner(&residual, &direction);
        let enough = size * 1e-4;
        for _ in 0..100 {
            let mut slopes = self.scores(&direction);
            rows(&mut slopes)
                .zip(rows(&mut point.states))
                .for_each(|(slopes, state)| loss.hessian_product(state, slopes));
            let product = self.gather(slopes, &direction);
            let length = size / inner(&direction, &product);
            if !(length.is_finite() && length > 0.0) {
                break;
            }
            step.scaled_add(length, &direction);
            residual.scaled_add(-length, &product);
            let guided = inverse.dot(&residual);
            let before = std::mem::replace(&mut size, inner(&residual, &guided));
            if size <= enough {
                break;
            }
            direction = guided + direction * (size / before);
        }
        Ok(step)
    }

    /// The optimum, as coefficients of the original columns with the intercepts in the last row.
    pub(super) fn solve(
        &self,
        loss: &impl Loss,
        mut theta: Array2<f64>,
        most_steps: usize,
        progress: &Progress,
    ) -> Result<Array2<f64>> {
        let mut point = self.point(loss, &theta);
        for _ in 0..most_steps {
            progress.check()?;
            let step = self.step(loss, &mut point)?;
            // Twice what the full step promises to gain.
            let promise = -inner(&point.gradient, &step);
            if promise <= 1e-11 * (1.0 + point.value) {
                return Ok(self.restore.dot(&(theta + step)));
            }
            let mut trials = (0..50).map(|halvings| 0.5f64.powi(halvings)).map(|length| {
                let trial = &theta + &(&step * length);
                (self.point(loss, &trial), trial, length)
            });
            match trials.find(|(next, _, length)| next.value <= point.value - 1e-4 * length * promise) {
                Some((next, trial, _)) => (point, theta) = (next, trial),
                None => break,
            }
        }
        Err(Error::of(ErrorKind::Fit, "the fit did not reach its optimum")
            .help("raise `max_iter`, lower `C`, or set `standardize = true`"))
    }
}

fn rows(matrix: &mut Array2<f64>) -> impl Iterator<Item = &mut [f64]> {
    let width = matrix.ncols();
    matrix.as_slice_mut().unwrap_or_default().chunks_mut(width)
}
