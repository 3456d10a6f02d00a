//! What the history needs of one run. It is small, so that it can be cached for many.

use fliplab_learn::score::Metric;
use serde::{Deserialize, Serialize};

use super::ranking::{Ranked, leaders};
use super::views::distinct;
use crate::experiment::{Results, TestKey};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct RunDigest {
    pub(crate) name: String,
    pub(super) about: Option<String>,
    pub(super) experiments: usize,
    pub(super) fits: usize,
    pub(super) failures: usize,
    pub(super) leaks: bool,
    pub(super) leader: Option<Leader>,
    /// Whether the leader is more than the luckiest of several guesses.
    pub(super) has_best: bool,
    /// For each experiment, the source of its test games, and the tests of its fits.
    pub(super) tests: Vec<(String, Vec<TestKey>)>,
}

/// The top fit of a run's ranking.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Leader {
    pub(super) experiment: String,
    pub(super) model: String,
    /// Its name in a table.
    pub(super) label: String,
    pub(super) metric: Metric,
    pub(super) test: Option<f64>,
    /// Its mean score in play.
    pub(super) play: Option<f64>,
    /// Whether its own run named it a winner.
    pub(super) wins: bool,
    pub(super) test_source: Option<String>,
    /// Its test, which the history corrects for other runs. `None` if fresh games have retested it.
    pub(super) open_test: Option<TestKey>,
}

impl RunDigest {
    pub(crate) fn new(run: &Results) -> Self {
        let tests = run.points().filter_map(|(experiment, fits)| {
            let source = experiment.test_source.clone()?;
            Some((source, fits.iter().filter_map(TestKey::of).collect()))
        });
        let leader = leaders(run, 1).into_iter().find(Ranked::is_measured);
        Self {
            name: run.name.clone(),
            about: run.about.clone(),
            experiments: run.experiments.len(),
            fits: run.summary.iter().map(|fit| fit.seeds).sum(),
            failures: run.failures.len(),
            leaks: run.experiments.iter().any(|experiment| !experiment.leaks.is_empty()),
            leader: leader.map(|ranked| Leader::new(ranked, run)),
            has_best: !run.winners.is_empty()
                || run.is_about_play()
                || distinct(run.learned().filter(|fit| fit.verdict.is_some())) < 2,
            tests: tests.collect(),
        }
    }
}

impl Leader {
    fn new(Ranked { fit, wins, .. }: Ranked, run: &Results) -> Self {
        Self {
            experiment: fit.experiment.clone(),
            model: fit.model.clone(),
            label: run.label_of(fit),
            metric: fit.metric,
            test: fit.test,
            play: fit.strength(),
            wins,
            test_source: run.experiment(&fit.experiment).and_then(|it| it.test_source.clone()),
            open_test: TestKey::of(fit).filter(|_| fit.fresh.is_none()),
        }
    }
}
