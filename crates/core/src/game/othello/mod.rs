//! Othello on bitboards: bit 0 is a1, bit 7 is h1, bit 63 is h8.

pub mod bits;
mod board;
mod flip_ranking;
mod stability;

pub use board::{CORNERS, Othello, RAYS, final_margin, flips, position};
pub use flip_ranking::FlipRanking;
pub use stability::{stable_discs, stable_edges};
