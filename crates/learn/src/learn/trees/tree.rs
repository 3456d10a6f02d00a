//! A decision tree's parameters, and its fit.

use fliplab_core::error::{Error, Result, check_range};
use fliplab_core::feature::Target;
use fliplab_core::player::Context;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::grow::{GrowthParams, TreeBuilder};
use super::histogram::RowStats;
use super::nodes::Tree;
use super::split::Impurity;
use crate::dataset::Size;
use crate::model::{Trained, Trainer, Training};

const MAX_DEPTH: usize = 200;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(extend("enum" = ["gini", "squared_error", "entropy", "log_loss"]))]
pub(super) enum Criterion {
    // Gini's impurity is the squared error of the classes' indicators.
    #[serde(alias = "squared_error")]
    Gini,
    #[serde(alias = "log_loss")]
    Entropy,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct TreeParams {
    /// How a split is judged.
    pub(super) criterion: Criterion,
    /// The most questions on a path; by default as many as it takes, up to 200.
    pub(super) max_depth: Option<usize>,
    /// The fewest rows that a node must have to be split.
    pub(super) min_samples_split: usize,
    /// The fewest rows in a leaf.
    pub(super) min_samples_leaf: usize,
}

impl Default for TreeParams {
    fn default() -> Self {
        Self {
            criterion: Criterion::Gini,
            max_depth: None,
            min_samples_split: 2,
            min_samples_leaf: 1,
        }
    }
}

impl TreeParams {
    pub(super) fn growth(&self, target: &Target, max_features: usize) -> GrowthParams {
        let Self { min_samples_split, min_samples_leaf, .. } = *self;
        let impurity = match self.criterion {
            _ if *target == Target::Number => Impurity::SquaredError,
            Criterion::Gini => Impurity::Gini,
            Criterion::Entropy => Impurity::Entropy,
        };
        let max_depth = self.max_depth.unwrap_or(MAX_DEPTH);
        GrowthParams { impurity, max_depth, min_samples_split, min_samples_leaf, max_features }
    }
}

impl Trainer for TreeParams {
    const KIND: &'static str = "tree";
    const ABOUT: &'static str = "A decision tree, with thresholds from linfa-trees.";
    type Model = Tree;

    fn check(&self, _: Context) -> Result<()> {
        check_range("max_depth", self.max_depth.unwrap_or(1), 1..=MAX_DEPTH)?;
        check_range("min_samples_split", self.min_samples_split, 2..=1_000_000_000)?;
        check_range("min_samples_leaf", self.min_samples_leaf, 1..=1_000_000_000)
    }

    fn check_numbers(&self) -> Result<()> {
        if self.criterion == Criterion::Entropy {
            let error = Error::new("cannot judge a number by its entropy");
            return Err(error.help("leave `criterion` out, for the squared error;"));
        }
        Ok(())
    }

    fn bytes(&self, size: Size) -> f64 {
        // On noise, more classes make for smaller pure leaves.
        let classes = if size.outputs == 1.0 { f64::INFINITY } else { size.outputs };
        let pure = size.rows * (1.0 - 1.0 / classes).powf(1.5);
        let allowed = size.rows / self.min_samples_leaf.max(self.min_samples_split / 2) as f64;
        let deepest = (self.max_depth.unwrap_or(MAX_DEPTH) as f64).exp2();
        let leaves = pure.min(size.distinct_rows).min(allowed).min(deepest);
        leaves * (160.0 + 8.0 * size.outputs)
    }

    fn fit(&self, training: &Training) -> Result<Trained<Tree>> {
        let samples = training.varied_rows()?;
        let growth = self.growth(&training.task.target, samples.columns());
        let builder = TreeBuilder::new(growth, samples, training.context.progress);

        let stats = |&weight: &f64| RowStats { weight, sum: 0.0, rows: weight as usize };
        Ok(Trained::by(builder.fitted_by(), builder.grow(samples.weights.iter().map(stats), 0)?))
    }
}
