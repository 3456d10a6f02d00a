//! One model of one experiment and seed: fitted, scored and played, each step at most once.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::cache::{Cache, Keys};
use super::environment::Environment;
use super::rounds;
use super::setup::Experiment;
use super::strength::Played;
use crate::dataset::{Data, Fold, Role, Split};
use crate::error::{Error, Result, ResultExt};
use crate::feature::{Catalog, Dropped};
use crate::model::{Exhibit, Fitted, ModelSpec, Needs, OURSELVES, Policy, Task, Training};
use crate::score::{Extent, Importance, Score, Tallies, write_predictions};
use crate::{disk, rng, score};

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
    main: Fold,
    folds: Vec<Fold>,
}

impl Prepared {
    pub(super) fn new(experiment: &Experiment, catalog: &Catalog) -> Result<Self> {
        let data = experiment.load(catalog)?;
        let mut splits = experiment.config().split.splits(&data, experiment.seed)?;
        let main = if splits.len() == 1 {
            splits.remove(0)
        } else {
            Split::whole(data.len(), Role::Train)
        };

        Ok(Self {
            task: experiment.task.on(&data),
            main: Fold::new(main),
            folds: splits.into_iter().map(Fold::new).collect(),
            data,
        })
    }
}

/// How a model did on its data.
#[derive(Serialize, Deserialize)]
pub(super) struct Assessment {
    pub(super) fitted_by: Option<String>,
    pub(super) train: Score,
    pub(super) test: Score,
    pub(super) importance: Vec<Importance>,
    pub(super) exhibits: Vec<Exhibit>,
    pub(super) classes: Vec<String>,
    pub(super) duplicates: usize,
    pub(super) dropped: Dropped,
}

pub(super) struct Job<'a> {
    pub(super) environment: Environment<'a>,
    pub(super) experiment: &'a Experiment,
    pub(super) spec: &'a ModelSpec,
    pub(super) keys: Keys,
    /// The name of its files in the report, without an ending.
    pub(super) stem: String,
    pub(super) predictions: bool,
}

