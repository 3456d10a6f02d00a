//! One model of one experiment and seed: fitted, scored and played, each step at most once.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Workspace;
use super::cache::{Cache, Keys};
use super::setup::Experiment;
use super::strength::Played;
use crate::dataset::{Data, Dropped, Role, Split};
use crate::error::{Result, ResultExt};
use crate::learn::{Exhibit, Fitted, Importance, ModelSpec, Needs, Samples, Score, Tally, Task, Training};
use crate::{disk, rng};

const MODEL: &str = "model.json";
const ROUNDS: &str = "rounds.json";
const LOG: &str = "generations.csv";
const SCORES: &str = "scores.json";
const PREDICTIONS: &str = "predictions.csv";
const PLAY: &str = "play.json";

/// An experiment's data, split and ready for all of its models.
pub(super) struct Prepared {
    data: Data,
    task: Task,
    /// What the saved model is fitted on: the one split, or with folds everything.
    main: Division,
    folds: Vec<Division>,
}

/// A split, with its training rows where the data has rows.
struct Division {
    split: Split,
    samples: Option<Samples>,
}

impl Prepared {
    pub(super) fn new(workspace: &Workspace, experiment: &Experiment) -> Result<Self> {
        let data = experiment.load(&workspace.registry)?;
        let mut splits = experiment.config.split.splits(&data, experiment.seed)?;
        let main = if splits.len() == 1 { splits.remove(0) } else { Split::whole(data.groups.len(), Role::Train) };
        let with_samples = |split: Split| Division { samples: Samples::of(&data, &split), split };
        Ok(Self {
            task: experiment.task.on(&data),
            main: with_samples(main),
            folds: splits.into_iter().map(with_samples).collect(),
            data,
        })
    }
}

/// How a model did on its data.
#[derive(Serialize, Deserialize)]
pub(super) struct Assessment {
    pub(super) train: Score,
    pub(super) test: Score,
    pub(super) importance: Vec<Importance>,
    pub(super) exhibits: Vec<Exhibit>,
    pub(super) classes: Vec<String>,
    pub(super) duplicates: usize,
    pub(super) dropped: Dropped,
}

pub(super) struct Job<'a> {
    pub(super) workspace: &'a Workspace,
    pub(super) experiment: &'a Experiment,
    pub(super) spec: &'a ModelSpec,
    pub(super) keys: Keys,
    /// The name of its files in the report, without an ending.
    pub(super) stem: String,
    pub(super) predictions: bool,
}

