//! The start, what a move flips, and the final score.

use super::bits;
use crate::game::grid::Grid;
use crate::game::interface::GameRules;
use crate::game::position::{Move, Moves, Position, Side};

pub const CORNERS: u64 = 0x8100_0000_0000_0081;

pub struct Othello;

impl GameRules for Othello {
    fn start(&self) -> Position {
        position(1 << 28 | 1 << 35, 1 << 27 | 1 << 36, Side::Black)
    }

    fn play(&self, before: &Position, mv: Move) -> Position {
        let flips = flips(before.own, before.opp, mv);
        position(before.opp ^ flips, before.own | flips | mv.bit(), before.side.other())
    }

    fn result(&self, position: &Position) -> i8 {
        final_margin(position.own, position.opp) * position.side.sign()
    }

    fn max_moves(&self) -> usize {
        60
    }

    fn grid(&self) -> Option<Grid> {
        Some(Grid::OTHELLO)
    }
}

/// The position with `side` to move, or with the opponent to move if `side` must pass.
#[inline]
pub fn position(own: u64, opp: u64, side: Side) -> Position {
    let legal = Moves(bits::legal(own, opp));
    if legal.is_empty() && own | opp != u64::MAX {
        let reply = Moves(bits::legal(opp, own));
        if !reply.is_empty() {
            return Position { own: opp, opp: own, legal: reply, side: side.other() };
        }
    }
    Position { own, opp, legal, side }
}

/// The official margin of a finished game: empty squares go to the winner.
#[inline]
pub fn final_margin(own: u64, opp: u64) -> i8 {
    let difference = own.count_ones() as i8 - opp.count_ones() as i8;
    difference + difference.signum() * (own | opp).count_zeros() as i8
}

/// For each square, the squares seen from it in eight directions; the first four lead to higher
/// bits.
pub static RAYS: [[u64; 8]; 64] = {
    let steps = [(1, 0), (-1, 1), (0, 1), (1, 1), (-1, 0), (1, -1), (0, -1), (-1, -1)];
    let mut rays = [[0; 8]; 64];
    let mut i = 0;
    while i < 64 * 8 {
        let (square, (dx, dy)) = (i / 8, steps[i % 8]);
        let (mut x, mut y) = (square as i32 % 8 + dx, square as i32 / 8 + dy);
        while 0 <= x && x < 8 && 0 <= y && y < 8 {
            rays[square][i % 8] |= 1 << (y * 8 + x);
            (x, y) = (x + dx, y + dy);
        }
        i += 1;
    }
    rays
};

/// The discs that a move flips.
#[inline]
pub fn flips(own: u64, opp: u64, mv: Move) -> u64 {
    let rays = &RAYS[mv.index() % 64];
    let mut flips = 0;
    for &ray in &rays[..4] {
        let stops = ray & !opp;
        let anchor = stops & stops.wrapping_neg() & own;
        flips |= anchor.saturating_sub(1) & ray;
    }

    for &ray in &rays[4..] {
        let anchor = 1 << (ray & !opp | 1).ilog2() & ray & own;
        flips |= (anchor << 1).wrapping_neg() & ray;
    }
    flips
}
