//! Intervals, tests and ratings.

mod estimate;
mod rating;
#[cfg(test)]
mod tests;

pub(crate) use estimate::{
    ALPHA, Cluster, Estimate, Quantity, Z, holm, mean, significantly_exceeds,
};
pub(crate) use rating::{bradley_terry, elo, finite_score};
