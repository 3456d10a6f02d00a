//! Finds the best split of one column of a tree's node, through linfa-trees.
//!
//! Below its root linfa skips most splits when values tie, so it is only ever asked for a root:
//! a stump on one column, whose rows are that column's distinct values with their counts.

use std::hash::{Hash, Hasher};

use linfa::prelude::{Dataset, Fit};
use linfa_trees::{DecisionTree, SplitQuality};
use ndarray::{Array1, Array2};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// With more classes than this, keeping linfa repeatable is so slow that the cuts are tried here.
const MOST_CLASSES: usize = 7;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(extend("enum" = ["gini", "entropy", "log_loss"]))]
pub(super) enum Criterion {
    #[default]
    Gini,
    #[serde(alias = "log_loss")]
    Entropy,
}

impl Criterion {
    /// The impurity of a node, times its weight.
    fn of(self, counts: &[f64]) -> f64 {
        let total: f64 = counts.iter().sum();
        let term = |&count: &f64| {
            if self == Self::Gini {
                count * (1.0 - count / total)
            } else {
                -count * (count / total).ln()
            }
        };
        counts.iter().filter(|&&count| count > 0.0).map(term).sum()
    }
}

/// The rows of one class at one of a column's values, which are numbered in order.
#[derive(Clone, Copy)]
pub(super) struct Bin {
    pub(super) level: u32,
    pub(super) class: usize,
    pub(super) mass: Mass,
}

/// Some rows. A forest draws a row several times, which adds to its weight but leaves it one row.
#[derive(Clone, Copy, Default)]
pub(super) struct Mass {
    pub(super) weight: f64,
    pub(super) rows: usize,
}

impl Mass {
    pub(super) fn plus(self, more: Self) -> Self {
        Self { weight: self.weight + more.weight, rows: self.rows + more.rows }
    }
}

pub(super) struct Cut {
    /// The last level on the left, and the first on the right.
    pub(super) between: (u32, u32),
    pub(super) impurity: f64,
}

/// Whether linfa is asked for the cuts of a node with these `counts` by class.
pub(super) fn suits_linfa(counts: &[f64]) -> bool {
    counts.iter().filter(|&&count| count > 0.0).count() <= MOST_CLASSES
}

/// The best cut of sorted `bins` that leaves `least` rows on each side. `counts` are the node's, by
/// class.
pub(super) fn best_cut(
    bins: &[Bin],
    counts: &[f64],
    criterion: Criterion,
    least: usize,
) -> Result<Option<Cut>> {
    let total: usize = bins.iter().map(|bin| bin.mass.rows).sum();
    let mut left = 0;
    let possible: Vec<usize> = (1..bins.len())
        .filter(|&end| {
            left += bins[end - 1].mass.rows;
            bins[end - 1].level != bins[end].level && left >= least && total - left >= least
        })
        .collect();

    Ok(match possible[..] {
        // Where no cut gains anything, scikit-learn still makes one: the next level may need it.
        [first, .., last] if suits_linfa(counts) => {
            let levels = (bins[first - 1].level, bins[last].level);
            let end = ask_linfa(bins, counts, criterion, levels)?.clamp(first, last);
            best_of(&[end], bins, counts, criterion)
        }
        _ => best_of(&possible, bins, counts, criterion),
    })
}

/// The first of the purest cuts that leave so many bins on the left.
fn best_of(ends: &[usize], bins: &[Bin], counts: &[f64], criterion: Criterion) -> Option<Cut> {
    let (mut left, mut right, mut start) = (vec![0.0; counts.len()], counts.to_vec(), 0);
    let cuts = ends.iter().map(|&end| {
        for bin in &bins[std::mem::replace(&mut start, end)..end] {
            left[bin.class] += bin.mass.weight;
            right[bin.class] -= bin.mass.weight;
        }
        Cut {
            between: (bins[end - 1].level, bins[end].level),
            impurity: criterion.of(&left) + criterion.of(&right),
        }
    });
    cuts.min_by(|a, b| a.impurity.total_cmp(&b.impurity))
}

