//! Logistic regression by linfa-logistic's L-BFGS, with the full penalty and every training row.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use fliplab_core::progress::Progress;
use linfa::prelude::{Dataset, Fit};
use linfa_logistic::MultiLogisticRegression;
use ndarray::{Array1, Array2, Axis, s};

use crate::dataset::Samples;

/// linfa has no sample weights, so each step visits every row. Beyond about this product of rows,
/// classes and columns it takes seconds, where Newton's method takes a moment.
const MAX_WORK: usize = 1_500_000;

const MAX_ITERATIONS: u64 = 150;

/// The gradient tolerance per row: linfa's applies to the summed loss, which many rows would never
/// meet. Any lower, and the line search spends seconds on gains that are lost in rounding. Five
/// times higher, and it begins to stop short of the optimum.
const TOLERANCE: f64 = 1e-7;

/// How often to check for cancellation while waiting for linfa.
const CANCEL_POLL: Duration = Duration::from_millis(50);

pub(super) fn is_quick(samples: &Samples) -> bool {
    samples.order.len() * samples.classes() * (samples.columns() + 8) <= MAX_WORK
}

/// linfa's weights, unless it fails: a column for each class, with the intercepts in the last row.
/// `start` has the same shape, and is 0 except for its intercepts.
pub(super) fn fit(
    samples: &Samples,
    alpha: f64,
    has_intercept: bool,
    start: &Array2<f64>,
    progress: &Progress,
) -> Option<Array2<f64>> {
    let (rows, columns) = (samples.order.len(), samples.columns());
    let cases: Vec<usize> = samples.order.iter().map(|&case| case as usize).collect();
    let x = samples.values.floats(cases.iter().copied());
    let y: Array1<usize> = cases.iter().map(|&case| samples.class(case)).collect();

    // Centring, and one scale for all columns, leave the optimum where it is.
    let centre =
        x.mean_axis(Axis(0)).filter(|_| has_intercept).unwrap_or_else(|| Array1::zeros(columns));
    let x = x - &centre;
    let scale = Some(x.pow2().sum() / rows as f64).filter(|square| square.is_normal())?.sqrt();

    // linfa has a column only for each class that occurs.
    let counts = samples.class_counts();
    let present = Vec::from_iter((0..counts.len()).filter(|&class| counts[class] > 0.0));
    let parameters = columns + usize::from(has_intercept);
    let learner = MultiLogisticRegression::new()
        .alpha(alpha / scale.powi(2))
        .with_intercept(has_intercept)
        .initial_params(start.slice(s![..parameters, ..]).select(Axis(1), &present))
        .gradient_tolerance(TOLERANCE * rows as f64)
        .max_iterations(MAX_ITERATIONS);

    // linfa cannot be interrupted, so a cancelled fit is abandoned on its thread. There is no time
    // limit, which would let the machine's speed decide which solver's result is kept.
    let (sender, receiver) = mpsc::channel();
    let work = move || sender.send(learner.fit(&Dataset::new(x / scale, y)).ok()).is_ok();
    std::thread::Builder::new().spawn(work).ok()?;
    let fitted = loop {
        match receiver.recv_timeout(CANCEL_POLL) {
            Err(RecvTimeoutError::Timeout) => progress.check().ok()?,
            outcome => break outcome.ok()??,
        }
    };

    let mut weights = start.clone();
    for (nth, &class) in present.iter().enumerate() {
        let slopes = &fitted.params().column(nth) / scale;
        weights[(columns, class)] = fitted.intercept()[nth] - slopes.dot(&centre);
        weights.slice_mut(s![..columns, class]).assign(&slopes);
    }
    Some(weights)
}
