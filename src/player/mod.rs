//! What it is to play, and the players that learn nothing.

mod build;
mod choice;
mod endgame;
mod gtp;
mod perfect;
mod search;
mod shorthand;
mod simple;
mod spec;

pub(crate) use build::{Context, Registered, Roster};
pub(crate) use choice::{Choice, Evaluator, Player, Relay, exploring};
pub(crate) use gtp::stop_engines;
pub(crate) use search::FINISHED;
pub(crate) use simple::{Picker, Weighted};
pub(crate) use spec::{PLAYERS, PlayerSpec};
