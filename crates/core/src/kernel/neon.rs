//! The lanes of NEON. This module is compiled only for targets on which every processor has it.

use std::arch::aarch64::*;

use super::dispatch::Kernel;
use super::intrinsics::{methods, operators};
use super::playout::{self, BATCH};
use super::replay::{self, REPLAY_LANES};
use super::vector::Vector;
use crate::game::othello::bits::Lanes;

const LANES: usize = 2;

pub(super) const KERNEL: Kernel = Kernel {
    name: "neon",
    lanes: LANES,
    play: playout::play::<NeonLanes, { BATCH / LANES }>,
    replay: replay::replay::<NeonLanes, { REPLAY_LANES / LANES }>,
};

#[derive(Clone, Copy)]
struct NeonLanes(uint64x2_t);

// NEON has one shift by a variable distance, which goes right if the distance is negative.
operators!(NeonLanes, vandq_u64, vorrq_u64, veorq_u64, |words, by| [
    vshlq_u64(words, vdupq_n_s64(i64::from(by))),
    vshlq_u64(words, vdupq_n_s64(-i64::from(by))),
]);

impl Lanes for NeonLanes {
    methods! {
        fn splat(word: u64) -> Self = Self(vdupq_n_u64(word));
        fn minus(self, other: Self) -> Self = Self(vsubq_u64(self.0, other.0));
        fn if_zero(self, then: Self, otherwise: Self) -> Self =
            Self(vbslq_u64(vceqzq_u64(self.0), then.0, otherwise.0));
    }
}

impl Vector for NeonLanes {
    methods! {
        fn load(words: &[u64]) -> Self = Self(vld1q_u64(words[..LANES].as_ptr()));
        fn store(self, words: &mut [u64]) -> () = vst1q_u64(words[..LANES].as_mut_ptr(), self.0);
        fn plus(self, other: Self) -> Self = Self(vaddq_u64(self.0, other.0));
        fn times(self, other: Self) -> Self =
            Self(vmull_u32(vmovn_u64(self.0), vmovn_u64(other.0)));
        fn shl_by(self, amounts: Self) -> Self =
            Self(vshlq_u64(self.0, vreinterpretq_s64_u64(amounts.0)));
        fn shr_by(self, amounts: Self) -> Self =
            Self(vshlq_u64(self.0, vnegq_s64(vreinterpretq_s64_u64(amounts.0))));
        fn if_below(self, other: Self, then: Self, otherwise: Self) -> Self =
            Self(vbslq_u64(vcltq_u64(self.0, other.0), then.0, otherwise.0));
        fn flip_vertical(self) -> Self =
            Self(vreinterpretq_u64_u8(vrev64q_u8(vreinterpretq_u8_u64(self.0))));
        fn is_zero(self) -> bool = vmaxvq_u32(vreinterpretq_u32_u64(self.0)) == 0;
    }
}
