//! Models: their settings, and how they are fitted, predict, are explained, are saved and play.

mod evaluator;
mod explanation;
mod file;
mod fingerprints;
mod fitted;
mod foreign;
mod grid;
mod kind;
mod learned;
mod linear;
mod output;
mod pairwise;
mod player;
mod plot;
mod prediction_cache;
mod prefetch;
mod scaler;
mod spec;
mod task;
mod training;

pub use fitted::FittedModel;
pub use foreign::{ForeignModel, Scores};
pub use grid::{GridPoint, MAX_TRIALS, ModelGrid};
pub use kind::{BASELINE, ModelKind, ModelSettings, Parameters};
pub use learned::{Learned, Policy, Recommendation, RowModel};
pub use output::{Output, cross_entropy, log_share, sigmoid, softmax};
pub use plot::{Plot, Series};
pub use prediction_cache::PredictionCache;
pub use scaler::{Scale, Scaler};
pub use spec::ModelSpec;
pub use task::Task;
pub use training::{FLIPLAB, Needs, Trained, Trainer, Training, empty_training_set, only_classes};
