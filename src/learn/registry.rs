//! Every feature and learner by name.

use std::sync::Arc;

use schemars::{Schema, SchemaGenerator};
use serde_json::{Map, Value};

use super::custom::Custom;
use super::samples::Scaler;
use super::{Fitted, Learner, Model, Needs, Samples, Task, Trainer, Training};
use crate::dataset::By;
use crate::disk;
use crate::error::{Error, Result, ResultExt, bail, caught, quoted};
use crate::feature::{Catalog, Label, Question};
use crate::player::Context;
use crate::typed::typed;

#[derive(Clone)]
pub(crate) struct Registry {
    pub(crate) catalog: Catalog,
    pub(crate) kinds: Vec<Kind>,
}

impl Default for Registry {
    fn default() -> Self {
        Self { catalog: Catalog::default(), kinds: super::kinds() }
    }
}

/// A learner with its types erased.
#[derive(Clone, Copy)]
pub(crate) struct Kind {
    pub(crate) name: &'static str,
    pub(crate) about: &'static str,
    pub(crate) needs: Needs,
    pub(crate) schema: fn(&mut SchemaGenerator) -> Schema,
    pub(crate) defaults: fn() -> Value,
    parse: fn(&Value) -> Result<Arc<dyn Parameters>>,
    pub(super) load: fn(&str) -> serde_json::Result<Model>,
}

impl Kind {
    pub(super) fn of<T: Trainer>() -> Self {
        Self {
            name: T::KIND,
            about: T::ABOUT,
            needs: T::NEEDS,
            schema: T::json_schema,
            defaults: || disk::json(&T::default()),
            parse: |value| Ok(Arc::new(typed::<T>(value)?)),
            load: |text| serde_json::from_str::<T::Model>(text).map(Into::into),
        }
    }
}

trait Parameters: Send + Sync {
    fn json(&self) -> Value;
    fn check(&self, context: Context) -> Result<()>;
    /// The model, and its saved form.
    fn fit(&self, training: &Training) -> Result<(Model, String)>;
}

impl<T: Trainer> Parameters for T {
    fn json(&self) -> Value {
        disk::json(self)
    }

    fn check(&self, context: Context) -> Result<()> {
        Trainer::check(self, context)
    }

    fn fit(&self, training: &Training) -> Result<(Model, String)> {
        let model = Trainer::fit(self, training)?;
        let saved = serde_json::to_string(&model).map_err(Error::new)?;
        Ok((model.into(), saved))
    }
}

/// One entry of `[models]`.
#[derive(Clone)]
pub(crate) struct ModelSpec {
    pub(crate) name: String,
    pub(crate) kind: Kind,
    standardize: bool,
    augment: bool,
    parameters: Arc<dyn Parameters>,
}

impl Registry {
    pub(crate) fn add<L: Learner>(&mut self) {
        self.kinds.retain(|kind| kind.name != L::KIND);
        self.kinds.push(Kind::of::<Custom<L>>());
    }

    pub(super) fn kind(&self, name: &str) -> Result<Kind> {
        let kind = self.kinds.iter().find(|kind| kind.name == name).copied();
        kind.ok_or_else(|| {
            Error::unknown("model", name, self.kinds.iter().map(|kind| kind.name))
                .help("`fliplab list models` shows them all")
        })
    }

    pub(crate) fn spec(&self, name: &str, settings: &Value) -> Result<ModelSpec> {
        let mut table = match settings {
            Value::Object(table) => table.clone(),
            Value::Bool(true) => Map::new(),
            _ => bail!("a model is a table of its parameters, such as `{name} = {{}}`"),
        };
        let kind = match table.shift_remove("kind") {
            Some(kind) => typed::<String>(&kind).and_then(|kind| self.kind(&kind)).key("kind")?,
            None => self.kind(name)?,
        };
        let mut flag = |key| table.shift_remove(key).map_or(Ok(false), |value| typed(&value).key(key));
        let (standardize, augment) = (flag("standardize")?, flag("augment")?);
        if let Some(key) = table.keys().find(|key| strsim::damerau_levenshtein(key, "standardize") < 3) {
            return Err(Error::unknown("key", key, ["standardize"]).key(key));
        }
        Ok(ModelSpec { name: name.to_owned(), kind, standardize, augment, parameters: (kind.parse)(&table.into())? })
    }
}

