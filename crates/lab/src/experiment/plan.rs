//! The experiments of a config, all checked before any work starts, and the datasets that they
//! need.

use std::collections::HashSet;
use std::path::Path;

use fliplab_core::disk;
use fliplab_core::error::{Error, Result};
use fliplab_core::memory::MemoryBudget;
use fliplab_core::progress::Progress;
use fliplab_learn::dataset::{Dataset, Shard, Size, Store};
use fliplab_learn::model::{ModelGrid, ModelSpec};
use indexmap::IndexMap;
use serde::Serialize;

use super::cache_keys::CacheKeys;
use super::environment::Environment;
use super::job::Job;
use super::setup::Experiment;
use super::unidentified::Unidentified;
use crate::config::{self, Request, Study, SweepPoint};

pub struct Plan {
    pub(super) study: Study,
    /// Ordered by point, and then by seed.
    pub(crate) experiments: Vec<Experiment>,
    pub(super) request: Request,
    unidentified: Unidentified,
}

/// A fit of a dry run or of a shard, and whether the cache had it before any work.
#[derive(Serialize)]
pub struct PlannedFit {
    pub experiment: String,
    pub model: String,
    pub seed: u64,
    pub cached: bool,
}

impl PlannedFit {
    pub(super) fn of(job: &Job) -> Self {
        Self {
            experiment: job.experiment.point.name.clone(),
            model: job.spec.name.clone(),
            seed: job.experiment.seed,
            cached: !job.force && job.is_finished(),
        }
    }
}

impl Plan {
    pub(crate) fn new(request: &Request, environment: Environment) -> Result<Self> {
        let study = config::expand(request, environment.registry, environment.progress)?;
        let unidentified = Unidentified::new(&request.unidentified)?;

        let mut experiments = Vec::new();
        for point in &study.points {
            environment.progress.check()?;
            let seeds = Experiment::all_of(point, environment, &unidentified);
            experiments.extend(seeds.map_err(|error| point.locate(error))?);
        }

        Ok(Self { study, experiments, request: request.clone(), unidentified })
    }

    pub fn name(&self) -> &str {
        &self.study.name
    }

    /// Equal for two plans that would do the same work, on files with the same content.
    pub fn id(&self) -> String {
        let of = |experiment: &Experiment| disk::digest(&experiment.hashed.config);
        disk::digest(&Vec::from_iter(self.experiments.iter().map(of)))
    }

    /// The plan's single experiment, for commands that work on one dataset.
    pub(crate) fn only_experiment(&self) -> Result<&Experiment> {
        let [experiment] = &self.experiments[..] else {
            let count = self.experiments.len();
            let cause = format!("a dataset is of one experiment and seed, and this has {count}");
            let help = "choose a variant with `only`, and set `sweep=false` and `seeds=1`";
            return Err(Error::new(cause).help(help));
        };
        Ok(experiment)
    }

    /// Refuses a plan that would not fit in memory. Tables and positions are checked as they are
    /// read.
    pub(crate) fn ensure_memory(&self) -> Result<()> {
        let budget = MemoryBudget::measure();
        // Most runs fit so easily that a quick sample shows it.
        let estimate = self.bytes(Size::QUICK_SAMPLE)?;
        if estimate == 0.0 || budget.fits(2.0 * estimate) {
            return Ok(());
        }
        budget.ensure(self.bytes(Size::FULL_SAMPLE)?, "this run")
    }

    /// The estimated peak memory; `None` if it depends on a table or on positions.
    pub fn peak(&self) -> Result<Option<f64>> {
        if self.experiments.iter().any(|experiment| experiment.dataset().is_none()) {
            return Ok(None);
        }
        Ok(Some(MemoryBudget::measure().peak(self.bytes(Size::FULL_SAMPLE)?)))
    }

    /// Estimates the peak. Datasets are made first, and then one experiment is loaded at a time.
    /// The first seed of each point stands for all.
    fn bytes(&self, sample_games: usize) -> Result<f64> {
        let (mut peak, mut kept) = (0.0, 0.0);
        for (point, family) in datasets_by_games(&self.experiments) {
            if family[0].recipe.seed.is_none_or(|seed| seed == point.settings.config.seed) {
                peak = Dataset::bytes_to_make(&family)?.max(peak);
            }
        }

        let mut by_rows = IndexMap::<String, Vec<&Experiment>>::new();
        for first in self.experiments.iter().filter(|first| first.seed == first.config().seed) {
            by_rows.entry(first.rows_id()).or_default().push(first);
        }
        for same_rows in by_rows.values() {
            let Some((dataset, extractor)) = same_rows[0].extraction() else { continue };
            let (sample, games) = dataset.sample(extractor, sample_games)?;
            for experiment in same_rows {
                peak = experiment.peak_bytes(&sample, games, self.request.predictions)?.max(peak);
                kept += experiment.kept_bytes(games);
            }
        }
        Ok(peak + kept)
    }

