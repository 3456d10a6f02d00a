//! Plays games: self-play, matches, replays, and exact tree walks of small games.

mod continuation;
mod exact;

mod lockstep;
mod matches;
mod play;
mod replayer;
mod selfplay;

pub use exact::ExactScore;
pub use matches::{Match, Openings, Standing};
pub use play::play_out;
pub use replayer::Replayer;
pub use selfplay::{GameFilter, Keep, SelfPlay};
