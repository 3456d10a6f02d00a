//! Does one shard of a run's fits. Its work goes only to the cache, where the whole run finds it.

use fliplab_core::error::{Error, Result};
use fliplab_learn::dataset::{Manifest, Shard, Store};
use rayon::prelude::*;
use serde::Serialize;

use super::environment::Environment;
use super::job::Job;
use super::plan::{self, Plan, PlannedFit};
use super::run::{cached_or_prepared, report_failure, run_job, start_fitting};

/// What a shard has done.
#[derive(Default, Serialize)]
pub struct ShardResults {
    pub fits: Vec<PlannedFit>,
    pub failures: Vec<String>,
}

impl Plan {
    /// Makes the datasets that the shard's fits need, and then fits, scores and plays its models.
    pub(crate) fn run_shard(&self, shard: Shard, environment: Environment) -> Result<ShardResults> {
        let (progress, jobs) = (environment.progress, self.jobs_in(Some(shard), environment));
        jobs.iter().flatten().try_for_each(ensure_shardable)?;

        let experiments = Vec::from_iter(jobs.iter().map(|jobs| jobs[0].experiment));
        plan::make_datasets(&experiments, &Store { force: false, shard: None, progress })?;

        // The jobs are listed again, as their keys may depend on the content of the datasets.
        let jobs = self.jobs_in(Some(shard), environment);
        let fits = jobs.iter().flatten().map(PlannedFit::of).collect();
        start_fitting(jobs.iter().flatten(), progress);

        let mut failures = Vec::new();
        for jobs in &jobs {
            failures.extend(run_jobs(jobs).iter().map(Error::to_string));
            progress.check()?;
        }
        Ok(ShardResults { fits, failures })
    }
}

/// An outside engine may answer each process differently, so shards cannot share work with one.
fn ensure_shardable(job: &Job) -> Result<()> {
    if job.force {
        let cause = format!(
            "`{}` is fitted with an outside engine, so no other process can reuse the fit",
            job.spec.name
        );
        return Err(Error::new(cause).cli_help("run it without --shard"));
    }

    let mut datasets = job.experiment.datasets();
    if datasets
        .any(|dataset| !dataset.is_regenerable && Manifest::finished(&dataset.folder).is_none())
    {
        let cause = "an outside engine has a part in the data, so each shard would make other data";
        return Err(Error::new(cause).cli_help("make the data first, with `fliplab generate`"));
    }
    Ok(())
}

/// Runs some jobs of one experiment, and returns their failures. The ceiling goes with the baseline.
fn run_jobs<'a>(jobs: &'a [Job<'a>]) -> Vec<Error> {
    let first = &jobs[0];
    let (cached, prepared) = match cached_or_prepared(jobs) {
        Ok(start) => start,
        Err(error) => return vec![report_failure(error, first, None)],
    };

    let failure = |(job, cached): (&'a Job, _)| {
        let error = run_job(job, cached, prepared.as_ref()).err()?;
        Some(report_failure(error, job, Some(&job.spec.name)))
    };
    let mut failures: Vec<Error> =
        jobs.par_iter().zip(cached).with_max_len(1).filter_map(failure).collect();

    if first.nth == 0
        && let Err(error) = first.ceiling(prepared.as_ref().map(|prepared| &prepared.data))
    {
        failures.push(report_failure(error, first, Some("ceiling")));
    }
    failures
}
