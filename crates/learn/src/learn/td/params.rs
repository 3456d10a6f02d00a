//! The parameters of `td`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Td {
    /// The games that it plays against itself.
    pub(super) games: usize,
    /// The moves that it looks ahead in them.
    pub(super) depth: usize,
    /// With this many empty squares or fewer, it plays perfectly.
    pub(super) exact: usize,
    /// The chance of a random move.
    pub(super) epsilon: f64,
    /// How far a position's target goes from the search's value towards what followed: 0 to 1.
    pub(super) lambda: f64,
    /// The share of a position's error that one step takes away, at first. It falls evenly to 0.
    pub(super) rate: f64,
    /// The parts of the game that have weights of their own.
    pub(super) phases: usize,
    /// Each phase also learns from so many turns before and after it.
    pub(super) overlap: usize,
}

impl Default for Td {
    fn default() -> Self {
        Self {
            games: 50_000,
            depth: 2,
            exact: 8,
            epsilon: 0.04,
            lambda: 0.7,
            rate: 0.2,
            phases: 10,
            overlap: 2,
        }
    }
}
