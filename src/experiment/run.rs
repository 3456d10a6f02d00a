//! Carries out a plan. One experiment's data is in memory at a time, and its models run side by side.

use std::collections::HashSet;
use std::path::Path;

use rayon::prelude::*;
use serde::Serialize;

use super::cache::Keys;
use super::fit::{Assessment, Job, Prepared};
use super::plan::Plan;
use super::setup::Experiment;
use super::verdicts::{self, Done};
use super::{Entry, Overview, Request, Results, Workspace};
use crate::dataset::{Manifest, Store};
use crate::disk::{self, FORMAT};
use crate::error::{Error, Result, bail};
use crate::learn::ModelSpec;
use crate::progress::Event;

/// One line of a dry run.
#[derive(Serialize)]
pub(crate) struct Planned {
    pub(crate) experiment: String,
    pub(crate) model: String,
    pub(crate) seed: u64,
    pub(crate) cached: bool,
}

impl Workspace {
    /// The jobs of each experiment and seed, the baseline's first.
    fn jobs<'a>(&'a self, plan: &'a Plan, request: &Request) -> Result<Vec<Vec<Job<'a>>>> {
        let mut taken = HashSet::new();
        let mut job = |experiment: &'a Experiment, spec: &'a ModelSpec| {
            let mut parts = Vec::new();
            if experiment.variant.is_some() || !experiment.point.is_empty() {
                parts.push(disk::slug(&experiment.name));
            }
            parts.push(disk::slug(&spec.name));
            if experiment.config.seeds > 1 {
                parts.push(format!("seed{}", experiment.seed));
            }
            let mut stems = (1..).map(|n| if n == 1 { parts.join(".") } else { format!("{}-{n}", parts.join(".")) });
            let stem = stems.find(|stem| taken.insert(stem.to_lowercase())).unwrap_or_default();
            Ok(Job {
                workspace: self,
                experiment,
                spec,
                keys: Keys::new(experiment, spec)?,
                stem,
                predictions: request.predictions,
            })
        };
        plan.experiments
            .iter()
            .map(|experiment| experiment.models.iter().map(|spec| job(experiment, spec)).collect())
            .collect()
    }

    pub(crate) fn dry_run(&self, plan: &Plan, request: &Request) -> Result<Vec<Planned>> {
        let planned = |job: &Job| Planned {
            experiment: job.experiment.name.clone(),
            model: job.spec.name.clone(),
            seed: job.experiment.seed,
            cached: !request.force && job.is_finished(),
        };
        Ok(self.jobs(plan, request)?.iter().flatten().map(planned).collect())
    }

    /// Makes the datasets and the fits, and writes the report's config and models. `publish` writes
    /// the rest of it under the workspace's folder, while `clean` is still kept away.
    pub(crate) fn run(
        &self,
        plan: &Plan,
        request: &Request,
        publish: &dyn Fn(&Results, &Path) -> Result<()>,
    ) -> Result<Results> {
        let jobs = self.jobs(plan, request)?;
        let datasets: Vec<_> = plan.experiments.iter().filter_map(Experiment::dataset).collect();
        let firsts = plan.experiments.iter().filter(|experiment| experiment.seed == experiment.config.seed);
        firsts.filter_map(Experiment::dataset).try_for_each(|dataset| dataset.ensure_room())?;
        let _occupied = self.occupy()?;
        let shape: Vec<_> = jobs.iter().flatten().map(|job| (&job.stem, &job.keys.scores, &job.keys.play)).collect();
        let report = self.reports().join(format!("{}-{}", disk::slug(&plan.name), &disk::digest(&shape)[..8]));
        Store { force: request.force, shard: None, progress: &self.progress }
            .make(&datasets)
            .map_err(|error| plan.locate(error))?;
        self.warn_of_missing_games(&datasets);
        disk::write(&report.join("config.toml"), plan.config()?)?;
        if request.force {
            jobs.iter().flatten().for_each(Job::forget);
        }
        self.progress.stage("Fitting and playing", shape.len());
        let (mut done, mut failures, mut experiments) = (Vec::new(), Vec::new(), Vec::<Overview>::new());
        for jobs in &jobs {
            let (mut finished, failed) = self.run_experiment(jobs, &report);
            verdicts::judge_entries(&mut finished);
            if let Some(first) = finished.first()
                && !experiments.iter().any(|known| known.name == first.entry.experiment)
            {
                experiments.push(overview(first.job.experiment, &first.assessment)?);
            }
            done.extend(finished);
            failures.extend(failed);
        }
        if done.is_empty() {
            let _ = std::fs::remove_file(report.join("config.toml")).and_then(|()| std::fs::remove_dir(&report));
            bail!("no model could be fitted");
        }
        let (summary, comparisons) = verdicts::summarise(&done);
        let results = Results {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION").into(),
            name: plan.name.clone(),
            about: plan.about.clone(),
            report: self.relative(&report),
            results: done.into_iter().map(|done| done.entry).collect(),
            summary,
            comparisons,
            experiments,
            failures,
        };
        publish(&results, &self.dir).map(|()| results)
    }

