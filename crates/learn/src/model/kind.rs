//! A learner with its types erased, so that built-in and registered ones can be listed together.

use std::fmt::Display;
use std::sync::Arc;

use dyn_clone::DynClone;
use fliplab_core::disk;
use fliplab_core::error::{Error, ErrorKind, Result};
use fliplab_core::inputs::Visitor;
use fliplab_core::player::Context;
use fliplab_core::settings::parse_settings;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::learned::Learned;
use super::output::Output;
use super::training::{Needs, Trained, Trainer, Training};
use crate::dataset::{PairEncoding, Size};

/// The model that every other is tested against.
pub const BASELINE: &str = "majority";

/// The kind that the Python package registers.
const PYTHON: &str = "python";

type Parse = Arc<dyn Fn(&Value) -> Result<Box<dyn Parameters>> + Send + Sync>;
type Load = Arc<dyn Fn(&str) -> Result<Learned> + Send + Sync>;

#[derive(Clone)]
pub struct ModelKind {
    pub name: String,
    pub about: String,
    pub needs: Needs,
    pub(crate) pair_encoding: PairEncoding,
    pub aliases: &'static [(&'static str, &'static str)],
    /// Identifies a registered learner's code in cache keys.
    pub identity: Option<String>,
    pub schema: fn(&mut SchemaGenerator) -> Schema,
    pub defaults: Value,
    pub(crate) parse: Parse,
    pub(crate) load: Load,
}

impl ModelKind {
    pub(crate) fn of<T: Trainer>() -> Self {
        Self {
            name: T::KIND.to_owned(),
            about: T::ABOUT.to_owned(),
            needs: T::NEEDS,
            pair_encoding: T::PAIR_ENCODING,
            aliases: T::ALIASES,
            identity: None,
            schema: T::json_schema,
            defaults: disk::json(&T::default()),
            parse: Arc::new(|value| Ok(Box::new(parse_with_aliases::<T>(value)?))),
            load: Arc::new(|text| Self::read::<T::Model>(text).map(Into::into)),
        }
    }

    /// Whether its models are pickles, which are opened only at their user's word.
    pub fn is_pickled(&self) -> bool {
        self.name == PYTHON
    }

    /// How a message refers to a model of this kind. Python's users never write their kind's name.
    pub fn subject(name: &str) -> String {
        if name == PYTHON { "this estimator".to_owned() } else { format!("`{name}`") }
    }

    /// Reads a part of a model's file.
    pub(crate) fn read<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T> {
        serde_json::from_str(text).map_err(damaged)
    }

    /// The canonical name of a parameter, which `key` may be an alias of.
    pub fn canonical_name<'a>(&self, key: &'a str) -> &'a str {
        self.aliases.iter().find(|(alias, _)| *alias == key).map_or(key, |(_, name)| name)
    }

    pub(crate) fn named<'a>(name: &str, kinds: &'a [Self]) -> Result<&'a Self> {
        kinds.iter().find(|kind| kind.name == name).ok_or_else(|| match name {
            PYTHON => Error::of(ErrorKind::UnknownName, "this model is an object of Python")
                .help("`fliplab.run` and `fliplab.load_model` take it there"),
            _ => Error::unknown("model", name, kinds.iter().map(|kind| &kind.name))
                .cli_help("`fliplab list models` shows them all"),
        })
    }
}

/// Parses a learner's parameters from a `table` that may use aliases.
fn parse_with_aliases<T: Trainer>(table: &Value) -> Result<T> {
    let mut table = table.as_object().cloned().unwrap_or_default();
    let mut replaced = Vec::new();
    for &(alias, name) in T::ALIASES {
        let Some(value) = table.shift_remove(alias) else { continue };
        if table.insert(name.to_owned(), value).is_some() {
            let cause = format!("`{alias}` is another name for `{name}`; give only one of them");
            return Err(Error::new(cause).key(alias));
        }
        replaced.push((alias, name));
    }

    // An error points at the key as it was written.
    parse_settings(&table.into()).map_err(|error| {
        let key = error.key_path().first();
        match replaced.iter().find(|(_, name)| key.is_some_and(|key| key == name)) {
            Some(&(alias, _)) => error.with_key_path([alias]),
            None => error,
        }
    })
}

pub(super) fn damaged(why: impl Display) -> Error {
    Error::of(ErrorKind::Damaged, format!("this model file is damaged: {why}"))
}

/// The parameters of one model, of any kind.
pub trait Parameters: DynClone + Send + Sync {
    fn json(&self) -> Value;
    fn check(&self, context: Context) -> Result<()>;
    fn check_numbers(&self) -> Result<()>;
    /// What the model's scores mean, if the label has classes.
    fn output(&self) -> Result<Output>;
    fn inputs(&mut self, visitor: &mut Visitor) -> Result<()>;
    fn bytes(&self, size: Size) -> f64;
    fn fit(&self, training: &Training) -> Result<Trained<Learned>>;
}

dyn_clone::clone_trait_object!(Parameters);

impl<T: Trainer> Parameters for T {
    fn json(&self) -> Value {
        disk::json(self)
    }

    fn check(&self, context: Context) -> Result<()> {
        Trainer::check(self, context)
    }

    fn check_numbers(&self) -> Result<()> {
        Trainer::check_numbers(self)
    }

    fn output(&self) -> Result<Output> {
        Ok(T::OUTPUT)
    }

    fn inputs(&mut self, visitor: &mut Visitor) -> Result<()> {
        Trainer::inputs(self, visitor)
    }

    fn bytes(&self, size: Size) -> f64 {
        Trainer::bytes(self, size)
    }

    fn fit(&self, training: &Training) -> Result<Trained<Learned>> {
        let Trained { model, by } = Trainer::fit(self, training)?;
        Ok(Trained { model: model.into(), by })
    }
}

/// An entry of `[models]` as it is written and recorded. Only its kind knows its parameters' types.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ModelSettings {
    /// By default the entry's name.
    pub kind: Option<String>,
    #[serde(flatten)]
    pub(crate) parameters: Map<String, Value>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) standardize: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) augment: bool,
    /// Lists of values to choose among, by key.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub(crate) tune: Map<String, Value>,
}

impl ModelSettings {
    /// A copy without `tune`, in which `values` replace the keys that they name or alias.
    pub(super) fn with(&self, values: &Map<String, Value>, kind: &ModelKind) -> Result<Self> {
        let mut settings = Self { tune: Map::new(), ..self.clone() };
        let is_replaced = |key: &str| {
            values.keys().any(|new| kind.canonical_name(new) == kind.canonical_name(key))
        };
        settings.parameters.retain(|key, _| !is_replaced(key));

        let mut table = disk::json(&settings);
        for (key, value) in values {
            table[key] = value.clone();
        }
        parse_settings(&table)
    }
}
