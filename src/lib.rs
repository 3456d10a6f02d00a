#![doc = include_str!("../docs/library.md")]

mod cli;
mod experiments;
mod lab;
mod web;

pub use fliplab_core::feature::{Decision, Feature};
pub use fliplab_core::player::Tensor;
pub use fliplab_core::{
    Cancel, Error, ErrorKind, Event, Move, Rating, Result, RungScore, Side, Standing,
};
pub use fliplab_lab::config::Request;
pub use fliplab_lab::experiment::{Entry, Results, Strength, Trial, Winner};
pub use fliplab_lab::lab::{
    Analysed, Analysis, AnalysisRequest, Board, Dataset, Game, GameFiles, Games, Model, Pairing,
    Player, RatingRequest, Rows, Session, SessionOptions, Solutions, Solved, Standings, Tournament,
    Valued, View,
};
pub use fliplab_lab::report::{PastRun, Ratings};
pub use fliplab_learn::dataset::Samples;
pub use fliplab_learn::learn::{Estimator, Learner, Predictor};
pub use fliplab_learn::score::{GroupScore, Metric, Verdict};
pub use lab::Lab;

// What the Python package needs of the inside, like the functions that are hidden from the docs.
// It is not part of the API, and may change in any release.
#[doc(hidden)]
pub use {
    fliplab_core::{
        arena::Targets, error::panic_as_error, feature::Boards, player::MAX_SIMULATIONS,
    },
    fliplab_lab::lab::{Batch, BatchOptions, Batches, TrainingGame},
    fliplab_learn::learn::ForeignLearner,
    fliplab_learn::model::{ForeignModel, Scores},
};
