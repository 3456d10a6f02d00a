//! Finds the best threshold in one column's histogram.

use fliplab_core::error::Result;
use linfa_trees::SplitQuality;

use super::histogram::{Bin, RowStats};
use super::stump::linfa_threshold;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Impurity {
    Gini,
    Entropy,
    SquaredError,
}

impl Impurity {
    /// A node's impurity times its weight. The squared error omits a term that no split changes.
    #[inline]
    fn of(self, classes: impl Iterator<Item = RowStats> + Clone) -> f64 {
        let total: f64 = classes.clone().map(|stats| stats.weight).sum();
        let term = |RowStats { weight, sum, .. }: RowStats| match self {
            Self::Gini => weight * (1.0 - weight / total),
            Self::Entropy => -weight * (weight / total).ln(),
            Self::SquaredError => -sum * sum / weight,
        };
        classes.filter(|stats| stats.weight > 0.0).map(term).sum()
    }
}

pub(super) struct Threshold {
    /// The last level on the left, and the first on the right.
    pub(super) between: (u32, u32),
    pub(super) impurity: f64,
}

/// Finds thresholds for the columns of one node.
pub(super) struct Splitter<'a> {
    pub(super) impurity: Impurity,
    pub(super) uses_linfa: bool,
    /// The fewest rows on a side.
    pub(super) min_samples_leaf: usize,
    /// The node's totals, by class.
    pub(super) totals: &'a [RowStats],
}

impl Splitter<'_> {
    /// `left` is scratch space. As in scikit-learn, a split without gain is still made, because a
    /// deeper split may need it.
    pub(super) fn best_threshold(
        &self,
        bins: &[Bin],
        left: &mut Vec<RowStats>,
    ) -> Result<Option<Threshold>> {
        let mut ends = self.ends(bins);
        if self.uses_linfa
            && let (Some(first), Some(last)) = (ends.next(), ends.last())
        {
            let quality = match self.impurity {
                Impurity::Gini => SplitQuality::Gini,
                _ => SplitQuality::Entropy,
            };
            let levels = (bins[first - 1].level, bins[last].level);
            let end = linfa_threshold(bins, self.totals, quality, levels)?.clamp(first, last);
            return Ok(self.best_of([end], bins, left));
        }
        Ok(self.best_of(self.ends(bins), bins, left))
    }

    /// For each allowed threshold, the number of bins on its left.
    fn ends(&self, bins: &[Bin]) -> impl Iterator<Item = usize> {
        let (total, mut left) = (self.totals.iter().map(|stats| stats.rows).sum::<usize>(), 0);
        (1..bins.len()).filter(move |&end| {
            left += bins[end - 1].stats.rows;
            bins[end - 1].level != bins[end].level
                && left.min(total - left) >= self.min_samples_leaf
        })
    }

    /// The threshold with the lowest impurity among `ends`. Ties go to the first.
    fn best_of(
        &self,
        ends: impl IntoIterator<Item = usize>,
        bins: &[Bin],
        left: &mut Vec<RowStats>,
    ) -> Option<Threshold> {
        left.clear();
        left.resize(self.totals.len(), RowStats::default());

        let mut start = 0;
        let cuts = ends.into_iter().map(|end| {
            for bin in &bins[std::mem::replace(&mut start, end)..end] {
                left[bin.class] += bin.stats;
            }
            let right = self.totals.iter().zip(&*left).map(|(all, left)| RowStats {
                weight: all.weight - left.weight,
                sum: all.sum - left.sum,
                rows: all.rows - left.rows,
            });
            Threshold {
                between: (bins[end - 1].level, bins[end].level),
                impurity: self.impurity.of(left.iter().copied()) + self.impurity.of(right),
            }
        });
        cuts.reduce(|best, cut| if cut.impurity < best.impurity { cut } else { best })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learn::trees::stump::MAX_CLASSES;

    #[test]
    fn linfa_finds_as_pure_a_cut_as_trying_them_all() {
        let mut rng = fliplab_core::rng::Rng::new(1, 0);
        let both = |classes| [(classes, Impurity::Gini), (classes, Impurity::Entropy)];
        for (classes, impurity) in (2..=MAX_CLASSES).flat_map(both) {
            let bin = |at: usize| Bin {
                level: (at / classes) as u32,
                class: at % classes,
                stats: RowStats { weight: 1.0 + rng.below(50) as f64, sum: 0.0, rows: 1 },
            };
            let bins = Vec::from_iter((0..9 * classes).map(bin));
            let mut totals = vec![RowStats::default(); classes];
            bins.iter().for_each(|bin| totals[bin.class] += bin.stats);

            let [theirs, ours] = [true, false].map(|uses_linfa| {
                let splitter =
                    Splitter { impurity, uses_linfa, min_samples_leaf: 1, totals: &totals };
                splitter.best_threshold(&bins, &mut Vec::new()).unwrap().unwrap().between
            });
            assert_eq!(theirs, ours);
        }
    }
}
