//! Finds the threshold within one column with linfa-trees.
//!
//! Below the root, linfa skips most splits when values tie. It therefore fits only stumps, each on
//! one column's distinct values and their counts. fliplab chooses the column and builds the tree.

use std::hash::{Hash, Hasher};

use fliplab_core::error::{Error, Result};
use linfa::prelude::{Dataset, Fit};
use linfa_trees::{DecisionTree, SplitQuality};
use ndarray::{Array1, Array2};

use super::histogram::{Bin, RowStats};

/// With more classes than this, keeping linfa repeatable is too slow.
pub(super) const MAX_CLASSES: usize = 7;

/// The number of bins left of linfa's threshold, or 0 if it finds none. linfa knows weights but not
/// row counts, so the levels outside `lowest..=highest` are merged to keep it within that range.
pub(super) fn linfa_threshold(
    bins: &[Bin],
    totals: &[RowStats],
    quality: SplitQuality,
    (lowest, highest): (u32, u32),
) -> Result<usize> {
    let present: Vec<usize> = (0..totals.len()).filter(|&class| totals[class].rows > 0).collect();
    let buckets = match present.len() {
        // A sum of two is the same in either order.
        0..=2 => 1,
        3 => 4,
        n => (n * 8 / 7 + 1).next_power_of_two(),
    };

    // linfa sums in f32, which is exact only for whole numbers below 2²⁴.
    let unit = (totals.iter().map(|stats| stats.weight).sum::<f64>() / 8e6).ceil();
    let level = |bin: usize| f64::from(bins[bin].level.clamp(lowest, highest));
    let x = Array2::from_shape_fn((bins.len(), 1), |(bin, _)| level(bin));
    let index = |bin: &Bin| present.partition_point(|&class| class < bin.class);
    let y =
        Array1::from_iter(bins.iter().map(|bin| FixedBucketClass { index: index(bin), buckets }));

    let weights = bins.iter().map(|bin| (bin.stats.weight / unit).ceil() as f32).collect();
    let stump = DecisionTree::params()
        .split_quality(quality)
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
struct FixedBucketClass {
    index: usize,
    buckets: usize,
}

impl linfa::Label for FixedBucketClass {}

impl Hash for FixedBucketClass {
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
    fn classes_come_out_of_any_map_in_order() {
        for (classes, buckets) in [(3, 4), (4, 8), (6, 8), (7, 16)] {
            for _ in 0..20 {
                let mut map = HashMap::new();
                (0..classes).rev().for_each(|index| {
                    *map.entry(FixedBucketClass { index, buckets }).or_insert(0f32) += 1.0
                });
                assert!(map.keys().map(|class| class.index).eq(0..classes));
            }
        }
    }
}
