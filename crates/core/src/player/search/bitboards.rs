//! A position as the search sees it: two bitboards.

use crate::game::othello::final_margin;
use crate::game::{Move, Position};

/// The discs of the side to move, and the opponent's. The side to move may have to pass.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bitboards {
    pub own: u64,
    pub opp: u64,
}

impl From<&Position> for Bitboards {
    fn from(&Position { own, opp, .. }: &Position) -> Self {
        Self { own, opp }
    }
}

impl Bitboards {
    #[inline(always)]
    pub(super) fn after(self, mv: Move, flips: u64) -> Self {
        Self { own: self.opp ^ flips, opp: self.own | flips | mv.bit() }
    }

    #[inline(always)]
    pub(super) fn passed(self) -> Self {
        Self { own: self.opp, opp: self.own }
    }

    #[inline(always)]
    pub(super) fn empty_squares(self) -> u64 {
        !(self.own | self.opp)
    }

    #[inline(always)]
    pub(crate) fn empties(self) -> usize {
        self.empty_squares().count_ones() as usize
    }

    /// The number of moves played.
    #[inline(always)]
    pub fn turn(self) -> usize {
        60usize.saturating_sub(self.empties())
    }

    /// The score, if the game ends here. It is always even.
    #[inline(always)]
    pub(super) fn margin(self) -> i32 {
        final_margin(self.own, self.opp).into()
    }
}
