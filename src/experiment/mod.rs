//! From a config to a plan, and from the plan to results.

mod bundled;
mod cache;
mod clean;
mod config;
mod datasets;
mod evaluate;
mod fit;
mod overrides;
mod plan;
mod request;
mod rerun;
mod resolve;
mod results;
mod rounds;
mod run;
mod setup;
mod source;
mod strength;
#[cfg(test)]
mod tests;
mod verdicts;

use std::fs::File;
use std::path::{Path, PathBuf};

pub(crate) use bundled::{BUNDLED, STARTER};
pub(crate) use config::schema;
pub(crate) use evaluate::Evaluation;
pub use request::Request;
pub(crate) use results::{Comparison, Overview, Strength, Summary};
pub use results::{Entry, Results, Verdict};
pub(crate) use run::Planned;
pub(crate) use strength::openings;

use crate::error::{Result, ResultExt};
use crate::game::Rules;
use crate::learn::Registry;
use crate::player::Context;
use crate::progress::Progress;

/// Where and with what experiments run. Nothing in it but the registry shapes a result.
#[derive(Clone, Default)]
pub(crate) struct Workspace {
    pub(crate) registry: Registry,
    /// The folder that holds `datasets` and `reports`.
    pub(crate) dir: PathBuf,
    pub(crate) allow_exec: bool,
    pub(crate) progress: Progress,
}

impl Workspace {
    pub(crate) fn context(&self, rules: Rules) -> Context<'_> {
        Context { rules, allow_exec: self.allow_exec, roster: &self.registry }
    }

    fn datasets(&self) -> PathBuf {
        self.dir.join("datasets")
    }

    pub(crate) fn reports(&self) -> PathBuf {
        self.dir.join("reports")
    }

    /// A path inside the workspace, as results give it.
    pub(crate) fn relative(&self, path: &Path) -> PathBuf {
        path.strip_prefix(&self.dir).unwrap_or(path).to_owned()
    }

    /// The file that runs share a lock on, and that `clean` must have to itself.
    fn lock_file(&self) -> Result<File> {
        let folder = self.datasets();
        std::fs::create_dir_all(&folder).cannot("create the folder", &folder)?;
        File::options().append(true).read(true).create(true).open(folder.join(".lock")).cannot("write in", &folder)
    }

    /// Keeps `clean` away until the result is dropped. Not every shared file system has locks.
    fn occupy(&self) -> Result<File> {
        let file = self.lock_file()?;
        let _ = file.lock_shared();
        Ok(file)
    }
}
