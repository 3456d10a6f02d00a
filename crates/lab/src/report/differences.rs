//! How each model's test score differs from that in a first run.

use std::collections::HashSet;

use fliplab_core::error::Result;
use fliplab_core::feature::{Label, LabelSpec};
use fliplab_core::stats::Estimate;
use fliplab_learn::model::BASELINE;
use fliplab_learn::score::{self, Metric, Score, SeedScores, Verdict};
use serde::Serialize;
use serde_json::json;

use super::matching::MatchedFits;
use super::numbers::{interval, signed_figure, verdict};
use super::ranking::ranked;
use super::stored::StoredRun;
use super::table::{Cell, Tone};
use crate::experiment::{ExperimentInfo, Summary};

/// A model's test score in one run, minus that in the first.
#[derive(Serialize)]
pub(super) struct Difference {
    pub(super) report: String,
    /// The place of that run among those compared.
    #[serde(skip)]
    pub(super) run: usize,
    /// The name of whichever of the two experiments is a point of a sweep.
    pub(super) experiment: String,
    #[serde(skip)]
    pub(super) later_experiment: String,
    pub(super) model: String,
    /// The first run's model, if the runs share none and their best are compared.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) first_model: Option<String>,
    pub(super) metric: Metric,
    pub(super) difference: f64,
    pub(super) low: Option<f64>,
    pub(super) high: Option<f64>,
    /// `Above` if it is better. It is corrected for all the differences, and so is `p_value`.
    pub(super) verdict: Verdict,
    pub(super) p_value: f64,
    /// Whether the two were compared game by game.
    pub(super) paired: bool,
    /// Whether either fit has a leak, so that the difference says nothing of a real gain.
    pub(super) leaks: bool,
}

impl Difference {
    /// Its size, its interval and its verdict.
    pub(super) fn cells(&self) -> Vec<Cell> {
        if self.difference == 0.0 {
            return vec!["none".into()];
        }
        let verdict = match self.leaks {
            true => Cell("leak".into(), Tone::Leak),
            false => verdict(Some(self.verdict), self.metric),
        };
        vec![
            signed_figure(self.difference, self.metric).into(),
            Cell(interval(self.low, self.high, self.metric), Tone::Faint),
            verdict,
        ]
    }

    /// What follows the model's name, if the first run's model is another.
    pub(super) fn against(&self) -> String {
        self.first_model.as_ref().map(|name| format!(" against {name}")).unwrap_or_default()
    }
}

/// A run, with its test scores game by game if it has them.
struct ComparedRun<'a> {
    run: &'a StoredRun,
    by_game: Option<Vec<Score>>,
}

impl<'a> ComparedRun<'a> {
    fn of(run: &'a StoredRun) -> Result<Self> {
        Ok(Self { run, by_game: run.by_game()? })
    }

    fn best(&self) -> Option<&'a Summary> {
        ranked(&self.run.results).first().map(|row| row.fit)
    }

    fn info(&self, fit: &Summary) -> Option<&ExperimentInfo> {
        self.run.results.experiment(&fit.experiment)
    }

    /// The seeds are numbered from 0, so that other seeds on the same test games are paired too.
    fn scores(&self, fit: &Summary) -> Option<SeedScores<'_>> {
        let entries = self.run.results.results.iter().zip(self.by_game.as_ref()?);
        let own =
            entries.filter(|(it, _)| it.experiment == fit.experiment && it.model == fit.model);
        let seeds = Vec::from_iter((0..).zip(own.map(|(_, score)| score)));
        Some(SeedScores { overlap: self.info(fit)?.settings.overlap(seeds.len()), seeds })
    }
}

/// Whether two experiments ask the same question, so that their scores can be subtracted.
fn same_label(a: &ExperimentInfo, b: &ExperimentInfo) -> bool {
    let label = |info: &ExperimentInfo| {
        let rows = &info.settings.rows;
        let game = info.settings.games.as_ref().map(|games| games.game).unwrap_or_default();
        let candidates = (rows.label == LabelSpec::Known(Label::Rank)).then_some(rows.candidates);
        json!([game, rows.label, candidates, rows.teacher])
    };
    label(a) == label(b)
}

