//! The transposition table, which caches the bounds and best moves of searched boards.

use super::bitboards::Bitboards;
use super::cpu::Cpu;
use crate::game::Move;

/// The bounds of a board's value, and the move that did best.
#[derive(Clone, Copy, Default)]
pub(super) struct TableEntry {
    board: Bitboards,
    pub(super) lower: i16,
    pub(super) upper: i16,
    /// The depth of the search; 0 in an unused entry.
    pub(super) depth: u8,
    pub(super) best: Move,
}

/// One cache line. The first entry is depth-preferred, and the second is always replaced.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Bucket([TableEntry; 2]);

pub(super) struct TranspositionTable(Vec<Bucket>);

impl TranspositionTable {
    /// A table of `1 << bits` buckets.
    pub(super) fn new(bits: usize) -> Self {
        Self(vec![Bucket::default(); 1 << bits])
    }

    #[inline(always)]
    fn index(&self, Bitboards { own, opp }: Bitboards) -> usize {
        let product =
            u128::from(own ^ 0x9e37_79b9_7f4a_7c15) * u128::from(opp ^ 0xbf58_476d_1ce4_e5b9);
        ((product >> 64) ^ product) as usize & (self.0.len() - 1)
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, cpu: impl Cpu, board: Bitboards) {
        cpu.prefetch(&self.0[self.index(board)]);
    }

    #[inline(always)]
    pub(super) fn probe(&self, board: Bitboards) -> Option<TableEntry> {
        self.0[self.index(board)].0.iter().find(|entry| entry.board == board).copied()
    }

    /// Stores the best move and the value that a search in `window` has found.
    #[inline(always)]
    pub(super) fn store(
        &mut self,
        board: Bitboards,
        depth: usize,
        window: Window,
        (best, value): (Move, i32),
    ) {
        let lower = if value > window.alpha { value as i16 } else { i16::MIN };
        let upper = if value < window.beta { value as i16 } else { i16::MAX };
        let new = TableEntry { board, lower, upper, depth: depth as u8, best };

        let index = self.index(board);
        let bucket = &mut self.0[index].0;
        let is_deepest = new.depth >= bucket[0].depth;
        match bucket.iter_mut().find(|old| old.board == board) {
            Some(old) if old.depth == new.depth => {
                // After a fail-low, the best move is unreliable.
                let best = if value > window.alpha { best } else { old.best };
                let (lower, upper) = (lower.max(old.lower), upper.min(old.upper));
                *old = TableEntry { lower, upper, best, ..new };
            }
            Some(old) => *old = new,
            None if is_deepest => *bucket = [new, bucket[0]],
            None => bucket[1] = new,
        }
    }
}

/// A value strictly between `alpha` and `beta` is exact. Any other is only a bound.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub(super) alpha: i32,
    pub(super) beta: i32,
}

impl Window {
    /// Beyond every value, yet within the `i16` of an entry.
    pub(super) const INFINITY: i32 = 30_000;
    pub(super) const ALL: Self = Self { alpha: -Self::INFINITY, beta: Self::INFINITY };

    /// The window from the opponent's side.
    #[inline(always)]
    pub(super) fn negated(self) -> Self {
        Self { alpha: -self.beta, beta: -self.alpha }
    }
}

impl TableEntry {
    /// The result of a search in `window`, if the stored bounds decide it.
    #[inline(always)]
    pub(super) fn cutoff(self, window: Window) -> Option<i32> {
        let (lower, upper) = (i32::from(self.lower), i32::from(self.upper));
        if lower >= window.beta || lower == upper {
            return Some(lower);
        }
        (upper <= window.alpha).then_some(upper)
    }
}
