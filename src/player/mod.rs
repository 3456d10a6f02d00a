//! What it is to play, and the players that learn nothing.

mod alphabeta;
mod build;
mod bundled;
mod engine;
mod gtp;
mod interface;
mod move_values;
mod nboard;
mod perfect;
mod process;
mod search;
mod shorthand;
mod simple;
mod spec;
mod weights;

pub(crate) use alphabeta::FINAL_DISC_VALUE;
#[allow(unused)]
pub(crate) use build::BuiltIn;
pub(crate) use build::{Context, CustomPlayer, PlayerRegistry};
pub(crate) use bundled::STEPS_PER_DISC;
pub(crate) use interface::{Choice, Evaluator, Player, WithOpener, epsilon_greedy};
pub(crate) use move_values::{MoveValue, MoveValues, Unit};
pub(crate) use process::{identity_of_program, stop_engines};
pub(crate) use search::{Bitboards, Engine, EvalTables, PatternWeights, solve};
pub(crate) use simple::{SimplePlayer, WeightsPlayer};
pub(crate) use spec::{PLAYERS, PlayerSpec};
pub(crate) use weights::SquareWeights;
