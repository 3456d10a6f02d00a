//! Plays games: self-play, matches, ratings, replays, and exact tree walks of small games.

mod continuation;
mod exact;

mod ladder;
mod lockstep;
mod matches;
mod play;
mod rating;
mod replayer;
mod selfplay;
mod standing;
mod targets;

pub use exact::ExactScore;
pub use ladder::{LADDER_VERSION, Ladder, RUNGS};
pub use matches::{Match, Openings};
pub use play::play_out;
pub use rating::{Rating, RungScore};
pub use replayer::Replayer;
pub use selfplay::{GameFilter, Keep, SelfPlay};
pub use standing::Standing;
pub use targets::Targets;
