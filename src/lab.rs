//! The library's front door.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use crate::error::Result;
use crate::experiment::{Request, Results, Workspace};
use crate::feature::Feature;
use crate::learn::Learner;
use crate::progress::Event;
use crate::{cli, report};

/// The features and learners that configs can name, and the folder that results go to.
#[derive(Clone, Default)]
pub struct Lab(Workspace);

impl Lab {
    /// A lab with everything built in, which works in the current folder and reports no progress.
    pub fn new() -> Self {
        Self::default()
    }

    /// Puts `datasets` and `reports` in this folder.
    #[must_use]
    pub fn in_dir(mut self, dir: impl Into<PathBuf>) -> Self {
        self.0.dir = dir.into();
        self
    }

    /// Adds a feature. It takes the place of any other of its name.
    #[must_use]
    pub fn with_feature(mut self, feature: Feature) -> Self {
        self.0.registry.catalog.add(feature);
        self
    }

    /// Adds a kind of model. It takes the place of any other of its name.
    #[must_use]
    pub fn with_learner<L: Learner>(mut self) -> Self {
        self.0.registry.add::<L>();
        self
    }

    /// Lets configs and model files start the programs that they name as players.
    #[must_use]
    pub fn allow_exec(mut self) -> Self {
        self.0.allow_exec = true;
        self
    }

    /// Calls `listener`, from any thread, as the work goes on.
    #[must_use]
    pub fn on_event(mut self, listener: impl Fn(Event) + Send + Sync + 'static) -> Self {
        self.0.progress.listener = Some(Arc::new(listener));
        self
    }

    /// Runs an experiment on rayon's current thread pool, and writes its report.
    ///
    /// A fit that fails while others succeed is no error: it is listed in [`Results::failures`].
    pub fn run(&self, request: &Request) -> Result<Results> {
        self.0.run(&self.0.plan(request)?, request, &report::write)
    }

    /// Becomes the whole `fliplab` command line, with this lab's features and learners. Unlike
    /// the rest of the library it prints, and it takes over Ctrl-C and the panic hook.
    pub fn main(self) -> ExitCode {
        cli::main(self.0)
    }
}
