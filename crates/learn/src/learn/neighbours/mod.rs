//! Nearest neighbours, and the two ways to find them.

mod brute_force;
mod kd_tree;
mod knn;
mod nearest;

pub(super) use knn::Knn;
