//! The operations on a vector of bitboards, and flips built on them. `u64` is the portable vector.

use crate::game::othello::bits::{self, INNER, Lanes};

/// The number of the square that stands for no move.
pub(super) const PASS: u8 = 64;

/// The operations that choosing and making moves needs, beyond those of [`Lanes`].
pub(super) trait Vector: Lanes {
    /// `words` has a word for each lane.
    fn load(words: &[u64]) -> Self;
    fn store(self, words: &mut [u64]);
    /// Wrapping addition.
    fn plus(self, other: Self) -> Self;
    /// The product of the low 32 bits of each.
    fn times(self, other: Self) -> Self;
    /// Shifts each lane left by its own amount, which is below 128. From 64 it gives 0.
    fn shl_by(self, amounts: Self) -> Self;
    /// Shifts each lane right by its own amount, which is below 64.
    fn shr_by(self, amounts: Self) -> Self;
    /// `then` in the lanes where `self < other`, and `otherwise` in the rest. Both operands must be
    /// below 2⁶³, as the comparison may be signed.
    fn if_below(self, other: Self, then: Self, otherwise: Self) -> Self;
    /// Reverses the bytes, which turns a board upside down.
    fn flip_vertical(self) -> Self;
    fn is_zero(self) -> bool;
}

impl Vector for u64 {
    fn load(words: &[u64]) -> Self {
        words[0]
    }

    fn store(self, words: &mut [u64]) {
        words[0] = self;
    }

    fn plus(self, other: Self) -> Self {
        self.wrapping_add(other)
    }

    fn times(self, other: Self) -> Self {
        u64::from(self as u32) * u64::from(other as u32)
    }

    fn shl_by(self, amounts: Self) -> Self {
        self.unbounded_shl(amounts as u32)
    }

    fn shr_by(self, amounts: Self) -> Self {
        self >> amounts
    }

    fn if_below(self, other: Self, then: Self, otherwise: Self) -> Self {
        std::hint::select_unpredictable(self < other, then, otherwise)
    }

    fn flip_vertical(self) -> Self {
        self.swap_bytes()
    }

    fn is_zero(self) -> bool {
        self == 0
    }
}

/// The discs that a move on the square numbered `at` flips; none for [`PASS`].
#[inline(always)]
pub(super) fn flips<V: Vector>(own: V, opp: V, at: V) -> V {
    /// Along a ray to higher bits, a subtraction finds the whole run at once.
    #[inline(always)]
    fn along<V: Vector>(ray: u64, own: V, crossable: V, at: V) -> V {
        let ray = V::splat(ray).shl_by(at);
        let stops = ray & !crossable;
        let before = stops.minus(V::splat(1));
        (stops & !before & own).if_zero(V::splat(0), before & ray & crossable)
    }

    #[inline(always)]
    fn down_the_board<V: Vector>(own: V, opp: V, at: V) -> V {
        let inner = opp & V::splat(INNER);
        along(0x0101_0101_0101_0100, own, opp, at)
            | along(0x8040_2010_0804_0200, own, inner, at)
            | along(0x0002_0408_1020_4080, own, inner, at)
    }

    let leftwards = bits::runs(V::splat(1).shl_by(at), opp, -1);
    (leftwards >> 1 & own).if_zero(V::splat(0), leftwards)
        | along(0xfe, own, opp & V::splat(INNER), at)
        | down_the_board(own, opp, at)
        | down_the_board(own.flip_vertical(), opp.flip_vertical(), at ^ V::splat(56))
            .flip_vertical()
}
