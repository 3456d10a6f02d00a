//! What a user asks to have run.

use super::overrides::Setting;
use crate::error::{Result, bail};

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

    /// Its changes to the config, with the sweeps last.
    pub(super) fn settings(&self) -> Result<Vec<Setting>> {
        let mut settings: Vec<Setting> = self.sets.iter().map(|text| Setting::parse(text)).collect::<Result<_>>()?;
        for text in &self.sweeps {
            let sweep = Setting::parse_sweep(text)?;
            let key = &sweep.path[1];
            if settings.iter().any(|earlier| earlier.key() == *key || earlier.path == sweep.path) {
                bail!("`{key}` is swept, and the command line also gives it other values");
            }
            settings.push(sweep);
        }
        Ok(settings)
    }
}
