//! The user's own features, and the one place where a name is expanded through their definitions.
//! Games and tables then each give the names at the leaves a meaning.

use std::collections::BTreeMap;
use std::slice;

use schemars::JsonSchema;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use super::expression::Expression;
use super::player_feature::PlayerFeature;
use crate::error::{Result, bail};
use crate::inputs::{Inputs, Visitor};
use crate::settings::SettingDeserializer;

/// The most names that one expression may read, counting through other expressions.
const MAX_NAMES: usize = 1000;
const MAX_DEPTH: usize = 32;

/// The filter's name, where it is treated as a feature.
pub const FILTER: &str = "rows.where";

/// A feature of the user's own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(
    remote = "Self",
    untagged,
    expecting = "a feature is an expression in quotes, square weights, lists of squares, or a \
                 table with a `player`"
)]
pub enum Definition {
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
    Player(PlayerFeature),
}

impl Serialize for Definition {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

/// A table can only be a player feature, so it is parsed as one, which gives a precise error.
impl<'de> Deserialize<'de> for Definition {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            table @ Value::Object(_) => {
                PlayerFeature::deserialize(SettingDeserializer::new(&table)).map(Self::Player)
            }
            other => Self::deserialize(other).map_err(D::Error::custom),
        }
    }
}

pub type Definitions = BTreeMap<String, Definition>;

impl Inputs for Definitions {
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
        self.iter_mut().try_for_each(|(name, definition)| match definition {
            Definition::Player(feature) => visitor.field(name, feature),
            _ => Ok(()),
        })
    }
}

/// A name, with its definition fully expanded.
pub struct Formula<'a> {
    pub name: String,
    pub kind: FormulaKind<'a>,
}

pub enum FormulaKind<'a> {
    /// A registered feature, a column, or an unknown name.
    Leaf,
    Expression(Box<Expression>, Vec<Formula<'a>>),
    Weights(Vec<f64>),
    Patterns(&'a [Vec<String>]),
    Player(&'a PlayerFeature),
    /// `NAME_after`.
    After(Box<Formula<'a>>),
}

impl<'a> Formula<'a> {
    /// Expands `name`, down to the names that `is_leaf` accepts or that nothing defines.
    pub fn resolve(
        name: &str,
        definitions: &'a Definitions,
        is_leaf: &dyn Fn(&str) -> bool,
    ) -> Result<Self> {
        Resolver { definitions, is_leaf, stack: Vec::new(), reads: 0 }.resolve(name)
    }

    /// Expands the expression of `rows.where`, which has no name of its own.
    pub fn of_filter(
        text: &str,
        definitions: &'a Definitions,
        is_leaf: &dyn Fn(&str) -> bool,
    ) -> Result<Self> {
        let mut resolver = Resolver { definitions, is_leaf, stack: Vec::new(), reads: 0 };
        Ok(Self { name: FILTER.to_owned(), kind: resolver.expression(FILTER, text)? })
    }

    /// The `is_leaf` for a table, where only expressions expand, and a column shadows a definition.
    pub fn over_columns(
        definitions: &Definitions,
        is_column: impl Fn(&str) -> bool,
    ) -> impl Fn(&str) -> bool {
        move |name| {
            !matches!(definitions.get(name), Some(Definition::Expression(_))) || is_column(name)
        }
    }

    /// Whether the formula reads a `wanted` player feature at this decision, without a lag.
    pub(super) fn reads_player(&self, wanted: &impl Fn(&PlayerFeature) -> bool) -> bool {
        match &self.kind {
            FormulaKind::Player(feature) => wanted(feature),
            FormulaKind::Expression(expression, parts) => expression
                .inputs()
                .zip(parts)
                .any(|(input, part)| input.lag == 0 && part.reads_player(wanted)),
            _ => false,
        }
    }

    /// The formula's name, and every name within it.
    pub fn names(&self) -> Vec<&str> {
        let parts = match &self.kind {
            FormulaKind::Expression(_, inputs) => inputs,
            FormulaKind::After(base) => slice::from_ref(&**base),
            _ => &[],
        };
        [self.name.as_str()].into_iter().chain(parts.iter().flat_map(Self::names)).collect()
    }
}

struct Resolver<'a, 'b> {
    definitions: &'a Definitions,
    is_leaf: &'b dyn Fn(&str) -> bool,
    /// The expressions that are being expanded, outermost first.
    stack: Vec<String>,
    reads: usize,
}

impl<'a> Resolver<'a, '_> {
    fn resolve(&mut self, name: &str) -> Result<Formula<'a>> {
        self.reads += 1;
        if self.reads > MAX_NAMES || self.stack.len() > MAX_DEPTH {
            bail!(
                "the definition is past the limit of {MAX_NAMES} features read, or of \
                 {MAX_DEPTH} levels"
            );
        }

        let kind = match self.definitions.get(name) {
            _ if (self.is_leaf)(name) => FormulaKind::Leaf,
            Some(Definition::Expression(text)) => self.expression(name, text)?,
            Some(Definition::Weights(numbers)) => FormulaKind::Weights(numbers.clone()),
            Some(Definition::WeightRows(rows)) => FormulaKind::Weights(rows.concat()),
            Some(Definition::Pattern(squares)) => FormulaKind::Patterns(slice::from_ref(squares)),
            Some(Definition::Patterns(tuples)) => FormulaKind::Patterns(tuples),
            Some(Definition::Player(feature)) => FormulaKind::Player(feature),
            None => match name.strip_suffix("_after") {
                Some(base) => FormulaKind::After(Box::new(self.resolve(base)?)),
                None => FormulaKind::Leaf,
            },
        };
        Ok(Formula { name: name.to_owned(), kind })
    }

    fn expression(&mut self, name: &str, text: &str) -> Result<FormulaKind<'a>> {
        if self.stack.iter().any(|outer| outer == name) {
            bail!("feature `{name}` is defined by itself: {} → {name}", self.stack.join(" → "));
        }
        let expression = Expression::parse(text)?;

        self.stack.push(name.to_owned());
        let inputs =
            expression.inputs().map(|input| self.resolve(&input.name)).collect::<Result<_>>()?;
        self.stack.pop();
        Ok(FormulaKind::Expression(Box::new(expression), inputs))
    }
}
