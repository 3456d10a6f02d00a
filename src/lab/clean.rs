//! Finds what can be deleted: unused datasets, cached fits, and what killed runs left behind.

use std::collections::BTreeSet;
use std::fs::{self, TryLockError};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::workbench::Lab;
use crate::config::Settings;
use crate::disk::{self, UNFINISHED};
use crate::error::{Error, Result, ResultExt};
use crate::experiment::{Overview, Results};
use crate::inputs;

#[derive(Serialize)]
pub(crate) struct Disposable {
    pub(crate) path: PathBuf,
    pub(crate) kind: &'static str,
    pub(crate) bytes: u64,
}

/// Everything under `path`, without following links.
fn files(path: &Path) -> Vec<PathBuf> {
    if path.is_dir() && !path.is_symlink() {
        disk::entries(path).iter().flat_map(|entry| files(entry)).collect()
    } else {
        vec![path.to_owned()]
    }
}

/// The folders in `parent` whose names end in a hash of this length, as ours do.
fn hashed_folders(parent: &Path, digits: usize) -> impl Iterator<Item = PathBuf> + use<> {
    let hashed = move |name: String| {
        name.rsplit_once('-').is_some_and(|(_, hash)| {
            hash.len() == digits && hash.bytes().all(|byte| byte.is_ascii_hexdigit())
        })
    };
    disk::entries(parent)
        .into_iter()
        .filter(move |path| path.is_dir() && !path.is_symlink() && hashed(disk::name_of(path)))
}

impl Lab {
    /// Lists what can go and, if `remove`, deletes exactly that.
    pub(crate) fn clean(&self, remove: bool) -> Result<Vec<Disposable>> {
        let lock = (remove && self.environment().datasets().is_dir())
            .then(|| self.lock_file())
            .transpose()?;
        if lock
            .as_ref()
            .is_some_and(|lock| matches!(lock.try_lock(), Err(TryLockError::WouldBlock)))
        {
            return Err(Error::new("another fliplab is at work in this folder")
                .help("clean when it has finished"));
        }

        let mut found: Vec<_> =
            self.unused_datasets()?.into_iter().map(|folder| (folder, "unused dataset")).collect();
        let cache = self.environment().cache();
        if cache.is_dir() {
            found.push((cache, "cached fits"));
        }

        for path in self.leftovers() {
            if !found.iter().any(|(folder, _)| path.starts_with(folder)) {
                found.push((path, "leftover"));
            }
        }

        let dispose = |(path, kind): (PathBuf, &'static str)| {
            let bytes = files(&path)
                .iter()
                .filter_map(|file| file.symlink_metadata().ok())
                .map(|about| about.len())
                .sum();
            if remove {
                let removed =
                    if path.is_dir() { fs::remove_dir_all(&path) } else { fs::remove_file(&path) };
                removed.cannot("remove", &path)?;
            }
            Ok(Disposable { path: self.environment().relative(&path), kind, bytes })
        };
        found.into_iter().map(dispose).collect()
    }

    /// The folders of games, and of rows within the others, that no report names.
    fn unused_datasets(&self) -> Result<Vec<PathBuf>> {
        let (made, read) = self.named_in_reports()?;
        let holds = |folder: &Path, paths: &BTreeSet<PathBuf>| {
            paths.iter().any(|path| path.starts_with(folder))
        };

        let mut unused = Vec::new();
        for games in hashed_folders(&self.environment().datasets(), 16) {
            // As an input, a dataset may have been named by any of its folders, so all of it stays.
            if holds(&games.canonicalize().cannot("read", &games)?, &read) {
                continue;
            }
            if holds(&games, &made) {
                unused.extend(hashed_folders(&games, 16).filter(|rows| !holds(rows, &made)));
            } else {
                unused.push(games);
            }
        }
        Ok(unused)
    }

    /// The datasets that the reports were made from, and the files that they read.
    fn named_in_reports(&self) -> Result<(BTreeSet<PathBuf>, BTreeSet<PathBuf>)> {
        let reports = self.environment().reports();
        // A report may be a link to a folder, which `files` does not follow.
        let linked = disk::entries(&reports).into_iter().map(|entry| entry.join(Results::FILE));
        let found = files(&reports).into_iter().chain(linked);

        let (mut made, mut read) = (BTreeSet::new(), BTreeSet::new());
        for file in found.filter(|file| file.ends_with(Results::FILE) && file.is_file()) {
            self.progress.check()?;
            let results = Results::open(&file)
                .map_err(|error| error.during("cannot tell which datasets a report uses"))?;

            let datasets = results
                .results
                .into_iter()
                .flat_map(|entry| [entry.dataset, entry.teacher_dataset]);
            made.extend(datasets.flatten().map(|dataset| self.dir.join(dataset)));
            for Overview { settings: mut config, .. } in results.experiments {
                // Only built-in learners name files, and another program may have had more.
                config.models.retain(
                    |_, model| matches!(&model.kind, Some(kind) if self.registry.has_kind(kind)),
                );
                read.extend(inputs::files(&config));
                read.extend(Settings::new(config, &self.registry).iter().flat_map(inputs::files));
            }
        }
        Ok((made, read))
    }

    /// The reports that never got their results, and then the files that were never finished.
    fn leftovers(&self) -> Vec<PathBuf> {
        let written_first = |entry: &PathBuf| {
            let name = disk::name_of(entry);
            ["config.toml", "models", "predictions", UNFINISHED]
                .iter()
                .any(|start| name.starts_with(start))
        };
        let reports = hashed_folders(&self.environment().reports(), 8).filter(|report| {
            report.join("config.toml").is_file() && disk::entries(report).iter().all(written_first)
        });

        let entries = [self.environment().datasets(), self.environment().reports()]
            .into_iter()
            .flat_map(|folder| disk::entries(&folder));
        let drafts = entries
            .flat_map(|entry| files(&entry))
            .filter(|file| disk::name_of(file).starts_with(UNFINISHED));
        reports.chain(drafts).collect()
    }
}
