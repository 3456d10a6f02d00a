//! The last few moves of a solve, where sorting moves or looking boards up costs more than it saves.
//!
//! Each function tells whether the score is above an odd `bound`. It returns a number on the same
//! side of the bound as the score, and no farther from it.

use super::board::Board;
use super::cpu::{Cpu, entered};
use crate::game::othello::bits::neighbours;
use crate::game::{Move, Moves};

/// Below every score.
pub(super) const NO_SCORE: i32 = -66;

const QUADRANTS: [u64; 4] = [0x0f0f_0f0f, 0xf0f0_f0f0, 0x0f0f_0f0f << 32, 0xf0f0_f0f0 << 32];

/// The squares of the quadrants that have an odd number of empty ones. Who moves first in such a
/// quadrant can hope to move last in it, so those moves are tried first.
#[inline(always)]
pub(super) fn odd_quadrants(board: Board) -> u64 {
    let mut odd = 0;
    for quadrant in QUADRANTS {
        odd |= quadrant * u64::from((board.vacant() & quadrant).count_ones() % 2);
    }
    odd
}

pub(super) struct LastMoves<C> {
    pub(super) cpu: C,
    pub(super) nodes: u64,
}

impl<C: Cpu> LastMoves<C> {
    /// With any number of empty squares.
    pub(super) fn test(&mut self, board: Board, bound: i32) -> i32 {
        entered!(self.cpu, {
            if board.empties() == 4 { self.four(board, bound) } else { self.some(board, bound) }
        })
    }

    #[inline(always)]
    fn some(&mut self, board: Board, bound: i32) -> i32 {
        self.nodes += 1;
        let legal = self.cpu.legal(board);
        if legal.is_empty() {
            let is_over = self.cpu.legal(board.passed()).is_empty();
            return if is_over { board.margin() } else { -self.test(board.passed(), -bound) };
        }

        let (odd, mut best) = (odd_quadrants(board), NO_SCORE);
        for moves in [legal.0 & odd, legal.0 & !odd] {
            for mv in Moves(moves).iter() {
                best = best.max(-self.test(self.cpu.play(board, mv), -bound));
                if best > bound {
                    return best;
                }
            }
        }
        best
    }

    #[inline(always)]
    fn four(&mut self, board: Board, bound: i32) -> i32 {
        let (mut vacant, odd) = (board.vacant(), odd_quadrants(board));
        let mut squares = [Move::default(); 4];
        for square in &mut squares {
            let first = if vacant & odd == 0 { vacant } else { vacant & odd };
            *square = Move(first.trailing_zeros() as u8);
            vacant ^= square.bit();
        }
        self.each(board, squares, bound, Self::three)
    }

    #[inline(always)]
    fn three(&mut self, board: Board, squares: [Move; 3], bound: i32) -> i32 {
        self.each(board, squares, bound, Self::two)
    }

    #[inline(always)]
    fn two(&mut self, board: Board, squares: [Move; 2], bound: i32) -> i32 {
        self.each(board, squares, bound, Self::one)
    }

    #[inline(always)]
    fn one(&mut self, board: Board, [square]: [Move; 1], bound: i32) -> i32 {
        self.nodes += 1;
        let lead = 2 * board.own.count_ones() as i32 - 63;
        let flips = self.cpu.flips(board, square).count_ones() as i32;
        if flips > 0 {
            return lead + 1 + 2 * flips;
        }

        // The opponent's move can only make that worse.
        let if_over = lead + lead.signum();
        if if_over < bound {
            return if_over;
        }
        match self.cpu.flips(board.passed(), square).count_ones() as i32 {
            0 => if_over,
            flips => lead - 1 - 2 * flips,
        }
    }

    /// Tries the `N` empty squares in order, and leaves the `M` others to `next`.
    #[inline(always)]
    fn each<const N: usize, const M: usize>(
        &mut self,
        mut board: Board,
        squares: [Move; N],
        bound: i32,
        next: impl Fn(&mut Self, Board, [Move; M], i32) -> i32,
    ) -> i32 {
        self.nodes += 1;
        for sign in [1, -1] {
            let (near, mut best) = (neighbours(board.opp), NO_SCORE);
            for nth in 0..N {
                let square = squares[nth];
                let flips =
                    if near & square.bit() == 0 { 0 } else { self.cpu.flips(board, square) };
                if flips != 0 {
                    let others = std::array::from_fn(|at| squares[at + usize::from(at >= nth)]);
                    best = best.max(-next(self, board.after(square, flips), others, -sign * bound));
                    if best > sign * bound {
                        break;
                    }
                }
            }
            if best > NO_SCORE {
                return sign * best;
            }
            board = board.passed();
        }
        board.margin()
    }
}
