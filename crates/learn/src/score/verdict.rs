//! Whether one test score is truly better than another.

use fliplab_core::stats::{self, ALPHA, Cluster, Estimate};
use serde::{Deserialize, Serialize};

use super::tally::{Metric, Score};

/// How a score stands to the baseline's, or to another's, after Holm's correction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// Significantly better: a higher accuracy, or a lower error.
    Above,
    /// No difference that this run could show.
    Chance,
    /// Significantly worse.
    Below,
}

/// How the test rows of one fit overlap the training rows of others in the same mean score.
#[derive(Clone, Copy)]
pub enum Overlap {
    None,
    /// The number of seeds, and the share of the same rows that each holds out.
    Seeds(usize, f64),
    Folds(usize),
}

impl Overlap {
    /// The factor by which the overlap inflates the variance. The noise of two rows counts twice if
    /// each trains the model that tests the other.
    pub(super) fn inflation(self) -> f64 {
        match self {
            Self::None => 1.0,
            Self::Seeds(seeds, test) => {
                2.0 - 1.0 / (1.0 + (seeds - 1) as f64 * test * (1.0 - test))
            }
            // Measured on noise: 2 for five folds, and more where one fold can tip a tied vote.
            Self::Folds(folds) => 1.0 + (2.0 * folds as f64).log10(),
        }
    }
}

/// The test scores of one model in one experiment.
pub struct SeedScores<'a> {
    pub overlap: Overlap,
    /// Each seed, with its test score.
    pub seeds: Vec<(u64, &'a Score)>,
}

impl SeedScores<'_> {
    pub(crate) fn metric(&self) -> Metric {
        self.seeds[0].1.metric
    }

    /// Whether the model has a test score with an error bar.
    pub fn is_testable(&self) -> bool {
        self.metric() != Metric::R2 && self.seeds.iter().all(|(_, test)| test.value.is_some())
    }

    /// The test score, as the mean of the seeds.
    pub fn estimate(&self) -> Estimate {
        let tests = Vec::from_iter(self.seeds.iter().map(|&(_, test)| test));
        let values = Vec::from_iter(tests.iter().filter_map(|test| test.value));
        let score = Estimate::of(&pooled(&tests), self.metric().quantity()).over_seeds(&values);
        score.inflated(self.overlap.inflation())
    }

    /// The interval of the test score.
    pub fn interval(&self) -> Option<(f64, f64)> {
        self.estimate().interval().filter(|_| self.is_testable())
    }

    /// By how much the test score is better than that of `other`, over the seeds that both have.
    pub fn difference_from(&self, other: &Self) -> Estimate {
        self.uninflated_difference_from(other).inflated(self.overlap.inflation())
    }

    fn uninflated_difference_from(&self, other: &Self) -> Estimate {
        let pair = |&(seed, ours): &(u64, _)| {
            Some((ours, other.seeds.iter().find(|(theirs, _)| *theirs == seed)?.1))
        };
        let (ours, theirs): (Vec<&Score>, Vec<&Score>) = self.seeds.iter().filter_map(pair).unzip();
        let differences = ours.iter().zip(&theirs).filter_map(|(a, b)| Some(a.value? - b.value?));

        Estimate::difference(&pooled(&ours), &pooled(&theirs), self.metric().quantity())
            .over_seeds(&Vec::from_iter(differences))
            .signed(self.metric().sign())
    }

    /// The difference from the baseline, with the standard error for testing a gain, and with that
    /// for a loss. Under folds the baseline is fitted on the rows that test it, and the noise that
    /// folds share hurts a model of noise more than it helps. There a gain needs no inflation.
    fn gain_and_loss(&self, baseline: &Self) -> (Estimate, Estimate) {
        let plain = self.uninflated_difference_from(baseline);
        let inflated = plain.inflated(self.overlap.inflation());
        (if matches!(self.overlap, Overlap::Folds(_)) { plain } else { inflated }, inflated)
    }
}

fn pooled(scores: &[&Score]) -> Vec<Cluster> {
    scores.iter().flat_map(|score| &score.clusters).copied().collect()
}

/// The verdicts on a family of differences, with their Holm-corrected p-values.
pub fn verdicts(differences: &[Estimate]) -> Vec<(Verdict, f64)> {
    let verdict = |(difference, p): (&Estimate, f64)| match difference.mean {
        _ if p >= ALPHA => (Verdict::Chance, p),
        ..0.0 => (Verdict::Below, p),
        _ => (Verdict::Above, p),
    };
    let p_values: Vec<f64> = differences.iter().map(|difference| difference.p_value()).collect();
    differences.iter().zip(stats::holm(&p_values)).map(verdict).collect()
}

/// How a model stands to the baseline.
#[derive(Clone, Copy, Default)]
pub struct BaselineTest {
    pub verdict: Option<Verdict>,
    pub p_value: Option<f64>,
    /// The gain that the run would detect with a power of 80%.
    pub detectable: Option<f64>,
    /// The p-value without a correction for the other models.
    pub p_uncorrected: Option<f64>,
}

/// Tests the models of one experiment against the first, which is the baseline.
pub fn against_baseline(models: &[SeedScores]) -> Vec<BaselineTest> {
    let mut tests = vec![BaselineTest::default(); models.len()];
    let Some(baseline) = models.first().filter(|baseline| baseline.is_testable()) else {
        return tests;
    };
    tests[0].verdict = Some(Verdict::Chance);

    let tested = Vec::from_iter((1..models.len()).filter(|&model| models[model].is_testable()));
    let estimates = |&model: &usize| {
        let (gain, loss) = models[model].gain_and_loss(baseline);
        (gain, if gain.mean > 0.0 { gain } else { loss })
    };
    let (gains, differences): (Vec<_>, Vec<_>) = tested.iter().map(estimates).unzip();
    for (nth, (verdict, p)) in verdicts(&differences).into_iter().enumerate() {
        tests[tested[nth]] = BaselineTest {
            verdict: Some(verdict),
            p_value: Some(p),
            detectable: gains[nth].detectable(tested.len()),
            p_uncorrected: Some(differences[nth].p_value()),
        };
    }
    tests
}
