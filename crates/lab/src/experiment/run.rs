//! Runs a plan. One experiment's data is in memory at a time, and its jobs run in parallel.

use fliplab_core::disk::{self, FORMAT};
use fliplab_core::error::{Error, ErrorKind, Result};
use fliplab_core::progress::{Event, Progress};
use fliplab_learn::dataset::{Dataset, Manifest};
use fliplab_learn::score::{self, Leak};
use rayon::prelude::*;

use super::ceiling::{self, Ceilings};
use super::environment::Environment;
use super::folder::ReportFolder;
use super::job::{Job, JobScores};
use super::plan::Plan;
use super::prepared::PreparedData;
use super::results::{Entry, ExperimentInfo, Results};
use super::strength::MatchResults;
use super::summary::{self, FinishedJob};
use super::warnings::warnings;
use super::winners;

impl Plan {
    /// Makes the datasets and the fits, and writes the report's config and models.
    pub(crate) fn run(&self, environment: Environment) -> Result<Results> {
        self.make_datasets(None, environment.progress)?;

        let jobs = self.jobs(environment);
        let all_jobs = Vec::from_iter(jobs.iter().flatten());
        let folder = ReportFolder::new(&self.study.name, &all_jobs, environment);
        folder.ensure_not_newer(&all_jobs)?;

        let refits = all_jobs.iter().filter(|job| self.request.refits.contains(&job.spec.name));
        all_jobs.iter().filter(|job| job.force).for_each(|job| job.evict());
        refits.for_each(|job| job.evict_fit());
        let config = self.study.to_toml()?;

        start_fitting(all_jobs, environment.progress);
        let mut outcome = Outcome::default();
        for jobs in &jobs {
            outcome.add_experiment(jobs);
            environment.progress.check()?;
        }
        let Outcome { mut done, failures, ceilings } = outcome;
        if done.is_empty() {
            return Err(nothing_fitted(&failures[0], environment.progress));
        }
        let mut failures = Vec::from_iter(failures.iter().map(Error::to_string));

        summary::share_leaks(&mut done);
        let too_good = ceiling::exceeded_by(&done, &ceilings);
        for done in done.iter_mut().filter(|done| too_good.contains(&done.entry.experiment)) {
            done.entry.leaks.push(Leak::AboveCeiling.name().into());
        }

        let experiments = summary::by_experiment(&done);
        let (mut summary, comparisons) = summary::summarise(&experiments);
        let (untested, causes): (Vec<_>, Vec<_>) =
            winners::retest(&mut summary, &experiments)?.into_iter().unzip();
        let mut winners = winners::winners(&summary);
        winners.retain(|winner| !untested.contains(winner));
        failures.extend(causes);

        // Work so far went only to the cache, so a killed run leaves no partial report.
        let report = folder.for_outcome(&done, !failures.is_empty())?;
        disk::write(&report.join("config.toml"), config)?;
        let tests = done.iter().map(|done| &done.scores.test);
        score::write_by_game(&report.join(Results::BY_GAME), tests)?;
        done.par_iter_mut().try_for_each(|FinishedJob { job, entry, .. }| {
            let (model, predictions) = job.files(&report);
            entry.model_file = environment.relative(&model);
            entry.predictions_file = predictions.map(|file| environment.relative(&file));
            job.copy_to_report(&report)
        })?;

        let warnings = warnings(&done);
        warnings.iter().for_each(|warning| environment.progress.warn(warning.clone()));

        let by_point = done.chunk_by(|a, b| a.entry.experiment == b.entry.experiment);
        let info = |done: &[FinishedJob]| experiment_info(&done[0], &ceilings);
        Ok(Results {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION").into(),
            name: self.study.name.clone(),
            about: self.study.about.clone(),
            report: environment.relative(&report),
            experiments: by_point.map(info).collect::<Result<_>>()?,
            results: done.into_iter().map(|done| done.entry).collect(),
            winners,
            warnings: [self.study.warnings.clone(), warnings].concat(),
            summary,
            comparisons,
            failures,
        })
    }
}

