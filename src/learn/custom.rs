//! The way in for a learner that a program brings along.

use std::marker::PhantomData;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::dataset::{Samples, Size};
use crate::disk;
use crate::error::Result;
use crate::feature::Row;
use crate::inputs::Visitor;
use crate::model::{
    Footprint, Kind, Learned, Output, Parameters, RowModel, Trained, Training, log_share,
    only_classes,
};
use crate::player::Context;
use crate::typed::typed;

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
    ///
    /// For the label `move`, a row is a pair of the moves of one decision: the first one's values
    /// minus the second's, and then its own. Its class is 1 if the first was played.
    fn fit(&self, samples: &Samples, seed: u64) -> Result<Self::Model>;
}

/// A classifier that is a value, made while the program runs: a closure, a bridge to another
/// language, or one of many that a loop makes. Register it with
/// [`Lab::with_estimator`](crate::Lab::with_estimator).
pub trait Estimator: Send + Sync + 'static {
    /// Its keys under `[models]`; `()` if it has none.
    type Parameters: Default + Serialize + DeserializeOwned + Send + Sync + 'static;
    /// What it learns. It is saved as JSON.
    type Model: Predictor;

    /// Stands for all that shapes its fits besides the parameters, the rows and the seed. A cached
    /// fit is reused only under the same identity, so this must change whenever its behaviour does.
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

/// A [`Learner`] as an estimator. All of it is compiled in, and the cache knows each build.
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

impl Kind {
    pub(crate) fn of_learner<L: Learner>() -> Self {
        Self::of_estimator(L::KIND, L::ABOUT, Compiled::<L>(PhantomData))
    }

    pub(crate) fn of_estimator<E: Estimator>(name: &str, about: &str, estimator: E) -> Self {
        let identity = Some(estimator.identity());
        let defaults = || disk::json(&E::Parameters::default());

        let (kind, estimator) = (name.to_owned(), Arc::new(estimator));
        let parse = move |table: &Value| {
            // To serde, a type without fields is nothing, and not an empty table.
            let has_none = defaults().is_null() && *table == json!({});
            let parameters = Arc::new(typed(if has_none { &Value::Null } else { table })?);
            let configured =
                Configured { kind: kind.clone(), estimator: estimator.clone(), parameters };
            Ok(Box::new(configured) as Box<dyn Parameters>)
        };
        let load = |text: &str| Kind::read::<Custom<E::Model>>(text).map(Into::into);

        Self {
            identity,
            defaults,
            ..Self::registered(name, about, Arc::new(parse), Arc::new(load))
        }
    }
}

/// An estimator with the parameters of one model.
struct Configured<E: Estimator> {
    kind: String,
    estimator: Arc<E>,
    parameters: Arc<E::Parameters>,
}

// Deriving it would ask the estimator itself to be `Clone`.
impl<E: Estimator> Clone for Configured<E> {
    fn clone(&self) -> Self {
        Self {
            kind: self.kind.clone(),
            estimator: self.estimator.clone(),
            parameters: self.parameters.clone(),
        }
    }
}

impl<E: Estimator> Parameters for Configured<E> {
    fn json(&self) -> Value {
        disk::json(&self.parameters)
    }

    fn check(&self, _: Context) -> Result<()> {
        self.estimator.check(&self.parameters)
    }

    fn check_numbers(&self) -> Result<()> {
        Err(only_classes())
    }

    fn output(&self) -> Result<Output> {
        Ok(Output::Logits)
    }

    fn inputs(&mut self, _: &mut Visitor) -> Result<()> {
        Ok(())
    }

    fn memory(&self, size: Size) -> Footprint {
        // It gets the rows as floats. Nothing is known of it, and most learners copy them once.
        Footprint::of_work(2.0 * size.as_floats().matrix())
    }

    fn fit(&self, training: &Training) -> Result<Trained<Learned>> {
        let model = self.estimator.fit(&self.parameters, training.varied_rows()?, training.seed)?;
        Ok(Trained::by(&self.kind, Custom(model).into()))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
struct Custom<P>(P);

impl<P: Predictor> RowModel for Custom<P> {
    fn score(&self, row: Row, scores: &mut [f64]) {
        self.0.predict(row.values, scores);
        let sum: f64 = scores.iter().sum();
        scores.iter_mut().for_each(|score| *score = log_share(*score, sum));
    }
}
