//! Named measurements of a decision. One definition serves datasets, real games and play.

mod batch;
mod builtin;
mod catalog;
mod decision;
mod expression;
mod label;
mod measure;
mod patterns;
mod question;
#[cfg(test)]
mod tests;
mod weights;

pub(crate) use batch::{Batch, Span};
pub(crate) use catalog::{Catalog, Definition, Definitions};
pub use decision::Decision;
pub(crate) use expression::Expression;
pub(crate) use label::{Answer, Label, Skip};
pub use measure::Feature;
pub(crate) use measure::{Reads, Storage};
pub(crate) use question::{MOST_COLUMNS, Question};
pub(crate) use weights::SquareWeights;
