//! Intervals, tests and ratings.

mod estimate;
mod rating;
#[cfg(test)]
mod tests;

pub use estimate::{ALPHA, Cluster, Estimate, Quantity, Z, holm, mean, significantly_exceeds};
pub use rating::{bradley_terry, elo, finite_score};
