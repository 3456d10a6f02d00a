//! Finds what can be deleted: unused datasets, cached fits, and what killed runs left behind.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::cache::Cache;
use super::{Results, Workspace};
use crate::disk::{self, UNFINISHED};
use crate::error::{Context, Error, Result};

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
        name.rsplit_once('-')
            .is_some_and(|(_, hash)| hash.len() == digits && hash.bytes().all(|byte| byte.is_ascii_hexdigit()))
    };
    disk::entries(parent)
        .into_iter()
        .filter(move |path| path.is_dir() && !path.is_symlink() && hashed(disk::name_of(path)))
}

impl Workspace {
    /// Lists what can go and, if `remove`, deletes exactly that.
    pub(crate) fn clean(&self, remove: bool) -> Result<Vec<Disposable>> {
        let lock = (remove && self.datasets().is_dir()).then(|| self.lock_file()).transpose()?;
        if lock.as_ref().is_some_and(|lock| matches!(lock.try_lock(), Err(std::fs::TryLockError::WouldBlock))) {
            return Err(Error::new("another fliplab is at work in this folder").help("clean when it has finished"));
        }
        let mut used: Vec<PathBuf> = Vec::new();
        for file in files(&self.reports())
            .into_iter()
            .chain(disk::entries(&self.reports()).iter().map(|entry| entry.join(Results::FILE)))
        {
            if file.ends_with(Results::FILE) && file.is_file() {
                let results =
                    Results::open(&file).map_err(|error| error.during("cannot tell which datasets a report uses"))?;
                used.extend(results.results.into_iter().filter_map(|entry| Some(self.dir.join(entry.dataset?))));
            }
        }
        let unused = |folder: &PathBuf| !used.iter().any(|used| used.starts_with(folder));
        let mut found: Vec<(PathBuf, &str)> = Vec::new();
        for games in hashed_folders(&self.datasets(), 16) {
            let folders =
                if unused(&games) { vec![games] } else { hashed_folders(&games, 16).filter(unused).collect() };
            found.extend(folders.into_iter().map(|folder| (folder, "unused dataset")));
        }
        found.extend(Some(Cache::of(self).0).filter(|cache| cache.is_dir()).map(|cache| (cache, "cached fits")));
        let is_ours = |entry: &PathBuf| {
            ["config.toml", "models", "predictions", UNFINISHED]
                .iter()
                .any(|name| disk::name_of(entry).starts_with(name))
        };
        let killed = hashed_folders(&self.reports(), 8)
            .filter(|report| report.join("config.toml").is_file() && disk::entries(report).iter().all(is_ours));
        found.extend(killed.map(|report| (report, "leftover")));
        for file in [self.datasets(), self.reports()]
            .iter()
            .flat_map(|folder| disk::entries(folder))
            .flat_map(|entry| files(&entry))
        {
            if disk::name_of(&file).starts_with(UNFINISHED) && !found.iter().any(|(folder, _)| file.starts_with(folder))
            {
                found.push((file, "leftover"));
            }
        }
        let dispose = |(path, kind): (PathBuf, &'static str)| {
            let bytes =
                files(&path).iter().filter_map(|file| file.symlink_metadata().ok()).map(|about| about.len()).sum();
            if remove {
                if path.is_dir() { std::fs::remove_dir_all(&path) } else { std::fs::remove_file(&path) }
                    .cannot("remove", &path)?;
            }
            Ok(Disposable { path: self.relative(&path), kind, bytes })
        };
        found.into_iter().map(dispose).collect()
    }
}
