//! Turns a name into a feature: a registered one, one defined in a config, or an `_after` twin.

use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::expression::Expression;
use super::measure::{Feature, Measure, Reads, Scope, Storage};
use super::weights::SquareWeights;
use super::{builtin, patterns};
use crate::error::{Error, Result, ResultExt, bail};
use crate::game::{Grid, Rules};

/// The most features that one expression may read, counting through other expressions.
const MOST_READS: usize = 1000;
const DEEPEST: usize = 32;

/// A feature of the user's own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a feature is an expression in quotes, a list of square weights, or lists of squares")]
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
}

pub(crate) type Definitions = BTreeMap<String, Definition>;

/// Every registered feature.
#[derive(Clone)]
pub(crate) struct Catalog {
    features: Vec<Feature>,
    built_in: usize,
}

impl Default for Catalog {
    fn default() -> Self {
        let features = builtin::all();
        Self { built_in: features.len(), features }
    }
}

/// One name being resolved.
struct Search<'a> {
    catalog: &'a Catalog,
    own: &'a Definitions,
    rules: Rules,
    /// The definitions that are being expanded, outermost first.
    trail: Vec<String>,
    used: Vec<String>,
}

impl Catalog {
    pub(crate) fn add(&mut self, feature: Feature) {
        self.features.push(feature);
    }

    pub(crate) fn features(&self) -> &[Feature] {
        &self.features
    }

    /// Whether `name` was registered by a program that uses the library.
    pub(super) fn is_added(&self, name: &str) -> bool {
        self.features[self.built_in..].iter().any(|feature| feature.name == name)
    }

    /// The feature of this name, and the names of all that it is made of.
    pub(crate) fn resolve(&self, name: &str, own: &Definitions, rules: Rules) -> Result<(Feature, Vec<String>)> {
        let mut search = Search { catalog: self, own, rules, trail: Vec::new(), used: Vec::new() };
        Ok((search.find(name)?, search.used))
    }

    /// Checks every definition, used or not.
    pub(crate) fn check(&self, own: &Definitions, rules: Rules) -> Result<()> {
        const COLUMNS: [&str; 6] = ["game", "rank", "outcome", "move", "square", "legal"];
        for name in own.keys() {
            let check = || {
                let square = rules.grid().and_then(|grid| grid.parse(name.as_bytes()));
                let taken =
                    self.features.iter().any(|feature| feature.name == *name) || COLUMNS.contains(&name.as_str());
                if taken || square.is_some() || name.ends_with("_after") {
                    bail!("the name `{name}` is taken by a built-in feature, a column, or the ending `_after`");
                }
                self.resolve(name, own, rules)
            };
            check().key(name)?;
        }
        Ok(())
    }
}

impl Search<'_> {
    fn find(&mut self, name: &str) -> Result<Feature> {
        self.used.push(name.to_owned());
        if self.used.len() > MOST_READS || self.trail.len() > DEEPEST {
            bail!("the definition is past the limit of {MOST_READS} features read, or of {DEEPEST} levels");
        }
        if let Some(definition) = self.own.get(name) {
            if self.trail.iter().any(|outer| outer == name) {
                bail!("feature `{name}` is defined by itself: {} → {name}", self.trail.join(" → "));
            }
            self.trail.push(name.to_owned());
            let feature = self.define(name, definition);
            self.trail.pop();
            return feature;
        }
        if let Some(feature) = self.catalog.features.iter().rfind(|feature| feature.name == name) {
            if !feature.scope.includes(self.rules) {
                bail!("{} has no feature `{name}`", self.rules.name());
            }
            return Ok(feature.clone());
        }
        let known = || self.catalog.features.iter().map(|feature| &feature.name).chain(self.own.keys());
        if let Some(base) = name.strip_suffix("_after").filter(|base| known().any(|name| name == base)) {
            let feature = self.find(base)?;
            if feature.reads != Reads::Position {
                bail!("`{base}` depends on more than the position, so there is no `{name}`");
            }
            return Ok(feature.after());
        }
        let twins = known().filter(|_| name.contains("_aft")).map(|name| format!("{name}_after"));
        Err(Error::unknown("feature", name, known().cloned().chain(twins))
            .help("`fliplab list features` shows them all"))
    }

    fn define(&mut self, name: &str, definition: &Definition) -> Result<Feature> {
        let grid = || self.rules.grid().ok_or_else(|| Error::new("the stone game has no squares"));
        match definition {
            Definition::Expression(text) => self.expression(name, text),
            Definition::Weights(numbers) => weights(name, grid()?, numbers),
            Definition::WeightRows(rows) => weights(name, grid()?, &rows.concat()),
            Definition::Pattern(squares) => patterns::own(name, grid()?, std::slice::from_ref(squares)),
            Definition::Patterns(tuples) => patterns::own(name, grid()?, tuples),
        }
    }

    fn expression(&mut self, name: &str, text: &str) -> Result<Feature> {
        let expression = Expression::parse(text)?;
        let (mut inputs, mut reads, mut symmetric) = (Vec::new(), Reads::Position, true);
        for input in expression.inputs() {
            let feature = self.find(input)?;
            let Measure::Number(number) = feature.measure else {
                bail!("`{input}` is more than one number, so an expression cannot use it");
            };
            inputs.push(number);
            (reads, symmetric) = (reads.max(feature.reads), symmetric && feature.symmetric);
        }
        let measure = Measure::Number(Arc::new(move |decision| {
            let values: Option<SmallVec<[f64; 8]>> = inputs.iter().map(|input| input(decision)).collect();
            Some(expression.value(&values?))
        }));
        Ok(Feature { symmetric, scope: Scope::Any, ..Feature::new(name, text, reads, measure) })
    }
}

fn weights(name: &str, grid: Grid, numbers: &[f64]) -> Result<Feature> {
    let weights = SquareWeights::new(grid, numbers)?;
    let symmetric =
        grid.squares().all(|square| (0..8).all(|turn| weights.of(grid.turn(square, turn)) == weights.of(square)));
    let storage = match weights.0.iter().map(|weight| weight.abs()).sum() {
        _ if weights.0.iter().any(|weight| weight.fract() != 0.0) => Storage::Float,
        ..=127.0 => Storage::Int8,
        ..=32767.0 => Storage::Int16,
        _ => Storage::Float,
    };
    let feature = Feature::of_position(name, "", move |decision| weights.lead(decision.own(), decision.opp()));
    Ok(Feature { symmetric, storage, ..feature })
}
