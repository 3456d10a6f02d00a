//! Which fits are named as winners.
//!
//! Reruns with other settings reuse the test games, so one of them will win narrowly by luck. On
//! self-play, a narrow winner must therefore win again on fresh games. Files cannot supply fresh
//! games, so there the history corrects for all the runs on the same files.

use fliplab_core::error::{ErrorKind, Result};
use fliplab_core::player::Context;
use fliplab_core::progress::Event;
use fliplab_core::rng;
use fliplab_core::stats::{self, ALPHA};
use fliplab_learn::dataset::Extractor;
use fliplab_learn::score::{self, Overlap, Score, SeedScores, Verdict};
use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};

use super::fresh::FreshGames;
use super::job::{Job, RETEST};
use super::results::{FreshTest, Results, Summary, Winner};
use super::summary::{FinishedJob, Seeds};

/// A winner is narrow unless its corrected p-value is below this, which fifty reruns would not
/// reach by luck.
const NARROW: f64 = ALPHA / 50.0;

/// Identifies a fit's test against its baseline, by the bits of its train score, test score and
/// uncorrected p-value. A fit that several experiments or runs share has one key, and counts once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct TestKey([Option<u64>; 2], u64);

impl TestKey {
    /// A fit with a leak is not tested.
    pub(crate) fn of(fit: &Summary) -> Option<Self> {
        let p_value = fit.p_uncorrected.filter(|_| fit.leaks.is_empty())?;
        Some(Self([fit.train, fit.test].map(|score| score.map(f64::to_bits)), p_value.to_bits()))
    }
}

/// The p-value of each distinct test, corrected by Holm's method.
pub(crate) struct HolmCorrection(IndexMap<TestKey, f64>);

impl HolmCorrection {
    pub(crate) fn of(tests: impl IntoIterator<Item = TestKey>) -> Self {
        let tests = IndexSet::<_>::from_iter(tests);
        let p_values = Vec::from_iter(tests.iter().map(|test| f64::from_bits(test.1)));
        Self(tests.into_iter().zip(stats::holm(&p_values)).collect())
    }

    /// The number of different fits.
    pub(crate) fn fits(&self) -> usize {
        self.0.len()
    }

    /// The corrected p-value of a test, if it is significant.
    pub(crate) fn p_value(&self, test: TestKey) -> Option<f64> {
        self.0.get(&test).copied().filter(|&p_value| p_value < ALPHA)
    }

    /// The corrected p-value of each fit that beats its baseline.
    fn p_values(fits: &[Summary]) -> Vec<Option<f64>> {
        let correction = Self::of(fits.iter().filter_map(TestKey::of));
        let p_value = |fit: &Summary| {
            let test = TestKey::of(fit).filter(|_| fit.verdict == Some(Verdict::Above))?;
            correction.p_value(test)
        };
        fits.iter().map(p_value).collect()
    }
}

/// The fits that beat their baselines, corrected for all of `fits`.
pub(crate) fn winners(fits: &[Summary]) -> Vec<Winner> {
    let holds = |fit: &Summary| fit.fresh.is_none_or(|fresh| fresh.verdict == Verdict::Above);
    let passed = fits.iter().zip(HolmCorrection::p_values(fits));
    passed.filter(|(fit, p)| p.is_some() && holds(fit)).map(|(fit, _)| Winner::of(fit)).collect()
}

/// Whether a run names a narrow winner that fresh games have not confirmed.
pub(crate) fn has_narrow_winner(Results { summary, .. }: &Results) -> bool {
    let mut fits = summary.iter().zip(HolmCorrection::p_values(summary));
    fits.any(|(fit, p)| p.is_some_and(|p| p >= NARROW) && fit.fresh.is_none())
}

/// Tests the narrow winners among `fits` again. `experiments` has their jobs, in the same order.
/// Returns the fits whose test failed, each with the cause.
pub(super) fn retest(
    fits: &mut [Summary],
    experiments: &[Vec<Seeds>],
) -> Result<Vec<(Winner, String)>> {
    let jobs = experiments.iter().flat_map(|models| models.iter().map(|seeds| (&models[0], seeds)));
    let p_values = HolmCorrection::p_values(fits);

    let mut failures = Vec::new();
    for ((fit, p_value), (baseline, seeds)) in fits.iter_mut().zip(p_values).zip(jobs) {
        if p_value.is_none_or(|p| p < NARROW) {
            continue;
        }
        match fresh_test(baseline, seeds) {
            Ok(fresh) => fit.fresh = fresh,
            Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
            Err(error) => {
                let place = format!("{}, {}, on fresh games", fit.experiment, fit.model);
                let failure = error.context(place).to_string();
                seeds[0].job.environment.progress.send(Event::Failure(failure.clone()));
                failures.push((Winner::of(fit), failure));
            }
        }
    }
    Ok(failures)
}

/// `None` if the experiment can have no fresh games, or they only repeat the training games.
fn fresh_test(baseline: &Seeds, seeds: &Seeds) -> Result<Option<FreshTest>> {
    let experiment = seeds[0].job.experiment;
    let is_repeatable = experiment.datasets().all(|dataset| dataset.is_regenerable);
    let games = FreshGames::for_config(experiment.config()).ok().filter(|_| is_repeatable);
    let Some((mut games, (_, extractor))) = games.zip(experiment.extraction()) else {
        return Ok(None);
    };
    // All points of a learning curve have the test games of the largest.
    if let Some((most, own)) = experiment.point.most_games.zip(experiment.point.fewer_games()) {
        games.count = games.count * most / own;
    }

    let mut tests = Vec::new();
    for FinishedJob { job, entry, .. } in seeds {
        let same_seed = baseline.iter().filter(|done| done.entry.seed == entry.seed);
        for baseline in same_seed {
            tests.push((entry.seed, job.fresh_scores(baseline.job, &games, extractor)?));
        }
    }
    let [of_baseline, of_model] = [0, 1].map(|nth| SeedScores {
        overlap: Overlap::None,
        seeds: tests.iter().map(|(seed, scores)| (*seed, &scores[nth])).collect(),
    });
    let Some((test_low, test_high)) = of_model.interval() else { return Ok(None) };

    let (verdict, _) = score::verdicts(&[of_model.difference_from(&of_baseline)])[0];
    Ok(Some(FreshTest {
        games: games.count * tests.len(),
        test: of_model.estimate().mean,
        test_low,
        test_high,
        baseline: of_baseline.estimate().mean,
        verdict,
    }))
}

impl Job<'_> {
    /// The scores of the `baseline` and of this model. Their games depend on the fit, so that no
    /// two settings meet the same ones.
    fn fresh_scores(
        &self,
        baseline: &Job,
        games: &FreshGames,
        extractor: &Extractor,
    ) -> Result<Vec<Score>> {
        let Self { experiment, environment, keys, .. } = self;
        let cached = self.cache().entry(&keys.scores, RETEST);
        if let Some(scores) = cached.get() {
            return Ok(scores);
        }

        environment.progress.detail(format!("{} on fresh games", self.spec.name));
        let progress = &environment.progress.silent();
        let context = Context { progress, ..environment.context(experiment.task.game) };
        let seed = rng::derive(experiment.seed, &keys.model);
        let scores = games.scores(&[baseline.model()?, self.model()?], extractor, seed, context)?;
        cached.try_put(&scores);
        Ok(scores)
    }
}
