//! Minimises a convex loss of a linear model, on distinct rows with their counts, by Newton's
//! method. Conjugate gradients find each step, so many classes cost no large matrix.

use linfa_linalg::cholesky::InverseC;
use ndarray::{Array1, Array2, Axis, aview1, s};

use crate::dataset::{Samples, Size};
use crate::error::{Error, ErrorKind, Result};
use crate::model::Scaler;
use crate::progress::Progress;

/// The loss of one row, as a function of its scores.
pub(super) trait Loss {
    /// Returns the loss. It replaces `scores` with their gradient, and writes what
    /// [`Self::hessian_product`] needs.
    fn value(&self, scores: &mut [f64], class: usize, state: &mut [f64]) -> f64;
    /// Multiplies `direction` by the Hessian.
    fn hessian_product(&self, state: &[f64], direction: &mut [f64]);
    /// The mean of the Hessian's diagonal.
    fn curvature(&self, state: &[f64]) -> f64;
}

/// A point counts as the optimum if a Newton step promises less than this share of the loss.
const CLOSE_ENOUGH: f64 = 1e-10;

/// Newton's own steps go on to this share, which takes at most one more.
const CONVERGED: f64 = 1e-11;

/// The problem in standardised columns, which has the same optimum and is better conditioned. Its
/// coefficients, `theta`, have a column for each class and the intercepts in the last row.
pub(super) struct Problem<'a> {
    samples: &'a Samples,
    /// The rows, with a last column for the intercept.
    x: Array2<f64>,
    scaler: Scaler,
    /// Turns coefficients of `x` into those of the original columns.
    restore: Array2<f64>,
    penalty: Array2<f64>,
}

/// The penalised loss at some coefficients.
struct Point {
    value: f64,
    gradient: Array2<f64>,
    /// For each case, what the loss keeps for its Hessian.
    states: Array2<f64>,
}

/// A Newton step.
struct Step {
    change: Array2<f64>,
    /// Twice what it promises to gain: the square of Newton's decrement.
    promise: f64,
    /// The inverse of the Hessian, were that the same for every class.
    preconditioner: Array2<f64>,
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

        let mut x =
            Array2::from_elem((samples.labels.len(), columns + 1), f64::from(intercept.is_some()));
        x.slice_mut(s![.., ..columns]).assign(&scaler.apply_all(&samples.values));

        let mut restore = Array2::eye(columns + 1);
        for (column, (mean, spread)) in scaler.means.iter().zip(&scaler.spreads).enumerate() {
            restore[(column, column)] = 1.0 / spread;
            restore[(columns, column)] = -mean / spread;
        }

