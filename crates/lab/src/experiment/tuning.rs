//! Chooses a model's parameters on training games alone. The tuner splits the training games of a
//! [`Training`] again, so no test row can reach it.

use fliplab_core::error::{Error, ErrorKind, Result};
use fliplab_core::feature::Target;
use fliplab_core::player::Context;
use fliplab_core::{rng, stats};
use fliplab_learn::dataset::Fold;
use fliplab_learn::model::{GridPoint, ModelGrid, ModelSpec, Needs, Task, Training};
use fliplab_learn::score::{self, Score, ScoredRows};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::cache::Cache;
use super::cache_keys::trial_key;
use super::environment::Environment;
use super::rounds;
use super::setup::Experiment;
use super::strength::Gauntlet;
use crate::config::TuningGoal;

const TRIAL: &str = "trial.json";

/// Scores that are closer than this differ by rounding alone.
const TIE_TOLERANCE: f64 = 1e-12;

/// One point of a model's `tune`, and how it did.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Trial {
    /// The values of the tuned keys.
    pub parameters: Map<String, Value>,
    /// The measure that `tuning.by` names, averaged over the validation sets or the tuning matches.
    /// It is biased in favour of the chosen point, and is not a test score.
    pub score: Option<f64>,
    /// Why it has no score.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Tuned {
    pub(super) parameters: Map<String, Value>,
    pub(super) trials: Vec<Trial>,
    /// The keys whose best value is at the edge of the grid.
    pub(super) edges: Vec<String>,
}

/// Tunes the `nth` model of an experiment.
pub(super) struct Tuner<'a> {
    pub(super) environment: Environment<'a>,
    pub(super) cache: &'a Cache,
    pub(super) experiment: &'a Experiment,
    pub(super) nth: usize,
    /// The outer fold to tune within; `None` for all the training games.
    pub(super) fold: Option<usize>,
    /// Whether to reuse no trial.
    pub(super) force: bool,
}

/// What a trial is scored on.
enum Validation<'a> {
    Folds(Vec<Fold>),
    Matches(&'a Gauntlet),
}

impl Tuner<'_> {
    fn grid(&self) -> &ModelGrid {
        &self.experiment.models()[self.nth]
    }

    /// The model to fit, and how it was chosen if there was a choice.
    pub(super) fn choose(&self, training: Training) -> Result<(ModelSpec, Option<Tuned>)> {
        let (grid, points) = (self.grid(), &self.experiment.trials[self.nth]);
        if !grid.is_tuned() {
            return Ok((grid.first.clone(), None));
        }

        let validation = self.validation(training)?;
        let trial = |point: &GridPoint| {
            let parameters = grid.values(point);
            let (score, failure) = match self.cached_score(point, &validation, training) {
                Ok(score) => (Some(score), None),
                Err(error) if error.kind() == ErrorKind::Fit => (None, Some(error.cause().into())),
                Err(error) => return Err(error),
            };
            self.environment.progress.advance(1);
            Ok(Trial { parameters, score, failure })
        };
        let trials: Vec<Trial> =
            points.par_iter().with_max_len(1).map(trial).collect::<Result<_>>()?;

        let best = self.best(&trials, training.task)?;
        let (point, parameters) = (&points[best[0]], trials[best[0]].parameters.clone());
        let mut edges = grid.keys_at_edge(point, |model| model.check_parameters(training.context));
        // An edge that ties with another value is no reason to extend the grid.
        edges.retain(|key| best.iter().all(|&tie| trials[tie].parameters[key] == parameters[key]));
        Ok((grid.model(point)?, Some(Tuned { parameters, trials, edges })))
    }

    /// The indices of the trials that tie for the best score, in order. Never empty.
    fn best(&self, trials: &[Trial], task: &Task) -> Result<Vec<usize>> {
        let is_loss = match self.experiment.tuning().by {
            TuningGoal::Score => task.target == Target::Number,
            goal => goal == TuningGoal::LogLoss,
        };
        let sign = if is_loss { -1.0 } else { 1.0 };
        let signed = |trial: &Trial| trial.score.map(|score| sign * score);

        let Some(best) = trials.iter().filter_map(signed).reduce(f64::max) else {
            let why = trials[0].failure.as_deref().unwrap_or_default();
            return Err(Error::of(ErrorKind::Fit, format!("every trial failed: {why}")));
        };
        let is_best = |&at: &usize| signed(&trials[at]) >= Some(best - TIE_TOLERANCE);
        Ok((0..trials.len()).filter(is_best).collect())
    }

    fn validation(&self, Training { data, fold, .. }: Training) -> Result<Validation<'_>> {
        if let Some(gauntlet) = &self.experiment.tuning_gauntlet {
            return Ok(Validation::Matches(gauntlet));
        }
        let (holdout, seed) = (self.experiment.tuning().holdout(), self.experiment.seed);
        let splits = fold.split.inner_splits(data, holdout, rng::derive(seed, "tuning"));
        let splits = splits.map_err(|error| error.context("cannot tune on the training set"))?;
        Ok(Validation::Folds(splits.into_iter().map(Fold::new).collect()))
    }

    fn cached_score(
        &self,
        point: &GridPoint,
        validation: &Validation,
        training: Training,
    ) -> Result<f64> {
        let key = trial_key(self.experiment, self.nth, point, self.fold)?;
        if let Some(score) = self.cache.get(&key, TRIAL).filter(|_| !self.force) {
            return Ok(score);
        }

        let spec = self.grid().model(point)?;
        let values = Value::from(self.grid().values(point));
        training.report(format!("tuning {} at {values}", spec.name))?;
        let context = Context { progress: &training.context.progress.silent(), ..training.context };
        let score = self.score(&spec, validation, Training { context, ..training })?;

        self.cache.entry(&key, TRIAL).try_put(&score);
        Ok(score)
    }

    fn score(&self, spec: &ModelSpec, validation: &Validation, training: Training) -> Result<f64> {
        let (catalog, progress) = (&self.environment.registry.catalog, training.context.progress);
        let fit = |fold: &Fold| {
            let training = Training { fold, ..training };
            rounds::fit(self.experiment, spec, training, None, catalog).map(|(fitted, _)| fitted)
        };

        let scores: Vec<f64> = match validation {
            Validation::Matches(gauntlet) => {
                let player = fit(training.fold)?.player(catalog, training.context)?;
                let strengths = gauntlet.play(player, progress)?.strengths;
                strengths.iter().map(|strength| strength.standing.score).collect()
            }
            Validation::Folds(folds) => {
                let needs_no_data = matches!(spec.kind.needs, Needs::Rules | Needs::Patterns);
                let shared = needs_no_data.then(|| fit(training.fold));
                let validate = |fold: &Fold| {
                    let fitted = shared.clone().unwrap_or_else(|| fit(fold))?;
                    let (data, split) = (training.data, &fold.split);
                    let tallies =
                        score::tally(&fitted, data, split, ScoredRows::TestRows, progress)?;
                    self.criterion(&tallies.test.score())
                };
                folds.iter().map(validate).collect::<Result<_>>()?
            }
        };
        Ok(stats::mean(&scores))
    }

    /// The part of a `score` that `tuning.by` names.
    fn criterion(&self, score: &Score) -> Result<f64> {
        let by_log_loss = self.experiment.tuning().by == TuningGoal::LogLoss;
        let value = if by_log_loss { score.log_loss } else { score.value };
        value.ok_or_else(|| {
            Error::new("a held-out part of the training set has too few rows to be scored")
                .help("use more games or rows, or fewer `tuning.folds`")
        })
    }
}
