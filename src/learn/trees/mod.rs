//! The decision tree, and a forest of them.

mod forest;
mod split;
mod tree;

pub(super) use forest::ForestParams;
pub(super) use tree::TreeParams;
