//! Finds what can be deleted: unused datasets, cached fits, and what killed runs left behind. It
//! deletes file by file, and only those that fliplab provably made.

use std::collections::BTreeSet;
use std::fs::{self, TryLockError};
use std::path::{Path, PathBuf};

use fliplab_core::error::{Error, Result, ResultExt};
use fliplab_core::{disk, inputs};
use fliplab_learn::dataset::OwnedFiles;
use serde::Serialize;
use serde_json::Value;

use super::state::Lab;
use crate::config::Settings;
use crate::experiment::{ExperimentInfo, Results};

#[derive(Serialize)]
pub struct Disposable {
    pub path: PathBuf,
    pub kind: &'static str,
    pub bytes: u64,
}

/// A file or a folder, with its kind and the files in it that can be deleted.
struct Removal {
    path: PathBuf,
    kind: &'static str,
    files: Vec<PathBuf>,
}

impl Removal {
    fn unused(dataset: &OwnedFiles) -> Self {
        let files = [dataset.temp_files(), dataset.files()].concat();
        Self { path: dataset.folder.clone(), kind: "unused dataset", files }
    }

    fn remove(&self) -> Result<()> {
        for file in &self.files {
            fs::remove_file(file).cannot("remove", file)?;
            // A folder goes only once it is empty.
            let folders = file.ancestors().skip(1).take_while(|at| at.starts_with(&self.path));
            folders.for_each(|folder| drop(fs::remove_dir(folder)));
        }
        Ok(())
    }
}

/// What the reports need.
#[derive(Default)]
struct Used {
    /// The datasets that the reports were made from.
    made: BTreeSet<PathBuf>,
    /// The input files of the reports.
    read: BTreeSet<PathBuf>,
}

impl Used {
    /// All of `games` if no report uses it, or else its unused datasets of rows.
    fn unused_of(&self, games: &OwnedFiles) -> Vec<Removal> {
        let is_used =
            |dataset: &OwnedFiles| self.made.iter().any(|path| path.starts_with(&dataset.folder));
        // An input may name any folder of a dataset, by a path from before the lab was moved. So a
        // match by name keeps the whole dataset.
        let name = games.folder.file_name();
        if self.read.iter().flatten().any(|step| Some(step) == name) {
            Vec::new()
        } else if is_used(games) {
            games.rows.iter().filter(|rows| !is_used(rows)).map(Removal::unused).collect()
        } else {
            vec![Removal::unused(games)]
        }
    }
}

impl Lab {
    /// Lists what can be deleted and, if `remove`, deletes exactly that.
    pub fn clean(&self, remove: bool) -> Result<Vec<Disposable>> {
        let locks = remove && self.environment().datasets().is_dir();
        let lock = locks.then(|| self.lock_file()).transpose()?;
        if let Some(Err(TryLockError::WouldBlock)) = lock.as_ref().map(fs::File::try_lock) {
            return Err(Error::new("another fliplab is at work in this folder")
                .help("clean when it has finished"));
        }

        let dispose = |removal: Removal| {
            let metadata = removal.files.iter().filter_map(|file| file.symlink_metadata().ok());
            let bytes = metadata.map(|metadata| metadata.len()).sum();
            if remove {
                removal.remove()?;
            }
            let path = self.environment().relative(&removal.path);
            Ok(Disposable { path, kind: removal.kind, bytes })
        };
        self.disposable()?.into_iter().map(dispose).collect()
    }

    fn disposable(&self) -> Result<Vec<Removal>> {
        let (environment, used) = (self.environment(), self.used()?);
        let datasets = OwnedFiles::all_in(&environment.datasets());
        let mut found = Vec::from_iter(datasets.iter().flat_map(|games| used.unused_of(games)));

        let cache = environment.cache();
        found.push(Removal { files: cache.files(), path: cache.folder, kind: "cached fits" });
        found.retain(|removal| !removal.files.is_empty());

        let in_reports = disk::files(&environment.reports()).into_iter();
        let in_reports = in_reports.filter(|file| disk::is_temp_file(file));
        for path in datasets.iter().flat_map(OwnedFiles::temp_files).chain(in_reports) {
            if !found.iter().any(|removal| removal.files.contains(&path)) {
                found.push(Removal { files: vec![path.clone()], path, kind: "leftover" });
            }
        }
        Ok(found)
    }

    fn used(&self) -> Result<Used> {
        let reports = self.environment().reports();
        // A report may be a link to a folder, which `files` does not follow.
        let linked = disk::entries(&reports).into_iter().map(|entry| entry.join(Results::FILE));
        let found = disk::files(&reports).into_iter().chain(linked);

        let mut used = Used::default();
        for file in found.filter(|file| file.ends_with(Results::FILE) && file.is_file()) {
            self.progress.check()?;
            let results = match Results::open(&file) {
                Err(_) if is_of_another_program(&file) => continue,
                opened => opened
                    .map_err(|error| error.context("cannot tell which datasets a report uses"))?,
            };

            let entries = results.results.into_iter();
            let datasets = entries.flat_map(|entry| [entry.dataset, entry.teacher_dataset]);
            used.made.extend(datasets.flatten().map(|dataset| self.dir.join(dataset)));
            for ExperimentInfo { settings: mut config, .. } in results.experiments {
                // Skip the learners that another program added: only built-in ones name files.
                let is_known = |kind: &str| self.registry.has_kind(kind);
                config.models.retain(|_, model| model.kind.as_deref().is_some_and(is_known));
                used.read.extend(inputs::files(&config));
                let settings = Settings::new(config, &self.registry);
                used.read.extend(settings.iter().flat_map(inputs::files));
            }
        }
        Ok(used)
    }
}

/// Whether a file is valid JSON that another program wrote.
fn is_of_another_program(file: &Path) -> bool {
    let json = fs::read(file).ok().and_then(|bytes| serde_json::from_slice::<Value>(&bytes).ok());
    json.is_some_and(|json| json.get("format").is_none() && json.get("experiments").is_none())
}
