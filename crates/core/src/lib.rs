#![doc = include_str!("../README.md")]
#![warn(clippy::print_stdout, clippy::print_stderr)]

mod kernel;
mod standalone;

// These modules serve fliplab's other crates, and may change in any release.
#[doc(hidden)]
pub mod arena;
#[doc(hidden)]
pub mod disk;
#[doc(hidden)]
pub mod error;
#[doc(hidden)]
pub mod feature;
#[doc(hidden)]
pub mod game;
#[doc(hidden)]
pub mod inputs;
#[doc(hidden)]
pub mod memory;
#[doc(hidden)]
pub mod player;
#[doc(hidden)]
pub mod progress;
#[doc(hidden)]
pub mod record;
#[doc(hidden)]
pub mod rng;
#[doc(hidden)]
pub mod settings;
#[doc(hidden)]
pub mod stats;
#[doc(hidden)]
pub mod text;

pub use arena::{Ladder, Match, Openings, Rating, RungScore, Standing};
pub use error::{Error, ErrorKind, Result};
pub use game::{GameRules, History, Line, Move, Moves, Position, Rules, Side};
pub use player::{Choice, Player, Solution};
pub use progress::{Cancel, Event, Progress};
pub use record::{GameRecord, TaggedGame};
pub use standalone::{player, read_games, solve};