impl Job<'_> {
    fn cache(&self) -> Cache {
        Cache::of(self.workspace)
    }

    /// Its scores, if they and the files that go with them are in the cache.
    pub(super) fn cached(&self) -> Option<Assessment> {
        let (cache, keys) = (self.cache(), &self.keys);
        let whole = cache.path(&keys.model, MODEL).is_file()
            && (!self.predictions || cache.path(&keys.scores, PREDICTIONS).is_file());
        cache.get(&keys.scores, SCORES).filter(|_| whole)
    }

    /// Whether nothing at all is left to compute.
    pub(super) fn is_finished(&self) -> bool {
        self.cached().is_some()
            && self.keys.play.as_ref().is_none_or(|key| self.cache().get::<Played>(key, PLAY).is_some())
    }

    /// Drops it from the cache.
    pub(super) fn forget(&self) {
        let Keys { model, scores, play } = &self.keys;
        for (key, what) in [(model, MODEL), (scores, SCORES)].into_iter().chain(play.as_ref().map(|key| (key, PLAY))) {
            let _ = std::fs::remove_file(self.cache().path(key, what));
        }
    }

    fn training<'a>(&'a self, prepared: &'a Prepared, Division { split, samples }: &'a Division) -> Training<'a> {
        let (task, progress) = (&prepared.task, &self.workspace.progress);
        let seed = rng::derive(self.experiment.seed, self.spec.kind.name);
        Training {
            task,
            data: &prepared.data,
            split,
            samples: samples.as_ref(),
            seed,
            context: self.workspace.context(task.game),
            progress,
        }
    }

    fn saved(&self) -> Result<Arc<Fitted>> {
        Fitted::load(&self.cache().path(&self.keys.model, MODEL), &self.workspace.registry).map(Arc::new)
    }

    fn fitted(&self, prepared: &Prepared) -> Result<Arc<Fitted>> {
        if let Ok(saved) = self.saved() {
            return Ok(saved);
        }
        let (cache, key, training) = (self.cache(), &self.keys.model, self.training(prepared, &prepared.main));
        let mut fitted = Arc::new(self.spec.fit(training)?);
        if let Some(rounds) = self.experiment.rounds_of(self.spec) {
            let curve;
            (fitted, curve) = self.more_rounds(rounds, fitted, training)?;
            cache.put(key, ROUNDS, &curve)?;
        }
        if let Some(log) = fitted.log() {
            disk::write(&cache.path(key, LOG), log)?;
        }
        fitted.save(&cache.path(key, MODEL))?;
        Ok(fitted)
    }

    /// Fits and scores the model.
    pub(super) fn assess(&self, prepared: &Prepared) -> Result<(Assessment, Arc<Fitted>)> {
        let (fitted, data, cache) = (self.fitted(prepared)?, &prepared.data, self.cache());
        let (mut train, mut test, mut importance) = (Tally::default(), Tally::default(), None);
        for part in if prepared.folds.is_empty() { std::slice::from_ref(&prepared.main) } else { &prepared.folds } {
            let refit = !prepared.folds.is_empty() && self.spec.kind.needs != Needs::Rules;
            let model = if refit { Arc::new(self.spec.fit(self.training(prepared, part))?) } else { fitted.clone() };
            let [on_train, on_test] = model.tally(data, &part.split, self.predictions)?;
            // Every fold drops the same decisions.
            train.dropped = Dropped::default();
            train.merge(on_train);
            test.merge(on_test);
            if importance.is_none() && self.spec.kind.needs != Needs::Labels {
                importance = Some(model.importance(data, &part.split, self.experiment.seed)?);
            }
        }
        if self.predictions {
            test.write_predictions(&cache.path(&self.keys.scores, PREDICTIONS))?;
        }
        let rounds: Option<Exhibit> = cache.get(&self.keys.model, ROUNDS).flatten();
        let assessment = Assessment {
            dropped: if data.rows.is_some() { &data.dropped } else { &train.dropped }.clone(),
            train: train.score(),
            test: test.score(),
            importance: importance.unwrap_or_default(),
            exhibits: rounds.into_iter().chain(fitted.explain(data, &prepared.main.split)).collect(),
            classes: prepared.task.classes.clone(),
            duplicates: data.games.len().saturating_sub(data.group_count()),
        };
        cache.put(&self.keys.scores, SCORES, &assessment).map(|()| (assessment, fitted))
    }

    /// Plays the model, which is read from the cache unless it is at hand.
    pub(super) fn play(&self, fitted: Option<Arc<Fitted>>) -> Result<Played> {
        let (Some(key), Some(opposition)) = (&self.keys.play, &self.experiment.opposition) else {
            return Ok(Played::default());
        };
        if let Some(played) = self.cache().get(key, PLAY) {
            return Ok(played);
        }
        let (fitted, task) = (fitted.map_or_else(|| self.saved(), Ok)?, &self.experiment.task);
        // A model that reads no feature still does not play for an experiment that leaks.
        let player = task
            .ensure_no_leak()
            .and_then(|()| fitted.player(&self.workspace.registry.catalog, self.workspace.context(task.game)));
        let played = match player {
            Ok(player) => opposition.meet(player)?,
            Err(why) => Played { refusal: Some(why.cause().to_owned()), ..Played::default() },
        };
        // An outside engine can change behind its command.
        if played.strengths.iter().all(|strength| strength.repeatable) {
            self.cache().put(key, PLAY, &played)?;
        }
        Ok(played)
    }

    /// Copies its files into the report. Returns the model's and, if asked for, the predictions'.
    pub(super) fn deliver(&self, report: &Path) -> Result<(PathBuf, Option<PathBuf>)> {
        let copy = |key: &str, what: &str, to: PathBuf| {
            let from = self.cache().path(key, what);
            disk::write(&to, std::fs::read(&from).cannot("read", &from)?).map(|()| self.workspace.relative(&to))
        };
        let (models, stem) = (report.join("models"), &self.stem);
        if self.cache().path(&self.keys.model, LOG).is_file() {
            copy(&self.keys.model, LOG, models.join(format!("{stem}.{LOG}")))?;
        }
        let predictions = self
            .predictions
            .then(|| copy(&self.keys.scores, PREDICTIONS, report.join(format!("predictions/{stem}.csv"))));
        Ok((copy(&self.keys.model, MODEL, models.join(format!("{stem}.json")))?, predictions.transpose()?))
    }
}