/// By how much the fit of `later` is better than that of `first`, and whether that is paired.
fn gain(
    first: (&ComparedRun, &Summary),
    later: (&ComparedRun, &Summary),
) -> Option<(Estimate, bool)> {
    let [before, after] = [first, later].map(|(run, fit)| run.info(fit));
    let (before, after, metric) = (before?, after?, first.1.metric);
    if metric != later.1.metric || !same_label(before, after) {
        return None;
    }
    let with_interval = |fit: &Summary| fit.test.zip(fit.test_low.zip(fit.test_high));
    let (old, new) = (with_interval(first.1)?, with_interval(later.1)?);

    // The rows of a table are known by their numbers, which mean nothing in another file.
    let has_numbered_rows = before.settings.table.is_some() || after.settings.table.is_some();
    let is_paired = |(old, new): &(SeedScores, SeedScores)| {
        let mut pairs = old.seeds.iter().zip(&new.seeds);
        old.seeds.len() == new.seeds.len()
            && pairs.all(|((_, old), (_, new))| old.shares_most_games_with(new))
            && (!has_numbered_rows || before.test_source == after.test_source)
    };
    Some(match first.0.scores(first.1).zip(later.0.scores(later.1)).filter(is_paired) {
        Some((old, new)) => (new.difference_from(&old), true),
        None => (Estimate::unpaired(new, old, metric.quantity()).signed(metric.sign()), false),
    })
}

pub(super) fn differences(runs: &[StoredRun], fits: &[MatchedFits]) -> Result<Vec<Difference>> {
    let Some(first) = runs.first().map(ComparedRun::of).transpose()? else { return Ok(Vec::new()) };
    let (mut differences, mut gains) = (Vec::new(), Vec::new());
    for (nth, run) in runs.iter().enumerate().skip(1) {
        let later = ComparedRun::of(run)?;
        let mut pairs = HashSet::new();
        let mut matched = Vec::from_iter(fits.iter().filter_map(|it| it.runs[0].zip(it.runs[nth])));
        if matched.iter().all(|(old, _)| old.model == BASELINE) {
            matched.extend(first.best().zip(later.best()));
        }
        for (old, new) in matched {
            // If only a third run has a sweep, this pair is matched once for each of its points.
            if !pairs.insert((&old.experiment, &new.experiment, &new.model)) {
                continue;
            }
            let swept_keys = |run: &ComparedRun, fit| run.info(fit).map(|info| info.sweep.len());
            let named = if swept_keys(&first, old) > swept_keys(&later, new) { old } else { new };

            let Some((gain, paired)) = gain((&first, old), (&later, new)) else { continue };
            let difference = gain.signed(new.metric.sign());
            let (low, high) = difference.interval().unzip();
            differences.push(Difference {
                report: run.name(),
                run: nth,
                experiment: named.experiment.clone(),
                later_experiment: new.experiment.clone(),
                model: new.model.clone(),
                first_model: (old.model != new.model).then(|| old.model.clone()),
                metric: new.metric,
                difference: difference.mean,
                low,
                high,
                verdict: Verdict::Chance,
                p_value: 1.0,
                paired,
                leaks: !(old.leaks.is_empty() && new.leaks.is_empty()),
            });
            gains.push(gain);
        }
    }

    // A difference of exactly 0 comes from an unchanged fit, so the correction does not count it.
    let changed = differences.iter_mut().zip(gains).filter(|(it, _)| it.difference != 0.0);
    let (changed, gains): (Vec<_>, Vec<_>) = changed.unzip();
    for (difference, test) in changed.into_iter().zip(score::verdicts(&gains)) {
        (difference.verdict, difference.p_value) = test;
    }
    Ok(differences)
}
