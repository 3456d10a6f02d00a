//! The engine's search and the endgame solver. They work on bare bitboards and integers, and keep
//! no state between calls, so a result depends on the position alone.

mod bitboards;
mod cpu;
mod evaluation;
mod midgame;
mod move_list;
mod root;
mod shallow_solver;
mod solver;
#[cfg(test)]
mod tests;
mod transposition_table;
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code, reason = "vector instructions, behind a check of the processor")]
mod x86;

pub use bitboards::Bitboards;
pub use evaluation::{EvalTables, PatternWeights};
pub(super) use root::first_best;
pub use root::{Engine, MAX_EMPTIES, Solution, solve};
