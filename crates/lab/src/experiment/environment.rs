//! The parts of a lab that an experiment needs.

use std::path::{Path, PathBuf};

use fliplab_core::game::Rules;
use fliplab_core::player::Context;
use fliplab_core::progress::Progress;

use super::cache::Cache;
use crate::config::Registry;

#[derive(Clone, Copy)]
pub(crate) struct Environment<'a> {
    /// The only field that affects results.
    pub(crate) registry: &'a Registry,
    /// The folder that holds `datasets` and `reports`.
    pub(crate) dir: &'a Path,
    pub(crate) allow_exec: bool,
    pub(crate) progress: &'a Progress,
}

impl<'a> Environment<'a> {
    pub(crate) fn context(self, rules: Rules) -> Context<'a> {
        let Self { registry, allow_exec, progress, .. } = self;
        Context { rules, allow_exec, registry, progress }
    }

    pub(crate) fn datasets(self) -> PathBuf {
        self.dir.join("datasets")
    }

    pub(crate) fn reports(self) -> PathBuf {
        self.dir.join("reports")
    }

    pub(crate) fn cache(self) -> Cache {
        Cache { folder: self.reports().join(".cache"), has_own_code: self.registry.has_own_code() }
    }

    /// `path` relative to the lab's folder, as results record it: with `/`, which every system reads.
    pub(crate) fn relative(self, path: &Path) -> PathBuf {
        let path = path.strip_prefix(self.dir).unwrap_or(path);
        match path.to_str() {
            Some(text) if cfg!(windows) && path.is_relative() => text.replace('\\', "/").into(),
            _ => path.to_owned(),
        }
    }
}
