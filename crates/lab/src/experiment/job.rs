//! One model of one experiment and seed: tuned, fitted, scored and played, each step at most once.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fliplab_core::error::{Result, ResultExt};
use fliplab_core::feature::Dropped;
use fliplab_core::{disk, rng};
use fliplab_learn::dataset::Fold;
use fliplab_learn::model::{FLIPLAB, FittedModel, ModelSpec, Needs, Plot, Policy, Training};
use fliplab_learn::score;
use fliplab_learn::score::{
    GroupScore, Importance, KnownShare, Mistake, PerDecision, Score, ScoredRows, Tallies, Tally,
};
use serde::{Deserialize, Serialize};

use super::cache::Cache;
use super::cache_keys::CacheKeys;
use super::environment::Environment;
use super::prepared::PreparedData;
use super::rounds;
use super::setup::Experiment;
use super::strength::MatchResults;
use super::tuning::{Tuned, Tuner};

const MODEL: &str = "model.json";
const FIT: &str = "fit.json";
const CHECKPOINT: &str = "checkpoint.json";
const SCORES: &str = "scores.json";
const PREDICTIONS: &str = "predictions.csv";
const PLAY: &str = "play.json";
pub(super) const RETEST: &str = "retest.json";

/// What is cached of a fit beside its model file.
#[derive(Serialize, Deserialize)]
struct CachedFit {
    /// The hash of the model file.
    model: String,
    by_round: Option<Plot>,
    /// The training log, as CSV.
    log: Option<String>,
}

/// How a model did on its data.
#[derive(Serialize, Deserialize)]
pub(super) struct JobScores {
    /// The hashes of the model file and of any file of predictions.
    model: String,
    predictions: Option<String>,
    pub(super) fitted_by: Option<String>,
    pub(super) train: Score,
    pub(super) test: Score,
    /// The score on the test positions that are in no training game, if they are scored apart.
    pub(super) unseen: Score,
    pub(super) breakdown: Vec<GroupScore>,
    pub(super) tuned: Option<Tuned>,
    pub(super) leaks: Vec<String>,
    pub(super) known: Option<KnownShare>,
    pub(super) notices: Vec<String>,
    pub(super) importance: Vec<Importance>,
    pub(super) plots: Vec<Plot>,
    pub(super) mistakes: Vec<Mistake>,
    pub(super) is_unplayable: bool,
    pub(super) classes: Vec<String>,
    /// The number of games, positions or table rows.
    pub(super) size: usize,
    pub(super) duplicates: usize,
    pub(super) dropped: Dropped,
}

pub(super) struct Job<'a> {
    pub(super) environment: Environment<'a>,
    pub(super) experiment: &'a Experiment,
    /// The model's index in the experiment.
    pub(super) nth: usize,
    /// Before any tuning.
    pub(super) spec: &'a ModelSpec,
    pub(super) keys: CacheKeys,
    /// The name of the job's files in the report, without an extension.
    pub(super) stem: String,
    pub(super) predictions: bool,
    /// Whether to reuse nothing.
    pub(super) force: bool,
    /// Replaces the cache's folder if the job involves code without an identity.
    pub(super) scratch: Option<&'a Path>,
}

/// A model's tallies on the single split, or summed over the folds.
#[derive(Default)]
struct TestResults {
    tallies: Tallies,
    unseen: Tally,
    importance: Vec<Importance>,
    /// The crates that fitted the models of the folds.
    fitted_by: Vec<Option<String>>,
}

