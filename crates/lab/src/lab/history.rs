//! The history of a lab's runs. An index in the cache keeps a digest of each, so that only new and
//! changed results are read.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::PathBuf;

use fliplab_core::disk;
use fliplab_core::error::{ErrorKind, Result};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::runs::ReportStamp;
use super::state::Lab;
use crate::experiment::Results;
use crate::report::{
    HistoryCorrections, PastRun, PastRuns, RunDigest, SettingDifferences, differing_settings,
};

/// Identifies the code that makes a digest. `build.rs` computes the hash.
const DIGEST_SOURCES: &str = env!("FLIPLAB_REPORT_SOURCES");

#[derive(Clone, Serialize, Deserialize)]
struct IndexEntry {
    stamp: ReportStamp,
    digest: RunDigest,
    /// The last run of the same name before it, and the settings that differ from that one's.
    previous: Option<(ReportStamp, SettingDifferences)>,
}

/// A run's entry, and its results if they had to be read.
type ListedRun = (IndexEntry, Option<Results>);

impl Lab {
    pub fn past_runs(&self) -> Result<Vec<PastRun>> {
        Ok(self.history()?.reports)
    }

    pub fn history(&self) -> Result<PastRuns> {
        let entries = self.updated_index()?;
        let corrections = HistoryCorrections::new(entries.iter().map(|entry| &entry.digest));
        let past_run = |IndexEntry { stamp, digest, previous }| {
            let previous = previous.map(|(stamp, changes)| (self.report_of(&stamp), changes));
            PastRun::new(self.report_of(&stamp), stamp.date, digest, previous, &corrections)
        };
        Ok(PastRuns { reports: entries.into_iter().map(past_run).collect() })
    }

    /// An entry for each report that can be read, from the oldest.
    fn updated_index(&self) -> Result<Vec<IndexEntry>> {
        let file = self.environment().cache().entry(DIGEST_SOURCES, "history.json");
        let known: Vec<IndexEntry> = file.get().unwrap_or_default();
        let listed = self.listed_runs(&known)?;

        let mut last_of_name = HashMap::new();
        let previous = listed.iter().map(|run| last_of_name.insert(&run.0.digest.name, run));
        let previous = Vec::from_iter(previous);
        let pairs = listed.par_iter().zip(previous);
        let entries = pairs.map(|(run, before)| self.entry_after(run, before));
        let entries: Vec<IndexEntry> = entries.collect::<Result<_>>()?;

        if !entries.iter().map(|it| &it.stamp).eq(known.iter().map(|it| &it.stamp)) {
            file.try_put(&entries);
        }
        Ok(entries)
    }

    /// Reads the reports that are not `known`. One that cannot be read is left out with a warning.
    fn listed_runs(&self, known: &[IndexEntry]) -> Result<Vec<ListedRun>> {
        let known = HashMap::<_, _>::from_iter(known.iter().map(|entry| (&entry.stamp, entry)));
        let stamps = self.report_stamps();
        self.progress.stage("Reading reports", stamps.len());

        let list = |stamp: ReportStamp| {
            self.progress.check()?;
            self.registry.sandbox.check(&self.results_file(&stamp))?;
            self.progress.advance(1);
            if let Some(&entry) = known.get(&stamp) {
                return Ok((entry.clone(), None));
            }
            let results = Results::read_summary(&self.results_file(&stamp))?;
            let digest = RunDigest::new(&results);
            Ok((IndexEntry { stamp, digest, previous: None }, Some(results)))
        };

        let mut listed = Vec::new();
        for run in stamps.into_par_iter().map(list).collect::<Vec<Result<_>>>() {
            match run {
                Ok(run) => listed.push(run),
                Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
                Err(error) => self.progress.warn(error.to_string()),
            }
        }
        Ok(listed)
    }

    /// The entry of a `run` that comes after the one `before`.
    fn entry_after(&self, run: &ListedRun, before: Option<&ListedRun>) -> Result<IndexEntry> {
        let entry = run.0.clone();
        let Some(before) = before else { return Ok(IndexEntry { previous: None, ..entry }) };
        if entry.previous.as_ref().is_some_and(|(stamp, _)| *stamp == before.0.stamp) {
            return Ok(entry);
        }

        let [then, now] = [before, run].map(|(entry, results)| match results {
            Some(results) => Ok(Cow::Borrowed(results)),
            None => Results::read_summary(&self.results_file(&entry.stamp)).map(Cow::Owned),
        });
        let changes = differing_settings([&*then?, &*now?]);
        Ok(IndexEntry { previous: Some((before.0.stamp.clone(), changes)), ..entry })
    }

    fn results_file(&self, stamp: &ReportStamp) -> PathBuf {
        self.dir.join(self.report_of(stamp)).join(Results::FILE)
    }

    /// A report's folder, relative to the lab's.
    fn report_of(&self, stamp: &ReportStamp) -> PathBuf {
        self.environment().relative(&self.environment().reports().join(&stamp.name))
    }

    /// Changes whenever a report comes, goes or is written again.
    pub fn history_version(&self) -> String {
        disk::digest(&self.report_stamps())
    }
}