impl ModelSpec {
    /// Its settings with every default filled in.
    pub(crate) fn settings(&self) -> Value {
        let mut table = Map::from_iter([("kind".to_owned(), self.kind.name.into())]);
        table.extend(
            self.parameters.json().as_object().into_iter().flatten().map(|(key, value)| (key.clone(), value.clone())),
        );
        let flags = [("standardize", self.standardize), ("augment", self.augment)];
        table.extend(flags.into_iter().filter(|(_, on)| *on).map(|(key, _)| (key.to_owned(), true.into())));
        table.into()
    }

    /// Says beforehand what it cannot work with. A table has no `question`.
    pub(crate) fn check(&self, task: &Task, question: Option<&Question>, by: By, context: Context) -> Result<()> {
        let (kind, needs) = (self.kind.name, self.kind.needs);
        let features = || question.iter().flat_map(|question| &question.features);
        let sparse: Vec<&str> =
            features().filter(|feature| feature.is_sparse()).map(|feature| feature.name.as_str()).collect();
        let turns = |name: &str| matches!(name, "squares" | "squares_after");
        let obstacle = match needs {
            Needs::Stream | Needs::Games | Needs::Rules if question.is_none() => {
                "needs games, and a `[table]` has none".into()
            }
            Needs::Games if by == By::Row => {
                "learns from whole games, which a split by row would leak into the test set".into()
            }
            Needs::Games | Needs::Rules if task.label() == Some(Label::Outcome) => {
                "chooses moves, so it cannot predict the `outcome`".into()
            }
            Needs::Rows | Needs::Stream if task.rows.features.is_empty() => {
                "needs at least one feature in `rows.features`".into()
            }
            Needs::Rows if !sparse.is_empty() => format!("cannot take the sparse {}; `sgd` can", quoted(&sparse)),
            _ if self.augment && (needs != Needs::Rows || !task.rows.features.iter().any(|name| turns(name))) => {
                "can take `augment` only if it learns from dense rows that have the feature `squares`".into()
            }
            _ => match features().find(|feature| self.augment && !feature.symmetric && !turns(&feature.name)) {
                Some(feature) => {
                    format!("cannot take `augment`, because `{}` changes as the board turns", feature.name)
                }
                None => return self.parameters.check(context),
            },
        };
        Err(Error::new(format!("`{kind}` {obstacle}"))
            .help(format!("`--set models.{}=false` leaves it out", self.name)))
    }

    pub(crate) fn fit(&self, training: Training) -> Result<Fitted> {
        let mut prepared: Option<Samples> = None;
        let mut scaler = None;
        if let Some(samples) = training.samples
            && self.kind.needs == Needs::Rows
            && (self.augment || self.standardize)
        {
            let mut samples = if self.augment { samples.augmented(training.task)? } else { samples.clone() };
            if self.standardize {
                samples.values =
                    scaler.insert(Scaler::fit(&samples.values, &samples.weights)).apply_all(&samples.values);
            }
            prepared = Some(samples);
        }
        let training = Training { samples: prepared.as_ref().or(training.samples), ..training };
        let (model, saved) = caught(|| self.parameters.fit(&training))
            .map_err(|why| Error::new(format!("the learner broke down: {why}")))??;
        let task =
            if matches!(model, Model::Policy(_)) { training.task.without_features() } else { training.task.clone() };
        Fitted::new(self.settings(), task, scaler, model, &saved)
    }
}
