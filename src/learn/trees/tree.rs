//! A decision tree. It keeps its own nodes and class counts; `split` chooses the splits.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::split::{Bin, Criterion, Mass, best_cut, suits_linfa};
use crate::dataset::{Samples, Size};
use crate::error::{Result, within};
use crate::feature::Row;
use crate::model::{
    Exhibit, Footprint, OURSELVES, RowModel, Task, Trained, Trainer, Training, log_share,
};
use crate::player::Context;
use crate::progress::Progress;
use crate::rng::{self, Rng};
use crate::text::plural;

const DEEPEST: usize = 200;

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
    /// Those of a tree that is grown on so many different `rows`.
    pub(super) fn bytes(&self, size: Size, rows: f64) -> Footprint {
        // On noise, the more classes there are, the fewer rows a pure leaf has.
        let pure = rows * 0.9 * (1.0 - 1.0 / size.outputs.max(2.0)).powf(1.5);
        let allowed = rows / self.min_samples_leaf.max(self.min_samples_split / 2) as f64;
        let deepest = (self.max_depth.unwrap_or(DEEPEST) as f64).exp2();

        let leaves = pure.min(size.points).min(allowed).min(deepest);
        let model = leaves * (96.0 + 8.0 * size.outputs);
        Footprint { peak: model, model, file: leaves * (46.0 + 2.0 * size.outputs) }
    }
}

impl Trainer for TreeParams {
    const KIND: &'static str = "tree";
    const ABOUT: &'static str = "A decision tree (linfa-trees).";
    type Model = Tree;

    fn check(&self, _: Context) -> Result<()> {
        within("max_depth", self.max_depth.unwrap_or(1), 1..=DEEPEST)?;
        within("min_samples_split", self.min_samples_split, 2..=1_000_000_000)?;
        within("min_samples_leaf", self.min_samples_leaf, 1..=1_000_000_000)
    }

    fn memory(&self, size: Size) -> Footprint {
        let tree = self.bytes(size, size.rows);
        Footprint { peak: Grower::bytes(size, 1) + 2.0 * tree.model, ..tree }
    }

    fn fit(&self, training: &Training) -> Result<Trained<Tree>> {
        let samples = training.classified_rows()?;
        let grower = Grower::new(*self, samples, samples.columns(), training.context.progress);
        let masses = samples.weights.iter().map(|&weight| Mass { weight, rows: weight as usize });
        Ok(Trained::by(grower.chooser(), grower.grow(masses, 0)?))
    }
}

/// Nodes in depth-first order, so that a node's left child follows it.
#[derive(Serialize, Deserialize)]
pub(crate) struct Tree(Vec<Node>);

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Node {
    /// A column, its threshold, and how many nodes further on the side above the threshold begins.
    Split { column: usize, at_most: f64, skip: usize },
    /// The training rows of each class.
    Leaf(Vec<u32>),
}

impl Tree {
    /// The class counts of the leaf that a row falls in.
    pub(super) fn leaf(&self, values: &[f64]) -> &[u32] {
        let mut at = 0;
        loop {
            match self.0[at] {
                Node::Split { column, at_most, skip } => {
                    at += if values[column] <= at_most { 1 } else { skip.max(1) }
                }
                Node::Leaf(ref counts) => return counts,
            }
        }
    }

    /// Describes the nodes in `range`, which are one subtree, to a depth of three.
    fn outline(
        &self,
        task: &Task,
        range: std::ops::Range<usize>,
        depth: usize,
        question: &str,
        lines: &mut Vec<String>,
    ) {
        let mut counts = vec![0; task.target.outputs()];
        for node in &self.0[range.clone()] {
            if let Node::Leaf(leaf) = node {
                counts.iter_mut().zip(leaf).for_each(|(count, &more)| *count += u64::from(more));
            }
        }

        let best = (0..counts.len()).rev().max_by_key(|&class| counts[class]).unwrap_or(0);
        let total: u64 = counts.iter().sum();
        let share = 100.0 * counts[best] as f64 / total as f64;
        lines.push(format!(
            "{}{question}: {} ({share:.0}% of {})",
            "  ".repeat(depth),
            task.target.class_names()[best],
            plural(total, "row")
        ));

        if let (Node::Split { column, at_most, skip }, 0..3) = (&self.0[range.start], depth) {
            let (name, middle, at_most) =
                (&task.columns[*column], range.start + skip, *at_most as f32);
            self.outline(
                task,
                range.start + 1..middle,
                depth + 1,
                &format!("{name} ≤ {at_most}"),
                lines,
            );
            self.outline(task, middle..range.end, depth + 1, &format!("{name} > {at_most}"), lines);
        }
    }
}

impl RowModel for Tree {
    fn score(&self, row: Row, scores: &mut [f64]) {
        let counts = self.leaf(row.values);
        let total = counts.iter().copied().map(f64::from).sum();
        scores
            .iter_mut()
            .zip(counts)
            .for_each(|(score, &count)| *score = log_share(count.into(), total));
    }

    fn explain(&self, task: &Task) -> Vec<Exhibit> {
        let mut lines = Vec::new();
        self.outline(task, 0..self.0.len(), 0, "all", &mut lines);
        vec![Exhibit::Outline {
            title: format!("The top of the tree, of {}", plural(self.0.len(), "node")),
            lines,
        }]
    }
}