        let factors = std::iter::repeat_n(alpha, columns).chain([intercept.unwrap_or(1.0)]);
        let penalty =
            restore.t().dot(&(&restore * &Array1::from_iter(factors).insert_axis(Axis(1))));
        Self { samples, x, scaler, restore, penalty }
    }

    /// The rows twice, four sets of their scores, and a few Hessians.
    pub(super) fn bytes(size: Size) -> f64 {
        2.0 * size.matrix() + 32.0 * size.cases * size.outputs + 48.0 * size.columns.powi(2)
    }

    /// The optimum, as coefficients of the original columns.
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
            let Step { change, promise, .. } = self.step(loss, &point)?;
            if promise <= CONVERGED * (1.0 + point.value) {
                return Ok(self.restore.dot(&(theta + change)));
            }

            // The step is halved until it gains a fair part of its promise.
            let attempt = |length: f64| {
                let trial = &theta + &(&change * length);
                let next = self.point(loss, &trial);
                (next.value <= point.value - 1e-4 * length * promise).then_some((next, trial))
            };
            let Some(better) = (0..50).map(|halvings| 0.5f64.powi(halvings)).find_map(attempt)
            else {
                break;
            };
            (point, theta) = better;
        }
        Err(Error::of(ErrorKind::Fit, "the fit did not reach its optimum")
            .help("raise `max_iter`, lower `C`, or set `standardize = true`"))
    }

    /// The `theta` of some coefficients of the original columns.
    pub(super) fn standardised(&self, weights: &Array2<f64>) -> Array2<f64> {
        let (slopes, intercepts) = weights.view().split_at(Axis(0), self.samples.columns());
        let intercepts = &intercepts + &aview1(&self.scaler.means).dot(&slopes);
        let slopes = &slopes * &aview1(&self.scaler.spreads).insert_axis(Axis(1));
        ndarray::concatenate![Axis(0), slopes, intercepts]
    }

    pub(super) fn is_optimum(&self, loss: &impl Loss, theta: &Array2<f64>) -> Result<bool> {
        let point = self.point(loss, theta);
        Ok(self.step(loss, &point)?.promise <= CLOSE_ENOUGH * (1.0 + point.value))
    }

    /// How far any score can move among the coefficients that are no worse than `theta`, if the
    /// loss is taken for a parabola: those lie within twice Newton's decrement.
    pub(super) fn reach(&self, loss: &impl Loss, theta: &Array2<f64>) -> Result<f64> {
        let Step { promise, preconditioner, .. } = self.step(loss, &self.point(loss, theta))?;
        let leverages = (self.x.dot(&preconditioner) * &self.x).sum_axis(Axis(1));
        Ok(2.0 * (promise * leverages.fold(0.0, |most, &leverage| leverage.max(most))).sqrt())
    }

    fn scores(&self, theta: &Array2<f64>) -> Array2<f64> {
        self.x.dot(theta).as_standard_layout().into_owned()
    }

    /// Sums the rows' `slopes` into a gradient of the coefficients, at or along `theta`.
    fn gather(&self, slopes: Array2<f64>, theta: &Array2<f64>) -> Array2<f64> {
        let weighted = slopes * self.samples.weights.view().insert_axis(Axis(1));
        self.x.t().dot(&weighted) + self.penalty.dot(theta)
    }

    fn point(&self, loss: &impl Loss, theta: &Array2<f64>) -> Point {
        let mut scores = self.scores(theta);
        let mut states = Array2::zeros(scores.dim());

        let mut value = inner(theta, &self.penalty.dot(theta)) / 2.0;
        for (case, (scores, state)) in rows_mut(&mut scores).zip(rows_mut(&mut states)).enumerate()
        {
            value +=
                self.samples.weights[case] * loss.value(scores, self.samples.class(case), state);
        }
        Point { value, gradient: self.gather(scores, theta), states }
    }

    fn hessian_product(
        &self,
        loss: &impl Loss,
        point: &Point,
        direction: &Array2<f64>,
    ) -> Array2<f64> {
        let mut slopes = self.scores(direction);
        for (slopes, state) in rows_mut(&mut slopes).zip(rows(&point.states)) {
            loss.hessian_product(state, slopes);
        }
        self.gather(slopes, direction)
    }

    fn preconditioner(&self, loss: &impl Loss, point: &Point) -> Result<Array2<f64>> {
        let curvatures: Array1<f64> =
            rows(&point.states).map(|state| loss.curvature(state)).collect();
        let weighted = &self.x * &(curvatures * &self.samples.weights).insert_axis(Axis(1));

        let mut hessian = self.x.t().dot(&weighted) + &self.penalty;
        hessian.diag_mut().mapv_inplace(|entry| entry * (1.0 + 1e-9) + 1e-12);
        hessian.invc().map_err(|why| Error::of(ErrorKind::Fit, why))
    }

    /// By preconditioned conjugate gradients.
    fn step(&self, loss: &impl Loss, point: &Point) -> Result<Step> {
        let preconditioner = self.preconditioner(loss, point)?;
        let (mut change, mut residual) = (Array2::zeros(point.gradient.dim()), -&point.gradient);
        let mut direction = preconditioner.dot(&residual);
        let mut size = inner(&residual, &direction);
        // A residual of mere rounding may lie where the loss is flat, and would give a huge step.
        let enough = (size * 1e-4).max(1e-20 * (1.0 + point.value));

        for _ in 0..100 {
            if size <= enough {
                break;
            }
            let product = self.hessian_product(loss, point, &direction);
            let length = size / inner(&direction, &product);
            if !(length.is_finite() && length > 0.0) {
                break;
            }
            change.scaled_add(length, &direction);
            residual.scaled_add(-length, &product);

            let guided = preconditioner.dot(&residual);
            let before = std::mem::replace(&mut size, inner(&residual, &guided));
            direction = guided + direction * (size / before);
        }
        Ok(Step { promise: -inner(&point.gradient, &change), change, preconditioner })
    }
}

fn inner(a: &Array2<f64>, b: &Array2<f64>) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn rows(matrix: &Array2<f64>) -> impl Iterator<Item = &[f64]> {
    matrix.as_slice().unwrap_or_default().chunks(matrix.ncols())
}

fn rows_mut(matrix: &mut Array2<f64>) -> impl Iterator<Item = &mut [f64]> {
    let width = matrix.ncols();
    matrix.as_slice_mut().unwrap_or_default().chunks_mut(width)
}
