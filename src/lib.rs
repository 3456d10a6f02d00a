#![doc = include_str!("../docs/library.md")]

mod arena;
#[doc(hidden)]
pub mod bench;
mod cli;
mod config;
mod dataset;
mod disk;
mod error;
mod experiment;
mod experiments;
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
mod settings;
mod stats;
mod text;
mod web;

pub use arena::Standing;
pub use config::Request;
pub use dataset::Samples;
pub use error::{Error, ErrorKind, Result};
pub use experiment::{Entry, Results, Strength, Trial, Winner};
pub use feature::{Decision, Feature};
pub use game::{Move, Side};
pub use lab::{
    Analysed, Analysis, AnalysisRequest, Board, Dataset, Game, GameFiles, Games, Lab, Model,
    Pairing, Player, Rows, Session, SessionOptions, Solutions, Solved, Standings, Tournament,
    Valued, View,
};
pub use learn::{Estimator, Learner, Predictor};
pub use progress::{Cancel, Event};
pub use report::PastRun;
pub use score::{Metric, Verdict};

// What the Python package needs of the inside, like the functions that are hidden from the docs.
// It is not part of the API, and may change in any release.
#[doc(hidden)]
pub use {
    feature::Boards,
    learn::ForeignLearner,
    model::{ForeignModel, Scores},
};
