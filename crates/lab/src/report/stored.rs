//! A report as it lies on disk.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use fliplab_core::disk;
use fliplab_core::error::{ErrorKind, Result, ResultExt};
use fliplab_learn::score::{self, Score};

use crate::experiment::Results;

pub struct StoredRun {
    pub folder: PathBuf,
    /// When its results were last written.
    pub date: SystemTime,
    pub results: Results,
}

impl StoredRun {
    /// `path` is a report's folder, or its `results.json`.
    pub fn open(path: &Path) -> Result<Self> {
        let file = Results::file_at(path);
        let results = Results::open(&file)?;
        let date = file.metadata().and_then(|file| file.modified()).cannot("read", &file)?;
        Ok(Self { folder: file.parent().unwrap_or(path).to_owned(), date, results })
    }

    /// The name of its folder, which tells it from other runs of its config.
    pub fn name(&self) -> String {
        let folder = std::path::absolute(self.folder.join(".")).unwrap_or_default();
        disk::name_of(&folder)
    }

    /// Each entry's test score game by game, unless the report is of a release that kept none.
    pub(super) fn by_game(&self) -> Result<Option<Vec<Score>>> {
        let file = self.folder.join(Results::BY_GAME);
        let entries = self.results.results.iter().map(|entry| (entry.metric, entry.test));
        let scores = file.exists().then(|| score::read_by_game(&file, entries)).transpose();
        scores.map_err(|error| match error.kind() {
            ErrorKind::NewerFormat => error,
            _ => error.help("run it again, or delete that file to compare unpaired"),
        })
    }
}
