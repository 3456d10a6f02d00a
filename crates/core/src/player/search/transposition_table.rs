//! The transposition table: what a search has found out about the boards that it has met.

use super::bitboards::Bitboards;
use super::cpu::Cpu;
use crate::game::Move;

/// The bounds of a board's value, and the move that did best.
#[derive(Clone, Copy, Default)]
pub(super) struct TableEntry {
    board: Bitboards,
    pub(super) lower: i16,
    pub(super) upper: i16,
    /// The moves that were looked ahead. It is 0 in a free place.
    pub(super) depth: u8,
    pub(super) best: Move,
}

/// One cache line. The first place goes to the deeper search, the second to the later.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Bucket([TableEntry; 2]);

pub(super) struct TranspositionTable(Vec<Bucket>);

impl TranspositionTable {
    /// With 2 to the power of `bits` pairs of entries.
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

    /// Keeps the best move and the value that a search in that `window` has `found`.
    #[inline(always)]
    pub(super) fn store(
        &mut self,
        board: Bitboards,
        depth: usize,
        window: Window,
        found: (Move, i32),
    ) {
        let (best, value) = found;
        let lower = if value > window.alpha { value as i16 } else { i16::MIN };
        let upper = if value < window.beta { value as i16 } else { i16::MAX };
        let new = TableEntry { board, lower, upper, depth: depth as u8, best };

        let place = self.index(board);
        let pair = &mut self.0[place].0;
        let is_deepest = new.depth >= pair[0].depth;
        match pair.iter_mut().find(|old| old.board == board) {
            Some(old) if old.depth == new.depth => {
                // Where all moves fail, the one that fails least says little.
                let best = if value > window.alpha { best } else { old.best };
                *old = TableEntry {
                    lower: lower.max(old.lower),
                    upper: upper.min(old.upper),
                    best,
                    ..new
                };
            }
            Some(old) => *old = new,
            None if is_deepest => *pair = [new, pair[0]],
            None => pair[1] = new,
        }
    }
}

/// A search is exact strictly between these. Elsewhere it gives a bound on that side.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub(super) alpha: i32,
    pub(super) beta: i32,
}

impl Window {
    /// Past every value, and within an entry's range.
    pub(super) const INFINITY: i32 = 30_000;
    pub(super) const ALL: Self = Self { alpha: -Self::INFINITY, beta: Self::INFINITY };

    /// The same for the opponent.
    #[inline(always)]
    pub(super) fn negated(self) -> Self {
        Self { alpha: -self.beta, beta: -self.alpha }
    }
}

impl TableEntry {
    /// The answer to a search in that `window`, if the bounds give it.
    #[inline(always)]
    pub(super) fn cutoff(self, window: Window) -> Option<i32> {
        let (lower, upper) = (i32::from(self.lower), i32::from(self.upper));
        if lower >= window.beta || lower == upper {
            return Some(lower);
        }
        (upper <= window.alpha).then_some(upper)
    }
}
