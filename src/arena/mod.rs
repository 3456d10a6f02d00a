//! Players meet: self-play, matches, replays, and exact walks of small games.

mod exact;
mod kernel;
mod lockstep;
mod matches;
mod play;
mod replayer;
mod selfplay;

pub(crate) use exact::ExactScore;
pub use matches::Standing;
pub(crate) use matches::{Match, Openings};
pub(crate) use play::play_out;
pub(crate) use replayer::Replayer;
pub(crate) use selfplay::{GameFilter, Keep, SelfPlay};
