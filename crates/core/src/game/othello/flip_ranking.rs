//! The legal moves in order of discs flipped; equal moves rank by square, a1 first.

use super::bits;
use crate::game::position::{Move, Moves, Position};

#[derive(Clone, Copy, Debug)]
pub struct FlipRanking {
    counts: [u64; 5],
    among: Moves,
}

impl FlipRanking {
    /// Ranks some of a position's legal moves.
    #[inline]
    pub fn among(position: &Position, among: Moves) -> Self {
        Self { counts: bits::flip_counts(position.own, position.opp), among }
    }

    /// From the planes of [`bits::flip_counts`].
    pub(crate) fn from_counts(counts: [u64; 5], among: Moves) -> Self {
        Self { counts, among }
    }

    #[inline]
    pub fn of(position: &Position) -> Self {
        Self::among(position, position.legal)
    }

    pub(crate) fn flips(&self, mv: Move) -> u32 {
        (0..5).map(|plane| (self.counts[plane] >> mv.0 & 1) << plane).sum::<u64>() as u32
    }

    /// How many moves rank ahead of `mv`.
    #[inline]
    pub fn rank(&self, mv: Move) -> usize {
        let (mut ahead, mut tied) = (0, self.among.0);
        for plane in self.counts.iter().rev() {
            let mine = (plane >> mv.0 & 1).wrapping_neg();
            ahead |= tied & plane & !mine;
            tied &= !(plane ^ mine);
        }
        Moves(ahead | tied & (mv.bit() - 1)).len()
    }

    /// The moves, best first.
    pub fn iter(mut self) -> impl Iterator<Item = Move> {
        std::iter::from_fn(move || {
            let best = bits::most_flips(&self.counts, self.among.0);
            self.among.0 ^= best;
            Moves(best).first()
        })
    }

    /// The best `n` moves, or all where there are fewer.
    pub fn top(self, n: usize) -> Moves {
        self.iter().take(n).collect()
    }
}
