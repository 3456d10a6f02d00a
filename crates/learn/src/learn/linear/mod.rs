//! The learners of a linear model, and the solver that two of them share.

mod lbfgs;
mod logistic;
mod model;
mod newton;
mod ridge;
mod svc;

pub(super) use logistic::Logistic;
pub(super) use ridge::{LeastSquares, Ridge};
pub(super) use svc::Svc;
