//! The lab itself: what it knows, where it works, and who watches.

use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;

use crate::config::Registry;
use crate::disk::Sandbox;
use crate::error::{Error, Result, ResultExt};
use crate::experiment::Environment;
use crate::feature::Feature;
use crate::learn::{Estimator, ForeignLearner, Learner};
use crate::model::ModelKind;
use crate::progress::{Cancel, Event, Progress};

/// The bytes of stack that a thread needs for deep trees and searches.
pub(crate) const STACK: usize = 16 << 20;

/// Threads for a lab's work; 0 is one for each core.
pub(crate) fn thread_pool(threads: usize) -> Result<rayon::ThreadPool> {
    rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK).build().map_err(|why| {
        Error::new(why).context("cannot start the threads").help("ask for fewer with --threads")
    })
}

/// The features, learners and players that configs can name, and the folder that results go to.
///
/// Everything starts here; the [guide](crate) shows how. Long work runs on rayon's current
/// thread pool. A clone is cheap, and may have its own folder, listener and [`Cancel`].
#[derive(Clone, Default)]
pub struct Lab {
    pub(crate) registry: Registry,
    pub(crate) dir: PathBuf,
    pub(super) allow_exec: bool,
    pub(crate) progress: Progress,
}

impl Lab {
    /// A lab with everything built in, which works in the current folder and reports no progress.
    pub fn new() -> Self {
        let mut lab = Self::default();
        lab.registry.experiments = crate::experiments::BUNDLED;
        lab
    }

    /// Puts `datasets` and `reports` in this folder.
    #[must_use]
    pub fn in_dir(mut self, dir: impl Into<PathBuf>) -> Self {
        self.dir = dir.into();
        self
    }

    /// Adds a feature. It takes the place of any other of its name.
    #[must_use]
    pub fn with_feature(mut self, feature: Feature) -> Self {
        self.registry.catalog.add(feature);
        self
    }

    /// Adds a kind of model. It takes the place of any other of its name.
    #[must_use]
    pub fn with_learner<L: Learner>(mut self) -> Self {
        self.registry.add_kind(ModelKind::of_learner::<L>());
        self
    }

    /// The same for a learner that is made at run time. `about` is its line in `fliplab list`.
    #[must_use]
    pub fn with_estimator(mut self, name: &str, about: &str, estimator: impl Estimator) -> Self {
        self.registry.add_kind(ModelKind::of_estimator(name, about, estimator));
        self
    }

    /// The same for the learners of another language, which take many rows at once.
    #[must_use]
    #[doc(hidden)]
    pub fn with_foreign(mut self, name: &str, about: &str, learner: impl ForeignLearner) -> Self {
        self.registry.add_kind(ModelKind::of_foreign(name, about, learner));
        self
    }

    /// Whether a config can name this kind of model.
    #[doc(hidden)]
    pub fn has_learner(&self, kind: &str) -> bool {
        self.registry.has_kind(kind)
    }

    /// Lets configs, model files and matches start the programs that they name as players.
    #[must_use]
    pub fn allow_exec(mut self) -> Self {
        self.allow_exec = true;
        self
    }

    /// Calls `listener`, from any thread, as the work goes on.
    #[must_use]
    pub fn on_event(mut self, listener: impl Fn(Event) + Send + Sync + 'static) -> Self {
        self.progress.listener = Some(Arc::new(listener));
        self
    }

    /// Stops whatever this lab is doing once `cancel` is thrown.
    #[must_use]
    pub fn with_cancel(mut self, cancel: Cancel) -> Self {
        self.progress.cancel = cancel;
        self
    }

    /// The same lab, to which no file outside its folder can be named.
    pub(crate) fn sandboxed(mut self) -> Result<Self> {
        self.registry.sandbox = Sandbox::new(&self.dir)?;
        Ok(self)
    }

    pub(super) fn environment(&self) -> Environment<'_> {
        Environment {
            registry: &self.registry,
            dir: &self.dir,
            allow_exec: self.allow_exec,
            progress: &self.progress,
        }
    }

    /// The file that runs share a lock on, and that `clean` must have to itself.
    pub(super) fn lock_file(&self) -> Result<File> {
        let folder = self.environment().datasets();
        std::fs::create_dir_all(&folder).cannot("create the folder", &folder)?;
        File::options()
            .append(true)
            .read(true)
            .create(true)
            .open(folder.join(".lock"))
            .cannot("write in", &folder)
    }

    /// Keeps `clean` away until the result is dropped. Not every shared file system has locks.
    pub(super) fn lock_shared(&self) -> Result<File> {
        let file = self.lock_file()?;
        let _ = file.lock_shared();
        Ok(file)
    }
}
