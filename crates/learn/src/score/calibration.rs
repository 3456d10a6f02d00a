//! How well a model's probabilities match what happens: the Brier score, and reliability.

use serde::{Deserialize, Serialize};

/// Probabilities are summed in steps this fine, since those of a weak model lie close together.
const STEPS: usize = 500;

/// The most bins of a reliability plot, and the fewest decisions in one.
const MAX_BINS: usize = 10;
const MIN_BIN_DECISIONS: usize = 50;

/// The squared distance of the `probabilities` from the truth, in which all right answers count as
/// one. With two classes it is halved, as in scikit-learn, and so is that of one class alone.
pub(super) fn brier(probabilities: &[f64], is_right: impl Fn(usize) -> bool, halved: bool) -> f64 {
    let (mut right, mut squares) = (0.0, 0.0);
    for (option, probability) in probabilities.iter().enumerate() {
        if is_right(option) {
            right += probability;
        } else {
            squares += probability * probability;
        }
    }
    (squares + (1.0 - right).powi(2)) * if halved { 0.5 } else { 1.0 }
}

/// Test decisions in which a model gave its answer about the same probability.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReliabilityBin {
    /// The mean of those probabilities.
    pub probability: f64,
    /// The share of those answers that were right.
    pub accuracy: f64,
    pub decisions: usize,
}

#[derive(Clone, Copy, Default)]
struct Sums {
    probability: f64,
    credit: f64,
    decisions: usize,
}

impl Sums {
    fn add(&mut self, more: Self) {
        self.probability += more.probability;
        self.credit += more.credit;
        self.decisions += more.decisions;
    }
}

/// Sums over answers, for each step of their probability.
#[derive(Clone, Default)]
pub(super) struct Reliability(Vec<Sums>);

impl Reliability {
    pub(super) fn add(&mut self, probability: f64, credit: f64) {
        self.0.resize(STEPS, Sums::default());
        let step = ((probability * STEPS as f64) as usize).min(STEPS - 1);
        self.0[step].add(Sums { probability, credit, decisions: 1 });
    }

    pub(super) fn merge(&mut self, other: &Self) {
        self.0.resize(self.0.len().max(other.0.len()), Sums::default());
        self.0.iter_mut().zip(&other.0).for_each(|(sums, &more)| sums.add(more));
    }

    /// Bins of about equally many decisions, from the least sure answers.
    pub(super) fn bins(&self) -> Vec<ReliabilityBin> {
        let total: usize = self.0.iter().map(|step| step.decisions).sum();
        let size = (total / MAX_BINS).max(MIN_BIN_DECISIONS);

        let (mut bins, mut left) = (Vec::<Sums>::new(), total);
        for &step in self.0.iter().filter(|step| step.decisions > 0) {
            match bins.last_mut() {
                Some(last) if last.decisions < size || 2 * left < size => last.add(step),
                _ => bins.push(step),
            }
            left -= step.decisions;
        }

        let mean = |Sums { probability, credit, decisions }| ReliabilityBin {
            probability: probability / decisions as f64,
            accuracy: credit / decisions as f64,
            decisions,
        };
        bins.into_iter().map(mean).collect()
    }
}

#[cfg(test)]
mod tests {
    use fliplab_core::rng::Rng;

    use super::*;

    #[test]
    fn the_brier_score_is_that_of_a_hand_calculation() {
        let near = |found: f64, expected: f64| assert!((found - expected).abs() < 1e-12, "{found}");
        near(brier(&[0.2, 0.8], |option| option == 0, true), 0.64);
        near(brier(&[0.5, 0.3, 0.2], |option| option == 1, false), 0.25 + 0.49 + 0.04);
        near(brier(&[0.5, 0.3, 0.2], |option| option < 2, false), 0.04 + 0.04);
    }

    #[test]
    fn bins_of_an_overconfident_model_lie_below_the_diagonal_by_the_planted_gap() {
        let (mut rng, mut reliability) = (Rng::new(1, 0), Reliability::default());
        for _ in 0..100_000 {
            let probability = 0.34 + 0.04 * rng.unit();
            reliability.add(probability, f64::from(rng.unit() < probability - 0.1));
        }

        let bins = reliability.bins();
        assert!((6..=MAX_BINS).contains(&bins.len()), "{bins:?}");
        assert_eq!(bins.iter().map(|bin| bin.decisions).sum::<usize>(), 100_000);
        assert!(bins.iter().all(|bin| (bin.probability - bin.accuracy - 0.1).abs() < 0.015));
    }
}
