//! The user's own features, and the one place where a name is expanded through their definitions.
//! Games and tables then each give the names at the leaves a meaning.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use super::advice::Advice;
use super::expression::Expression;
use crate::error::{Result, bail};
use crate::inputs::{Inputs, Visitor};
use crate::typed::Setting;

/// The most names that one expression may read, counting through other expressions.
const MOST_READS: usize = 1000;
const DEEPEST: usize = 32;

/// What the filter is called where a feature would have its name.
pub(crate) const FILTER: &str = "rows.where";

/// A feature of the user's own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(
    remote = "Self",
    untagged,
    expecting = "a feature is an expression in quotes, square weights, lists of squares, or a \
                 table with a `player`"
)]
pub(crate) enum Definition {
    /// Arithmetic over other features.
    Expression(String),
    /// A weight for each square, or for each class of squares.
    Weights(Vec<f64>),
    /// A weight for each square, row by row.
    WeightRows(Vec<Vec<f64>>),
    /// One tuple of squares.
    Pattern(Vec<String>),
    /// Several tuples of squares.
    Patterns(Vec<Vec<String>>),
    /// What a player thinks of the move.
    Advice(Advice),
}

impl Serialize for Definition {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

/// A table can be of one kind only, so what is wrong within it can be told.
impl<'de> Deserialize<'de> for Definition {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            table @ Value::Object(_) => Advice::deserialize(Setting::new(&table)).map(Self::Advice),
            other => Self::deserialize(other).map_err(D::Error::custom),
        }
    }
}

pub(crate) type Definitions = BTreeMap<String, Definition>;

impl Inputs for Definitions {
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
        self.iter_mut().try_for_each(|(name, definition)| match definition {
            Definition::Advice(advice) => visitor.field(name, advice),
            _ => Ok(()),
        })
    }
}

/// A name, with all that it is made of.
pub(crate) struct Formula<'a> {
    pub(crate) name: String,
    pub(crate) form: Form<'a>,
}

pub(crate) enum Form<'a> {
    /// A registered feature or a column, if anything.
    Given,
    Expression(Box<Expression>, Vec<Formula<'a>>),
    Weights(Vec<f64>),
    Patterns(&'a [Vec<String>]),
    Advice(&'a Advice),
    /// `NAME_after`.
    After(Box<Formula<'a>>),
}

impl<'a> Formula<'a> {
    /// Expands `name`, down to the names that `is_given` accepts or that nothing defines.
    pub(crate) fn resolve(
        name: &str,
        definitions: &'a Definitions,
        is_given: &dyn Fn(&str) -> bool,
    ) -> Result<Self> {
        Resolver { definitions, is_given, trail: Vec::new(), reads: 0 }.resolve(name)
    }

    /// The same for the expression of `rows.where`, which has no name of its own.
    pub(crate) fn of_filter(
        text: &str,
        definitions: &'a Definitions,
        is_given: &dyn Fn(&str) -> bool,
    ) -> Result<Self> {
        let mut resolver = Resolver { definitions, is_given, trail: Vec::new(), reads: 0 };
        Ok(Self { name: FILTER.to_owned(), form: resolver.expression(FILTER, text)? })
    }

    /// The `is_given` of a table, where only expressions are defined, and a column goes before a
    /// definition.
    pub(crate) fn over_columns(
        definitions: &Definitions,
        is_column: impl Fn(&str) -> bool,
    ) -> impl Fn(&str) -> bool {
        move |name| {
            !matches!(definitions.get(name), Some(Definition::Expression(_))) || is_column(name)
        }
    }

    /// Whether it reads some `wanted` advice on this decision, and not only on earlier ones.
    pub(super) fn takes(&self, wanted: &impl Fn(&Advice) -> bool) -> bool {
        match &self.form {
            Form::Advice(advice) => wanted(advice),
            Form::Expression(expression, parts) => expression
                .inputs()
                .zip(parts)
                .any(|(input, part)| input.lag == 0 && part.takes(wanted)),
            _ => false,
        }
    }

    /// Its own name, and every name within it.
    pub(crate) fn names(&self) -> Vec<&str> {
        let parts = match &self.form {
            Form::Expression(_, inputs) => inputs,
            Form::After(base) => std::slice::from_ref(&**base),
            Form::Given | Form::Weights(_) | Form::Patterns(_) | Form::Advice(_) => &[],
        };
        [self.name.as_str()].into_iter().chain(parts.iter().flat_map(Self::names)).collect()
    }
}

struct Resolver<'a, 'b> {
    definitions: &'a Definitions,
    is_given: &'b dyn Fn(&str) -> bool,
    /// The expressions that are being expanded, outermost first.
    trail: Vec<String>,
    reads: usize,
}

impl<'a> Resolver<'a, '_> {
    fn resolve(&mut self, name: &str) -> Result<Formula<'a>> {
        self.reads += 1;
        if self.reads > MOST_READS || self.trail.len() > DEEPEST {
            bail!(
                "the definition is past the limit of {MOST_READS} features read, or of \
                 {DEEPEST} levels"
            );
        }

        let form = match self.definitions.get(name) {
            _ if (self.is_given)(name) => Form::Given,
            Some(Definition::Expression(text)) => self.expression(name, text)?,
            Some(Definition::Weights(numbers)) => Form::Weights(numbers.clone()),
            Some(Definition::WeightRows(rows)) => Form::Weights(rows.concat()),
            Some(Definition::Pattern(squares)) => Form::Patterns(std::slice::from_ref(squares)),
            Some(Definition::Patterns(tuples)) => Form::Patterns(tuples),
            Some(Definition::Advice(advice)) => Form::Advice(advice),
            None => match name.strip_suffix("_after") {
                Some(base) => Form::After(Box::new(self.resolve(base)?)),
                None => Form::Given,
            },
        };
        Ok(Formula { name: name.to_owned(), form })
    }

    fn expression(&mut self, name: &str, text: &str) -> Result<Form<'a>> {
        if self.trail.iter().any(|outer| outer == name) {
            bail!("feature `{name}` is defined by itself: {} → {name}", self.trail.join(" → "));
        }
        let expression = Expression::parse(text)?;

        self.trail.push(name.to_owned());
        let inputs =
            expression.inputs().map(|input| self.resolve(&input.name)).collect::<Result<_>>()?;
        self.trail.pop();
        Ok(Form::Expression(Box::new(expression), inputs))
    }
}
