//! Othello's rules without branches, written once for one board or for a vector of boards.

use std::ops::{BitAnd, BitOr, BitXor, Not, Shl, Shr};

/// One or more 64-bit words that are operated on in parallel.
pub trait Lanes:
    Copy
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Not<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    fn splat(word: u64) -> Self;
    /// Wrapping subtraction.
    fn minus(self, other: Self) -> Self;
    /// `then` in the lanes where `self` is 0, and `otherwise` in the rest.
    fn if_zero(self, then: Self, otherwise: Self) -> Self;

    #[inline(always)]
    fn lowest_bit(self) -> Self {
        self & Self::splat(0).minus(self)
    }
}

impl Lanes for u64 {
    #[inline(always)]
    fn splat(word: u64) -> Self {
        word
    }

    #[inline(always)]
    fn minus(self, other: Self) -> Self {
        self.wrapping_sub(other)
    }

    #[inline(always)]
    fn if_zero(self, then: Self, otherwise: Self) -> Self {
        std::hint::select_unpredictable(self == 0, then, otherwise)
    }
}

/// Columns b to g: a run that is confined to them cannot wrap around the board's side.
pub(crate) const INNER: u64 = 0x7e7e_7e7e_7e7e_7e7e;

/// Calls `$f::<_, STEP>` for the eight directions, opposite ones next to each other.
macro_rules! directions {
    ($f:ident($($argument:expr),*)) => {
        directions!($f($($argument),*), [1, -1, 8, -8, 7, -7, 9, -9])
    };
    ($f:ident $arguments:tt, [$($step:literal),*]) => { [$($f::<_, $step> $arguments),*] };
}

#[inline(always)]
fn shift<L: Lanes>(squares: L, step: i32) -> L {
    if step > 0 { squares << step as u32 } else { squares >> step.unsigned_abs() }
}

#[inline(always)]
fn crossable<L: Lanes>(opp: L, step: i32) -> L {
    if step.abs() == 8 { opp } else { opp & L::splat(INNER) }
}

/// The unbroken runs of `opp` that start one step from `from`.
#[inline(always)]
pub(crate) fn runs<L: Lanes>(from: L, opp: L, step: i32) -> L {
    let opp = crossable(opp, step);
    // Written so that opposite directions share the work.
    let pairs = shift(opp & shift(opp, step.abs()), step.min(0));
    let run = opp & shift(from, step);
    let run = run | opp & shift(run, step);
    let run = run | pairs & shift(run, 2 * step);
    run | pairs & shift(run, 2 * step)
}

#[inline(always)]
fn union<L: Lanes>([a, b, c, d, e, f, g, h]: [L; 8]) -> L {
    a | b | c | d | e | f | g | h
}

#[inline(always)]
pub fn legal<L: Lanes>(own: L, opp: L) -> L {
    #[inline(always)]
    fn ends<L: Lanes, const STEP: i32>(own: L, opp: L) -> L {
        if STEP != 1 {
            return shift(runs(own, opp, STEP), STEP);
        }
        // Along a row, a carry crosses the whole run. It leaves noise on occupied squares.
        let opp = crossable(opp, STEP);
        opp.minus(L::splat(0).minus(own << 1 & opp))
    }
    union(directions!(ends(own, opp))) & !(own | opp)
}

/// Every square's number of flips, as five bit planes from the lowest. Occupied squares hold noise.
#[inline(always)]
pub(crate) fn flip_counts<L: Lanes>(own: L, opp: L) -> [L; 5] {
    #[inline(always)]
    fn count<L: Lanes, const STEP: i32>(own: L, opp: L) -> [L; 5] {
        let opp = crossable(opp, STEP);
        let one = shift(shift(own, STEP) & opp, STEP);
        let two = shift(one & opp, STEP);
        let three = shift(two & opp, STEP);
        let four = shift(three & opp, STEP);
        let five = shift(four & opp, STEP);
        let six = shift(five & opp, STEP);
        [one | three | five, two | three | six, four | five | six, L::splat(0), L::splat(0)]
    }

    /// Adds numbers whose sum is known to fit `BITS` planes.
    #[inline(always)]
    fn add<L: Lanes, const BITS: usize>(a: [L; 5], b: [L; 5]) -> [L; 5] {
        let (mut sum, mut carry) = ([L::splat(0); 5], L::splat(0));
        for bit in 0..BITS {
            sum[bit] = a[bit] ^ b[bit] ^ carry;
            carry = a[bit] & b[bit] | carry & (a[bit] | b[bit]);
        }
        sum
    }

    // One line through a square flips at most six discs, both ways together.
    let [a, b, c, d, e, f, g, h] = directions!(count(own, opp));
    let straight = add::<_, 4>(add::<_, 3>(a, b), add::<_, 3>(c, d));
    let diagonal = add::<_, 4>(add::<_, 3>(e, f), add::<_, 3>(g, h));
    add::<_, 5>(straight, diagonal)
}

/// The empty squares that flip something.
#[inline(always)]
pub(crate) fn legal_from_counts<L: Lanes>([a, b, c, d, e]: [L; 5], own: L, opp: L) -> L {
    (a | b | c | d | e) & !(own | opp)
}

/// The square in `among` that flips most discs, the lowest on a tie; 0 if `among` is empty.
#[inline(always)]
pub(crate) fn most_flips<L: Lanes>(counts: &[L; 5], mut among: L) -> L {
    for plane in [4, 3, 2, 1, 0] {
        let narrowed = among & counts[plane];
        among = narrowed.if_zero(among, narrowed);
    }
    among.lowest_bit()
}

/// The squares that touch any of `squares`.
#[inline]
pub(crate) fn neighbours(squares: u64) -> u64 {
    let sideways = squares << 1 & !0x0101_0101_0101_0101 | squares >> 1 & !0x8080_8080_8080_8080;
    sideways | (squares | sideways) << 8 | (squares | sideways) >> 8
}
