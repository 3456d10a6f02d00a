//! The last few moves of a solve, where sorting and the transposition table cost more than they
//! save.
//!
//! Each function is a fail-soft null-window search around an odd `bound`. It returns a number on
//! the same side of the bound as the score, and no farther from it.

use std::hint::select_unpredictable;

use super::bitboards::Bitboards;
use super::cpu::{Cpu, entered};
use crate::game::othello::{CORNERS, RAYS, bits::neighbours};
use crate::game::{Move, Moves};

/// Below every score.
pub(super) const NO_SCORE: i32 = -66;

/// The squares diagonally next to the corners.
const X_SQUARES: u64 = 0x0042_0000_0000_4200;

const QUADRANTS: [u64; 4] = [0x0f0f_0f0f, 0xf0f0_f0f0, 0x0f0f_0f0f << 32, 0xf0f0_f0f0 << 32];

/// Parity ordering: the quadrants with an odd number of empty squares. Whoever moves first in one
/// can hope to move last in it, so those moves are tried first.
#[inline(always)]
pub(super) fn odd_quadrants(board: Bitboards) -> u64 {
    let mut odd = 0;
    for quadrant in QUADRANTS {
        odd |= quadrant * u64::from((board.empty_squares() & quadrant).count_ones() % 2);
    }
    odd
}

/// Picks one of `squares`, narrowing them by each preference in turn unless that leaves none.
#[inline(always)]
fn preferred<const N: usize>(mut squares: u64, preferences: [u64; N]) -> Move {
    for preference in preferences {
        squares = select_unpredictable(squares & preference == 0, squares, squares & preference);
    }
    Move(squares.trailing_zeros() as u8)
}

/// The flip count in a full line of eight squares, by the move's place and the mover's discs.
static LINE_FLIPS: [[u8; 256]; 8] = {
    let mut table = [[0; 256]; 8];
    let mut at = 0;
    while at < 8 * 256 {
        let (place, own): (usize, usize) = (at / 256, at % 256);
        let (above, below) = (own >> (place + 1), own % (1 << place));
        let up = if above == 0 { 0 } else { above.trailing_zeros() };
        let down = if below == 0 { 0 } else { place as u32 - 1 - below.ilog2() };
        table[place][own] = (up + down) as u8;
        at += 1;
    }
    table
};

/// The number of discs that the owner of `own` flips by playing the last empty square.
#[inline(always)]
fn last_flips(own: u64, square: Move) -> i32 {
    const COLUMN: u64 = 0x0101_0101_0101_0101;
    let (row, column) = (square.index() / 8 % 8, square.index() % 8);
    let rays = &RAYS[square.index() % 64];

    // Each product gathers a line's squares in its top byte.
    let count = |place: usize, line: u64| i32::from(LINE_FLIPS[place][(line >> 56) as usize]);
    count(column, own << (56 - 8 * row))
        + count(row, (own >> column & COLUMN).wrapping_mul(0x0102_0408_1020_4080))
        + count(column, (own & (rays[1] | rays[5])).wrapping_mul(COLUMN))
        + count(column, (own & (rays[3] | rays[7])).wrapping_mul(COLUMN))
}

pub(super) struct ShallowSolver<C> {
    pub(super) cpu: C,
    pub(super) nodes: u64,
}

impl<C: Cpu> ShallowSolver<C> {
    /// Searches a board with any number of empty squares.
    pub(super) fn null_window(&mut self, board: Bitboards, bound: i32) -> i32 {
        entered!(self.cpu, {
            match board.empties() {
                4 => self.solve_4(board, bound),
                _ => self.solve_n(board, bound),
            }
        })
    }

    #[inline(always)]
    fn solve_n(&mut self, board: Bitboards, bound: i32) -> i32 {
        self.nodes += 1;
        let legal = self.cpu.legal(board);
        if legal.is_empty() {
            return match self.cpu.legal(board.passed()) {
                Moves(0) => board.margin(),
                _ => -self.null_window(board.passed(), -bound),
            };
        }

        let alone = !neighbours(board.empty_squares());
        let preferences = [odd_quadrants(board), alone, CORNERS, !X_SQUARES];
        let (mut untried, mut best) = (legal.0, NO_SCORE);
        while untried != 0 && best <= bound {
            let mv = preferred(untried, preferences);
            untried ^= mv.bit();
            best = best.max(-self.null_window(self.cpu.play(board, mv), -bound));
        }
        best
    }

    #[inline(always)]
    fn solve_4(&mut self, board: Bitboards, bound: i32) -> i32 {
        let (mut empty, odd) = (board.empty_squares(), odd_quadrants(board));
        let mut squares = [Move::default(); 4];
        for square in &mut squares {
            *square = preferred(empty, [odd]);
            empty ^= square.bit();
        }
        self.try_squares(board, squares, bound, Self::solve_3)
    }

    #[inline(always)]
    fn solve_3(&mut self, board: Bitboards, squares: [Move; 3], bound: i32) -> i32 {
        self.try_squares(board, squares, bound, Self::solve_2)
    }

    #[inline(always)]
    fn solve_2(&mut self, board: Bitboards, squares: [Move; 2], bound: i32) -> i32 {
        self.try_squares(board, squares, bound, Self::solve_1)
    }

    #[inline(always)]
    fn solve_1(&mut self, board: Bitboards, [square]: [Move; 1], bound: i32) -> i32 {
        self.nodes += 1;
        let margin = 2 * board.own.count_ones() as i32 - 63;
        let flips = last_flips(board.own, square);
        if flips > 0 {
            return margin + 1 + 2 * flips;
        }

        // The opponent's move can only make that worse.
        let if_over = margin + margin.signum();
        if if_over < bound {
            return if_over;
        }
        match last_flips(board.opp, square) {
            0 => if_over,
            flips => margin - 1 - 2 * flips,
        }
    }

    /// Tries the `N` empty squares in order, and leaves the `M` others to `next`.
    #[inline(always)]
    fn try_squares<const N: usize, const M: usize>(
        &mut self,
        mut board: Bitboards,
        squares: [Move; N],
        bound: i32,
        next: impl Fn(&mut Self, Bitboards, [Move; M], i32) -> i32,
    ) -> i32 {
        self.nodes += 1;
        for sign in [1, -1] {
            // Computing all flips up front is faster than a mispredicted branch.
            let (mut all_flips, mut best) = ([0; N], NO_SCORE);
            for nth in 0..N {
                all_flips[nth] = self.cpu.flips(board, squares[nth]);
            }
            for nth in 0..N {
                let (square, flips) = (squares[nth], all_flips[nth]);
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
