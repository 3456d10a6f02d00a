//! Nearest neighbours, and the two ways to find them.

mod indexed;
mod knn;
mod nearest;
mod products;

pub(super) use knn::Knn;
