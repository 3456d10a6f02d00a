//! The decision tree, and a forest of them.

mod bins;
mod forest;
mod grow;
mod nodes;
mod split;
mod stump;
mod tree;

pub(super) use forest::ForestParams;
pub(super) use tree::TreeParams;
