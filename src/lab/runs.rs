//! The runs that a lab's folder holds.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::workbench::Lab;
use crate::disk;
use crate::error::{Error, Result};
use crate::experiment::Results;

/// One report in the lab's folder.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PastRun {
    /// The report's folder, relative to the lab's.
    pub report: PathBuf,
    /// The name of its config.
    pub name: String,
    /// The number of its variants and sweep points.
    pub experiments: usize,
    /// The number of its entries.
    pub fits: usize,
}

impl Lab {
    /// The reports in the lab's folder, oldest first. One that cannot be read gets a warning.
    pub fn past_runs(&self) -> Result<Vec<PastRun>> {
        let mut folders = self.report_folders();
        folders.sort_by_cached_key(|folder| {
            folder.join(Results::FILE).metadata().and_then(|file| file.modified()).ok()
        });
        self.progress.stage("Reading reports", folders.len());

        let mut runs = Vec::new();
        for folder in folders {
            self.progress.check()?;
            match Results::open(&folder) {
                Ok(Results { name, experiments, results, .. }) => runs.push(PastRun {
                    report: self.environment().relative(&folder),
                    name,
                    experiments: experiments.len(),
                    fits: results.len(),
                }),
                Err(error) => self.progress.warn(error.to_string()),
            }
            self.progress.advance(1);
        }
        Ok(runs)
    }

    /// The results of a report, given its path, a path within the lab's folder, or its name.
    pub fn open_run(&self, report: impl AsRef<Path>) -> Result<Results> {
        let report = report.as_ref();
        let places =
            [report.to_owned(), self.dir.join(report), self.environment().reports().join(report)];
        let Some(found) = places.into_iter().find(|path| path.exists()) else {
            let known = self.report_folders().into_iter().map(|folder| disk::name_of(&folder));
            return Err(Error::unknown("report", &disk::name_of(report), known));
        };
        Results::open(found)
    }

    fn report_folders(&self) -> Vec<PathBuf> {
        let entries = disk::entries(&self.environment().reports()).into_iter();
        entries.filter(|folder| folder.join(Results::FILE).is_file()).collect()
    }
}
