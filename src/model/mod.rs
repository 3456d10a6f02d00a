//! A fitted model: how it comes about, and how it predicts, explains itself, is saved and plays.

mod file;
mod fitted;
mod foreign;
mod grid;
mod kind;
mod learned;
mod linear;
mod output;
mod pairwise;
mod plot;
mod prediction_cache;
mod prefetch;

mod fingerprints;
mod player;
mod scaler;
mod spec;
mod task;
mod training;

pub(crate) use fitted::FittedModel;
pub use foreign::{ForeignModel, Scores};
pub(crate) use grid::{GridPoint, MAX_TRIALS, ModelGrid};
pub(crate) use kind::{BASELINE, ModelKind, ModelSettings, Parameters};
pub(crate) use learned::{Learned, Policy, Recommendation, RowModel};
pub(crate) use output::{Output, cross_entropy, log_share, sigmoid, softmax};
pub(crate) use plot::{Plot, Series};
pub(crate) use prediction_cache::PredictionCache;
pub(crate) use scaler::{Scale, Scaler};
pub(crate) use spec::ModelSpec;
pub(crate) use task::Task;
pub(crate) use training::{
    FLIPLAB, Needs, Trained, Trainer, Training, empty_training_set, only_classes,
};
