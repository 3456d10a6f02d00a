//! Intervals, tests and ratings.

mod estimate;
mod rating;
#[cfg(test)]
mod tests;

pub(crate) use estimate::{ALPHA, Cluster, Estimate, Quantity, Z, holm, mean, surely_exceeds};
pub(crate) use rating::{elo, finite_score, ratings};
