//! Permutation importance: how much worse the test score gets when one feature is shuffled.

use std::collections::HashSet;
use std::ops::Range;

use fliplab_core::error::Result;
use fliplab_core::feature::{FeatureSpan, Row, RowBuffer};
use fliplab_core::progress::Progress;
use fliplab_core::rng::{self, Rng};
use fliplab_core::stats::Estimate;
use serde::{Deserialize, Serialize};

use super::scorer::{DecisionLabel, Scorer};
use super::tally::{Score, Tally};
use super::walk::PerDecision;
use crate::dataset::{Data, Role, Split};
use crate::model::{FittedModel, PredictionCache};

/// Importance is measured on whole games: a quarter of the test games, within these bounds.
const MIN_DECISIONS: usize = 2000;
const MAX_DECISIONS: usize = 100_000;
const MAX_VALUES: usize = 4_000_000;

/// The decisions that are prefetched at a time for a foreign model that compares moves.
const PREFETCH_DECISIONS: usize = 1000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Importance {
    pub feature: String,
    pub drop: f64,
    /// The interval of the drop. R² has none.
    pub interval: Option<(f64, f64)>,
}

/// The importance of each feature. Empty for a policy, which reads no features.
pub fn importance(
    fitted: &FittedModel,
    data: &Data,
    split: &Split,
    seed: u64,
    progress: &Progress,
) -> Result<Vec<Importance>> {
    if fitted.policy().is_some() {
        return Ok(Vec::new());
    }

    let mut rng = Rng::new(rng::derive(seed, "importance"), 0);
    let sample = TestSample::draw(data, split, &mut rng)?;
    let order = rng.permutation(sample.buffer.rows);
    let intact = sample.score(&sample.buffer, fitted, data, progress)?;

    let mut found = Vec::new();
    for span in data.spans() {
        let buffer = shuffled(&sample.buffer, &span, &order);
        let without = sample.score(&buffer, fitted, data, progress)?;
        if let Some((before, after)) = intact.value.zip(without.value) {
            let (sign, quantity) = (intact.metric.sign(), intact.metric.quantity());
            let drop = Estimate::difference(&intact.clusters, &without.clusters, quantity);
            let interval = drop.signed(sign).interval();
            found.push(Importance { feature: span.name, drop: sign * (before - after), interval });
        }
    }
    Ok(found)
}

/// A random sample of the test decisions.
#[derive(Default)]
struct TestSample {
    buffer: RowBuffer,
    /// Each decision with the range of its rows in `buffer`.
    decisions: Vec<(DecisionLabel, Range<usize>)>,
}

impl TestSample {
    fn draw(data: &Data, split: &Split, rng: &mut Rng) -> Result<Self> {
        let tested: HashSet<usize> = split.games(Role::Test).collect();
        let mut games = rng.permutation(data.len());
        games.retain(|game| tested.contains(game));

        let Self { mut buffer, mut decisions } = Self::default();
        for (done, &game) in (1..).zip(&games) {
            split.walk(data, Role::Test, [game], |example| {
                decisions.push((example.into(), buffer.rows..buffer.rows + example.row_count()));
                example.rows().for_each(|row| buffer.push(row));
                Ok(())
            })?;

            let is_full = buffer.values.len() + buffer.indicators.len() > MAX_VALUES
                || decisions.len() > MAX_DECISIONS;
            if is_full || decisions.len() >= MIN_DECISIONS && 4 * done >= games.len() {
                break;
            }
        }
        Ok(Self { buffer, decisions })
    }

    /// The score on the sampled decisions, with `buffer` in place of their rows.
    fn score(
        &self,
        buffer: &RowBuffer,
        fitted: &FittedModel,
        data: &Data,
        progress: &Progress,
    ) -> Result<Score> {
        let scores = if fitted.reads_values_only() {
            let read = |row, values: &mut Vec<f64>| values.extend(buffer.row(row, 0).values);
            fitted.score_values(buffer.rows, read, progress)?
        } else {
            self.score_each(buffer, fitted, progress)?
        };

        let (scorer, outputs) =
            (Scorer::new(fitted, data, PerDecision::default()), fitted.task.target.outputs());
        let mut tally = Tally::default();
        for (label, rows) in &self.decisions {
            let scores = &scores[rows.start * outputs..rows.end * outputs];
            scorer.add(&mut tally, Role::Test, *label, scores);
        }
        Ok(tally.score())
    }

    /// The scores of all rows, for a model that takes a decision's rows together.
    fn score_each(
        &self,
        buffer: &RowBuffer,
        fitted: &FittedModel,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let rows = |(label, rows): &(DecisionLabel, Range<usize>)| {
            let turn = label.turn;
            rows.clone().map(move |row| buffer.row(row, turn))
        };

        let (mut all, mut scores, mut cache) = (Vec::new(), Vec::new(), PredictionCache::default());
        for decisions in self.decisions.chunks(PREFETCH_DECISIONS) {
            if fitted.wants_batches() {
                fitted.prefetch(&mut cache, |request| {
                    decisions.iter().for_each(|decision| request(rows(decision).collect()));
                    Ok(())
                })?;
            }
            for decision in decisions {
                progress.check()?;
                fitted.score(&mut cache, rows(decision), &mut scores)?;
                all.append(&mut scores);
            }
        }
        Ok(all)
    }
}

/// `buffer`, with one feature's values taken from the rows in that `order`.
fn shuffled(buffer: &RowBuffer, span: &FeatureSpan, order: &[usize]) -> RowBuffer {
    let mut shuffled = buffer.clone();
    for (to, &from) in order.iter().enumerate() {
        let Row { values, indicators, .. } = buffer.row(from, 0);
        shuffled.values[to * values.len()..][span.values.clone()]
            .copy_from_slice(&values[span.values.clone()]);
        shuffled.indicators[to * indicators.len()..][span.indicators.clone()]
            .copy_from_slice(&indicators[span.indicators.clone()]);
    }
    shuffled
}
