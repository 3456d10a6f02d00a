//! A lab for machine learning on Othello: seeded self-play, Parquet datasets, honest error bars,
//! and models that really play.
//!
//! Most people use the `fliplab` program. The library is for running experiments from Rust, and
//! for adding a [`Feature`] or a [`Learner`] of your own. Everything starts at a [`Lab`]:
//!
//! ```
//! use fliplab::{Lab, Request};
//!
//! # let folder = tempfile::tempdir()?;
//! let lab = Lab::new().in_dir(folder.path());
//! let results = lab.run(&Request::new("flip-study").only("discs-after").set("games.count=100"))?;
//! assert_eq!(results.results[0].leaks, ["own_discs_after", "opp_discs_after"]);
//! # Ok::<(), fliplab::Error>(())
//! ```

mod arena;
#[doc(hidden)]
pub mod bench;
mod cli;
mod config;
mod dataset;
mod disk;
mod error;
mod experiment;
mod feature;
mod game;
mod inputs;
mod lab;
mod learn;
mod memory;
mod model;
mod player;
mod progress;
mod record;
mod report;
mod rng;
mod score;
mod stats;
mod text;
mod typed;

pub use arena::Standing;
pub use config::Request;
pub use dataset::Samples;
pub use error::{Error, ErrorKind, Result};
pub use experiment::{Entry, Results, Strength};
pub use feature::{Decision, Feature};
pub use game::{Move, Side};
pub use lab::{
    Board, Dataset, Game, Lab, Model, Pairing, PastRun, Player, Rows, Session, SessionOptions, Standings, Tournament,
};
pub use learn::{Estimator, Learner, Predictor};
pub use progress::{Cancel, Event};
pub use score::{Metric, Verdict};
