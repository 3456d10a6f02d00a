//! The decision tree, and a forest of them.

mod forest;
mod grow;
mod histogram;
mod nodes;
mod split;
mod stump;
mod tree;

pub(super) use forest::ForestParams;
pub(super) use tree::TreeParams;
