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

pub(crate) use batch::{Batch, Row, Span};
pub use bulk::Boards;
pub(crate) use catalog::Catalog;
pub use decision::Decision;
pub(crate) use expression::Expression;
pub(crate) use formula::{Definition, Definitions, FILTER, Form, Formula};
pub(crate) use label::{Dropped, Label, LabelSpec, Skip};
pub use measure::Feature;
pub(crate) use measure::{Reads, Storage};
pub(crate) use opinions::{Adviser, GameValues, Opinions, Panel};
pub(crate) use question::{MOST_COLUMNS, Question};
pub(crate) use target::{Answer, Classes, Target, Ties};
