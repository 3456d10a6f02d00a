//! A fitted tree.

use std::hint::select_unpredictable;
use std::ops::Range;

use fliplab_core::feature::Row;
use fliplab_core::text::{amount, plural};
use ndarray::{ArrayView2, Axis, aview1};
use serde::{Deserialize, Serialize};

use crate::model::{Output, Plot, RowModel, Task, log_share};

/// The number of rows that descend a tree in lockstep, so that their cache misses overlap.
const LOCKSTEP_ROWS: usize = 16;

/// Nodes in depth-first order, so that a node's left child follows it.
#[derive(Serialize, Deserialize)]
pub(crate) struct Tree(pub(super) Vec<TreeNode>);

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum TreeNode {
    /// A column, its threshold, and the offset from this node to its right child.
    Split { column: u32, at_most: f64, skip: u32 },
    /// A leaf with the training rows of each class.
    Counts(Box<[u32]>),
    /// A leaf with the mean label of its training rows.
    Mean { mean: f64, rows: u32 },
}

impl Tree {
    /// Adds each row's leaf prediction to its `sums`: the share of each class, or the mean.
    pub(super) fn add_leaves(&self, rows: ArrayView2<f64>, sums: &mut [f64]) {
        let (outputs, width) = (sums.len() / rows.nrows(), rows.ncols());
        let values = rows.as_slice().unwrap_or_default();

        let batches = values.chunks(LOCKSTEP_ROWS * width);
        for (values, sums) in batches.zip(sums.chunks_mut(LOCKSTEP_ROWS * outputs)) {
            let leaves = self.leaves(values, width);
            for (leaf, sums) in leaves.into_iter().zip(sums.chunks_mut(outputs)) {
                match self.0[leaf] {
                    TreeNode::Counts(ref counts) => {
                        let total: f64 = counts.iter().copied().map(f64::from).sum();
                        let shares = counts.iter().map(|&count| f64::from(count) / total);
                        sums.iter_mut().zip(shares).for_each(|(sum, share)| *sum += share);
                    }
                    TreeNode::Mean { mean, .. } => sums[0] += mean,
                    TreeNode::Split { .. } => {}
                }
            }
        }
    }

    /// The leaf of each of up to [`LOCKSTEP_ROWS`] rows.
    fn leaves(&self, rows: &[f64], width: usize) -> [usize; LOCKSTEP_ROWS] {
        let (mut places, mut is_moving) = ([0; LOCKSTEP_ROWS], true);
        while std::mem::take(&mut is_moving) {
            for (at, row) in places.iter_mut().zip(rows.chunks(width)) {
                if let TreeNode::Split { column, at_most, skip } = self.0[*at] {
                    let is_left = row[column as usize] <= at_most;
                    *at += select_unpredictable(is_left, 1, skip.max(1) as usize);
                    is_moving = true;
                }
            }
        }
        places
    }

    /// Turns `sums` over `trees` trees of this kind into scores.
    pub(super) fn finish(&self, sums: &mut [f64], trees: usize) {
        let score = match self.output() {
            Output::Value => |sum, trees| sum / trees,
            _ => log_share,
        };
        sums.iter_mut().for_each(|sum| *sum = score(*sum, trees as f64));
    }

    /// Describes the pooled prediction of the leaves among `nodes`.
    fn prediction(&self, task: &Task, nodes: Range<usize>) -> String {
        let (mut counts, mut sum) = (vec![0; task.target.outputs()], 0.0);
        for node in &self.0[nodes] {
            match *node {
                TreeNode::Split { .. } => {}
                TreeNode::Counts(ref leaf) => {
                    for (count, &more) in counts.iter_mut().zip(leaf) {
                        *count += u64::from(more);
                    }
                }
                TreeNode::Mean { mean, rows } => {
                    counts[0] += u64::from(rows);
                    sum += mean * f64::from(rows);
                }
            }
        }

        let total: u64 = counts.iter().sum();
        let rows = plural(total, "row");
        if self.output() == Output::Value {
            return format!("{} (the mean of {rows})", amount(sum / total as f64));
        }
        let best = (0..counts.len()).rev().max_by_key(|&class| counts[class]).unwrap_or(0);
        let share = 100.0 * counts[best] as f64 / total as f64;
        format!("{} ({share:.0}% of {rows})", task.target.class_names()[best])
    }

    /// Describes the subtree that `nodes` span, to a depth of three.
    fn outline(&self, task: &Task, nodes: Range<usize>, depth: usize, test: &str) -> Vec<String> {
        let prediction = self.prediction(task, nodes.clone());
        let mut lines = vec![format!("{}{test}: {prediction}", "  ".repeat(depth))];

        if let (&TreeNode::Split { column, at_most, skip }, 0..3) = (&self.0[nodes.start], depth) {
            let (name, middle) = (&task.columns[column as usize], nodes.start + skip as usize);
            for (side, sign) in [(nodes.start + 1..middle, '≤'), (middle..nodes.end, '>')] {
                let test = format!("{name} {sign} {}", at_most as f32);
                lines.extend(self.outline(task, side, depth + 1, &test));
            }
        }
        lines
    }
}

impl RowModel for Tree {
    fn score(&self, row: Row, scores: &mut [f64]) {
        self.score_all(aview1(row.values).insert_axis(Axis(0)), scores);
    }

    fn score_all(&self, rows: ArrayView2<f64>, scores: &mut [f64]) {
        self.add_leaves(rows, scores);
        self.finish(scores, 1);
    }

    fn output(&self) -> Output {
        Output::of_numbers(matches!(self.0.last(), Some(TreeNode::Mean { .. })))
    }

    fn explain(&self, task: &Task) -> Vec<Plot> {
        vec![Plot::Outline {
            title: format!("The top of the tree, of {}", plural(self.0.len(), "node")),
            lines: self.outline(task, 0..self.0.len(), 0, "all"),
        }]
    }
}