    /// Makes the missing parts of all the datasets, or one shard of those parts.
    pub(crate) fn make_datasets(&self, shard: Option<Shard>, progress: &Progress) -> Result<()> {
        let store = Store { force: self.request.force, shard, progress };
        make_datasets(&Vec::from_iter(&self.experiments), &store)?;

        if shard.is_none() {
            let datasets = self.experiments.iter().flat_map(Experiment::datasets);
            datasets.for_each(Dataset::remove_stale_temp_files);
        }
        Ok(())
    }

    /// The jobs of each experiment, the baseline's first.
    pub(super) fn jobs<'a>(&'a self, environment: Environment<'a>) -> Vec<Vec<Job<'a>>> {
        let (mut all, mut taken) = (Vec::new(), HashSet::new());
        for experiment in &self.experiments {
            let context = environment.context(experiment.task.game);
            let unidentified = &self.unidentified;
            let is_in_all = unidentified.plays_in(&experiment.point.settings)
                || experiment.encoders().any(|encoder| unidentified.is_feature_of(encoder));

            let job = |(nth, grid): (usize, &'a ModelGrid)| Job {
                environment,
                experiment,
                nth,
                spec: &grid.first,
                keys: CacheKeys::new(experiment, nth),
                stem: unique(stem(experiment, &grid.first), &mut taken),
                predictions: self.request.predictions,
                scratch: unidentified.scratch(is_in_all || unidentified.has(&grid.first.name)),
                force: self.request.force || experiment.fits_with_engine(nth, context),
            };
            all.push(experiment.models().iter().enumerate().map(job).collect());
        }
        all
    }

    /// The jobs that belong to the `shard`, of each experiment that has any.
    pub(super) fn jobs_in<'a>(
        &'a self,
        shard: Option<Shard>,
        environment: Environment<'a>,
    ) -> Vec<Vec<Job<'a>>> {
        let (mut all, experiments) = (self.jobs(environment), self.experiments.len());
        for (nth, jobs) in all.iter_mut().enumerate() {
            jobs.retain(|job| shard.is_none_or(|shard| shard.has_fit(nth, experiments, job.nth)));
        }
        all.retain(|jobs| !jobs.is_empty());
        all
    }

    pub(crate) fn dry_run(
        &self,
        shard: Option<Shard>,
        environment: Environment,
    ) -> Vec<PlannedFit> {
        self.jobs_in(shard, environment).iter().flatten().map(PlannedFit::of).collect()
    }
}

/// Makes the missing parts of the experiments' datasets. Games that several share are played once.
pub(super) fn make_datasets(experiments: &[&Experiment], store: &Store) -> Result<()> {
    let extractions = || experiments.iter().filter_map(|experiment| experiment.extraction());
    extractions().try_for_each(|(dataset, rows)| store.delete_move_values(dataset, rows))?;

    for (point, family) in datasets_by_games(experiments.iter().copied()) {
        // A setting may turn out to be wrong only in the course of the work.
        let locate =
            |error: Error| if error.key_path().is_empty() { error } else { point.locate(error) };
        store.make(&family).map_err(locate)?;
    }
    extractions().try_for_each(|(dataset, rows)| store.make_move_values(dataset, rows))
}

/// The datasets, grouped by their games, each group with the first point that uses it.
fn datasets_by_games<'a>(
    experiments: impl IntoIterator<Item = &'a Experiment>,
) -> Vec<(&'a SweepPoint, Vec<&'a Dataset>)> {
    let mut families = IndexMap::<&Path, (&SweepPoint, IndexMap<&Path, &Dataset>)>::new();
    for experiment in experiments {
        for dataset in experiment.datasets() {
            let empty = (&*experiment.point, IndexMap::new());
            let (_, family) = families.entry(&dataset.games_folder).or_insert(empty);
            family.insert(&dataset.folder, dataset);
        }
    }
    families.into_values().map(|(point, all)| (point, all.into_values().collect())).collect()
}

/// `[EXPERIMENT.]MODEL[.seedN]`
fn stem(experiment: &Experiment, spec: &ModelSpec) -> String {
    let point = &experiment.point;
    let parts = [
        (point.variant.is_some() || !point.sweep.is_empty()).then(|| disk::slug(&point.name)),
        Some(disk::slug(&spec.name)),
        (experiment.config().seeds > 1).then(|| format!("seed{}", experiment.seed)),
    ];
    let stem = Vec::from_iter(parts.into_iter().flatten()).join(".");
    if is_windows_device(&stem) { format!("_{stem}") } else { stem }
}

/// Windows keeps a few names for devices, whatever follows their first dot.
fn is_windows_device(file_name: &str) -> bool {
    let first = file_name.split('.').next().unwrap_or_default().to_lowercase();
    let is_numbered = matches!(first.as_bytes(), [_, _, _, b'0'..=b'9']);
    ["aux", "con", "nul", "prn"].contains(&&*first)
        || is_numbered && ["com", "lpt"].contains(&&first[..3])
}

/// Appends a number to a name that is `taken`, ignoring case as some file systems do.
fn unique(name: String, taken: &mut HashSet<String>) -> String {
    let numbered = (2..).map(|number| format!("{name}-{number}"));
    let mut names = std::iter::once(name.clone()).chain(numbered);
    names.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default()
}
