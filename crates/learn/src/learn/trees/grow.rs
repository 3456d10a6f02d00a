//! Grows trees on the same rows under different weights.

use fliplab_core::error::Result;
use fliplab_core::progress::Progress;
use fliplab_core::rng::{self, Rng};

use super::histogram::{Bin, BinnedRows, Histograms, NodeRow, RowStats};
use super::nodes::{Tree, TreeNode};
use super::split::{Impurity, Splitter, Threshold};
use super::stump::MAX_CLASSES;
use crate::dataset::Samples;
use crate::model::FLIPLAB;

/// A stump takes linfa microseconds, and a tree asks for one for each node and column. So it gets
/// only trees on up to so many values of distinct rows.
const MAX_LINFA_VALUES: usize = 100_000;

/// The two sides of a node with more cases than this are grown side by side.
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
    levels: BinnedRows<'a>,
    asks_linfa: bool,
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
        let asks_linfa = growth.impurity != Impurity::SquaredError
            && samples.values.len() * samples.columns() <= MAX_LINFA_VALUES
            && classes() <= MAX_CLASSES;

        Self { growth, samples, levels: BinnedRows::of(&samples.values), asks_linfa, progress }
    }

    /// The crate that finds each column's threshold, for `fitted_by`.
    pub(super) fn fitted_by(&self) -> &'static str {
        if self.asks_linfa { "linfa-trees" } else { FLIPLAB }
    }

    /// `masses` are those of each case.
    pub(super) fn grow(&self, masses: impl Iterator<Item = RowStats>, seed: u64) -> Result<Tree> {
        let member = |(case, mass): (u32, RowStats)| {
            let class =
                if self.is_numeric() { 0 } else { self.samples.class(case as usize) as u32 };
            NodeRow { case, class, mass }
        };
        let mut members =
            Vec::from_iter((0..).zip(masses).filter(|(_, mass)| mass.rows > 0).map(member));

        let mut branch = Subtree::default();
        self.subtree(&mut members, 0, seed, &mut branch)?;
        branch.nodes.shrink_to_fit();
        Ok(Tree(branch.nodes))
    }

    fn is_numeric(&self) -> bool {
        self.growth.impurity == Impurity::SquaredError
    }

    /// Adds the nodes of some `members` to `branch`.
    fn subtree(
        &self,
        members: &mut [NodeRow],
        depth: usize,
        seed: u64,
        branch: &mut Subtree,
    ) -> Result<()> {
        self.progress.check()?;
        let (origin, is_pure) = self.add_up(members, &mut branch.totals);
        let rows: usize = branch.totals.iter().map(|mass| mass.rows).sum();

        let splits =
            !is_pure && depth < self.growth.max_depth && rows >= self.growth.min_samples_split;
        let split = if splits { self.best_split(members, seed, branch)? } else { None };
        let Some((column, Threshold { between: (below, above), .. })) = split else {
            branch.nodes.push(self.leaf(origin, &branch.totals));
            return Ok(());
        };

        let (own, is_large) = (branch.nodes.len(), members.len() > MIN_PARALLEL_CASES);
        // A placeholder, until the size of the left side is known.
        branch.nodes.push(TreeNode::Counts([].into()));
        let (left, right) =
            partition(members, |member| self.levels.level(member.case, column) <= below);
        let mut grow_left = |branch: &mut Subtree| {
            self.subtree(left, depth + 1, rng::mix(seed), branch).map(|()| branch.nodes.len() - own)
        };
        let mut grow_right =
            |branch: &mut Subtree| self.subtree(right, depth + 1, rng::mix(!seed), branch);

        let skip = if is_large {
            let mut other = Subtree::default();
            let (skip, right) = rayon::join(|| grow_left(branch), || grow_right(&mut other));
            branch.nodes.append(&mut other.nodes);
            right.and(skip)?
        } else {
            let skip = grow_left(branch)?;
            grow_right(branch).map(|()| skip)?
        };

        let [below, above] = [below, above].map(|level| self.levels.values[column][level as usize]);
        let at_most = Some(below.midpoint(above)).filter(|&middle| middle < above).unwrap_or(below);
        branch.nodes[own] = TreeNode::Split { column: column as u32, at_most, skip: skip as u32 };
        Ok(())
    }

    /// Finds a node's `totals`. Labels are summed as they differ from the first, which keeps their
    /// digits however large they are. Returns that one, and whether all are equal to it.
    fn add_up(&self, members: &mut [NodeRow], totals: &mut Vec<RowStats>) -> (f64, bool) {
        totals.clear();
        totals.resize(self.samples.classes(), RowStats::default());

        let label = |member: &NodeRow| self.samples.labels[member.case as usize];
        let (origin, mut is_pure) = (label(&members[0]), true);
        for member in members {
            member.mass.sum = member.mass.weight * (label(member) - origin);
            is_pure &= member.mass.sum == 0.0;
            totals[member.class as usize] += member.mass;
        }
        (origin, is_pure)
    }

    fn leaf(&self, origin: f64, totals: &[RowStats]) -> TreeNode {
        if self.is_numeric() {
            let RowStats { weight, sum, .. } = totals[0];
            return TreeNode::Mean { mean: origin + sum / weight, rows: weight as u32 };
        }
        TreeNode::Counts(totals.iter().map(|mass| mass.weight as u32).collect())
    }

    /// A column and its cut. Of equally good ones, the first that is tried wins.
    fn best_split(
        &self,
        members: &[NodeRow],
        seed: u64,
        branch: &mut Subtree,
    ) -> Result<Option<(usize, Threshold)>> {
        let GrowthParams { impurity, min_samples_leaf: least, max_features: tried, .. } =
            self.growth;
        let splitter = Splitter {
            impurity,
            asks_linfa: self.asks_linfa,
            min_samples_leaf: least,
            totals: &branch.totals,
        };
        let (all, classes) = (self.samples.columns(), branch.totals.len());
        let order =
            if tried < all { Rng::new(seed, 0).permutation(all) } else { (0..all).collect() };

        let (mut best, mut any_varies) = (None::<(usize, Threshold)>, false);
        let (first, others) = order.split_at(tried.min(all));

        // As in scikit-learn, it looks further only while every column so far is constant.
        for columns in [first].into_iter().chain(others.chunks(1)) {
            let consider = |column: usize, bins: &[Bin]| {
                if bins[0].level == bins[bins.len() - 1].level {
                    return Ok(());
                }
                any_varies = true;

                // A gain that is within the rounding is none.
                let to_beat = best
                    .as_ref()
                    .map_or(f64::INFINITY, |(_, best)| best.impurity - 1e-13 * best.impurity.abs());
                if let Some(cut) = splitter.best_threshold(bins, &mut branch.left)?
                    && cut.impurity < to_beat
                {
                    best = Some((column, cut));
                }
                Ok(())
            };
            branch.histograms.each(&self.levels, columns, members, classes, consider)?;
            if any_varies {
                break;
            }
        }
        Ok(best)
    }
}

/// Those that are `left`, and the others.
fn partition(
    members: &mut [NodeRow],
    is_left: impl Fn(&NodeRow) -> bool,
) -> (&mut [NodeRow], &mut [NodeRow]) {
    // Swapping every member spares the branch that no processor could foresee.
    let mut count = 0;
    for at in 0..members.len() {
        let is_left = is_left(&members[at]);
        members.swap(count, at);
        count += usize::from(is_left);
    }
    members.split_at_mut(count)
}
