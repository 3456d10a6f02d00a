//! Othello on bitboards: bit 0 is a1, bit 7 is h1, bit 63 is h8.

pub(crate) mod bits;
mod board;
mod flip_ranking;
mod stability;

pub(crate) use board::{CORNERS, Othello, RAYS, final_margin, flips, position};
pub(crate) use flip_ranking::FlipRanking;
pub(crate) use stability::{stable_discs, stable_edges};