/// Grows trees on the same rows under different weights.
pub(super) struct Grower<'a> {
    params: TreeParams,
    samples: &'a Samples,
    /// How many columns a node looks at; if fewer than all, they are drawn at random.
    tried: usize,
    /// For each column, its distinct values in order, and the place of each case among them.
    columns: Vec<(Vec<f64>, Vec<u32>)>,
    progress: &'a Progress,
}

impl<'a> Grower<'a> {
    pub(super) fn new(
        params: TreeParams,
        samples: &'a Samples,
        tried: usize,
        progress: &'a Progress,
    ) -> Self {
        let levels = |column: ndarray::ArrayView1<f64>| {
            let mut values = column.to_vec();
            values.sort_unstable_by(f64::total_cmp);
            values.dedup();
            values.shrink_to_fit();
            let places = column
                .iter()
                .map(|value| values.partition_point(|other| other < value) as u32)
                .collect();
            (values, places)
        };
        let columns = samples.values.columns().into_iter().map(levels).collect();
        Self { params, samples, tried, columns, progress }
    }

    /// The place of each value, and the lists of cases of so many `trees` that grow at once.
    pub(super) fn bytes(size: Size, trees: usize) -> f64 {
        size.matrix() / 2.0 + trees as f64 * (size.rows + 100.0 * size.cases)
    }

    /// The crate that chooses every split, for `fitted_by`.
    pub(super) fn chooser(&self) -> &'static str {
        if suits_linfa(&self.samples.class_counts()) { "linfa-trees" } else { OURSELVES }
    }

    /// `masses` are those of each case.
    pub(super) fn grow(&self, masses: impl Iterator<Item = Mass>, seed: u64) -> Result<Tree> {
        let cases = masses.enumerate().filter(|(_, mass)| mass.rows > 0).collect();
        self.subtree(cases, 0, seed).map(Tree)
    }

    fn subtree(&self, cases: Vec<(usize, Mass)>, depth: usize, seed: u64) -> Result<Vec<Node>> {
        self.progress.check()?;
        let mut counts = vec![0.0; self.samples.classes()];
        cases.iter().for_each(|&(case, mass)| counts[self.samples.class(case)] += mass.weight);
        let total = cases.iter().map(|&(_, mass)| mass).fold(Mass::default(), Mass::plus);
        let splits = depth < self.params.max_depth.unwrap_or(DEEPEST)
            && total.rows >= self.params.min_samples_split
            && !counts.contains(&total.weight);

        let split = if splits { self.best_split(&cases, &counts, seed)? } else { None };
        let Some((column, (below, above))) = split else {
            return Ok(vec![Node::Leaf(counts.into_iter().map(|count| count as u32).collect())]);
        };
        let (values, places) = &self.columns[column];
        let (left, right) = cases.into_iter().partition(|&(case, _)| places[case] <= below);

        let (left, right) = rayon::join(
            || self.subtree(left, depth + 1, rng::mix(seed)),
            || self.subtree(right, depth + 1, rng::mix(!seed)),
        );

        let (left, (below, above)) = (left?, (values[below as usize], values[above as usize]));
        let at_most = Some(below.midpoint(above)).filter(|&middle| middle < above).unwrap_or(below);
        Ok([Node::Split { column, at_most, skip: left.len() + 1 }]
            .into_iter()
            .chain(left)
            .chain(right?)
            .collect())
    }

    fn best_split(
        &self,
        cases: &[(usize, Mass)],
        counts: &[f64],
        seed: u64,
    ) -> Result<Option<(usize, (u32, u32))>> {
        let all = self.columns.len();
        let order =
            if self.tried < all { Rng::new(seed, 0).permutation(all) } else { (0..all).collect() };

        let TreeParams { criterion, min_samples_leaf, .. } = self.params;
        let (mut best, mut lowest, mut any_varies) = (None, f64::INFINITY, false);
        for (tried, column) in (1..).zip(order) {
            let bins = self.bins(column, cases);
            if let Some(cut) = best_cut(&bins, counts, criterion, min_samples_leaf)?
                && cut.impurity < lowest * (1.0 - 1e-13)
            {
                (best, lowest) = (Some((column, cut.between)), cut.impurity);
            }

            // As in scikit-learn, it looks further only while every column so far is constant.
            any_varies |= bins.iter().any(|bin| bin.level != bins[0].level);
            if tried >= self.tried && any_varies {
                break;
            }
        }
        Ok(best)
    }

    fn bins(&self, column: usize, cases: &[(usize, Mass)]) -> Vec<Bin> {
        let ((values, places), classes) = (&self.columns[column], self.samples.classes());
        let slot = |case: usize| places[case] as usize * classes + self.samples.class(case);
        let bin =
            |slot: usize, mass| Bin { level: (slot / classes) as u32, class: slot % classes, mass };

        if values.len() * classes <= 8 * cases.len() {
            let mut masses = vec![Mass::default(); values.len() * classes];
            for &(case, mass) in cases {
                masses[slot(case)] = masses[slot(case)].plus(mass);
            }
            let used = masses.into_iter().enumerate().filter(|(_, mass)| mass.rows > 0);
            return used.map(|(slot, mass)| bin(slot, mass)).collect();
        }

        let mut slots = Vec::from_iter(cases.iter().map(|&(case, mass)| (slot(case), mass)));
        slots.sort_unstable_by_key(|(slot, _)| *slot);
        let merged = |run: &[(usize, Mass)]| {
            bin(run[0].0, run.iter().map(|&(_, mass)| mass).fold(Mass::default(), Mass::plus))
        };
        slots.chunk_by(|a, b| a.0 == b.0).map(merged).collect()
    }
}
