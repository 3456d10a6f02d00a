//! The test score in each group of a breakdown, and whether a group differs from the others.

use fliplab_core::error::{Error, Result, ResultExt};
use fliplab_core::progress::Progress;
use fliplab_core::stats::{Cluster, Estimate};
use polars::prelude::{Column, DataFrame, PolarsResult};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::grouping::Grouping;
use super::tally::{Metric, Tally};
use super::verdict::{Overlap, Verdict, verdicts};
use crate::dataset::{Breakdown, BreakdownValues, Data, DecisionId, Role, Split};

/// A model's test score on the decisions that have one value of a `breakdown`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GroupScore {
    /// The tag or the expression, as the config has it.
    pub by: String,
    /// A number or a text. A bin is a text such as `1980 to 1984`, and a missing value is `null`.
    pub value: Value,
    /// The test rows of the group.
    pub rows: usize,
    /// The different games that those are from, on which the interval rests.
    pub games: usize,
    /// The score on those rows.
    pub test: f64,
    /// The low end of its 95% interval. One game alone has none.
    pub test_low: Option<f64>,
    /// The high end of that interval.
    pub test_high: Option<f64>,
    /// How the score stands to that of all other groups together. A lone group has no verdict.
    pub verdict: Option<Verdict>,
    /// The p-value behind the verdict, corrected for the number of groups.
    pub p_value: Option<f64>,
}

/// What one test decision adds to a score: its share of a right answer, or its error.
#[derive(Clone, Copy)]
pub(super) struct DecisionCredit {
    pub(super) decision: DecisionId,
    pub(super) rows: u8,
    pub(super) credit: f64,
}

/// The groups that each test decision of an experiment is in.
#[derive(Default)]
pub struct TestGroups {
    /// In order.
    decisions: Vec<DecisionId>,
    groupings: Vec<(String, Grouping)>,
}

impl TestGroups {
    pub fn new(
        breakdowns: &[Breakdown],
        data: &Data,
        splits: &[Split],
        progress: &Progress,
    ) -> Result<Self> {
        let mut decisions = Vec::new();
        for split in splits.iter().filter(|_| !breakdowns.is_empty()) {
            split.walk(data, Role::Test, split.games(Role::Test), |example| {
                decisions.push((example.game as u32, example.turn as u8));
                progress.check()
            })?;
        }
        decisions.sort_unstable();

        let grouping = |(index, breakdown): (usize, &Breakdown)| {
            let column = breakdown.column(data, &decisions).key(index).key("breakdown")?;
            Ok((breakdown.by.clone(), Grouping::of(&BreakdownValues::of(&column)?)))
        };
        let groupings = breakdowns.iter().enumerate().map(grouping).collect::<Result<_>>()?;
        Ok(Self { decisions, groupings })
    }

    pub fn is_empty(&self) -> bool {
        self.groupings.is_empty()
    }

    /// The score of every group, from the tally of a model's `test` decisions. An R² has none.
    pub fn scores(&self, data: &Data, test: &Tally, overlap: Overlap) -> Result<Vec<GroupScore>> {
        let (credits, metric) = (&test.credits, test.metric);
        let mut scores = Vec::new();
        for (by, Grouping { labels, groups }) in
            self.groupings.iter().filter(|_| !credits.is_empty())
        {
            let group = |credit: &DecisionCredit| {
                groups[self.decisions.partition_point(|&other| other < credit.decision)]
            };
            let sums = sums_by_game(data, credits, credits.iter().map(group).collect())
                .map_err(Error::new)?;
            scores.extend(group_scores(by, labels, &sums, metric, overlap));
        }
        Ok(scores)
    }
}

/// The decisions of one game that are in one group.
struct GameSum {
    group: usize,
    rows: usize,
    cluster: Cluster,
}

/// Has polars add up the `credits` of each game within each of their `groups`.
fn sums_by_game(
    data: &Data,
    credits: &[DecisionCredit],
    groups: Vec<u32>,
) -> PolarsResult<Vec<GameSum>> {
    let games = credits.iter().map(|credit| data.cluster_key(credit.decision.0 as usize));
    let columns = vec![
        Column::new("group".into(), groups),
        Column::new("game".into(), Vec::from_iter(games)),
        Column::new("credit".into(), Vec::from_iter(credits.iter().map(|credit| credit.credit))),
        Column::new(
            "rows".into(),
            Vec::from_iter(credits.iter().map(|credit| u32::from(credit.rows))),
        ),
        Column::new("decisions".into(), vec![1u32; credits.len()]),
    ];
    #[expect(deprecated, reason = "its successor is in polars' `lazy`, which doubles the build")]
    let sums = DataFrame::new(credits.len(), columns)?.group_by_stable(["group", "game"])?.sum()?;

    let counts = |name: &str| {
        PolarsResult::Ok(Vec::from_iter(sums.column(name)?.u32()?.into_no_null_iter()))
    };
    let (groups, rows, sizes) = (counts("group")?, counts("rows_sum")?, counts("decisions_sum")?);
    let games = sums.column("game")?.u64()?.into_no_null_iter();
    let credits = sums.column("credit_sum")?.f64()?.into_no_null_iter();

    let sum = |(at, (unit, credit)): (usize, _)| GameSum {
        group: groups[at] as usize,
        rows: rows[at] as usize,
        cluster: Cluster { unit, credit, size: sizes[at] },
    };
    Ok(games.zip(credits).enumerate().map(sum).collect())
}

