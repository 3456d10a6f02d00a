//! Finished work, kept by the hash of all that shaped it. Each entry is checked when it is read,
//! and the folder is safe to delete.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use super::setup::{Experiment, rounds_of};
use crate::config::Goal;
use crate::disk::{self, Sealed, Versioned};
use crate::error::Result;
use crate::model::{GridPoint, ModelSettings, ModelSpec, Needs};

/// The hashes of one model of one experiment and seed.
#[derive(Clone)]
pub(super) struct Keys {
    /// Covers only what its learner looks at, so that experiments can share a fit.
    pub(super) model: String,
    pub(super) scores: String,
    pub(super) play: Option<String>,
}

impl Keys {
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
        Self { scores: disk::digest(&(&model, experiment.rows_id())), model, play }
    }
}

/// The key of one point of the `nth` model's grid, in one `fold` of the experiment or on all of its
/// training games. It does not cover the rest of the grid, so a wider one reuses it.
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
        Goal::Play => disk::digest(&experiment.hashed.config.play),
        goal => disk::digest(&(goal, tuning.holdout(), experiment.rows_id())),
    }
}

/// Stands for the code of fliplab that shapes a fit, a score or a match. `build.rs` makes the hash.
const SOURCES: &str = concat!(env!("CARGO_PKG_VERSION"), " ", env!("FLIPLAB_SOURCES"));

pub(crate) struct Cache {
    pub(crate) folder: PathBuf,
    /// Where the program has added code of its own, entries belong to this build of it.
    pub(super) has_own_code: bool,
}

impl Cache {
    /// `what` is a file name such as `model.json`. A file that is not an [entry](Self::entry)
    /// counts only with the hash that some entry has for it.
    pub(super) fn path(&self, key: &str, what: &str) -> PathBuf {
        let program = self.has_own_code.then(|| &*disk::PROGRAM_STAMP);
        self.folder.join(format!("{}.{what}", disk::digest(&(SOURCES, program, key))))
    }

    /// Whether such a file is there, and has this `hash`.
    pub(super) fn holds(&self, key: &str, what: &str, hash: &str) -> bool {
        disk::digest_file(&self.path(key, what)).is_ok_and(|found| found == hash)
    }

    pub(super) fn entry(&self, key: &str, what: &str) -> Sealed {
        Sealed(self.path(key, what))
    }

    /// A damaged entry counts as absent.
    pub(super) fn get<T: DeserializeOwned>(&self, key: &str, what: &str) -> Option<T> {
        self.entry(key, what).get()
    }

    /// Its entries and drafts, of any build but one with a newer format.
    pub(crate) fn files(&self) -> Vec<PathBuf> {
        let is_entry = |file: &Path| {
            let name = disk::name_of(file);
            let is_newer = || Versioned::MODEL.ensure_not_newer(file).is_err();
            name.split_once('.').is_some_and(|(key, what)| {
                disk::is_hash(key, 32) && !(what == "model.json" && is_newer())
            })
        };

        let files = disk::entries(&self.folder).into_iter().filter(|file| file.is_file());
        files.filter(|file| disk::is_draft(file) || is_entry(file)).collect()
    }
}
