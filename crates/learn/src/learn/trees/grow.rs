//! Grows trees on the same rows under different weights. linfa-trees finds the threshold within one
//! column, and fliplab chooses the column and builds the tree.

use fliplab_core::error::Result;
use fliplab_core::progress::Progress;
use fliplab_core::rng::{self, Rng};

use super::histogram::{Bin, BinnedRows, Histograms, NodeRow, RowStats};
use super::nodes::{Tree, TreeNode};
use super::split::{Impurity, Splitter, Threshold};
use super::stump::MAX_CLASSES;
use crate::dataset::Samples;
use crate::model::FLIPLAB;

/// A stump takes linfa microseconds, and a tree needs one for each node and column. So linfa is
/// used only up to this product of cases and columns.
const MAX_LINFA_VALUES: usize = 100_000;

/// The two subtrees of a node with more cases than this are grown in parallel.
const MIN_PARALLEL_CASES: usize = 4096;

/// When a node is split, and how.
pub(super) struct GrowthParams {
    pub(super) impurity: Impurity,
    pub(super) max_depth: usize,
    pub(super) min_samples_split: usize,
    pub(super) min_samples_leaf: usize,
    /// How many columns a node looks at; if fewer than all, they are drawn at random.
    pub(super) max_features: usize,
}

pub(super) struct TreeBuilder<'a> {
    growth: GrowthParams,
    samples: &'a Samples,
    binned: BinnedRows<'a>,
    uses_linfa: bool,
    progress: &'a Progress,
}

/// The nodes that one thread has grown, and its buffers.
#[derive(Default)]
struct Subtree {
    nodes: Vec<TreeNode>,
    histograms: Histograms,
    totals: Vec<RowStats>,
    left: Vec<RowStats>,
}

impl<'a> TreeBuilder<'a> {
    pub(super) fn new(growth: GrowthParams, samples: &'a Samples, progress: &'a Progress) -> Self {
        let classes = || samples.class_counts().iter().filter(|&&count| count > 0.0).count();
        let uses_linfa = growth.impurity != Impurity::SquaredError
            && samples.values.len() * samples.columns() <= MAX_LINFA_VALUES
            && classes() <= MAX_CLASSES;

        Self { growth, samples, binned: BinnedRows::of(&samples.values), uses_linfa, progress }
    }

