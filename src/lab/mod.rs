//! What can be done in a lab, one file a use case. The public API is made of these.

mod board;
mod book;
mod clean;
mod dataset;
mod evaluate;
mod files;
mod generate;
mod listing;
mod model;
mod player;
mod rows;
mod run;
mod runs;
mod scaffold;
mod session;
mod tournament;
mod verify;
mod workbench;

pub use board::{Board, Game};
pub use dataset::{Dataset, Rows};
pub(crate) use evaluate::Evaluation;
pub(crate) use files::{GameFiles, Held};
pub(crate) use listing::{Listed, Topic};
pub use model::Model;
pub(crate) use player::GameChoice;
pub use player::Player;
pub use runs::PastRun;
pub use session::{Session, SessionOptions};
pub use tournament::{Pairing, Standings, Tournament};
pub use workbench::Lab;
