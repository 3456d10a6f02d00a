//! Scores a run's saved models on games that were not used to train or choose them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use fliplab_core::error::{Result, bail, check_range};
use fliplab_core::progress::Event;
use fliplab_core::text::{count, plural};
use fliplab_core::{disk, rng};
use fliplab_learn::dataset::Extractor;
use fliplab_learn::model::{BASELINE, FittedModel};
use fliplab_learn::score::{self, Overlap, Score, SeedScores, Tally};
use indexmap::IndexMap;

use super::files::GameFiles;
use super::state::Lab;
use crate::config::Config;
use crate::experiment::{
    Entry, FreshGames, Results, Summary, set_verdicts, summary_of, tally_held_out, winners,
};
use crate::report::{Confirmation, StoredRun};

const MAX_FRESH_GAMES: usize = 1_000_000_000;

/// What a run's models are tested on.
pub enum ConfirmOn {
    /// So many games of the run's own players; by default several times its test games.
    FreshGames(Option<usize>),
    Files(GameFiles),
}

/// What the models of one experiment are tested on.
enum TestSet<'a> {
    Fresh(FreshGames<'a>),
    Files(&'a GameFiles),
}

impl Results {
    /// Whether the run can be confirmed on fresh games, and so needs no files for that.
    #[doc(hidden)]
    pub fn has_fresh_games(&self) -> bool {
        self.experiments
            .iter()
            .all(|experiment| FreshGames::for_config(&experiment.settings).is_ok())
    }
}

impl Lab {
    /// `run` is a report, or the name of a config for its latest report.
    pub fn confirm(&self, run: &Path, on: &ConfirmOn) -> Result<Confirmation> {
        let run = self.latest_run(run)?;
        let (mut tested, mut summary, mut failures) = (Vec::new(), Vec::new(), Vec::new());
        let mut games = None;

        for experiment in &run.results.experiments {
            let test_set = match on {
                ConfirmOn::Files(files) => TestSet::Files(files),
                ConfirmOn::FreshGames(count) => {
                    let fresh = fresh_games(&experiment.settings, *count)?;
                    games = games.max(Some(fresh.count));
                    TestSet::Fresh(fresh)
                }
            };

            let entries = run.results.results.iter();
            let entries =
                Vec::from_iter(entries.filter(|entry| entry.experiment == experiment.name));
            let first = tested.len();
            for same_seed in entries.chunk_by(|a, b| a.seed == b.seed) {
                let (entries, models) = self.saved_models(&run, same_seed, &mut failures)?;
                let scores = match &test_set {
                    TestSet::Files(files) => {
                        self.scores_on_files(&models, files, &experiment.settings)
                    }
                    TestSet::Fresh(fresh) => {
                        self.scores_on_fresh(&models, fresh, &run, entries[0].seed)
                    }
                };
                let scores = scores.map_err(|error| error.context(&experiment.name))?;
                tested.extend(with_verdicts(&entries, scores));
            }
            summary.extend(summarise(&tested[first..]));
        }

        let results = tested.into_iter().map(|(entry, _)| entry).collect();
        let (report, winners) = (self.environment().relative(&run.folder), winners(&summary));
        Ok(Confirmation { report, games, results, summary, winners, failures, run: run.results })
    }

    /// Those of the `entries` whose model can be opened, and their models. The baseline is first.
    fn saved_models<'a>(
        &self,
        run: &StoredRun,
        entries: &[&'a Entry],
        failures: &mut Vec<String>,
    ) -> Result<(Vec<&'a Entry>, Vec<Arc<FittedModel>>)> {
        let mut opened = (Vec::new(), Vec::new());
        for &entry in entries {
            let file = entry.model_in(&run.folder);
            self.registry.sandbox.check(&file)?;
            match self.registry.load(&file).and_then(|model| model.check_inputs().map(|()| model)) {
                Ok(model) => opened.extend([(entry, model)]),
                Err(error) if entry.model == BASELINE => return Err(error),
                Err(error) => {
                    let failure = error.context(format!("{}, {}", entry.experiment, entry.model));
                    self.progress.send(Event::Failure(failure.to_string()));
                    failures.push(failure.to_string());
                }
            }
        }
        Ok(opened)
    }

    /// The games' seed is derived from the report's name. The run's variants thus share their
    /// games, and every other run gets different ones.
    fn scores_on_fresh(
        &self,
        models: &[Arc<FittedModel>],
        games: &FreshGames,
        run: &StoredRun,
        seed: u64,
    ) -> Result<Vec<Score>> {
        let task = &with_most_features(models).task;
        let context = self.environment().context(task.game);
        let encoder = task.encoder(&self.registry.catalog, task.game)?;
        let extractor = Extractor::new(Arc::new(encoder), &task.rows, context)?;

        self.progress.stage("Playing fresh games", games.count);
        let seed = rng::derive(seed, &disk::name_of(&run.results.report));
        games.scores(models, &extractor, seed, context)
    }

    fn scores_on_files(
        &self,
        models: &[Arc<FittedModel>],
        input: &GameFiles,
        config: &Config,
    ) -> Result<Vec<Score>> {
        self.progress.stage("Scoring", 0);
        let is_allowed = |file: &PathBuf| self.registry.sandbox.check(file);
        input.patterns.iter().try_for_each(is_allowed)?;
        let (mut reader, files) = input.open()?;
        files.iter().try_for_each(is_allowed)?;

        let content = |file: &Path| disk::digest_file(file).ok().filter(|_| file.is_file());
        if let Some(table) = config.table.as_ref().and_then(|table| content(&table.file))
            && files.iter().any(|file| content(file).as_ref() == Some(&table))
        {
            bail!("this is the table that the models were fitted and chosen on");
        }

        let data = self.data_for(&with_most_features(models).task, &files, &mut reader)?;
        data.notices().iter().for_each(|notice| self.progress.warn(notice.clone()));
        reader.skipped.warn(&self.progress);

        let trained_on = models.iter().filter_map(|model| model.usable_fingerprints(&data));
        let overlaps = trained_on.map(|seen| (seen.count_in(&data), seen.is_complete()));
        if let Some((known @ 1.., is_exact)) = overlaps.max() {
            let share = format!("{} of these {}", count(known), plural(data.len(), data.noun()));
            if !is_exact {
                bail!("the models were trained on about {share}, and cannot tell which");
            }
            self.progress.warn(format!("left out: the {share} that the models were trained on"));
        }

        let tallies = tally_held_out(models, &data, &self.progress)?;
        let scores = Vec::from_iter(tallies.into_iter().map(Tally::score));
        if scores[0].rows == 0 {
            bail!("the files give no row that the models were not trained on");
        }
        Ok(scores)
    }
}

fn fresh_games(config: &Config, count: Option<usize>) -> Result<FreshGames<'_>> {
    let mut games = FreshGames::for_config(config)?;
    games.count = count.unwrap_or(games.count);
    check_range("games", games.count, 2..=MAX_FRESH_GAMES).map(|()| games)
}

