//! The user's own learners in Rust. A [`Learner`] is wrapped as an [`Estimator`], and an estimator
//! as a [`ForeignLearner`], so all three share one code path.

use std::marker::PhantomData;

use fliplab_core::disk;
use fliplab_core::error::{Error, Result};
use fliplab_core::settings::parse_settings;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::foreign::ForeignLearner;
use crate::dataset::Samples;
use crate::model::{ForeignModel, ModelKind, Scores};

/// A classifier of your own. The type holds its parameters, as they are written under `[models]`.
///
/// Register it with `Lab::with_learner`. Its models are scored, saved and played like any other.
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
    ///
    /// For the label `move`, a row is a pair of the moves of one decision: the first one's values
    /// minus the second's, and then its own. Its class is 1 if the first was played.
    fn fit(&self, samples: &Samples, seed: u64) -> Result<Self::Model>;
}

/// A classifier that is a value, made while the program runs: a closure, a bridge to another
/// language, or one of many that a loop makes. Register it with `Lab::with_estimator`.
pub trait Estimator: Send + Sync + 'static {
    /// Its keys under `[models]`; `()` if it has none.
    type Parameters: Default + Serialize + DeserializeOwned + Send + Sync + 'static;
    /// What it learns. It is saved as JSON.
    type Model: Predictor;

    /// Identifies all that shapes a fit besides the parameters, the rows and the seed. A cached fit
    /// is reused only under the same identity, so it must change whenever the behaviour does.
    fn identity(&self) -> String;

    /// Refuses bad parameters before any work is done.
    fn check(&self, _parameters: &Self::Parameters) -> Result<()> {
        Ok(())
    }

    /// Fits a model. Equal `parameters`, `samples` and `seed` must give equal models.
    fn fit(
        &self,
        parameters: &Self::Parameters,
        samples: &Samples,
        seed: u64,
    ) -> Result<Self::Model>;
}

/// A model fitted by a [`Learner`] or an [`Estimator`].
pub trait Predictor: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// Writes each class's probability for one row. They need not add up to 1.
    fn predict(&self, row: &[f64], probabilities: &mut [f64]);
}

/// A [`Learner`] as an estimator. Its type's name is identity enough: the cache knows each build.
struct Compiled<L>(PhantomData<L>);

impl<L: Learner> Estimator for Compiled<L> {
    type Parameters = L;
    type Model = L::Model;

    fn identity(&self) -> String {
        std::any::type_name::<L>().to_owned()
    }

    fn check(&self, learner: &L) -> Result<()> {
        learner.check()
    }

    fn fit(&self, learner: &L, samples: &Samples, seed: u64) -> Result<L::Model> {
        learner.fit(samples, seed)
    }
}

impl ModelKind {
    pub fn of_learner<L: Learner>() -> Self {
        Self::of_estimator(L::KIND, L::ABOUT, Compiled::<L>(PhantomData))
    }

    pub fn of_estimator<E: Estimator>(name: &str, about: &str, estimator: E) -> Self {
        let identity = Some(estimator.identity());
        let learner = AsForeign { name: name.to_owned(), inner: estimator };
        Self { identity, ..Self::of_foreign(name, about, learner) }
    }
}

/// An estimator or its model, under the name that `fitted_by` gives for it.
struct AsForeign<T> {
    name: String,
    inner: T,
}

/// A learner's keys under `[models]`.
type Table = Map<String, Value>;

fn parameters<E: Estimator>(table: &Table) -> Result<E::Parameters> {
    // To serde, a type without fields is null, and not an empty table.
    let has_none = table.is_empty() && disk::json(&E::Parameters::default()).is_null();
    parse_settings(&if has_none { Value::Null } else { table.clone().into() })
}

impl<E: Estimator> ForeignLearner for AsForeign<E> {
    fn with_defaults(&self, table: Table) -> Result<Table> {
        Ok(disk::json(&parameters::<E>(&table)?).as_object().cloned().unwrap_or_default())
    }

    fn check(&self, table: &Table, _is_number: bool) -> Result<Scores> {
        self.inner.check(&parameters::<E>(table)?)?;
        Ok(Scores::Probabilities)
    }

    fn fit(&self, table: &Table, samples: &Samples, seed: u64) -> Result<Box<dyn ForeignModel>> {
        let model = self.inner.fit(&parameters::<E>(table)?, samples, seed)?;
        Ok(Box::new(AsForeign { name: self.name.clone(), inner: model }))
    }

    fn open(&self, saved: Value) -> Result<Box<dyn ForeignModel>> {
        let model: E::Model = ModelKind::read(&saved.to_string())?;
        Ok(Box::new(AsForeign { name: self.name.clone(), inner: model }))
    }
}

impl<P: Predictor> ForeignModel for AsForeign<P> {
    fn scores(&self) -> Scores {
        Scores::Probabilities
    }

    fn fitted_by(&self) -> String {
        self.name.clone()
    }

    fn is_slow_to_call(&self) -> bool {
        false
    }

    fn predict(&self, values: Vec<f64>, columns: usize, classes: usize) -> Result<Vec<f64>> {
        let mut probabilities = vec![0.0; values.len() / columns * classes];
        for (row, out) in values.chunks(columns).zip(probabilities.chunks_mut(classes)) {
            self.inner.predict(row, out);
            // Probabilities that have all underflowed favour no class.
            if out.iter().all(|&probability| probability == 0.0) {
                out.fill(1.0);
            }
        }
        Ok(probabilities)
    }

    fn save(&self) -> Result<Value> {
        serde_json::to_value(&self.inner).map_err(Error::new)
    }
}