/// The number of bins left of linfa's cut between the levels `lowest` and `highest`; 0 if it finds
/// none. linfa knows only weights, so it is kept to that range by merging the levels outside it.
fn ask_linfa(
    bins: &[Bin],
    counts: &[f64],
    criterion: Criterion,
    (lowest, highest): (u32, u32),
) -> Result<usize> {
    let present: Vec<usize> = (0..counts.len()).filter(|&class| counts[class] > 0.0).collect();
    let buckets = match present.len() {
        // A sum of two is the same in either order.
        0..=2 => 1,
        3 => 4,
        n => (n * 8 / 7 + 1).next_power_of_two(),
    };

    // linfa sums in f32, which is exact only for whole numbers below 2²⁴.
    let unit = (counts.iter().sum::<f64>() / 8e6).ceil();
    let level = |bin: usize| f64::from(bins[bin].level.clamp(lowest, highest));
    let x = Array2::from_shape_fn((bins.len(), 1), |(bin, _)| level(bin));
    let y: Array1<Class> = bins
        .iter()
        .map(|bin| Class { index: present.partition_point(|&class| class < bin.class), buckets })
        .collect();

    let weights = bins.iter().map(|bin| (bin.mass.weight / unit).ceil() as f32).collect();
    let stump = DecisionTree::params()
        .split_quality(if criterion == Criterion::Gini {
            SplitQuality::Gini
        } else {
            SplitQuality::Entropy
        })
        .max_depth(Some(1))
        .min_impurity_decrease(f64::EPSILON)
        .fit(&Dataset::new(x, y).with_weights(weights))
        .map_err(Error::new)?;

    // linfa prunes a stump whose sides vote alike, but its root remembers the split.
    let (_, threshold, gain) = stump.root_node().split();
    Ok(if gain > 0.0 { bins.partition_point(|bin| f64::from(bin.level) <= threshold) } else { 0 })
}

/// A class that always lands in the same bucket of a `HashMap`. linfa adds its f32 terms in the
/// order of such a map, and would otherwise break near ties differently on every run.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Class {
    index: usize,
    buckets: usize,
}

impl linfa::Label for Class {}

impl Hash for Class {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u8(self.index as u8);
        while (state.finish() as usize ^ self.index) & (self.buckets - 1) != 0 {
            state.write_u8(0);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    #[test]
    fn linfa_finds_as_pure_a_cut_as_trying_them_all() {
        let mut rng = crate::rng::Rng::new(1, 0);
        for (classes, criterion) in
            (2..=MOST_CLASSES).flat_map(|n| [(n, Criterion::Gini), (n, Criterion::Entropy)])
        {
            let bin = |at: usize| Bin {
                level: (at / classes) as u32,
                class: at % classes,
                mass: Mass { weight: 1.0 + rng.below(50) as f64, rows: 1 },
            };
            let bins: Vec<Bin> = (0..9 * classes).map(bin).collect();
            let count = |class| {
                bins.iter().filter(|bin| bin.class == class).map(|bin| bin.mass.weight).sum()
            };
            let counts: Vec<f64> = (0..classes).map(count).collect();
            let ends: Vec<usize> = (1..9).map(|level| level * classes).collect();
            let found = best_cut(&bins, &counts, criterion, 1).unwrap().unwrap();
            assert_eq!(found.between, best_of(&ends, &bins, &counts, criterion).unwrap().between);
        }
    }

    #[test]
    fn classes_come_out_of_any_map_in_order() {
        for (classes, buckets) in [(3, 4), (4, 8), (6, 8), (7, 16)] {
            for _ in 0..20 {
                let mut map = HashMap::new();
                (0..classes)
                    .rev()
                    .for_each(|index| *map.entry(Class { index, buckets }).or_insert(0f32) += 1.0);
                assert!(map.keys().map(|class| class.index).eq(0..classes));
            }
        }
    }
}
