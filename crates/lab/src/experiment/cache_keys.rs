//! The keys under which a job's work is cached: hashes of all the settings that shape it.

use fliplab_core::disk;
use fliplab_core::error::Result;
use fliplab_core::feature::Encoder;
use fliplab_learn::model::{GridPoint, ModelSettings, ModelSpec, Needs};

use super::setup::{Experiment, rounds_of};
use crate::config::{Config, TuningGoal};

/// The hashes of one model of one experiment and seed.
#[derive(Clone)]
pub(super) struct CacheKeys {
    /// Covers only what the learner reads, so that experiments can share a fit.
    pub(super) model: String,
    pub(super) scores: String,
    pub(super) play: Option<String>,
}

impl CacheKeys {
    /// For the experiment's `nth` model.
    pub(super) fn new(experiment: &Experiment, nth: usize) -> Self {
        let Experiment { task, hashed, .. } = experiment;
        let grid = &hashed.models[nth];

        let mut model = of_fit(experiment, &grid.first, grid.settings());
        if grid.is_tuned() {
            model = disk::digest(&(model, of_method(experiment), experiment.tuning().trials));
        }
        let play =
            hashed.config.play.as_ref().map(|play| disk::digest(&(&model, play, &task.leaks)));
        let mut scores = disk::digest(&(&model, experiment.rows_id()));
        let Config { breakdown, features, .. } = &hashed.config;
        if !breakdown.is_empty() {
            let identities = Vec::from_iter(experiment.encoders().map(Encoder::identity));
            scores = disk::digest(&(scores, breakdown, features, identities));
        }
        Self { scores, model, play }
    }
}

/// The key of one point of the `nth` model's grid, in one `fold` or on all the training games. It
/// does not cover the rest of the grid, so a wider grid reuses the trial.
pub(super) fn trial_key(
    experiment: &Experiment,
    nth: usize,
    point: &GridPoint,
    fold: Option<usize>,
) -> Result<String> {
    let spec = experiment.hashed.models[nth].model(point)?;
    Ok(disk::digest(&(of_fit(experiment, &spec, spec.settings()), of_method(experiment), fold)))
}

/// The hash of a fit with these `settings`, by the learner of `spec`.
fn of_fit(experiment: &Experiment, spec: &ModelSpec, settings: ModelSettings) -> String {
    let Experiment { task, seed, hashed, .. } = experiment;
    let config = &hashed.config;
    let data = match spec.kind.needs {
        Needs::Rules => String::new(),
        Needs::Patterns => disk::digest(&(&config.rows.features, &config.features)),
        Needs::Games if config.rows.filter.is_none() => experiment.split_id(),
        Needs::Games | Needs::Labels | Needs::Rows | Needs::Stream => experiment.rows_id(),
    };

    let rounds = rounds_of(config, spec).map(|rounds| (rounds, &config.play));
    let fit =
        disk::digest(&(settings, seed, task.game, config.rows.without_features(), data, rounds));
    spec.kind.identity.as_ref().map_or(fit.clone(), |identity| disk::digest(&(fit, identity)))
}

/// The hash of how a trial is scored.
fn of_method(experiment: &Experiment) -> String {
    let tuning = experiment.tuning();
    match tuning.by {
        TuningGoal::Play => disk::digest(&experiment.hashed.config.play),
        goal => disk::digest(&(goal, tuning.holdout(), experiment.rows_id())),
    }
}
