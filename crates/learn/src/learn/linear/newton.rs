//! Minimises a convex loss of a linear model, on distinct rows with their counts, by Newton's
//! method. Conjugate gradients find each step, so many classes cost no large matrix.

use fliplab_core::error::{Error, ErrorKind, Result, check_range};
use fliplab_core::progress::Progress;
use linfa_linalg::cholesky::InverseC;
use ndarray::linalg::general_mat_mul;
use ndarray::{Array1, Array2, Axis, aview1};

use crate::dataset::{Samples, Size};
use crate::model::Scaler;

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

/// A point is the optimum if its squared Newton decrement is below this share of the loss.
const CLOSE_ENOUGH: f64 = 1e-10;

/// The stricter share at which Newton's method itself stops, at most one step later.
const CONVERGED: f64 = 1e-11;

/// The number of rows that are converted to floats at a time.
const BLOCK: usize = 512;

/// Checks the parameters of a learner that uses this solver.
pub(super) fn check_parameters(c: f64, max_iter: usize) -> Result<()> {
    check_range("C", c, 1e-9..=1e9)?;
    check_range("max_iter", max_iter, 1..=1_000_000)
}

/// The problem in standardised columns, which has the same optimum and is better conditioned. Its
/// coefficients, `theta`, have a column for each class and the intercepts in the last row.
pub(super) struct Problem<'a> {
    samples: &'a Samples,
    has_intercept: bool,
    scaler: Scaler,
    /// Turns `theta` into coefficients of the original columns.
    restore: Array2<f64>,
    penalty: Array2<f64>,
}

/// The penalised loss at some coefficients.
struct Iterate {
    value: f64,
    gradient: Array2<f64>,
    /// Each case's state for the Hessian. Allocated block by block, the states fit into the memory
    /// that loading the rows has freed.
    states: Vec<Vec<f64>>,
}

impl Iterate {
    fn state(&self, case: usize) -> &[f64] {
        let classes = self.gradient.ncols();
        &self.states[case / BLOCK][case % BLOCK * classes..][..classes]
    }
}

struct NewtonStep {
    change: Array2<f64>,
    /// The squared Newton decrement: twice the predicted gain.
    decrement: f64,
    /// The inverse Hessian, approximated as equal for every class.
    preconditioner: Array2<f64>,
}

/// What a quadratic approximation of the loss at some coefficients predicts of the whole fit.
pub(super) struct Outlook {
    /// How far any score can move among the coefficients that are no worse. They lie within twice
    /// the Newton decrement.
    pub(super) logit_change: f64,
    /// The share of the loss that the fit removes.
    pub(super) gain: f64,
}

impl<'a> Problem<'a> {
    /// The penalty is `alpha` times half the square of each weight. `intercept` is that factor for
    /// the intercept, or `None` to fix the intercept at 0.
    pub(super) fn new(samples: &'a Samples, alpha: f64, intercept: Option<f64>) -> Self {
        let columns = samples.columns();
        let mut scaler = Scaler::fit(&samples.values, &samples.weights);
        if intercept.is_none() {
            scaler.means.fill(0.0);
        }

        let mut restore = Array2::eye(columns + 1);
        for (column, (mean, spread)) in scaler.means.iter().zip(&scaler.spreads).enumerate() {
            restore[(column, column)] = 1.0 / spread;
            restore[(columns, column)] = -mean / spread;
        }

        let factors = std::iter::repeat_n(alpha, columns).chain([intercept.unwrap_or(1.0)]);
        let penalty =
            restore.t().dot(&(&restore * &Array1::from_iter(factors).insert_axis(Axis(1))));
        Self { samples, has_intercept: intercept.is_some(), scaler, restore, penalty }
    }

    /// The rows' states, and a few Hessians.
    pub(super) fn bytes(size: Size) -> f64 {
        8.0 * size.distinct_rows * size.outputs + 48.0 * size.columns.powi(2)
    }

    /// The optimum, as coefficients of the original columns.
    pub(super) fn solve(
        &self,
        loss: &impl Loss,
        mut theta: Array2<f64>,
        max_steps: usize,
        progress: &Progress,
    ) -> Result<Array2<f64>> {
        let mut point = self.iterate(loss, &theta);
        for _ in 0..max_steps {
            progress.check()?;
            let NewtonStep { change, decrement, .. } = self.step(loss, &point)?;
            if decrement <= CONVERGED * (1.0 + point.value) {
                return Ok(self.restore.dot(&(theta + change)));
            }

            // The states may dominate memory, and each trial allocates its own.
            point.states = Vec::new();

            // Backtracking line search: halve the step until it meets the Armijo condition.
            let attempt = |length: f64| {
                let trial = &theta + &(&change * length);
                let next = self.iterate(loss, &trial);
                (next.value <= point.value - 1e-4 * length * decrement).then_some((next, trial))
            };
            let mut lengths = (0..50).map(|halvings| 0.5f64.powi(halvings));
            let Some(better) = lengths.find_map(attempt) else { break };
            (point, theta) = better;
        }
        Err(Error::of(ErrorKind::Fit, "the fit did not reach its optimum")
            .help("raise `max_iter`, lower `C`, or set `standardize = true`"))
    }

    /// Converts coefficients of the original columns to `theta`.
    pub(super) fn standardised(&self, weights: &Array2<f64>) -> Array2<f64> {
        let (slopes, intercepts) = weights.view().split_at(Axis(0), self.samples.columns());
        let intercepts = &intercepts + &aview1(&self.scaler.means).dot(&slopes);
        let slopes = &slopes * &aview1(&self.scaler.spreads).insert_axis(Axis(1));
        ndarray::concatenate![Axis(0), slopes, intercepts]
    }

