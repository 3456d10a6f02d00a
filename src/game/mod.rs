//! The rules of each game, behind one trait. Nothing here reads or writes a file.

mod diagram;
mod grid;
mod interface;
mod line;
pub(crate) mod othello;
mod position;
mod position_text;
mod rules;
mod stones;
mod terms;
#[cfg(test)]
pub(crate) mod tests;
mod tictactoe;

pub(crate) use diagram::Diagram;
pub(crate) use grid::Grid;
pub(crate) use interface::GameRules;
pub(crate) use line::{History, Line};
pub use position::{Move, Side};
pub(crate) use position::{Moves, Position};
pub(crate) use position_text::PositionText;
pub(crate) use rules::{GameName, Rules};
pub(crate) use stones::Stones;
pub(crate) use terms::{COUNT_BUCKETS, NTuple, Term, TermIndexer, TupleIndexer, count_bucket};
