//! A square board: the names of its squares and its eight symmetries.

use super::position::{Move, Moves};

/// A board of this width.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid(pub u8);

impl Grid {
    pub const OTHELLO: Self = Self(8);

    /// The number of squares.
    pub fn len(self) -> usize {
        usize::from(self.0 * self.0)
    }

    pub fn squares(self) -> impl Iterator<Item = Move> {
        (0..self.0 * self.0).map(Move)
    }

    /// Column and row, from 0.
    fn place(self, square: Move) -> (u8, u8) {
        // A division by a constant is much cheaper, and Othello is the hot case.
        if self.0 == 8 {
            (square.0 % 8, square.0 / 8)
        } else {
            (square.0 % self.0, square.0 / self.0)
        }
    }

    pub(crate) fn square(self, column: u8, row: u8) -> Option<Move> {
        (column < self.0 && row < self.0).then(|| Move(row * self.0 + column))
    }

    pub fn name(self, square: Move) -> [u8; 2] {
        let (column, row) = self.place(square);
        [b'a' + column, b'1' + row]
    }

    pub fn parse(self, name: &[u8]) -> Option<Move> {
        let &[column, row] = name else { return None };
        self.square(column.to_ascii_lowercase().wrapping_sub(b'a'), row.wrapping_sub(b'1'))
    }

    /// A square under a symmetry from 0 to 7, whose bits mirror left and right, mirror top and
    /// bottom, and transpose.
    pub fn transform(self, square: Move, symmetry: usize) -> Move {
        let (column, row) = self.place(square);
        let column = if symmetry & 1 == 0 { column } else { self.0 - 1 - column };
        let row = if symmetry & 2 == 0 { row } else { self.0 - 1 - row };
        Move(if symmetry & 4 == 0 { row * self.0 + column } else { column * self.0 + row })
    }

    /// A set of squares under a symmetry.
    pub fn transform_all(self, mut squares: u64, symmetry: usize) -> u64 {
        if self != Self::OTHELLO {
            let moved = Moves(squares).iter().map(|square| self.transform(square, symmetry));
            return Moves::from_iter(moved).0;
        }

        if symmetry & 1 != 0 {
            squares = squares.reverse_bits().swap_bytes();
        }
        if symmetry & 2 != 0 {
            squares = squares.swap_bytes();
        }

        if symmetry & 4 != 0 {
            let swaps = [(7, 0x00aa_00aa_00aa_00aa), (14, 0xcccc_0000_cccc), (28, 0xf0f0_f0f0)];
            for (shift, mask) in swaps {
                let swapped = (squares ^ squares >> shift) & mask;
                squares ^= swapped | swapped << shift;
            }
        }
        squares
    }

    /// The eight symmetries of a board.
    pub fn symmetries(self, own: u64, opp: u64) -> [(u64, u64); 8] {
        std::array::from_fn(|symmetry| {
            (self.transform_all(own, symmetry), self.transform_all(opp, symmetry))
        })
    }

    /// The smallest of a board's symmetries, which represents them all.
    pub fn canonical(self, own: u64, opp: u64) -> (u64, u64) {
        self.symmetries(own, opp).into_iter().fold((own, opp), Ord::min)
    }

    /// The class of a square under symmetry. On Othello's board the ten classes are numbered in
    /// the order a1, b1, c1, d1, b2, c2, d2, c3, d3, d4.
    pub(crate) fn class(self, square: Move) -> usize {
        let (column, row) = self.place(square);
        let [x, y] = [column, row].map(|n| usize::from(n.min(self.0 - 1 - n)));
        let (near, far) = (x.min(y), x.max(y));
        near * usize::from(self.0.div_ceil(2)) - near * (near + 1) / 2 + far
    }

    pub fn classes(self) -> usize {
        let half = usize::from(self.0.div_ceil(2));
        half * (half + 1) / 2
    }
}
