//! The `Player` trait, the specs that name players, and the players that need no training.

mod alphabeta;
mod build;
mod bundled;
mod choice;
mod engine;
mod evaluator;
mod gtp;
mod interface;
mod mcts;
mod minimax;
mod mixed;
mod move_values;
mod nboard;
mod network;
mod perfect;
mod process;
mod search;
mod shorthand;
mod simple;
mod spec;
mod weights;

pub use alphabeta::FINAL_DISC_VALUE;
pub use build::{BuiltIn, Context, CustomPlayer, PlayerDefinition, PlayerRegistry};
pub use bundled::STEPS_PER_DISC;
pub use choice::Choice;
pub use evaluator::{
    Evaluation, Evaluator, GuideRole, PerMove, result_of_log_odds, result_of_margin,
};
pub use interface::{Player, choose_each};
pub use mcts::MAX_SIMULATIONS;
pub use mixed::{WithOpener, epsilon_greedy};
pub use move_values::{Explanation, MoveValue, MoveValues, Unit};
pub use network::{Network, Planes, Tensor};
pub use process::{program_identity, stop_engines};
pub use search::{Bitboards, Engine, EvalTables, MAX_EMPTIES, PatternWeights, Solution, solve};
pub use simple::WeightsPlayer;
pub use spec::{PLAYERS, PlayerSpec};
pub use weights::SquareWeights;

pub use crate::kernel::SimplePlayer;
