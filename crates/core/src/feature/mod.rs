//! Named measurements of a decision. One definition serves datasets, real games and play.

mod batch;
mod builtin;
mod catalog;
mod context;
mod custom;
mod decision;
mod encode;
mod encoder;
mod expression;
mod formula;
mod label;
mod measure;
mod patterns;
mod player_feature;
mod row_buffer;
mod syntax;
mod target;
#[cfg(test)]
mod tests;

pub use batch::Boards;
pub use builtin::candidate_of_column;
pub use catalog::Catalog;
pub use context::{FeatureContext, FeaturePlayer, GameContext, GameValues};
pub use decision::Decision;
pub use encoder::{Encoder, MAX_COLUMNS};
pub use expression::Expression;
pub use formula::{Definition, Definitions, FILTER, Formula, FormulaKind};
pub use label::{DropReason, Dropped, Label, LabelSpec};
pub use measure::{ColumnType, Feature, Reads};
pub use row_buffer::{FeatureSpan, Row, RowBuffer};
pub use syntax::MAX_CANDIDATES;
pub use target::{Answer, Classes, Target, Ties};