    pub(super) fn is_optimum(&self, loss: &impl Loss, theta: &Array2<f64>) -> Result<bool> {
        let point = self.iterate(loss, theta);
        Ok(self.step(loss, &point)?.decrement <= CLOSE_ENOUGH * (1.0 + point.value))
    }

    pub(super) fn outlook(&self, loss: &impl Loss, theta: &Array2<f64>) -> Result<Outlook> {
        let point = self.iterate(loss, theta);
        let NewtonStep { decrement, preconditioner, .. } = self.step(loss, &point)?;
        let leverages =
            self.blocks().flat_map(|(_, x)| (x.dot(&preconditioner) * x).sum_axis(Axis(1)));
        Ok(Outlook {
            logit_change: 2.0 * (decrement * leverages.fold(0.0, f64::max)).sqrt(),
            gain: decrement / 2.0 / point.value,
        })
    }

    /// Blocks of standardised rows plus an intercept column, each with the index of its first case.
    fn blocks(&self) -> impl Iterator<Item = (usize, Array2<f64>)> {
        let (values, Scaler { means, spreads }) = (&self.samples.values, &self.scaler);
        let factors = Vec::from_iter(spreads.iter().map(|spread| spread.recip()));

        (0..values.len()).step_by(BLOCK).map(move |first| {
            let shape = (BLOCK.min(values.len() - first), values.width() + 1);
            let mut x = Vec::with_capacity(shape.0 * shape.1);
            for case in first..first + shape.0 {
                let start = x.len();
                values.read(case, &mut x);
                let scales = means.iter().zip(&factors);
                for (value, (mean, factor)) in x[start..].iter_mut().zip(scales) {
                    *value = (*value - mean) * factor;
                }
                x.push(self.has_intercept.into());
            }
            (first, Array2::from_shape_vec(shape, x).unwrap_or_default())
        })
    }

    /// The gradient at `theta`, or the Hessian's product with it. `slopes` replaces each case's
    /// scores with the corresponding derivatives.
    fn gradient_of(
        &self,
        theta: &Array2<f64>,
        mut slopes: impl FnMut(usize, &mut [f64]),
    ) -> Array2<f64> {
        let mut gradient = self.penalty.dot(theta);
        for (first, x) in self.blocks() {
            let mut scores = x.dot(theta).as_standard_layout().into_owned();
            for (case, scores) in (first..).zip(rows_mut(&mut scores)) {
                slopes(case, scores);
                scores.iter_mut().for_each(|slope| *slope *= self.samples.weights[case]);
            }
            gradient += &x.t().dot(&scores);
        }
        gradient
    }

    fn iterate(&self, loss: &impl Loss, theta: &Array2<f64>) -> Iterate {
        let (samples, classes) = (self.samples, theta.ncols());
        let mut states = vec![vec![0.0; BLOCK * classes]; samples.labels.len().div_ceil(BLOCK)];
        let mut value = inner(theta, &self.penalty.dot(theta)) / 2.0;

        let gradient = self.gradient_of(theta, |case, scores| {
            let state = &mut states[case / BLOCK][case % BLOCK * classes..][..classes];
            value += samples.weights[case] * loss.value(scores, samples.class(case), state);
        });
        Iterate { value, gradient, states }
    }

    fn preconditioner(&self, loss: &impl Loss, point: &Iterate) -> Result<Array2<f64>> {
        let mut hessian = self.penalty.clone();
        for (first, x) in self.blocks() {
            let weight =
                |case: usize| loss.curvature(point.state(case)) * self.samples.weights[case];
            let weights = Array1::from_iter((first..first + x.nrows()).map(weight));
            general_mat_mul(1.0, &x.t(), &(&x * &weights.insert_axis(Axis(1))), 1.0, &mut hessian);
        }

        hessian.diag_mut().mapv_inplace(|entry| entry * (1.0 + 1e-9) + 1e-12);
        hessian.invc().map_err(|why| Error::of(ErrorKind::Fit, why))
    }

    /// Solves for the Newton step by preconditioned conjugate gradients.
    fn step(&self, loss: &impl Loss, point: &Iterate) -> Result<NewtonStep> {
        let preconditioner = self.preconditioner(loss, point)?;
        let (mut change, mut residual) = (Array2::zeros(point.gradient.dim()), -&point.gradient);
        let mut direction = preconditioner.dot(&residual);
        let mut size = inner(&residual, &direction);
        // A residual of rounding error may lie where the loss is flat, and would give a huge step.
        let enough = (size * 1e-4).max(1e-20 * (1.0 + point.value));

        for _ in 0..100 {
            if size <= enough {
                break;
            }
            let product = self.gradient_of(&direction, |case, slopes| {
                loss.hessian_product(point.state(case), slopes)
            });
            let length = size / inner(&direction, &product);
            if !(length.is_finite() && length > 0.0) {
                break;
            }
            change.scaled_add(length, &direction);
            residual.scaled_add(-length, &product);

            let preconditioned = preconditioner.dot(&residual);
            let before = std::mem::replace(&mut size, inner(&residual, &preconditioned));
            direction = preconditioned + direction * (size / before);
        }
        Ok(NewtonStep { decrement: -inner(&point.gradient, &change), change, preconditioner })
    }
}

fn inner(a: &Array2<f64>, b: &Array2<f64>) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn rows_mut(matrix: &mut Array2<f64>) -> impl Iterator<Item = &mut [f64]> {
    let width = matrix.ncols();
    matrix.as_slice_mut().unwrap_or_default().chunks_mut(width)
}
