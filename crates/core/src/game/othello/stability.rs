//! Discs that can never be flipped. Both functions are conservative: they miss some stable discs.

use super::board::{CORNERS, RAYS};
use crate::game::position::Moves;

const SIDES: u64 = 0x8181_8181_8181_8181;
const ENDS: u64 = 0xff00_0000_0000_00ff;

/// Discs that on each of their four lines have a full line, the board's edge, or a stable disc of
/// their own colour next to them.
#[inline]
pub fn stable_discs(own: u64, opp: u64) -> u64 {
    let mut full = [u64::MAX; 4];
    for empty in Moves(!(own | opp)).iter() {
        let rays = &RAYS[empty.index()];
        (0..4).for_each(|axis| full[axis] &= !(rays[axis] | rays[axis + 4]));
    }

    // A shift that wraps around lands on a side, where the edge already counts.
    let axes = [(1, SIDES), (7, SIDES | ENDS), (8, ENDS), (9, SIDES | ENDS)];
    grow(0, |stable| {
        let safe = axes
            .iter()
            .zip(full)
            .map(|(&(step, edge), full)| full | edge | stable << step | stable >> step);
        safe.fold(own, |discs, safe| discs & safe)
    })
}

/// Discs joined to a corner of their colour along an edge.
pub fn stable_edges(own: u64) -> u64 {
    grow(own & CORNERS, |stable| {
        let along_rows = (stable << 1 | stable >> 1) & ENDS & !SIDES;
        let along_columns = (stable << 8 | stable >> 8) & SIDES;
        stable | own & (along_rows | along_columns)
    })
}

fn grow(mut set: u64, step: impl Fn(u64) -> u64) -> u64 {
    loop {
        let grown = step(set);
        if grown == set {
            return set;
        }
        set = grown;
    }
}
