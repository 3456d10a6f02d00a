//! An interval that may be watched while the games come in: a confidence sequence by betting. A bet
//! is made on each score being above some mean. If that is the true mean, the chance that the
//! wealth ever grows 40-fold is at most 1 in 40, by Ville's inequality.

use std::collections::{BTreeMap, HashSet};

use super::estimate::{ALPHA, Cluster};

/// The wealth begins in equal parts, and each part stakes one of these shares of itself. Large
/// stakes find a large gap soon, and small ones find a small gap at all.
const STAKES: [f64; 6] = [0.8, 0.4, 0.2, 0.1, 0.05, 0.025];

/// The 95% interval of the mean of scores from 0 to 1, which holds at all lengths of `clusters` at
/// once. A unit that comes again is no new evidence, so only its first score counts.
pub(crate) fn anytime_interval(clusters: &[Cluster]) -> (f64, f64) {
    let (mut seen, mut counts) = (HashSet::new(), BTreeMap::<u64, f64>::new());
    for cluster in clusters.iter().filter(|cluster| seen.insert(cluster.unit)) {
        *counts.entry((cluster.credit / f64::from(cluster.size)).to_bits()).or_default() += 1.0;
    }
    let scores = counts.iter().map(|(&score, &count)| (f64::from_bits(score), count));
    let mirrored = Vec::from_iter(scores.clone().map(|(score, count)| (1.0 - score, count)));
    (lower_bound(&Vec::from_iter(scores)), 1.0 - lower_bound(&mirrored))
}

/// The highest mean that is refuted by these scores, each with its count.
fn lower_bound(scores: &[(f64, f64)]) -> f64 {
    let is_refuted = |mean: f64| {
        let wealth = |stake: f64| {
            let growth = |&(score, count)| count * libm::log(1.0 + stake * (score / mean - 1.0));
            libm::exp(scores.iter().map(growth).sum())
        };
        STAKES.map(wealth).iter().sum::<f64>() / STAKES.len() as f64 >= 2.0 / ALPHA
    };

    let (mut refuted, mut possible) = (0.0, 1.0);
    for _ in 0..30 {
        let mean = (refuted + possible) / 2.0;
        *if is_refuted(mean) { &mut refuted } else { &mut possible } = mean;
    }
    refuted
}
