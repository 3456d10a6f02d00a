//! Whether one test score is truly better than another.

use serde::{Deserialize, Serialize};

use super::tally::{Metric, Score};
use crate::stats::{self, ALPHA, Cluster, Estimate};

/// Where classes are nearly tied, holding out a fold tips a model against that fold, in all folds
/// at once. On noise its score then falls up to twice as far as the spread of the games suggests.
const DOUBT_OF_A_DEFICIT: f64 = 2.0;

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

/// What differs between the seeds of an experiment, which decides what its unit of chance is.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Varies {
    /// Each seed has games of its own.
    Games,
    /// The seeds split the same games differently.
    Split,
    /// They test the very same rows, and so say nothing about other rows.
    Nothing,
}

/// One model of one experiment, seed by seed.
pub(crate) struct Scores<'a> {
    pub(crate) varies: Varies,
    /// Each seed, with its training and test scores.
    pub(crate) seeds: Vec<(u64, &'a Score, &'a Score)>,
    /// Of a baseline under folds: its scores when it is fitted anew in each, as the models are.
    pub(crate) refitted: Option<Box<Self>>,
}

impl Scores<'_> {
    pub(crate) fn metric(&self) -> Metric {
        self.seeds[0].1.metric
    }

    /// Whether it has a test score with an error bar.
    pub(crate) fn is_testable(&self) -> bool {
        self.metric() != Metric::R2 && self.seeds.iter().all(|(_, _, test)| test.value.is_some())
    }

    /// The interval of its test score.
    pub(crate) fn interval(&self) -> Option<(f64, f64)> {
        let tests = || self.seeds.iter().map(|&(_, _, test)| (test, None)).collect();
        self.metric().interval(self.is_testable().then(|| self.estimate(tests()))?)
    }

    /// By how much its test score is better, over the seeds that both have.
    pub(crate) fn lead_over(&self, other: &Self) -> Estimate {
        let paired = self.seeds.iter().filter_map(|&(seed, _, test)| {
            let &(_, _, theirs) = other.seeds.iter().find(|(theirs, ..)| *theirs == seed)?;
            Some((test, Some(theirs)))
        });
        self.estimate(paired.collect()).signed(self.metric().sign())
    }

    /// Under folds, a model that learns only how common the classes are falls below the baseline,
    /// for what it is tested on is missing from its count. That much of a deficit is not held
    /// against it, and the rest is [doubted](DOUBT_OF_A_DEFICIT).
    fn lead_over_baseline(&self, baseline: &Self) -> Estimate {
        let lead = self.lead_over(baseline);
        let Some(refitted) = baseline.refitted.as_ref().filter(|_| lead.mean < 0.0) else {
            return lead;
        };
        let mut fair = self.lead_over(refitted);
        fair.mean = fair.mean.min(0.0);
        let weaker = if fair.p_value() > lead.p_value() { fair } else { lead };
        weaker.doubted(DOUBT_OF_A_DEFICIT)
    }

    fn estimate(&self, pairs: Vec<(&Score, Option<&Score>)>) -> Estimate {
        let ours: Vec<Cluster> = pairs.iter().flat_map(|(ours, _)| ours.clusters.clone()).collect();
        let theirs = pairs.iter().filter_map(|(_, theirs)| *theirs);
        let theirs: Vec<Cluster> = theirs.flat_map(|theirs| theirs.clusters.clone()).collect();
        let pooled = Estimate::difference(&ours, &theirs);

        let (_, train, test) = self.seeds[0];
        let (overlap, repeat) = match self.varies {
            Varies::Nothing => return pooled,
            _ if pairs.len() <= 1 => return pooled,
            Varies::Split => (test.rows as f64 / train.rows.max(1) as f64, false),
            // Players with little chance of their own give every seed the same few games.
            Varies::Games => (0.0, pooled.units < ours.len()),
        };

        let value = |score: &Score| score.value.unwrap_or_default();
        let leads: Vec<f64> =
            pairs.iter().map(|(ours, theirs)| value(ours) - theirs.map_or(0.0, value)).collect();
        Estimate::over_seeds(&leads, overlap).resting_on(pooled, repeat)
    }
}

/// The verdicts on some differences that are read together, with their corrected p-values.
pub(crate) fn judge(differences: &[Estimate]) -> Vec<(Verdict, f64)> {
    let verdict = |(difference, p): (&Estimate, f64)| match difference.mean {
        _ if p >= ALPHA => (Verdict::Chance, p),
        ..0.0 => (Verdict::Below, p),
        _ => (Verdict::Above, p),
    };
    let p_values: Vec<f64> = differences.iter().map(|difference| difference.p_value()).collect();
    differences.iter().zip(stats::holm(&p_values)).map(verdict).collect()
}

/// Which of a whole report's fits beat their baselines, corrected for all that were tested.
pub(crate) fn winners(judgements: &[Judgement]) -> Vec<bool> {
    let leads = Vec::from_iter(judgements.iter().filter_map(|judgement| judgement.lead));
    let mut wins = judge(&leads).into_iter().map(|(verdict, _)| verdict == Verdict::Above);
    judgements
        .iter()
        .map(|judgement| judgement.lead.is_some() && wins.next() == Some(true))
        .collect()
}

/// How a model stands to the baseline.
#[derive(Clone, Copy, Default)]
pub(crate) struct Judgement {
    pub(crate) verdict: Option<Verdict>,
    pub(crate) p_value: Option<f64>,
    /// The gain that the run would have found four times in five.
    pub(crate) detectable: Option<f64>,
    lead: Option<Estimate>,
}

/// Tests the models of one experiment against the first, which is the baseline.
pub(crate) fn against_baseline(models: &[Scores]) -> Vec<Judgement> {
    let mut judgements = vec![Judgement::default(); models.len()];
    let Some(baseline) = models.first().filter(|baseline| baseline.is_testable()) else {
        return judgements;
    };
    judgements[0].verdict = Some(Verdict::Chance);

    let tested: Vec<usize> =
        (1..models.len()).filter(|&model| models[model].is_testable()).collect();
    let leads =
        Vec::from_iter(tested.iter().map(|&model| models[model].lead_over_baseline(baseline)));
    for ((&model, lead), (verdict, p)) in tested.iter().zip(&leads).zip(judge(&leads)) {
        let most = if baseline.metric() == Metric::Accuracy { 1.0 } else { f64::MAX };
        let detectable = lead.detectable(tested.len()).map(|gain| gain.min(most));
        judgements[model] =
            Judgement { verdict: Some(verdict), p_value: Some(p), detectable, lead: Some(*lead) };
    }
    judgements
}
