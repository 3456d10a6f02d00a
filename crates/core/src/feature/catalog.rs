//! Turns a name into a feature: a registered one, one defined in a config, or an `_after` twin.

use std::sync::Arc;

use smallvec::SmallVec;

use super::expression::Expression;
use super::formula::{Definitions, FILTER, Formula, FormulaKind};
use super::measure::{ColumnType, Feature, Measure, Reads, Scope};
use super::syntax::Variable;
use super::{builtin, patterns};
use crate::error::{Error, Result, ResultExt, bail};
use crate::game::{Grid, Rules};
use crate::player::SquareWeights;

/// Names of dataset columns, which no definition may take. A definition shadows any other built-in
/// feature of its name, so adding a built-in feature breaks no config.
const RESERVED: [&str; 9] =
    ["game", "turn", "rank", "outcome", "move", "square", "squares", "legal", "teacher_best"];

/// Every registered feature.
#[derive(Clone)]
pub struct Catalog {
    features: Vec<Feature>,
    built_in: usize,
}

impl Default for Catalog {
    fn default() -> Self {
        let features = builtin::all();
        Self { built_in: features.len(), features }
    }
}

impl Catalog {
    pub fn add(&mut self, feature: Feature) {
        self.features.push(feature);
    }

    pub fn features(&self) -> &[Feature] {
        &self.features
    }

    /// Whether a program has registered features of its own.
    pub fn has_custom(&self) -> bool {
        self.features.len() > self.built_in
    }

    fn registered(&self, name: &str) -> Option<&Feature> {
        self.features.iter().rfind(|feature| feature.name == name)
    }

    /// A registered feature, or a square.
    fn find(&self, name: &str, rules: Rules) -> Option<Feature> {
        self.registered(name).cloned().or_else(|| builtin::square(name, rules))
    }

    /// Whether `name` was registered by a program that uses the library.
    pub(super) fn is_custom(&self, name: &str) -> bool {
        self.features[self.built_in..].iter().any(|feature| feature.name == name)
    }

    /// The built-in features in a `formula` that read a game's tags.
    pub(super) fn tag_features(&self, formula: &Formula, own: &Definitions) -> Vec<String> {
        let is_built_in = |name: &&str| !own.contains_key(*name) && !self.is_custom(name);
        let names = formula.names().into_iter().filter(|name| builtin::TAG_FEATURES.contains(name));
        names.filter(is_built_in).map(str::to_owned).collect()
    }

    /// The `is_leaf` of [`Formula::resolve`]: a registered feature that `own` does not shadow.
    pub(super) fn is_leaf(&self, own: &Definitions) -> impl Fn(&str) -> bool {
        |name| !own.contains_key(name) && self.registered(name).is_some()
    }

    fn resolve(&self, name: &str, own: &Definitions, rules: Rules) -> Result<Feature> {
        self.compile(Formula::resolve(name, own, &self.is_leaf(own))?, own, rules)
    }

    /// The registered feature that a table's column is named after, if any.
    pub fn feature_of_column(&self, column: &str, rules: Rules) -> Option<Feature> {
        self.registered(column).or_else(|| self.registered(column.strip_suffix("_after")?))?;
        self.resolve(column, &Definitions::new(), rules).ok()
    }

    /// Checks every definition, used or not.
    pub fn check(&self, own: &Definitions, rules: Rules) -> Result<()> {
        for name in own.keys() {
            let is_square = builtin::square(name, rules).is_some();
            if is_square || RESERVED.contains(&name.as_str()) || name.ends_with("_after") {
                let cause =
                    format!("the name `{name}` is taken by a column, or by the ending `_after`");
                return Err(Error::new(cause).key(name));
            }
            self.resolve(name, own, rules).key(name)?;
        }
        Ok(())
    }

