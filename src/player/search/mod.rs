//! The engine's search and the endgame solver. They work on bare bitboards and whole numbers, and
//! keep nothing from one call to the next, so an answer depends on the position alone.

mod board;
mod cpu;
mod last_moves;
mod memo;
mod midgame;
mod order;
mod root;
mod solver;
mod tables;
#[cfg(test)]
mod tests;
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code, reason = "vector instructions, behind a check of the processor")]
mod x86;

pub(crate) use board::Bitboards;
pub(crate) use root::{Engine, first_best, solve};
pub(crate) use tables::{EvalTables, PatternWeights};
