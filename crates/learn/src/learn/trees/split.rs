//! Finds the best cut of one column's histogram.

use fliplab_core::error::Result;
use linfa_trees::SplitQuality;

use super::histogram::{Bin, RowStats};
use super::stump::ask_linfa;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Impurity {
    Gini,
    Entropy,
    SquaredError,
}

impl Impurity {
    /// That of a node with these sums by class, times its weight. The squared error lacks a term
    /// that no cut changes.
    #[inline]
    fn of(self, masses: impl Iterator<Item = RowStats> + Clone) -> f64 {
        let total: f64 = masses.clone().map(|mass| mass.weight).sum();
        let term = |RowStats { weight, sum, .. }: RowStats| match self {
            Self::Gini => weight * (1.0 - weight / total),
            Self::Entropy => -weight * (weight / total).ln(),
            Self::SquaredError => -sum * sum / weight,
        };
        masses.filter(|mass| mass.weight > 0.0).map(term).sum()
    }
}

pub(super) struct Threshold {
    /// The last level on the left, and the first on the right.
    pub(super) between: (u32, u32),
    pub(super) impurity: f64,
}

/// Cuts the columns of one node.
pub(super) struct Splitter<'a> {
    pub(super) impurity: Impurity,
    pub(super) asks_linfa: bool,
    /// The fewest rows on a side.
    pub(super) min_samples_leaf: usize,
    /// The node's, by class.
    pub(super) totals: &'a [RowStats],
}

impl Splitter<'_> {
    /// `left` is a buffer. Where no cut gains anything, scikit-learn still makes one: the next
    /// level may need it.
    pub(super) fn best_threshold(
        &self,
        bins: &[Bin],
        left: &mut Vec<RowStats>,
    ) -> Result<Option<Threshold>> {
        let mut ends = self.ends(bins);
        if self.asks_linfa
            && let (Some(first), Some(last)) = (ends.next(), ends.last())
        {
            let quality = if self.impurity == Impurity::Gini {
                SplitQuality::Gini
            } else {
                SplitQuality::Entropy
            };
            let levels = (bins[first - 1].level, bins[last].level);
            let end = ask_linfa(bins, self.totals, quality, levels)?.clamp(first, last);
            return Ok(self.best_of([end], bins, left));
        }
        Ok(self.best_of(self.ends(bins), bins, left))
    }

    /// For each cut that is allowed, the number of bins on its left.
    fn ends(&self, bins: &[Bin]) -> impl Iterator<Item = usize> {
        let (total, mut left) = (self.totals.iter().map(|mass| mass.rows).sum::<usize>(), 0);
        (1..bins.len()).filter(move |&end| {
            left += bins[end - 1].mass.rows;
            bins[end - 1].level != bins[end].level
                && left.min(total - left) >= self.min_samples_leaf
        })
    }

    /// The first of the purest of those cuts.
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
                left[bin.class] += bin.mass;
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
        for (classes, impurity) in
            (2..=MAX_CLASSES).flat_map(|n| [(n, Impurity::Gini), (n, Impurity::Entropy)])
        {
            let bin = |at: usize| Bin {
                level: (at / classes) as u32,
                class: at % classes,
                mass: RowStats { weight: 1.0 + rng.below(50) as f64, sum: 0.0, rows: 1 },
            };
            let bins = Vec::from_iter((0..9 * classes).map(bin));
            let mut totals = vec![RowStats::default(); classes];
            bins.iter().for_each(|bin| totals[bin.class] += bin.mass);

            let [theirs, ours] = [true, false].map(|asks_linfa| {
                let splitter =
                    Splitter { impurity, asks_linfa, min_samples_leaf: 1, totals: &totals };
                splitter.best_threshold(&bins, &mut Vec::new()).unwrap().unwrap().between
            });
            assert_eq!(theirs, ours);
        }
    }
}
