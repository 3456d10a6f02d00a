//! Intervals, tests and ratings.

mod estimate;
mod rating;
mod sequential;
#[cfg(test)]
mod tests;

pub use estimate::{ALPHA, Cluster, Estimate, Quantity, Z, holm, mean, significantly_exceeds};
pub use rating::{bradley_terry, bradley_terry_intervals, elo};
pub(crate) use rating::{expected_score, finite_score};
pub(crate) use sequential::anytime_interval;
