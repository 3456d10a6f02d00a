//! Named measurements of a decision. One definition serves datasets, real games and play.

mod advice;
mod batch;
mod builtin;
mod bulk;
mod catalog;
mod decision;
mod expression;
mod formula;
mod label;
mod measure;
mod opinions;
mod own;
mod patterns;
mod pose;
mod question;
mod syntax;
mod target;
#[cfg(test)]
mod tests;

pub(crate) use batch::{FeatureSpan, Row, RowBuffer};
pub use bulk::Boards;
pub(crate) use catalog::Catalog;
pub use decision::Decision;
pub(crate) use expression::Expression;
pub(crate) use formula::{Definition, Definitions, FILTER, Formula, FormulaKind};
pub(crate) use label::{DropReason, Dropped, Label, LabelSpec};
pub use measure::Feature;
pub(crate) use measure::{ColumnType, Reads};
pub(crate) use opinions::{FeatureContext, FeaturePlayer, GameContext, GameValues};
pub(crate) use question::{Encoder, MOST_COLUMNS};
pub(crate) use target::{Answer, Classes, Target, Ties};