    fn run_experiment<'a>(&self, jobs: &'a [Job<'a>], report: &Path) -> (Vec<Done<'a>>, Vec<String>) {
        let experiment = jobs[0].experiment;
        let fail = |model: &str, error: Error| {
            let seed = if experiment.config.seeds > 1 { format!(", seed {}", experiment.seed) } else { String::new() };
            let text = error.during(format!("{}{model}{seed}", experiment.name)).to_string();
            self.progress.send(Event::Failure(text.clone()));
            text
        };
        self.progress.detail(experiment.name.clone());
        let mut cached: Vec<Option<Assessment>> = jobs.par_iter().map(Job::cached).collect();
        let prepared = cached.iter().any(Option::is_none).then(|| Prepared::new(self, experiment)).transpose();
        // Where the data or the baseline fails, every model would fail in the same words.
        let start = prepared
            .and_then(|prepared| Ok((self.run_job(&jobs[0], cached.remove(0), prepared.as_ref(), report)?, prepared)));
        let (baseline, prepared) = match start {
            Ok(start) => start,
            Err(error) => return (Vec::new(), vec![fail("", error)]),
        };
        let run = |(job, cached): (&'a Job, _)| {
            self.run_job(job, cached, prepared.as_ref(), report)
                .map_err(|error| fail(&format!(", {}", job.spec.name), error))
        };
        let (mut done, mut failures) = (vec![baseline], Vec::new());
        for outcome in jobs[1..].par_iter().zip(cached).with_max_len(1).map(run).collect::<Vec<_>>() {
            match outcome {
                Ok(finished) => done.push(finished),
                Err(text) => failures.push(text),
            }
        }
        (done, failures)
    }

    fn run_job<'a>(
        &self,
        job: &'a Job<'a>,
        cached: Option<Assessment>,
        prepared: Option<&Prepared>,
        report: &Path,
    ) -> Result<Done<'a>> {
        let (mut assessment, fitted) = match (cached, prepared) {
            (Some(assessment), _) => (assessment, None),
            (None, Some(prepared)) => job.assess(prepared).map(|(assessment, fitted)| (assessment, Some(fitted)))?,
            (None, None) => unreachable!("the data is prepared whenever a job is not cached"),
        };
        let (played, experiment) = (job.play(fitted)?, job.experiment);
        let (model_file, predictions_file) = job.deliver(report)?;
        let (test_low, test_high) = assessment.test.interval().unzip();
        let Assessment { train, test, importance, exhibits, .. } = &mut assessment;
        let entry = Entry {
            experiment: experiment.name.clone(),
            model: job.spec.name.clone(),
            seed: experiment.seed,
            metric: train.metric,
            train: train.value,
            test: test.value,
            test_low,
            test_high,
            train_rows: train.rows,
            test_rows: test.rows,
            test_decisions: test.decisions,
            verdict: None,
            p_value: None,
            detectable: None,
            leaks: experiment.task.leaks.clone(),
            dataset: experiment.dataset().map(|dataset| self.relative(&dataset.folder)),
            model_file,
            predictions_file,
            play: played.strengths,
            exact: played.exact,
            cannot_play: played.refusal,
            top3: test.top3,
            log_loss: test.log_loss,
            confusion: std::mem::take(&mut test.confusion),
            by_turn: if experiment.dataset().is_some() { std::mem::take(&mut test.by_turn) } else { Vec::new() },
            importance: std::mem::take(importance),
            exhibits: std::mem::take(exhibits),
        };
        self.progress.advance(1);
        Ok(Done { job, assessment, entry })
    }
}

fn overview(experiment: &Experiment, assessment: &Assessment) -> Result<Overview> {
    let manifest = experiment.dataset().map(|dataset| Manifest::read(&dataset.folder)).transpose()?;
    let origin = manifest.as_ref().map(|manifest| &manifest.origin);
    Ok(Overview {
        name: experiment.name.clone(),
        variant: experiment.variant.clone(),
        sweep: experiment.point.iter().map(|setting| (setting.key(), setting.value.clone())).collect(),
        settings: experiment.settings(),
        leaks: experiment.task.leaks.clone(),
        classes: assessment.classes.clone(),
        games: origin.map(|origin| origin.games),
        played: origin.map(|origin| origin.played),
        duplicates: assessment.duplicates,
        skipped_games: origin.map_or(0, |origin| origin.skipped.games),
        dropped: assessment.dropped.clone(),
        regenerable: manifest.is_none_or(|manifest| manifest.regenerable),
    })
}
