#![doc = include_str!("../docs/library.md")]

mod cli;
mod experiments;
mod lab;
mod web;

pub use fliplab_core::feature::{Decision, Feature};
pub use fliplab_core::{Cancel, Error, ErrorKind, Event, Move, Result, Side, Standing};
pub use fliplab_lab::config::Request;
pub use fliplab_lab::experiment::{Entry, Results, Strength, Trial, Winner};
pub use fliplab_lab::lab::{
    Analysed, Analysis, AnalysisRequest, Board, Dataset, Game, GameFiles, Games, Model, Pairing,
    Player, Rows, Session, SessionOptions, Solutions, Solved, Standings, Tournament, Valued, View,
};
pub use fliplab_lab::report::PastRun;
pub use fliplab_learn::dataset::Samples;
pub use fliplab_learn::learn::{Estimator, Learner, Predictor};
pub use fliplab_learn::score::{GroupScore, Metric, Verdict};
pub use lab::Lab;

// What the Python package needs of the inside, like the functions that are hidden from the docs.
// It is not part of the API, and may change in any release.
#[doc(hidden)]
pub use {
    fliplab_core::{error::panic_as_error, feature::Boards},
    fliplab_learn::learn::ForeignLearner,
    fliplab_learn::model::{ForeignModel, Scores},
};