    /// The crate that finds each column's threshold, for `fitted_by`.
    pub(super) fn fitted_by(&self) -> &'static str {
        if self.uses_linfa { "linfa-trees" } else { FLIPLAB }
    }

    /// `cases` yields the weight and the row count of each case.
    pub(super) fn grow(&self, cases: impl Iterator<Item = RowStats>, seed: u64) -> Result<Tree> {
        let member = |(case, stats): (u32, RowStats)| {
            let class =
                if self.is_numeric() { 0 } else { self.samples.class(case as usize) as u32 };
            NodeRow { case, class, stats }
        };
        let mut members =
            Vec::from_iter((0..).zip(cases).filter(|(_, stats)| stats.rows > 0).map(member));

        let mut tree = Subtree::default();
        self.grow_node(&mut members, 0, seed, &mut tree)?;
        tree.nodes.shrink_to_fit();
        Ok(Tree(tree.nodes))
    }

    fn is_numeric(&self) -> bool {
        self.growth.impurity == Impurity::SquaredError
    }

    /// Appends the subtree for `members` to `tree`.
    fn grow_node(
        &self,
        members: &mut [NodeRow],
        depth: usize,
        seed: u64,
        tree: &mut Subtree,
    ) -> Result<()> {
        self.progress.check()?;
        let (origin, is_pure) = self.add_up(members, &mut tree.totals);
        let rows: usize = tree.totals.iter().map(|stats| stats.rows).sum();

        let splits =
            !is_pure && depth < self.growth.max_depth && rows >= self.growth.min_samples_split;
        let split = if splits { self.best_split(members, seed, tree)? } else { None };
        let Some((column, Threshold { between: (below, above), .. })) = split else {
            tree.nodes.push(self.leaf(origin, &tree.totals));
            return Ok(());
        };

        let (root, is_large) = (tree.nodes.len(), members.len() > MIN_PARALLEL_CASES);
        // A placeholder, until the size of the left side is known.
        tree.nodes.push(TreeNode::Counts([].into()));
        let (left, right) =
            partition(members, |member| self.binned.level(member.case, column) <= below);
        let mut grow_left = |tree: &mut Subtree| {
            self.grow_node(left, depth + 1, rng::mix(seed), tree).map(|()| tree.nodes.len() - root)
        };
        let mut grow_right =
            |tree: &mut Subtree| self.grow_node(right, depth + 1, rng::mix(!seed), tree);

        let skip = if is_large {
            let mut other = Subtree::default();
            let (skip, right) = rayon::join(|| grow_left(tree), || grow_right(&mut other));
            tree.nodes.append(&mut other.nodes);
            right.and(skip)?
        } else {
            let skip = grow_left(tree)?;
            grow_right(tree).map(|()| skip)?
        };

        let [below, above] = [below, above].map(|level| self.binned.values[column][level as usize]);
        let at_most = Some(below.midpoint(above)).filter(|&middle| middle < above).unwrap_or(below);
        tree.nodes[root] = TreeNode::Split { column: column as u32, at_most, skip: skip as u32 };
        Ok(())
    }

    /// Sums a node's `totals`. Labels are summed relative to the first, which keeps their precision
    /// however large they are. Returns the first label, and whether all are equal to it.
    fn add_up(&self, members: &mut [NodeRow], totals: &mut Vec<RowStats>) -> (f64, bool) {
        totals.clear();
        totals.resize(self.samples.classes(), RowStats::default());

        let label = |member: &NodeRow| self.samples.labels[member.case as usize];
        let (origin, mut is_pure) = (label(&members[0]), true);
        for member in members {
            member.stats.sum = member.stats.weight * (label(member) - origin);
            is_pure &= member.stats.sum == 0.0;
            totals[member.class as usize] += member.stats;
        }
        (origin, is_pure)
    }

    fn leaf(&self, origin: f64, totals: &[RowStats]) -> TreeNode {
        if self.is_numeric() {
            let RowStats { weight, sum, .. } = totals[0];
            return TreeNode::Mean { mean: origin + sum / weight, rows: weight as u32 };
        }
        TreeNode::Counts(totals.iter().map(|stats| stats.weight as u32).collect())
    }

    /// The best column and its threshold. Ties go to the column that is tried first.
    fn best_split(
        &self,
        members: &[NodeRow],
        seed: u64,
        tree: &mut Subtree,
    ) -> Result<Option<(usize, Threshold)>> {
        let GrowthParams { impurity, min_samples_leaf, max_features, .. } = self.growth;
        let (uses_linfa, totals) = (self.uses_linfa, &tree.totals);
        let splitter = Splitter { impurity, uses_linfa, min_samples_leaf, totals };
        let (all, classes) = (self.samples.columns(), totals.len());
        let order = if max_features < all {
            Rng::new(seed, 0).permutation(all)
        } else {
            (0..all).collect()
        };

        let (mut best, mut any_varies) = (None::<(usize, Threshold)>, false);
        let (first, others) = order.split_at(max_features.min(all));

        // As in scikit-learn, more columns are tried only while all so far are constant.
        for columns in [first].into_iter().chain(others.chunks(1)) {
            let consider = |column: usize, bins: &[Bin]| {
                if bins[0].level == bins[bins.len() - 1].level {
                    return Ok(());
                }
                any_varies = true;

                // A gain within rounding error does not count.
                let to_beat = |best: &Threshold| best.impurity - 1e-13 * best.impurity.abs();
                if let Some(cut) = splitter.best_threshold(bins, &mut tree.left)?
                    && cut.impurity < best.as_ref().map_or(f64::INFINITY, |(_, best)| to_beat(best))
                {
                    best = Some((column, cut));
                }
                Ok(())
            };
            tree.histograms.each(&self.binned, columns, members, classes, consider)?;
            if any_varies {
                break;
            }
        }
        Ok(best)
    }
}

/// Splits `members` into those that go left and the others.
fn partition(
    members: &mut [NodeRow],
    is_left: impl Fn(&NodeRow) -> bool,
) -> (&mut [NodeRow], &mut [NodeRow]) {
    // Swapping every member avoids an unpredictable branch.
    let mut count = 0;
    for at in 0..members.len() {
        let is_left = is_left(&members[at]);
        members.swap(count, at);
        count += usize::from(is_left);
    }
    members.split_at_mut(count)
}