pub(super) fn start_fitting<'a>(jobs: impl IntoIterator<Item = &'a Job<'a>>, progress: &Progress) {
    let steps = jobs.into_iter().map(|job| 1 + job.trial_count()).sum();
    progress.stage("Fitting and playing", steps);
}

/// The error of a run in which every fit failed. `first` is the first failure.
fn nothing_fitted(first: &Error, progress: &Progress) -> Error {
    const CAUSE: &str = "no model could be fitted";
    // A listener has already been sent each failure.
    if progress.listener.is_some() {
        Error::of(first.kind(), CAUSE)
    } else {
        first.clone().context(CAUSE)
    }
}

/// What has come of the jobs so far.
#[derive(Default)]
struct Outcome<'a> {
    done: Vec<FinishedJob<'a>>,
    failures: Vec<Error>,
    ceilings: Ceilings<'a>,
}

impl<'a> Outcome<'a> {
    /// Runs the jobs of one experiment and seed.
    fn add_experiment(&mut self, jobs: &'a [Job<'a>]) {
        // If the data or the baseline fails, every model would fail with the same error.
        let start = cached_or_prepared(jobs).and_then(|(mut cached, prepared)| {
            Ok((run_job(&jobs[0], cached.remove(0), prepared.as_ref())?, cached, prepared))
        });
        let (baseline, cached, prepared) = match start {
            Ok(start) => start,
            Err(error) => return self.failures.push(report_failure(error, &jobs[0], None)),
        };

        let run = |(job, cached): (&'a Job, _)| {
            run_job(job, cached, prepared.as_ref())
                .map_err(|error| report_failure(error, job, Some(&job.spec.name)))
        };
        let others = jobs[1..].par_iter().zip(cached).with_max_len(1).map(run);
        let mut done = vec![baseline];
        for outcome in others.collect::<Vec<_>>() {
            match outcome {
                Ok(finished) => done.push(finished),
                Err(error) => self.failures.push(error),
            }
        }
        summary::add_verdicts(&mut done);
        self.done.extend(done);

        let name = &*jobs[0].experiment.point.name;
        match jobs[0].ceiling(prepared.as_ref().map(|prepared| &prepared.data)) {
            Ok(ceiling) => self.ceilings.extend(ceiling.map(|ceiling| (name, ceiling))),
            Err(error) => self.failures.push(report_failure(error, &jobs[0], Some("ceiling"))),
        }
    }
}

/// The cached scores of some jobs of one experiment, and its data if any job has none.
pub(super) fn cached_or_prepared(
    jobs: &[Job],
) -> Result<(Vec<Option<JobScores>>, Option<PreparedData>)> {
    let Job { experiment, environment, predictions, .. } = jobs[0];
    environment.progress.detail(experiment.point.name.clone());

    let cached: Vec<Option<JobScores>> = jobs.par_iter().map(Job::cached).collect();
    let needs_data = cached.iter().any(Option::is_none);
    let prepared = needs_data.then(|| PreparedData::new(experiment, environment, predictions));
    Ok((cached, prepared.transpose()?))
}

/// Adds the job's name to an error, and sends it to the listener at once.
pub(super) fn report_failure(error: Error, job: &Job, model: Option<&str>) -> Error {
    let Job { experiment, environment, .. } = job;
    let seed = (experiment.config().seeds > 1).then(|| format!("seed {}", experiment.seed));
    let names = [Some(experiment.point.name.as_str()), model, seed.as_deref()];

    let error = error.context(Vec::from_iter(names.into_iter().flatten()).join(", "));
    if error.kind() != ErrorKind::Cancelled {
        environment.progress.send(Event::Failure(error.to_string()));
    }
    error
}