impl Job<'_> {
    fn cache(&self) -> Cache {
        Cache(self.environment.cache())
    }

    /// Its scores, if they and the files that go with them are in the cache.
    pub(super) fn cached(&self) -> Option<Assessment> {
        let (cache, keys) = (self.cache(), &self.keys);
        let has_files = cache.path(&keys.model, MODEL).is_file()
            && (!self.predictions || cache.path(&keys.scores, PREDICTIONS).is_file());
        cache.get(&keys.scores, SCORES).filter(|_| has_files)
    }

    /// Whether nothing at all is left to compute.
    pub(super) fn is_finished(&self) -> bool {
        let has_played = |key: &String| self.cache().get::<Played>(key, PLAY).is_some();
        self.cached().is_some() && self.keys.play.as_ref().is_none_or(has_played)
    }

    /// Drops it from the cache.
    pub(super) fn forget(&self) {
        let Keys { model, scores, play } = &self.keys;
        for (key, what) in
            [(model, MODEL), (scores, SCORES)].into_iter().chain(play.iter().map(|key| (key, PLAY)))
        {
            let _ = std::fs::remove_file(self.cache().path(key, what));
        }
    }

    fn training<'a>(
        &'a self,
        Prepared { task, data, .. }: &'a Prepared,
        fold: &'a Fold,
    ) -> Training<'a> {
        let seed = rng::derive(self.experiment.seed, &self.spec.kind.name);
        Training { task, data, fold, seed, context: self.environment.context(task.game) }
    }

    fn saved(&self) -> Result<Arc<Fitted>> {
        self.environment.registry.load(&self.cache().path(&self.keys.model, MODEL))
    }

    /// The model that the report keeps.
    fn fitted(&self, prepared: &Prepared) -> Result<Arc<Fitted>> {
        if let Ok(saved) = self.saved() {
            return Ok(saved);
        }

        let (cache, key) = (self.cache(), &self.keys.model);
        let training = self.training(prepared, &prepared.main);
        let (fitted, curve) = rounds::fit(
            self.experiment,
            self.spec,
            training,
            self.experiment.opposition.as_ref(),
            &self.environment.registry.catalog,
        )?;

        if let Some(curve) = curve {
            cache.put(key, ROUNDS, &curve)?;
        }
        if let Some(log) = fitted.policy().and_then(Policy::log) {
            disk::write(&cache.path(key, LOG), log)?;
        }
        fitted.save(&cache.path(key, MODEL))?;
        Ok(fitted)
    }

    /// Fits and scores the model.
    pub(super) fn assess(&self, prepared: &Prepared) -> Result<(Assessment, Arc<Fitted>)> {
        let (fitted, data, progress) =
            (self.fitted(prepared)?, &prepared.data, self.environment.progress);
        let folds = if prepared.folds.is_empty() {
            std::slice::from_ref(&prepared.main)
        } else {
            &prepared.folds
        };
        let refits = !prepared.folds.is_empty() && self.spec.kind.needs != Needs::Rules;

        let (mut total, mut importance, mut fitted_by) =
            (Tallies::default(), Vec::new(), fitted.by.clone());
        for (nth, fold) in folds.iter().enumerate() {
            let model = if refits {
                Arc::new(self.spec.fit(self.training(prepared, fold))?)
            } else {
                fitted.clone()
            };
            if model.by != fitted_by {
                fitted_by = Some(OURSELVES.to_owned());
            }
            if nth == 0 && self.spec.kind.needs != Needs::Labels {
                importance =
                    score::importance(&model, data, &fold.split, self.experiment.seed, progress)?;
            }

            let Tallies { train, test, dropped } = score::tally(
                &model,
                data,
                &fold.split,
                Extent::all_rows(self.predictions),
                progress,
            )?;
            total.train.merge(train);
            total.test.merge(test);
            // Every fold drops the same decisions.
            total.dropped = dropped;
        }

        let cache = self.cache();
        if self.predictions {
            write_predictions(
                &cache.path(&self.keys.scores, PREDICTIONS),
                &total.test.predictions,
                &prepared.task,
            )?;
        }
        let by_round: Option<Exhibit> = cache.get(&self.keys.model, ROUNDS);
        let assessment = Assessment {
            fitted_by,
            train: total.train.score(),
            test: total.test.score(),
            importance,
            exhibits: by_round
                .into_iter()
                .chain(fitted.explain(data, &prepared.main.split))
                .collect(),
            classes: prepared.task.target.class_names(),
            duplicates: data.records().len().saturating_sub(data.group_count()),
            dropped: total.dropped,
        };
        cache.put(&self.keys.scores, SCORES, &assessment)?;
        Ok((assessment, fitted))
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
        let (catalog, context) =
            (&self.environment.registry.catalog, self.environment.context(task.game));
        // A model that reads no feature still does not play for an experiment that leaks.
        let played = match task.ensure_no_leak().and_then(|()| fitted.player(catalog, context)) {
            Ok(player) => opposition.meet(player, context.progress)?,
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
        let (Keys { model, scores, .. }, stem) = (&self.keys, &self.stem);
        let copy = |key: &str, what: &str, name: String| {
            let (from, to) = (self.cache().path(key, what), report.join(name));
            disk::write(&to, std::fs::read(&from).cannot("read", &from)?)?;
            Ok::<_, Error>(self.environment.relative(&to))
        };

        if self.cache().path(model, LOG).is_file() {
            copy(model, LOG, format!("models/{stem}.{LOG}"))?;
        }
        let predictions =
            self.predictions.then(|| copy(scores, PREDICTIONS, format!("predictions/{stem}.csv")));
        Ok((copy(model, MODEL, format!("models/{stem}.json"))?, predictions.transpose()?))
    }
}
