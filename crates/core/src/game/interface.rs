//! The trait that every game implements.

use super::grid::Grid;
use super::position::{Move, Position};

/// A two-player game without chance, of at most 64 different moves.
pub trait GameRules: Sync {
    /// The starting position, with Black to move.
    fn start(&self) -> Position;

    /// The position after a legal move. A side without a move is skipped, so a pass is never
    /// played.
    fn play(&self, position: &Position, mv: Move) -> Position;

    /// By how much Black has won a finished game: negative if White has.
    fn result(&self, position: &Position) -> i8;

    /// The most moves that a game can last.
    fn max_moves(&self) -> usize;

    /// The board, or `None` if the moves are not squares.
    #[doc(hidden)]
    fn grid(&self) -> Option<Grid>;
}
