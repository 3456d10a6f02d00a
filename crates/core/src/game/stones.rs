//! The stone game: a turn takes a few stones from a pile, and whoever takes the last one loses.

use serde::{Deserialize, Serialize};

use super::grid::Grid;
use super::interface::GameRules;
use super::position::{Move, Moves, Position, Side};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stones {
    pub pile: u8,
    /// The most that one turn may take.
    pub take: u8,
}

impl Stones {
    fn position(self, taken: u64, side: Side) -> Position {
        let max_take = u64::from(self.take).min(u64::from(self.pile) - taken);
        Position { own: taken, opp: 0, legal: Moves(((1 << max_take) - 1) << 1), side }
    }

    /// The take that wins by force, where one does: it leaves one more than a multiple of
    /// `take + 1`.
    pub fn winning_take(self, taken: u8) -> Option<u8> {
        Some((self.pile - taken - 1) % (self.take + 1)).filter(|&take| take > 0)
    }
}

impl GameRules for Stones {
    fn start(&self) -> Position {
        self.position(0, Side::Black)
    }

    fn play(&self, position: &Position, mv: Move) -> Position {
        self.position(position.own + u64::from(mv.0), position.side.other())
    }

    fn result(&self, position: &Position) -> i8 {
        position.side.sign()
    }

    fn max_moves(&self) -> usize {
        self.pile.into()
    }

    fn grid(&self) -> Option<Grid> {
        None
    }
}
