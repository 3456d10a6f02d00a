//! The lanes of AVX-512 and AVX2.
//!
//! Both vector types are private, and are used only by the functions that [`available`] returns
//! after detecting their target features. So wherever such a value exists, those are supported.

use std::arch::x86_64::*;

use super::dispatch::Kernel;
use super::intrinsics::{methods, operators};
use super::playout::{self, BATCH, GameBatch};
use super::replay::{self, REPLAY_LANES, ReplayBatch};
use super::vector::Vector;
use crate::game::othello::bits::Lanes;

/// The kernel of one vector type, if the processor has all of its instructions.
macro_rules! kernel {
    ($name:literal, $vector:ident, $lanes:literal, $($feature:tt),*) => {{
        $(#[target_feature(enable = $feature)])*
        fn play(batch: &mut GameBatch) {
            playout::play::<$vector, { BATCH / $lanes }>(batch);
        }
        $(#[target_feature(enable = $feature)])*
        fn replay(games: &mut ReplayBatch) {
            replay::replay::<$vector, { REPLAY_LANES / $lanes }>(games);
        }
        ($(is_x86_feature_detected!($feature))&&*).then_some(Kernel {
            name: $name,
            lanes: $lanes,
            // SAFETY: it is handed out only if the features have been found.
            play: |batch| unsafe { play(batch) },
            // SAFETY: as for `play`.
            replay: |games| unsafe { replay(games) },
        })
    }};
}

pub(super) fn available() -> impl Iterator<Item = Kernel> {
    [
        kernel!("avx512", Avx512Lanes, 8, "avx512f", "avx512bw"),
        kernel!("avx2", Avx2Lanes, 4, "avx2"),
    ]
    .into_iter()
    .flatten()
}

/// The shuffle mask that reverses the bytes of each of two words.
const REVERSED: [i64; 2] = [0x0001_0203_0405_0607, 0x0809_0a0b_0c0d_0e0f];

#[derive(Clone, Copy)]
struct Avx512Lanes(__m512i);

#[derive(Clone, Copy)]
struct Avx2Lanes(__m256i);

operators!(Avx512Lanes, _mm512_and_si512, _mm512_or_si512, _mm512_xor_si512, |words, by| [
    _mm512_sll_epi64(words, _mm_cvtsi32_si128(by as i32)),
    _mm512_srl_epi64(words, _mm_cvtsi32_si128(by as i32)),
]);
operators!(Avx2Lanes, _mm256_and_si256, _mm256_or_si256, _mm256_xor_si256, |words, by| [
    _mm256_sll_epi64(words, _mm_cvtsi32_si128(by as i32)),
    _mm256_srl_epi64(words, _mm_cvtsi32_si128(by as i32)),
]);

impl Lanes for Avx512Lanes {
    methods! {
        fn splat(word: u64) -> Self = Self(_mm512_set1_epi64(word as i64));
        fn minus(self, other: Self) -> Self = Self(_mm512_sub_epi64(self.0, other.0));
        fn if_zero(self, then: Self, otherwise: Self) -> Self =
            Self(_mm512_mask_blend_epi64(
                _mm512_test_epi64_mask(self.0, self.0), then.0, otherwise.0
            ));
    }
}

impl Vector for Avx512Lanes {
    methods! {
        fn load(words: &[u64]) -> Self = Self(_mm512_loadu_si512(words[..8].as_ptr().cast()));
        fn store(self, words: &mut [u64]) -> () =
            _mm512_storeu_si512(words[..8].as_mut_ptr().cast(), self.0);
        fn plus(self, other: Self) -> Self = Self(_mm512_add_epi64(self.0, other.0));
        fn times(self, other: Self) -> Self = Self(_mm512_mul_epu32(self.0, other.0));
        fn shl_by(self, amounts: Self) -> Self = Self(_mm512_sllv_epi64(self.0, amounts.0));
        fn shr_by(self, amounts: Self) -> Self = Self(_mm512_srlv_epi64(self.0, amounts.0));
        fn if_below(self, other: Self, then: Self, otherwise: Self) -> Self =
            Self(_mm512_mask_blend_epi64(
                _mm512_cmplt_epi64_mask(self.0, other.0), otherwise.0, then.0
            ));
        fn flip_vertical(self) -> Self =
            Self(_mm512_shuffle_epi8(
                self.0, _mm512_broadcast_i32x4(_mm_set_epi64x(REVERSED[1], REVERSED[0]))
            ));
        fn is_zero(self) -> bool = _mm512_test_epi64_mask(self.0, self.0) == 0;
    }
}

impl Lanes for Avx2Lanes {
    methods! {
        fn splat(word: u64) -> Self = Self(_mm256_set1_epi64x(word as i64));
        fn minus(self, other: Self) -> Self = Self(_mm256_sub_epi64(self.0, other.0));
        fn if_zero(self, then: Self, otherwise: Self) -> Self =
            Self(_mm256_blendv_epi8(
                otherwise.0, then.0, _mm256_cmpeq_epi64(self.0, _mm256_setzero_si256())
            ));
    }
}

impl Vector for Avx2Lanes {
    methods! {
        fn load(words: &[u64]) -> Self = Self(_mm256_loadu_si256(words[..4].as_ptr().cast()));
        fn store(self, words: &mut [u64]) -> () =
            _mm256_storeu_si256(words[..4].as_mut_ptr().cast(), self.0);
        fn plus(self, other: Self) -> Self = Self(_mm256_add_epi64(self.0, other.0));
        fn times(self, other: Self) -> Self = Self(_mm256_mul_epu32(self.0, other.0));
        fn shl_by(self, amounts: Self) -> Self = Self(_mm256_sllv_epi64(self.0, amounts.0));
        fn shr_by(self, amounts: Self) -> Self = Self(_mm256_srlv_epi64(self.0, amounts.0));
        fn if_below(self, other: Self, then: Self, otherwise: Self) -> Self =
            Self(_mm256_blendv_epi8(otherwise.0, then.0, _mm256_cmpgt_epi64(other.0, self.0)));
        fn flip_vertical(self) -> Self =
            Self(_mm256_shuffle_epi8(
                self.0, _mm256_broadcastsi128_si256(_mm_set_epi64x(REVERSED[1], REVERSED[0]))
            ));
        fn is_zero(self) -> bool = _mm256_testz_si256(self.0, self.0) == 1;
    }
}
