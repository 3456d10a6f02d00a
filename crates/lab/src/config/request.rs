//! What a user asks to have run.

use fliplab_core::error::{Error, Result, bail};
use serde::Serialize;

use super::overrides::Override;
use super::registry::Registry;
use super::source::ConfigSource;

/// An experiment to run, with the changes that `fliplab run` takes as flags.
#[derive(Clone, Debug, Default)]
pub struct Request {
    #[doc(hidden)]
    pub experiment: String,
    /// The config itself, where `experiment` is only its name.
    pub(crate) text: Option<String>,
    /// Whether a program wrote `text`, so that its line numbers mean nothing to the user.
    pub(crate) is_generated: bool,
    pub(crate) only: Vec<String>,
    pub(crate) models: Vec<String>,
    pub(crate) sets: Vec<String>,
    pub(crate) sweeps: Vec<String>,
    pub(crate) refits: Vec<String>,
    pub(crate) unidentified: Vec<String>,
    pub(crate) force: bool,
    pub(crate) predictions: bool,
}

impl Request {
    /// The path of a config file, or the name of a bundled one.
    pub fn new(experiment: impl Into<String>) -> Self {
        Self { experiment: experiment.into(), ..Self::default() }
    }

    /// A config given as text. `name` names its report and its errors, and its paths are relative
    /// to the current folder.
    pub fn from_toml(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { text: Some(text.into()), ..Self::new(name) }
    }

    /// A config given as a value, such as a map. Its errors name keys rather than lines.
    #[doc(hidden)]
    pub fn from_value(name: impl Into<String>, config: &impl Serialize) -> Result<Self> {
        let text =
            toml::to_string(config).map_err(|why| Error::new(why).context("not a config"))?;
        Ok(Self { is_generated: true, ..Self::from_toml(name, text) })
    }

    /// Runs this variant, and others only if they are named too.
    #[must_use]
    pub fn only(mut self, variant: impl Into<String>) -> Self {
        self.only.push(variant.into());
        self
    }

    /// Fits this model and the baseline, and others only if they are named too.
    #[must_use]
    pub fn model(mut self, name: impl Into<String>) -> Self {
        self.models.push(name.into());
        self
    }

    /// Changes a key, as `--set` does: `"games.count=5000"`.
    #[must_use]
    pub fn set(mut self, setting: impl Into<String>) -> Self {
        self.sets.push(setting.into());
        self
    }

    /// Tries each value of a key, as `--sweep` does: `"models.knn.k=1,5,25"`.
    #[must_use]
    pub fn sweep(mut self, values: impl Into<String>) -> Self {
        self.sweeps.push(values.into());
        self
    }

    /// Reuses no dataset and no fit.
    #[must_use]
    pub fn force(mut self) -> Self {
        self.force = true;
        self
    }

    /// Fits this model again even if it is cached. Its trials and matches are still reused.
    #[must_use]
    #[doc(hidden)]
    pub fn refit(mut self, model: impl Into<String>) -> Self {
        self.refits.push(model.into());
        self
    }

    /// Disables caching for all work that involves the model, feature or player of this name.
    #[must_use]
    #[doc(hidden)]
    pub fn unidentified(mut self, name: impl Into<String>) -> Self {
        self.unidentified.push(name.into());
        self
    }

    /// Writes the prediction for each test row into the report.
    #[must_use]
    pub fn predictions(mut self) -> Self {
        self.predictions = true;
        self
    }

    pub(super) fn source(&self, registry: &Registry) -> Result<ConfigSource> {
        let Some(text) = &self.text else { return ConfigSource::open(&self.experiment, registry) };
        let source = ConfigSource::of_text(&self.experiment, text)?;
        Ok(ConfigSource { is_generated: self.is_generated, ..source })
    }

    /// The overrides of the config, with the sweeps last.
    pub(super) fn changes(&self) -> Result<Vec<Override>> {
        let mut changes: Vec<Override> =
            self.sets.iter().map(|text| Override::parse(text)).collect::<Result<_>>()?;
        for text in &self.sweeps {
            let sweep = Override::parse_sweep(text)?;
            let key = &sweep.path[1];
            if changes.iter().any(|earlier| earlier.key() == *key || earlier.path == sweep.path) {
                bail!("`{key}` is swept, and the command line also gives it other values");
            }
            changes.push(sweep);
        }
        Ok(changes)
    }
}
