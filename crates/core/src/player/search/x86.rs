//! The search's operations in AVX2, with one lane for each of the four lines through a square.

use std::arch::x86_64::*;

use super::bitboards::Bitboards;
use super::cpu::{Cpu, LANES};
use crate::game::othello::{RAYS, bits::INNER};
use crate::game::{Move, Moves};

/// Proof that this processor has the features that [`with_features`] names.
#[derive(Clone, Copy)]
pub(super) struct Avx2(());

impl Avx2 {
    pub(super) fn detect() -> Option<Self> {
        let has_all = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt");
        has_all.then_some(Self(()))
    }
}

#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
fn with_features<T>(work: impl FnOnce() -> T) -> T {
    work()
}

impl Cpu for Avx2 {
    #[inline(always)]
    fn enter<T>(self, work: impl FnOnce() -> T) -> T {
        // SAFETY: `self` proves the features.
        unsafe { with_features(work) }
    }

    #[inline(always)]
    fn legal(self, board: Bitboards) -> Moves {
        // SAFETY: `self` proves AVX2.
        Moves(unsafe { run_ends(board) } & board.empty_squares())
    }

    #[inline(always)]
    fn flips(self, board: Bitboards, mv: Move) -> u64 {
        // SAFETY: `self` proves AVX2.
        unsafe { flips(board, mv) }
    }

    #[inline(always)]
    fn sum(self, weights: &[i16], starts: &[u32; LANES], states: &[u16; LANES]) -> i32 {
        // SAFETY: `self` proves AVX2.
        unsafe { sum(weights, starts, states) }
    }

    #[inline(always)]
    fn prefetch<T>(self, value: &T) {
        // SAFETY: every x86-64 has SSE, and a prefetch reads nothing.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(value).cast()) }
    }
}

/// The distance of neighbours along each line, in the order of [`RAYS`].
#[inline]
#[target_feature(enable = "avx2")]
fn steps(times: i64) -> __m256i {
    _mm256_setr_epi64x(times, 7 * times, 8 * times, 9 * times)
}

#[inline]
#[target_feature(enable = "avx2")]
fn union(lanes: __m256i) -> u64 {
    let halves = _mm_or_si128(_mm256_castsi256_si128(lanes), _mm256_extracti128_si256::<1>(lanes));
    _mm_cvtsi128_si64(_mm_or_si128(halves, _mm_unpackhi_epi64(halves, halves))) as u64
}

/// The squares just past each run of the opponent's discs that starts next to one of the mover's.
#[inline]
#[target_feature(enable = "avx2")]
fn run_ends(Bitboards { own, opp }: Bitboards) -> u64 {
    let crossable = _mm256_setr_epi64x(INNER as i64, INNER as i64, -1, INNER as i64);
    let own = _mm256_set1_epi64x(own as i64);
    let opp = _mm256_and_si256(_mm256_set1_epi64x(opp as i64), crossable);

    macro_rules! towards {
        ($shift:ident) => {{
            let grown = |run, over, step| {
                _mm256_or_si256(run, _mm256_and_si256(over, $shift(run, steps(step))))
            };
            let pairs = _mm256_and_si256(opp, $shift(opp, steps(1)));
            let run = grown(_mm256_and_si256(opp, $shift(own, steps(1))), opp, 1);
            $shift(grown(grown(run, pairs, 2), pairs, 2), steps(1))
        }};
    }
    union(_mm256_or_si256(towards!(_mm256_sllv_epi64), towards!(_mm256_srlv_epi64)))
}

#[inline]
#[target_feature(enable = "avx2")]
fn flips(board: Bitboards, mv: Move) -> u64 {
    let [a, b, c, d, e, f, g, h] = RAYS[mv.index() % 64].map(|ray| ray as i64);
    let (up, down) = (_mm256_setr_epi64x(a, b, c, d), _mm256_setr_epi64x(e, f, g, h));
    let (own, opp) = (_mm256_set1_epi64x(board.own as i64), _mm256_set1_epi64x(board.opp as i64));
    let zero = _mm256_setzero_si256();

    // Upwards, a run stops at the lowest square that is not the opponent's.
    let stops = _mm256_andnot_si256(opp, up);
    let anchor = _mm256_and_si256(_mm256_and_si256(stops, own), _mm256_sub_epi64(zero, stops));
    let below = _mm256_add_epi64(anchor, _mm256_set1_epi64x(-1));
    let rising = _mm256_andnot_si256(_mm256_cmpeq_epi64(anchor, zero), _mm256_and_si256(below, up));

    // Downwards it stops at the highest, which is the mover's if those outweigh the empty ones.
    let stops = _mm256_andnot_si256(opp, down);
    let is_anchored =
        _mm256_cmpgt_epi64(_mm256_and_si256(own, stops), _mm256_andnot_si256(own, stops));
    let spread = |squares, step| _mm256_or_si256(squares, _mm256_srlv_epi64(squares, steps(step)));
    let beyond = spread(spread(spread(stops, 1), 2), 4);
    let falling = _mm256_and_si256(_mm256_andnot_si256(beyond, down), is_anchored);

    union(_mm256_or_si256(rising, falling))
}

#[inline]
#[target_feature(enable = "avx2")]
fn sum(weights: &[i16], starts: &[u32; LANES], states: &[u16; LANES]) -> i32 {
    assert!((2..1 << 31).contains(&weights.len()));
    let last = _mm256_set1_epi32(weights.len() as i32 - 2);

    let mut sums = _mm256_setzero_si256();
    for (starts, states) in starts.as_chunks::<8>().0.iter().zip(states.as_chunks::<8>().0) {
        // SAFETY: each load takes the eight numbers of one chunk. A gather reads two weights at
        // each place, and no place is past the last but one.
        let pairs = unsafe {
            let states = _mm256_cvtepu16_epi32(_mm_loadu_si128(states.as_ptr().cast()));
            let places = _mm256_add_epi32(_mm256_loadu_si256(starts.as_ptr().cast()), states);
            _mm256_i32gather_epi32::<2>(weights.as_ptr().cast(), _mm256_min_epu32(places, last))
        };
        // Multiplying by (1, 0) keeps the first weight of each pair, sign-extended.
        sums = _mm256_add_epi32(sums, _mm256_madd_epi16(pairs, _mm256_set1_epi32(1)));
    }

    let four = _mm_add_epi32(_mm256_castsi256_si128(sums), _mm256_extracti128_si256::<1>(sums));
    let two = _mm_add_epi32(four, _mm_unpackhi_epi64(four, four));
    _mm_cvtsi128_si32(two) + _mm_extract_epi32::<1>(two)
}
