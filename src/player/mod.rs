//! What it is to play, and the players that learn nothing.

mod alphabeta;
mod build;
mod bundled;
mod choice;
mod engine;
mod gtp;
mod nboard;
mod opinion;
mod perfect;
mod process;
mod search;
mod shorthand;
mod simple;
mod spec;
mod weights;

pub(crate) use alphabeta::FINISHED;
#[allow(unused)]
pub(crate) use build::BuiltIn;
pub(crate) use build::{Context, Registered, Roster};
pub(crate) use bundled::STEPS_PER_DISC;
pub(crate) use choice::{Choice, Evaluator, Player, Relay, exploring};
pub(crate) use opinion::{Judged, Opinion, Unit};
pub(crate) use process::{identity_of_program, stop_engines};
pub(crate) use search::{Board, PatternWeights, Searcher, Tables, solve};
pub(crate) use simple::{Picker, Weighted};
pub(crate) use spec::{PLAYERS, PlayerSpec};
pub(crate) use weights::SquareWeights;
