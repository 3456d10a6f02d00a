//! A board without its game, as a file of positions has it.

use super::grid::Grid;
use super::othello::bits;
use super::position::{Moves, Position, Side};
use crate::rng::mix;

/// The discs of the side to move, and the opponent's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Diagram {
    pub own: u64,
    pub opp: u64,
    /// The mover's colour, if that is known.
    pub side: Option<Side>,
}

impl From<&Position> for Diagram {
    fn from(&Position { own, opp, side, .. }: &Position) -> Self {
        Self { own, opp, side: Some(side) }
    }
}

impl Diagram {
    /// A position from Black's side, so that its [marks](Self::marks) have `X` for Black.
    pub fn by_colour(position: &Position) -> Self {
        let (own, opp) = position.discs(Side::Black);
        Self { own, opp, side: None }
    }

    /// A mark for each square from a1: `X` for the mover, `O` for the opponent, or `-`.
    pub fn marks(self, grid: Grid) -> String {
        let mark = |square| match [self.own, self.opp].map(|discs| Moves(discs).contains(square)) {
            [true, _] => 'X',
            [_, true] => 'O',
            _ => '-',
        };
        grid.squares().map(mark).collect()
    }

    /// As a position of Othello, unless the game is over. The mover may have to pass.
    pub fn position(self) -> Option<Position> {
        let Self { own, opp, side } = self;
        let legal = Moves(bits::legal(own, opp));
        let goes_on = !legal.is_empty() || bits::legal(opp, own) != 0;
        goes_on.then_some(Position { own, opp, legal, side: side.unwrap_or(Side::Black) })
    }

    pub fn empties(self) -> usize {
        (self.own | self.opp).count_zeros() as usize
    }

    /// A hash that boards of Othello share when they are equal under symmetry.
    pub fn canonical_hash(self) -> u64 {
        let (own, opp) = Grid::OTHELLO.canonical(self.own, self.opp);
        mix(mix(own) ^ opp)
    }
}
