//! Chooses a report's folder. A rerun replaces its own earlier report, and no other.

use std::collections::HashSet;
use std::path::PathBuf;

use fliplab_core::disk::{self, VersionedFile};
use fliplab_core::error::Result;

use super::environment::Environment;
use super::job::Job;
use super::results::{Entry, Results};
use super::summary::FinishedJob;

pub(super) struct ReportFolder {
    reports: PathBuf,
    slug: String,
    /// The hash of all the jobs.
    hash: String,
}

impl ReportFolder {
    /// `name` is the study's name.
    pub(super) fn new(name: &str, jobs: &[&Job], environment: Environment) -> Self {
        let keys = jobs.iter().map(|job| (&job.stem, &job.keys.scores, &job.keys.play));
        let mut hash = disk::digest(&Vec::from_iter(keys));

        let ceilings =
            Vec::from_iter(jobs.iter().filter_map(|job| job.experiment.config().ceiling));
        if !ceilings.is_empty() {
            hash = disk::digest(&(hash, ceilings));
        }

        // Slugs drop characters and file systems may ignore case, so such names are hashed too.
        let of_jobs =
            jobs.iter().flat_map(|job| job.experiment.point.variant.iter().chain([&job.spec.name]));
        let names = of_jobs.map(String::as_str).chain([name]);
        let altered = Vec::from_iter(names.filter(|name| disk::slug(name).to_lowercase() != *name));
        if !altered.is_empty() {
            hash = disk::digest(&(hash, altered));
        }
        Self { reports: environment.reports(), slug: disk::slug(name), hash }
    }

    fn with_hash(&self, hash: &str) -> PathBuf {
        self.reports.join(format!("{}-{}", self.slug, &hash[..8]))
    }

    /// Refuses to overwrite a report or a model that a later release has written.
    pub(super) fn ensure_not_newer(&self, jobs: &[&Job]) -> Result<()> {
        let report = self.with_hash(&self.hash);
        VersionedFile::RESULTS.ensure_not_newer(&report.join(Results::FILE))?;
        jobs.iter().try_for_each(|job| VersionedFile::MODEL.ensure_not_newer(&job.files(&report).0))
    }

    /// The folder for the jobs that are `done`. For a job without an identity, only its scores
    /// distinguish a rerun from a new run. A run with failures never replaces a report with fits
    /// that it lacks.
    pub(super) fn for_outcome(&self, done: &[FinishedJob], has_failures: bool) -> Result<PathBuf> {
        let unidentified = done.iter().filter(|done| done.job.scratch.is_some());
        let scores = Vec::from_iter(unidentified.map(|FinishedJob { entry, .. }| {
            (entry.train, entry.test, entry.log_loss, &entry.play)
        }));
        let hash =
            if scores.is_empty() { self.hash.clone() } else { disk::digest(&(&self.hash, scores)) };

        let fit = |entry: &Entry| (entry.experiment.clone(), entry.model.clone(), entry.seed);
        let fits = Vec::from_iter(done.iter().map(|done| fit(&done.entry)));

        let mut report = self.with_hash(&hash);
        if has_failures && let Ok(earlier) = Results::open(&report) {
            let finished = HashSet::<_>::from_iter(&fits);
            if !earlier.results.iter().all(|entry| finished.contains(&fit(entry))) {
                report = self.with_hash(&disk::digest(&(hash, fits)));
            }
        }
        VersionedFile::RESULTS.ensure_not_newer(&report.join(Results::FILE))?;
        Ok(report)
    }
}