impl Job<'_> {
    pub(super) fn cache(&self) -> Cache {
        let shared = self.environment.cache();
        Cache { folder: self.scratch.map_or(shared.folder, Into::into), ..shared }
    }

    /// The cached fit, if its model file is intact.
    fn cached_fit(&self) -> Option<CachedFit> {
        let (cache, key) = (self.cache(), &self.keys.model);
        cache.get(key, FIT).filter(|fit: &CachedFit| cache.holds(key, MODEL, &fit.model))
    }

    /// The cached scores, if the files that go with them are intact too.
    pub(super) fn cached(&self) -> Option<JobScores> {
        let (cache, key) = (self.cache(), &self.keys.scores);
        let scores: JobScores = cache.get(key, SCORES)?;

        let is_valid = |hash: &String| cache.holds(key, PREDICTIONS, hash);
        let has_predictions =
            !self.predictions || scores.predictions.as_ref().is_some_and(is_valid);
        let is_complete = has_predictions && self.cached_fit()?.model == scores.model;
        // A foreign model's file may not load, and then it must be fitted again to play.
        (is_complete && (self.has_played() || self.saved().is_ok())).then_some(scores)
    }

    fn has_played(&self) -> bool {
        let is_cached = |key: &String| self.cache().get::<MatchResults>(key, PLAY).is_some();
        self.keys.play.as_ref().is_none_or(is_cached)
    }

    /// Whether nothing at all is left to compute.
    pub(super) fn is_finished(&self) -> bool {
        self.has_played() && self.cached().is_some()
    }

    /// The number of trials. Tuning is repeated within each fold.
    pub(super) fn trial_count(&self) -> usize {
        let is_tuned = self.experiment.models()[self.nth].is_tuned();
        let tunings = 1 + self.experiment.config().split.folds.unwrap_or(0);
        if is_tuned { tunings * self.experiment.trials[self.nth].len() } else { 0 }
    }

    /// Removes all of the job's work from the cache.
    pub(super) fn evict(&self) {
        let CacheKeys { model, scores, play } = &self.keys;
        let entries = [(model, FIT), (model, CHECKPOINT), (scores, SCORES), (scores, RETEST)];
        for (key, what) in entries.into_iter().chain(play.iter().map(|key| (key, PLAY))) {
            self.cache().entry(key, what).remove();
        }
        if self.nth == 0 {
            self.evict_ceiling();
        }
    }

    /// Removes only the fit.
    pub(super) fn evict_fit(&self) {
        self.cache().entry(&self.keys.model, FIT).remove();
    }

    fn training<'a>(&'a self, prepared: &'a PreparedData, fold: &'a Fold) -> Training<'a> {
        let PreparedData { task, data, .. } = prepared;
        let seed = rng::derive(self.experiment.seed, &self.spec.kind.name);
        let context = self.environment.context(task.game);
        Training { task, data, fold, seed, context, checkpoint: None }
    }

    fn saved(&self) -> Result<Arc<FittedModel>> {
        self.environment.registry.load(&self.cache().path(&self.keys.model, MODEL))
    }

    /// Tunes the model within one `fold`, or else on all training games.
    fn choose(
        &self,
        training: Training,
        fold: Option<usize>,
    ) -> Result<(ModelSpec, Option<Tuned>)> {
        let Self { environment, experiment, nth, force, .. } = *self;
        Tuner { environment, cache: &self.cache(), experiment, nth, fold, force }.choose(training)
    }

    /// The model that the report keeps.
    fn fitted(
        &self,
        prepared: &PreparedData,
        spec: &ModelSpec,
    ) -> Result<(Arc<FittedModel>, CachedFit)> {
        if let Some(fit) = self.cached_fit()
            && let Ok(saved) = self.saved()
        {
            return Ok((saved, fit));
        }

        let (cache, key) = (self.cache(), &self.keys.model);
        let checkpoint = cache.entry(key, CHECKPOINT);
        let training =
            Training { checkpoint: Some(&checkpoint), ..self.training(prepared, &prepared.main) };
        let gauntlet = self.experiment.gauntlet.as_ref();
        let catalog = &self.environment.registry.catalog;
        let (fitted, by_round) = rounds::fit(self.experiment, spec, training, gauntlet, catalog)?;

        let file = cache.path(key, MODEL);
        fitted.save(&file)?;
        let log = fitted.policy().and_then(Policy::log);
        let fit = CachedFit { model: disk::digest_file(&file)?, by_round, log };
        cache.entry(key, FIT).put(&fit)?;
        checkpoint.remove();
        Ok((fitted, fit))
    }

    /// The model of a finished job. A foreign model's file may not load, and it is fitted again.
    pub(super) fn model(&self) -> Result<Arc<FittedModel>> {
        self.saved().or_else(|_| {
            let prepared = &PreparedData::new(self.experiment, self.environment, false)?;
            let training = self.training(prepared, &prepared.main);
            let (spec, _) = self.choose(training, None)?;
            let catalog = &self.environment.registry.catalog;
            Ok(rounds::fit(self.experiment, &spec, training, None, catalog)?.0)
        })
    }

    /// Tunes, fits and scores the model.
    pub(super) fn fit_and_score(
        &self,
        prepared: &PreparedData,
    ) -> Result<(JobScores, Arc<FittedModel>)> {
        let (spec, tuned) = self.choose(self.training(prepared, &prepared.main), None)?;
        let (fitted, CachedFit { model, by_round, .. }) = self.fitted(prepared, &spec)?;
        let refit = |nth: usize| {
            let fold = Fold::new(prepared.folds[nth].clone());
            let training = self.training(prepared, &fold);
            self.choose(training, Some(nth))?.0.fit(training).map(Arc::new)
        };

        // A baseline is not refitted: the other folds' majority class is rarer in the holdout.
        let (has_folds, needs) = (!prepared.folds.is_empty(), self.spec.kind.needs);
        let refits = has_folds && (needs.learns_from_data() || tuned.is_some());
        let TestResults { tallies, unseen, importance, fitted_by } =
            self.test(prepared, |nth| if refits { refit(nth) } else { Ok(fitted.clone()) })?;

        let (cache, data) = (self.cache(), &prepared.data);
        let predictions = self.predictions.then(|| {
            let path = cache.path(&self.keys.scores, PREDICTIONS);
            tallies.test.predictions.write(&path, &prepared.task)?;
            disk::digest_file(&path)
        });
        let by_one_crate = fitted_by.iter().all(|by| *by == fitted.fitted_by);
        let fitted_by = if by_one_crate { fitted.fitted_by.clone() } else { Some(FLIPLAB.into()) };

        let catalog = &self.environment.registry.catalog;
        let mistakes = match needs {
            Needs::Labels => Vec::new(),
            _ => tallies.test.worst.mistakes(data, &prepared.task)?,
        };

        let breakdown =
            prepared.groups.scores(data, &tallies.test, self.experiment.config().overlap(1))?;
        let scores = JobScores {
            model,
            predictions: predictions.transpose()?,
            fitted_by,
            train: tallies.train.score(),
            test: tallies.test.score(),
            unseen: unseen.score(),
            breakdown,
            tuned,
            leaks: prepared.leaks.clone(),
            known: prepared.known,
            notices: data.notices().to_vec(),
            importance,
            plots: by_round.into_iter().chain(fitted.explain(data, &prepared.main.split)).collect(),
            mistakes,
            is_unplayable: fitted.task.encoder_for_play(catalog, fitted.task.game).is_err(),
            classes: prepared.task.target.class_names(),
            size: data.len(),
            duplicates: data.duplicates(),
            dropped: tallies.dropped,
        };
        // A cancelled step above may have left gaps, which must not be cached.
        self.environment.progress.check()?;
        cache.entry(&self.keys.scores, SCORES).try_put(&scores);
        Ok((scores, fitted))
    }

    /// Scores each fold, or the single split. `model` returns the model for a fold's index.
    fn test(
        &self,
        prepared: &PreparedData,
        model: impl Fn(usize) -> Result<Arc<FittedModel>>,
    ) -> Result<TestResults> {
        let PreparedData { data, main, folds, groups, .. } = prepared;
        let folds = if folds.is_empty() { std::slice::from_ref(&main.split) } else { folds };
        let rows = ScoredRows::AllRows(PerDecision {
            predictions: self.predictions,
            credits: !groups.is_empty(),
        });
        let progress = self.environment.progress;

        let mut tested = TestResults::default();
        for (nth, split) in folds.iter().enumerate() {
            let model = model(nth)?;
            if nth == 0 && self.spec.kind.needs != Needs::Labels {
                tested.importance =
                    score::importance(&model, data, split, self.experiment.seed, progress)?;
            }

            let tallies = score::tally(&model, data, split, rows, progress)?;
            tested.tallies.train.merge(tallies.train);
            tested.tallies.test.merge(tallies.test);
            // Every fold drops the same decisions.
            tested.tallies.dropped = tallies.dropped;
            tested.fitted_by.push(model.fitted_by.clone());

            if let Some(rows) = prepared.unseen.as_ref().map(ScoredRows::Unseen) {
                tested.unseen.merge(score::tally(&model, data, split, rows, progress)?.test);
            }
        }
        Ok(tested)
    }

    /// Plays the model's matches. Without `fitted`, the model is read from the cache.
    pub(super) fn play(&self, fitted: Option<Arc<FittedModel>>) -> Result<MatchResults> {
        let (Some(key), Some(gauntlet)) = (&self.keys.play, &self.experiment.gauntlet) else {
            return Ok(MatchResults::default());
        };
        if let Some(played) = self.cache().get(key, PLAY) {
            return Ok(played);
        }

        let (fitted, task) = (fitted.map_or_else(|| self.saved(), Ok)?, &self.experiment.task);
        let catalog = &self.environment.registry.catalog;
        let context = self.environment.context(task.game);

        // No model plays if the experiment leaks, not even one that reads no feature.
        let player = task.ensure_no_leak().and_then(|()| fitted.player(catalog, context));
        let mut played = match player {
            Ok(player) => gauntlet.play_and_rate(player, context.progress)?,
            Err(why) => MatchResults { refusal: Some(why.cause().into()), ..Default::default() },
        };

        let needs_engine = context.needs_engine(|context| fitted.player(catalog, context));
        played.strengths.iter_mut().for_each(|strength| strength.repeatable &= !needs_engine);

        // Work that was cancelled can look like a refusal.
        context.progress.check()?;
        // An outside engine can change while its command stays the same.
        if !needs_engine && played.strengths.iter().all(|strength| strength.repeatable) {
            self.cache().entry(key, PLAY).try_put(&played);
        }
        Ok(played)
    }

    /// The paths in a `report` of the model file and, if requested, of the predictions.
    pub(super) fn files(&self, report: &Path) -> (PathBuf, Option<PathBuf>) {
        let file =
            |folder: &str, ending: &str| report.join(format!("{folder}/{}.{ending}", self.stem));
        (file("models", "json"), self.predictions.then(|| file("predictions", "csv")))
    }

    /// Copies the model, its training log and its predictions from the cache.
    pub(super) fn copy_to_report(&self, report: &Path) -> Result<()> {
        let (cache, (model, predictions)) = (self.cache(), self.files(report));
        let copy = |from: PathBuf, to: &Path| {
            let mut file = File::open(&from).cannot("read", &from)?;
            disk::write_with(to, |out| Ok(io::copy(&mut file, out)?)).map(drop)
        };

        if let Some(CachedFit { log: Some(log), .. }) = cache.get(&self.keys.model, FIT) {
            disk::write(&model.with_extension("generations.csv"), log)?;
        }
        if let Some(predictions) = predictions {
            copy(cache.path(&self.keys.scores, PREDICTIONS), &predictions)?;
        }
        copy(cache.path(&self.keys.model, MODEL), &model)
    }
}
