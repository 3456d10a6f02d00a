//! The runs that a lab's folder holds.

use std::ffi::OsString;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use fliplab_core::disk;
use fliplab_core::error::{Error, ErrorKind, Result, excerpt};
use fliplab_core::game::Rules;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::state::Lab;
use crate::experiment::Results;
use crate::report::{PastRun, Playable, RunsTable, StoredRun, TableFormat};

/// How many of the latest runs are searched for models to play.
const RECENT_RUNS: usize = 20;

/// A report's folder, with the size and the date of its results.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) struct ReportStamp {
    pub(super) date: SystemTime,
    pub(super) name: OsString,
    bytes: u64,
}

impl Lab {
    pub fn open_run(&self, report: impl AsRef<Path>) -> Result<Results> {
        self.latest_run(report.as_ref()).map(|run| run.results)
    }

    /// The runs of these `reports`, in their order. A config's name stands for all its runs, from
    /// the oldest.
    pub fn open_runs(&self, reports: &[PathBuf]) -> Result<Vec<StoredRun>> {
        let paths = reports.iter().map(|report| self.find_runs(report));
        self.open_all(&paths.collect::<Result<Vec<_>>>()?.concat())
    }

    fn open_all(&self, paths: &[PathBuf]) -> Result<Vec<StoredRun>> {
        let open = |path: &PathBuf| self.progress.check().and_then(|()| StoredRun::open(path));
        paths.par_iter().map(open).collect()
    }

    /// The run of a `report`, or the latest of a config of that name.
    pub fn latest_run(&self, report: &Path) -> Result<StoredRun> {
        StoredRun::open(&self.find_runs(report)?.pop().unwrap_or_default())
    }

    /// The path of a `report`, or else those of a config's reports. There is at least one.
    fn find_runs(&self, report: &Path) -> Result<Vec<PathBuf>> {
        let places =
            [report.to_owned(), self.dir.join(report), self.environment().reports().join(report)];
        if let Some(found) = places.iter().find(|path| Results::file_at(path).exists()) {
            return Ok(vec![found.clone()]);
        }

        let slug = disk::slug(&report.to_string_lossy());
        let names = self.report_names();
        let own = names.iter().filter(|name| name.rsplit_once('-').is_some_and(|it| it.0 == slug));
        let folders = Vec::from_iter(own.map(|name| self.environment().reports().join(name)));
        if !folders.is_empty() {
            return Ok(folders);
        }
        // Opening a folder without results gives the better error.
        let folder = places.into_iter().find(|path| path.exists()).map(|folder| vec![folder]);
        folder.ok_or_else(|| Error::unknown("report", &disk::name_of(report), names))
    }

    /// The past runs, and the columns of a table of all their entries with their settings.
    pub fn history_table(&self) -> Result<(Vec<PastRun>, Map<String, Value>)> {
        let runs = self.past_runs()?;
        let columns = RunsTable::new(&self.open_past_runs(&runs)?).columns();
        Ok((runs, columns))
    }

    pub fn open_past_runs(&self, runs: &[PastRun]) -> Result<Vec<StoredRun>> {
        self.open_all(&Vec::from_iter(runs.iter().map(|run| self.dir.join(&run.report))))
    }

    /// Writes `runs` as one table, and returns its number of rows.
    pub fn write_runs(&self, runs: &[StoredRun], to: &Path) -> Result<usize> {
        let format = TableFormat::of(to)?;
        if runs.is_empty() {
            return Err(Error::new("there is no run to write"));
        }
        let own_files = runs.iter().flat_map(|run| disk::entries(&run.folder));
        disk::prepare_output(to, Vec::from_iter(own_files), &self.progress)?;
        disk::write_with(to, |out| RunsTable::new(runs).write(out, format))
    }

    /// A file of the report whose folder in `reports` has this `name`.
    pub fn report_file(&self, name: &str, file: &str) -> Result<PathBuf> {
        let path = self.environment().reports().join(name).join(file);
        if Path::new(name).file_name() != Some(name.as_ref()) || !path.is_file() {
            let cause = format!("there is no report `{}` with a {file}", excerpt(name));
            return Err(Error::of(ErrorKind::NotFound, cause));
        }
        self.registry.sandbox.check(&path)?;
        Ok(path)
    }

    /// The results of the report `name`, with current paths, as its folder may have been renamed.
    pub fn open_report(&self, name: &str) -> Result<Results> {
        let mut run = Results::open(self.report_file(name, Results::FILE)?)?;
        let (environment, folder) = (self.environment(), self.environment().reports().join(name));
        run.report = environment.relative(&folder);
        for entry in &mut run.results {
            entry.model_file = environment.relative(&entry.model_in(&folder));
        }
        Ok(run)
    }

    /// The best models that play this game, in each of the last runs that has any.
    pub fn recent_models(&self, rules: Rules) -> Vec<(String, Vec<Playable>)> {
        let models = |name: String| {
            let mut models = self.open_report(&name).ok()?.playable(&self.registry);
            models.retain(|model| model.rules == rules);
            (!models.is_empty()).then_some((name, models))
        };
        self.report_names().into_iter().rev().take(RECENT_RUNS).filter_map(models).collect()
    }

    /// The names of the reports' folders, oldest first.
    pub fn report_names(&self) -> Vec<String> {
        self.report_stamps().iter().map(|stamp| stamp.name.display().to_string()).collect()
    }

    /// The reports, oldest first.
    pub(super) fn report_stamps(&self) -> Vec<ReportStamp> {
        let stamp = |folder: PathBuf| {
            let results = folder.join(Results::FILE).metadata().ok().filter(Metadata::is_file)?;
            let (date, bytes) = (results.modified().ok()?, results.len());
            Some(ReportStamp { date, name: folder.file_name()?.to_owned(), bytes })
        };
        let folders = disk::entries(&self.environment().reports()).into_iter();
        let mut stamps = Vec::from_iter(folders.filter_map(stamp));
        stamps.sort();
        stamps
    }
}
