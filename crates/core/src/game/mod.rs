//! The rules of each game, behind one trait. Nothing here reads or writes a file.

pub(crate) mod board_text;
mod diagram;
mod grid;
mod interface;
mod line;
pub mod othello;
mod position;
mod position_text;
mod rules;
pub(crate) mod side_text;
mod stones;
mod terms;
#[cfg(test)]
pub(crate) mod tests;
mod tictactoe;

pub use board_text::BoardText;
pub use diagram::Diagram;
pub use grid::Grid;
pub use interface::GameRules;
pub use line::{History, Line};
pub use position::{Move, Moves, Position, Side};
pub use position_text::PositionText;
pub use rules::{GameName, Rules};
pub use stones::Stones;
pub use terms::{COUNT_BUCKETS, NTuple, Term, TermIndexer, TupleIndexer, count_bucket};