fn group_scores(
    by: &str,
    labels: &[Value],
    sums: &[GameSum],
    metric: Metric,
    overlap: Overlap,
) -> Vec<GroupScore> {
    let (mut scores, mut contrasts) = (Vec::new(), Vec::new());
    for (group, value) in labels.iter().enumerate() {
        let (own, others): (Vec<_>, Vec<_>) = sums.iter().partition(|sum| sum.group == group);
        if own.is_empty() {
            continue;
        }
        let rows = own.iter().map(|sum| sum.rows).sum();
        let [own, others] =
            [own, others].map(|sums| Vec::from_iter(sums.iter().map(|sum| sum.cluster)));

        let estimate = Estimate::of(&own, metric.quantity()).inflated(overlap.inflation());
        let (test_low, test_high) = estimate.interval().unzip();
        let (by, value, games, test) = (by.to_owned(), value.clone(), own.len(), estimate.mean);
        scores.push(GroupScore {
            by,
            value,
            rows,
            games,
            test,
            test_low,
            test_high,
            verdict: None,
            p_value: None,
        });

        if !others.is_empty() {
            let contrast = Estimate::contrast(&own, &others, metric.quantity());
            contrasts.push(contrast.signed(metric.sign()).inflated(overlap.inflation()));
        }
    }

    // Two groups make one comparison.
    let tests = match contrasts[..] {
        [first, second] => [verdicts(&[first]), verdicts(&[second])].concat(),
        _ => verdicts(&contrasts),
    };
    for (score, (verdict, p_value)) in scores.iter_mut().zip(tests) {
        (score.verdict, score.p_value) = (Some(verdict), Some(p_value));
    }
    scores
}

#[cfg(test)]
mod tests {
    use fliplab_core::rng::Rng;

    use super::*;

    /// How many of 400 seeds find a difference among groups of these `sizes`, whose games have
    /// `decisions` each. The chance of a right answer varies from game to game around `accuracy`.
    fn found(sizes: &[usize], decisions: u32, accuracy: impl Fn(usize) -> f64) -> usize {
        let differs = |&seed: &u64| {
            let (mut rng, mut sums) = (Rng::new(seed, 0), Vec::new());
            let mut uniform = || rng.below(1 << 20) as f64 / f64::from(1 << 20);
            for group in sizes.iter().enumerate().flat_map(|(group, &games)| vec![group; games]) {
                let chance = accuracy(group) + (uniform() - 0.5) * 0.2;
                let credit = (0..decisions).filter(|_| uniform() < chance).count() as f64;
                let cluster = Cluster { unit: sums.len() as u64, credit, size: decisions };
                sums.push(GameSum { group, rows: 1, cluster });
            }
            let labels = vec![Value::Null; sizes.len()];
            let scores = group_scores("", &labels, &sums, Metric::Accuracy, Overlap::None);
            scores.iter().any(|score| score.verdict != Some(Verdict::Chance))
        };
        (0..400).filter(differs).count()
    }

    #[test]
    fn equal_groups_are_said_to_differ_at_most_one_time_in_twenty_and_a_real_gap_is_found() {
        // Of 400 seeds 20 are expected, and 29 is two standard deviations more.
        for sizes in [&[100, 100][..], &[30; 10], &[1, 2, 3, 5, 10, 300]] {
            for (decisions, accuracy) in [(1, 0.5), (1, 0.9), (50, 0.5)] {
                let false_alarms = found(sizes, decisions, |_| accuracy);
                assert!(
                    false_alarms <= 29,
                    "{false_alarms} for {sizes:?}, {decisions}, {accuracy}"
                );
            }
        }
        // A game's score has a standard deviation of 0.09, so this gap is four standard errors.
        assert!(found(&[100, 100], 50, |group| 0.5 + 0.05 * group as f64) > 370);
    }
}
