//! The way in for a learner that a program brings along.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Row, Samples, Scorer, Trainer, Training, log_share};
use crate::error::Result;
use crate::player::Context;

/// A classifier of your own. The type holds its parameters, as they are written under `[models]`.
///
/// Register it with [`Lab::with_learner`](crate::Lab::with_learner). Its models are then scored,
/// saved and played like any other.
pub trait Learner: Default + Serialize + DeserializeOwned + Send + Sync + 'static {
    /// Its name in configs and model files.
    const KIND: &'static str;
    /// One line for `fliplab list`.
    const ABOUT: &'static str;
    /// What it learns. It is saved as JSON.
    type Model: Predictor;

    /// Refuses bad parameters before any work is done.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// Fits a model. Equal `samples` and `seed` must give equal models.
    fn fit(&self, samples: &Samples, seed: u64) -> Result<Self::Model>;
}

/// A model fitted by a [`Learner`].
pub trait Predictor: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// Writes each class's probability for one row. They need not add up to 1.
    fn predict(&self, row: &[f64], probabilities: &mut [f64]);
}

#[derive(Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Custom<T>(T);

impl<L: Learner> schemars::JsonSchema for Custom<L> {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        L::KIND.into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "type": "object" })
    }
}

impl<L: Learner> Trainer for Custom<L> {
    const KIND: &'static str = L::KIND;
    const ABOUT: &'static str = L::ABOUT;
    type Model = Custom<L::Model>;

    fn check(&self, _: Context) -> Result<()> {
        self.0.check()
    }

    fn fit(&self, training: &Training) -> Result<Self::Model> {
        self.0.fit(training.classified_rows()?, training.seed).map(Custom)
    }
}

impl<P: Predictor> Scorer for Custom<P> {
    fn score(&self, row: Row, scores: &mut [f64]) {
        self.0.predict(row.values, scores);
        let sum: f64 = scores.iter().sum();
        scores.iter_mut().for_each(|score| *score = log_share(*score, sum));
    }
}
