//! The `Player` trait, the specs that name players, and the players that need no training.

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

pub use alphabeta::FINAL_DISC_VALUE;
pub use build::{BuiltIn, Context, CustomPlayer, PlayerRegistry};
pub use bundled::STEPS_PER_DISC;
pub use interface::{Choice, Evaluator, Player, WithOpener, epsilon_greedy};
pub use move_values::{MoveValue, MoveValues, Unit};
pub use process::{program_identity, stop_engines};
pub use search::{Bitboards, Engine, EvalTables, MAX_EMPTIES, PatternWeights, Solution, solve};
pub use simple::WeightsPlayer;
pub use spec::{PLAYERS, PlayerSpec};
pub use weights::SquareWeights;

pub use crate::kernel::SimplePlayer;
