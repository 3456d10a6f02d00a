//! What a user asks to have run.

/// An experiment to run, with the changes that `fliplab run` takes as flags.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub(crate) experiment: String,
    pub(crate) only: Vec<String>,
    pub(crate) models: Vec<String>,
    pub(crate) sets: Vec<String>,
    pub(crate) sweeps: Vec<String>,
    pub(crate) force: bool,
    pub(crate) predictions: bool,
}

impl Request {
    /// The path of a config file, or the name of a bundled one.
    pub fn new(experiment: impl Into<String>) -> Self {
        Self { experiment: experiment.into(), ..Self::default() }
    }

    /// Runs this variant, and others only if they are named too.
    #[must_use]
    pub fn only(mut self, variant: impl Into<String>) -> Self {
        self.only.push(variant.into());
        self
    }

    /// Changes a key, as `--set` does: `"games.count=5000"`.
    #[must_use]
    pub fn set(mut self, setting: impl Into<String>) -> Self {
        self.sets.push(setting.into());
        self
    }
}
