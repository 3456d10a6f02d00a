//! The parameters of `sgd`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Sgd {
    /// Passes over the training games.
    pub(super) epochs: usize,
    /// The first learning rate; it falls evenly to 0.
    pub(super) rate: f64,
    /// The L2 penalty on each weight that a row uses.
    pub(super) alpha: f64,
    /// The stretches of the game that have weights of their own.
    pub(super) phases: usize,
    /// How many turns before and after its own a phase also learns from.
    pub(super) overlap: usize,
    /// Whether a weight's rate falls as it is used, so that rare patterns are learned faster than
    /// common ones.
    pub(super) adagrad: bool,
    /// Above 0, an `outcome` is learned as the sigmoid of the final lead divided by this: less
    /// noisy than a win.
    pub(super) margin: f64,
}

impl Default for Sgd {
    fn default() -> Self {
        Self {
            epochs: 4,
            rate: 0.01,
            alpha: 0.0,
            phases: 6,
            overlap: 0,
            adagrad: false,
            margin: 0.0,
        }
    }
}
