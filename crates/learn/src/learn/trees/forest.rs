//! A random forest: our tree, bagged. linfa-ensemble would bag linfa's faulty one.

use fliplab_core::error::{Result, check_range};
use fliplab_core::feature::{MAX_COLUMNS, Row, Target};
use fliplab_core::player::Context;
use fliplab_core::rng::Rng;
use ndarray::{ArrayView2, Axis, aview1};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::grow::TreeBuilder;
use super::histogram::RowStats;
use super::nodes::Tree;
use super::tree::{Criterion, TreeParams};
use crate::dataset::Size;
use crate::model::{Output, RowModel, Trained, Trainer, Training};

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ForestParams {
    /// The number of trees.
    n_estimators: usize,
    /// The columns that each split looks at: a number, a share, `log2` or `sqrt`. By default
    /// `sqrt`, and all of them where the label is a number.
    max_features: Option<MaxFeatures>,
    /// How a split is judged.
    criterion: Criterion,
    /// The most questions on a path; by default as many as it takes, up to 200.
    max_depth: Option<usize>,
    /// The fewest rows that a node must have to be split.
    min_samples_split: usize,
    /// The fewest rows in a leaf.
    min_samples_leaf: usize,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "`max_features` is a whole number, a share, \"sqrt\" or \"log2\"")]
enum MaxFeatures {
    Count(usize),
    Share(f64),
    Rule(Rule),
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Rule {
    Sqrt,
    Log2,
}

impl Default for ForestParams {
    fn default() -> Self {
        let TreeParams { criterion, max_depth, min_samples_split, min_samples_leaf } =
            TreeParams::default();
        Self {
            n_estimators: 100,
            max_features: None,
            criterion,
            max_depth,
            min_samples_split,
            min_samples_leaf,
        }
    }
}

impl ForestParams {
    /// How many of the `columns` a split considers.
    fn max_features(&self, columns: usize, target: &Target) -> usize {
        let count = match self.max_features {
            Some(MaxFeatures::Count(count)) => count,
            Some(MaxFeatures::Share(share)) => (share * columns as f64) as usize,
            Some(MaxFeatures::Rule(Rule::Log2)) => columns.max(1).ilog2() as usize,
            None if *target == Target::Number => columns,
            Some(MaxFeatures::Rule(Rule::Sqrt)) | None => columns.isqrt(),
        };
        count.max(1)
    }

    fn tree(&self) -> TreeParams {
        let Self { criterion, max_depth, min_samples_split, min_samples_leaf, .. } = *self;
        TreeParams { criterion, max_depth, min_samples_split, min_samples_leaf }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Forest(Vec<Tree>);

impl Trainer for ForestParams {
    const KIND: &'static str = "forest";
    const ABOUT: &'static str = "A random forest of such trees, each on a bootstrap sample.";
    const ALIASES: &'static [(&'static str, &'static str)] = &[("trees", "n_estimators")];
    type Model = Forest;

    fn check(&self, context: Context) -> Result<()> {
        check_range("n_estimators", self.n_estimators, 1..=10_000)?;
        match self.max_features {
            Some(MaxFeatures::Count(count)) => check_range("max_features", count, 1..=MAX_COLUMNS)?,
            Some(MaxFeatures::Share(share)) => check_range("max_features", share, 0.0001..=1.0)?,
            _ => {}
        }
        self.tree().check(context)
    }

    fn check_numbers(&self) -> Result<()> {
        self.tree().check_numbers()
    }

    fn bytes(&self, size: Size) -> f64 {
        // A bootstrap sample has 63% of the rows.
        self.n_estimators as f64 * self.tree().bytes(Size { rows: 0.63 * size.rows, ..size })
    }

    fn fit(&self, training: &Training) -> Result<Trained<Forest>> {
        let (samples, target) = (training.varied_rows()?, &training.task.target);
        let growth = self.tree().growth(target, self.max_features(samples.columns(), target));
        let builder = TreeBuilder::new(growth, samples, training.context.progress);

        let grow = |tree: usize| {
            let (mut rng, rows) = (Rng::new(training.seed, tree as u64), samples.order.len());
            let mut stats = vec![RowStats::default(); samples.labels.len()];
            let mut is_drawn = vec![false; rows];
            for row in (0..rows).map(|_| rng.below(rows)) {
                let case = &mut stats[samples.order[row] as usize];
                case.weight += 1.0;
                case.rows += usize::from(!std::mem::replace(&mut is_drawn[row], true));
            }
            builder.grow(stats.into_iter(), rng.draw())
        };
        let trees = (0..self.n_estimators).into_par_iter().map(grow).collect::<Result<_>>()?;
        Ok(Trained::by(builder.fitted_by(), Forest(trees)))
    }
}

impl RowModel for Forest {
    fn score(&self, row: Row, scores: &mut [f64]) {
        self.score_all(aview1(row.values).insert_axis(Axis(0)), scores);
    }

    /// Goes tree by tree, so that each tree stays in the CPU cache.
    fn score_all(&self, rows: ArrayView2<f64>, scores: &mut [f64]) {
        self.0.iter().for_each(|tree| tree.add_leaves(rows, scores));
        self.0[0].finish(scores, self.0.len());
    }

    fn output(&self) -> Output {
        self.0[0].output()
    }
}