pub(super) fn run_job<'a>(
    job: &'a Job<'a>,
    cached: Option<JobScores>,
    prepared: Option<&PreparedData>,
) -> Result<FinishedJob<'a>> {
    let (scores, fitted) = match (cached, prepared) {
        (Some(scores), _) => {
            job.environment.progress.advance(job.trial_count());
            (scores, None)
        }
        (None, Some(prepared)) => {
            job.fit_and_score(prepared).map(|(scores, fitted)| (scores, Some(fitted)))?
        }
        (None, None) => unreachable!("the data is prepared whenever a job is not cached"),
    };
    let entry = entry(job, &scores, job.play(fitted)?);
    job.environment.progress.advance(1);
    Ok(FinishedJob { job, scores, entry })
}

/// The entry's interval, verdict and files are filled in later, as they depend on the other jobs.
fn entry(job: &Job, scores: &JobScores, mut played: MatchResults) -> Entry {
    let Job { experiment, environment, .. } = job;
    let JobScores { train, test, tuned, .. } = scores;
    played.rating.iter_mut().for_each(|rating| rating.player.clone_from(&job.spec.name));

    // A dataset in the scratch folder is not kept, so it is not listed.
    let folder = |dataset: &Dataset| {
        let mut kept = [&dataset.folder, &dataset.games_folder].into_iter();
        Some(environment.relative(kept.find(|folder| folder.starts_with(environment.datasets()))?))
    };

    Entry {
        experiment: experiment.point.name.clone(),
        model: job.spec.name.clone(),
        seed: experiment.seed,
        fit: Some(job.keys.model.clone()),
        fitted_by: scores.fitted_by.clone(),
        tuned: tuned.as_ref().map(|tuned| tuned.parameters.clone()),
        trials: tuned.as_ref().map(|tuned| tuned.trials.clone()).unwrap_or_default(),
        metric: train.metric,
        train: train.value,
        breakdown: scores.breakdown.clone(),
        train_rows: train.rows,
        leaks: scores.leaks.clone(),
        dataset: experiment.dataset().and_then(folder),
        teacher_dataset: experiment.teacher_dataset().and_then(folder),
        play: played.strengths,
        exact: played.exact,
        rating: played.rating,
        cannot_play: played.refusal,
        unplayable: scores.is_unplayable,
        by_turn: if experiment.task.table.is_none() { test.by_turn.clone() } else { Vec::new() },
        importance: scores.importance.clone(),
        plots: scores.plots.clone(),
        mistakes: scores.mistakes.clone(),
        ..Entry::of_test(test)
    }
}

fn experiment_info(done: &FinishedJob, ceilings: &Ceilings) -> Result<ExperimentInfo> {
    let FinishedJob { job, scores, entry } = done;
    let (experiment, point) = (job.experiment, &job.experiment.point);
    let manifest =
        experiment.dataset().map(|dataset| Manifest::read(&dataset.folder)).transpose()?;
    let origin = manifest.as_ref().map(|manifest| &manifest.origin);

    Ok(ExperimentInfo {
        name: point.name.clone(),
        variant: point.variant.clone(),
        sweep: point.sweep.iter().map(|change| (change.key(), change.value.clone())).collect(),
        settings: experiment.config().clone(),
        leaks: entry.leaks.clone(),
        ceiling: ceilings.get(&*point.name).copied(),
        no_ceiling: experiment.why_no_ceiling().map(str::to_owned),
        test_source: Some(experiment.test_source()),
        classes: scores.classes.clone(),
        games: origin.map(|origin| origin.games),
        played: origin.map(|origin| origin.played),
        positions: experiment.config().positions.as_ref().map(|_| scores.size),
        duplicates: scores.duplicates,
        known_positions: scores.known,
        skipped_games: origin.map_or(0, |origin| origin.skipped.games),
        dropped: scores.dropped.clone(),
        regenerable: experiment.datasets().all(|dataset| dataset.is_regenerable),
    })
}
