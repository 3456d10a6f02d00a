//! The state of a lab: its registry, its folder and its listener.

use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;

use fliplab_core::disk::Sandbox;
use fliplab_core::error::{Error, Result, ResultExt};
use fliplab_core::progress::{Cancel, Event, Progress};

use crate::config::Registry;
use crate::experiment::Environment;

/// The bytes of stack that a thread needs for deep trees and searches.
pub const STACK_BYTES: usize = 16 << 20;

/// A pool for a lab's work. With 0 `threads` it has one for each core.
pub fn thread_pool(threads: usize) -> Result<rayon::ThreadPool> {
    rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build().map_err(
        |why| Error::new(why).context("cannot start the threads").help("ask for fewer threads"),
    )
}

/// The implementation of `fliplab::Lab`, which documents the methods that it forwards here.
#[derive(Clone, Default)]
pub struct Lab {
    pub registry: Registry,
    pub dir: PathBuf,
    pub allow_exec: bool,
    pub progress: Progress,
}

impl Lab {
    #[must_use]
    pub fn in_dir(mut self, dir: impl Into<PathBuf>) -> Self {
        self.dir = dir.into();
        self
    }

    #[must_use]
    pub fn on_event(mut self, listener: impl Fn(Event) + Send + Sync + 'static) -> Self {
        self.progress.listener = Some(Arc::new(listener));
        self
    }

    #[must_use]
    pub fn with_cancel(mut self, cancel: Cancel) -> Self {
        self.progress.cancel = cancel;
        self
    }

    /// Restricts the files that can be named to the lab's folder.
    pub fn sandboxed(mut self) -> Result<Self> {
        self.registry.sandbox = Sandbox::new(&self.dir)?;
        Ok(self)
    }

    pub(super) fn environment(&self) -> Environment<'_> {
        let Self { registry, dir, allow_exec, progress } = self;
        Environment { registry, dir, allow_exec: *allow_exec, progress }
    }

    /// The file that runs lock shared, and that `clean` locks exclusively.
    pub(super) fn lock_file(&self) -> Result<File> {
        let folder = self.environment().datasets();
        std::fs::create_dir_all(&folder).cannot("create the folder", &folder)?;
        let path = folder.join(".lock");
        File::options().append(true).read(true).create(true).open(path).cannot("write in", &folder)
    }

    /// Locks out `clean` until the file is dropped, if the file system supports locks.
    pub(super) fn lock_shared(&self) -> Result<File> {
        let file = self.lock_file()?;
        let _ = file.lock_shared();
        Ok(file)
    }
}