/// A model whose task lists the experiment's features. A model that reads no feature lists none.
fn with_most_features(models: &[Arc<FittedModel>]) -> &FittedModel {
    models.iter().max_by_key(|model| model.task.rows.features.len()).unwrap_or(&models[0])
}

/// The `entries` of one experiment and seed, with these new test `scores`.
fn with_verdicts(entries: &[&Entry], scores: Vec<Score>) -> Vec<(Entry, Score)> {
    let retested = |(&old, score): (&&Entry, Score)| {
        let old = old.clone();
        let entry = Entry {
            experiment: old.experiment,
            model: old.model,
            seed: old.seed,
            fit: old.fit,
            fitted_by: old.fitted_by,
            tuned: old.tuned,
            train: old.train,
            train_rows: old.train_rows,
            leaks: old.leaks,
            model_file: old.model_file,
            ..Entry::of_test(&score)
        };
        (entry, score)
    };
    let mut tested = Vec::from_iter(entries.iter().zip(scores).map(retested));
    set_verdicts(tested.iter_mut().map(|(entry, score)| (entry, &*score)).collect(), Overlap::None);
    tested
}

/// The means over the seeds of one experiment.
fn summarise(tested: &[(Entry, Score)]) -> Vec<Summary> {
    let mut models = IndexMap::<&str, (Vec<&Entry>, Vec<_>)>::new();
    for (entry, score) in tested {
        models.entry(&entry.model).or_default().extend([(entry, (entry.seed, score))]);
    }
    let of_seeds = |(entries, seeds)| (entries, SeedScores { overlap: Overlap::None, seeds });
    let (entries, scores): (Vec<Vec<&Entry>>, Vec<_>) = models.into_values().map(of_seeds).unzip();

    let tests = score::against_baseline(&scores);
    let all = entries.iter().zip(&scores).zip(tests);
    all.map(|((entries, scores), test)| summary_of(entries, scores, test)).collect()
}
