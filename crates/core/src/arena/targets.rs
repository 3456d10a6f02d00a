//! The values and policies that a tree search found during a game, to train a network on.

use crate::player::Choice;

/// The targets of one game.
#[derive(Clone, Debug, Default)]
pub struct Targets {
    /// For each move, the result that the search expected for the mover; NaN if none chose it.
    pub values: Vec<f32>,
    /// For each of the searched positions in turn, the probability of each legal move.
    pub policies: Vec<f32>,
}

impl Targets {
    pub(super) fn push(&mut self, choice: &Choice) {
        self.values.push(choice.search.as_ref().map_or(f32::NAN, |search| search.value));
        self.policies.extend(choice.search.iter().flat_map(|search| &search.policy));
    }
}
