//! The learners, each in its own file or folder.

mod custom;
mod foreign;
mod ga;
mod kinds;
mod linear;
mod majority;
mod mlp;
mod neighbours;
mod sgd;
mod td;
#[cfg(test)]
mod tests;
mod trees;
mod trie;

pub use custom::{Estimator, Learner, Predictor};
pub use foreign::ForeignLearner;
pub use kinds::built_in;
pub use trie::Trie;