    pub(super) fn compile(
        &self,
        formula: Formula,
        own: &Definitions,
        rules: Rules,
    ) -> Result<Feature> {
        let name = &formula.name;
        let grid = || rules.grid().ok_or_else(|| Error::new("the stone game has no squares"));
        let is_unknown = |base: &Formula| {
            matches!(base.kind, FormulaKind::Leaf) && self.find(&base.name, rules).is_none()
        };
        match formula.kind {
            FormulaKind::Leaf => match self.find(name, rules) {
                Some(feature) if feature.scope.includes(rules) => Ok(feature),
                Some(_) => bail!("{} has no feature `{name}`", rules.name()),
                None => Err(self.unknown(name, own)),
            },
            FormulaKind::After(base) if is_unknown(&base) => Err(self.unknown(name, own)),
            FormulaKind::After(base) => match self.compile(*base, own, rules)? {
                base if base.reads == Reads::Position => Ok(base.after()),
                Feature { name: base, .. } => {
                    bail!("`{base}` depends on more than the position, so there is no `{name}`")
                }
            },
            FormulaKind::Expression(expression, inputs) => {
                let compile = |(input, variable): (Formula, &Variable)| {
                    let feature = self.compile(input, own, rules)?;
                    match variable.candidate {
                        None => Ok(feature),
                        Some(number) if rules == Rules::Othello => {
                            Ok(feature.of_candidate(number, name))
                        }
                        Some(_) => bail!("only Othello has candidates, which flip most discs"),
                    }
                };
                let inputs = inputs.into_iter().zip(expression.inputs()).map(compile);
                let mut inputs: Vec<Feature> = inputs.collect::<Result<_>>()?;

                // Without arithmetic, a feature may have several columns or be sparse.
                if expression.is_plain_candidate() && name != FILTER {
                    return Ok(Feature { name: name.clone(), ..inputs.remove(0) });
                }
                computed(name, *expression, inputs)
            }
            FormulaKind::Weights(numbers) => weights(name, grid()?, &numbers),
            FormulaKind::Patterns(tuples) => patterns::custom(name, grid()?, tuples),
            FormulaKind::Player(feature) => Ok(feature.feature(name)),
        }
    }

    fn unknown(&self, name: &str, own: &Definitions) -> Error {
        let known = || self.features.iter().map(|feature| &feature.name).chain(own.keys());
        let twins = known().filter(|_| name.contains("_aft")).map(|name| format!("{name}_after"));
        Error::unknown("feature", name, known().cloned().chain(twins))
            .cli_help("`fliplab list features` shows them all")
    }
}

fn computed(name: &str, expression: Expression, inputs: Vec<Feature>) -> Result<Feature> {
    // A lagged input reads only history, even if it reads the move of that earlier turn.
    let lags = Vec::from_iter(expression.inputs().map(|input| input.lag));
    let reads = |(input, &lag): (&Feature, _)| if lag > 0 { Reads::History } else { input.reads };
    let reads = inputs.iter().zip(&lags).map(reads).max().unwrap_or(Reads::Position);
    let symmetric = inputs.iter().all(|input| input.symmetric);
    let looks_back = lags.iter().any(|&lag| lag > 0) || inputs.iter().any(Feature::needs_game);
    let identities = inputs.iter().flat_map(|input| input.identities.clone()).collect();

    let number = |input: Feature| match input.measure {
        Measure::Number(number) => Ok(number),
        _ => bail!("`{}` is more than one number, so an expression cannot use it", input.name),
    };
    let inputs: Vec<_> = inputs.into_iter().map(number).collect::<Result<_>>()?;

    let measure = Measure::Number(Arc::new(move |decision| {
        let values = inputs.iter().zip(&lags).map(|(input, &lag)| match lag {
            0 => input(decision),
            _ => input(&decision.earlier(lag)?),
        });
        expression.value(&SmallVec::<[_; 8]>::from_iter(values))
    }));
    let feature = Feature::new(name, "", reads, measure);
    Ok(Feature { symmetric, looks_back, identities, scope: Scope::Any, ..feature })
}

fn weights(name: &str, grid: Grid, numbers: &[f64]) -> Result<Feature> {
    let weights = SquareWeights::new(grid, numbers)?;
    let symmetric = grid.squares().all(|square| {
        (0..8).all(|symmetry| weights.of(grid.transform(square, symmetry)) == weights.of(square))
    });

    let storage = match weights.0.iter().map(|weight| weight.abs()).sum() {
        _ if weights.0.iter().any(|weight| weight.fract() != 0.0) => ColumnType::Float,
        ..=127.0 => ColumnType::Int8,
        ..=32767.0 => ColumnType::Int16,
        _ => ColumnType::Float,
    };

    let feature = Feature::of_position(name, "", move |d| weights.difference(d.own(), d.opp()));
    Ok(Feature { symmetric, column_type: storage, ..feature })
}
