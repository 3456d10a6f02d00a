//! The hot operations of the search. The search is compiled once for each instruction set, and all
//! versions give the same results.

use super::bitboards::Bitboards;
use crate::game::othello::{bits, flips};
use crate::game::{Move, Moves};

/// The number of weights in a block, which is looked up at once. The bundled model has one block.
pub(super) const LANES: usize = 80;

pub(super) trait Cpu: Copy {
    /// Runs `work` with this processor's target features. Only inlined code gets them, so a
    /// recursive function has to call `enter` at each level.
    fn enter<T>(self, work: impl FnOnce() -> T) -> T;

    fn legal(self, board: Bitboards) -> Moves;

    /// The discs that a move on an empty square flips: none if it is illegal.
    fn flips(self, board: Bitboards, mv: Move) -> u64;

    /// The sum of the weights at `starts[i] + states[i]`. The last weight must be unused padding.
    fn sum(self, weights: &[i16], starts: &[u32; LANES], states: &[u16; LANES]) -> i32;

    /// Starts to fetch `value` into the cache.
    fn prefetch<T>(self, _value: &T) {}

    #[inline(always)]
    fn play(self, board: Bitboards, mv: Move) -> Bitboards {
        board.after(mv, self.flips(board, mv))
    }
}

/// The fallback for any processor.
#[derive(Clone, Copy)]
pub(super) struct Portable;

impl Cpu for Portable {
    fn enter<T>(self, work: impl FnOnce() -> T) -> T {
        work()
    }

    fn legal(self, board: Bitboards) -> Moves {
        Moves(bits::legal(board.own, board.opp))
    }

    fn flips(self, board: Bitboards, mv: Move) -> u64 {
        flips(board.own, board.opp, mv)
    }

    fn sum(self, weights: &[i16], starts: &[u32; LANES], states: &[u16; LANES]) -> i32 {
        let weight = |(&start, &state)| weights[start as usize + usize::from(state)];
        starts.iter().zip(states).map(weight).map(i32::from).sum()
    }
}

/// Evaluates `$body` within [`Cpu::enter`].
macro_rules! entered {
    ($cpu:expr, $body:expr) => {
        $cpu.enter(
            #[inline(always)]
            || $body,
        )
    };
}
pub(super) use entered;
