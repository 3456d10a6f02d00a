//! One run of the history: its date and subject, its best model, and what had changed.

use std::collections::HashMap;
use std::path::PathBuf;

use chrono::{DateTime, Local};
use fliplab_core::disk;
use fliplab_core::text::plural;
use fliplab_learn::score::Metric;
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;
use serde_json::Value;

use super::numbers::{figure, metric_name, share};
use super::ranking::{Ranked, leaders};
use super::settings::{differing_settings, shown};
use super::stored::StoredRun;
use super::table::{Cell, Tone};
use super::views::{distinct, quoted};
use crate::experiment::{Correction, Results, Summary};

/// One report in the lab's folder. It serialises as an item of `fliplab compare --json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PastRun {
    /// The report's folder, relative to the lab's.
    pub report: PathBuf,
    /// The name of its config.
    pub name: String,
    /// The number of its variants and sweep points.
    pub experiments: usize,
    /// The number of its entries.
    pub fits: usize,
    /// When its results were last written.
    pub(super) date: DateTime<Local>,
    #[doc(hidden)]
    pub about: Option<String>,
    best: Option<Best>,
    /// Whether any of its experiments leaks.
    leaks: bool,
    /// Whether `best` is more than the luckiest of several guesses.
    #[serde(skip)]
    has_best: bool,
    /// The last run of the same name before it.
    #[doc(hidden)]
    pub previous: Option<PathBuf>,
    /// The settings that differ from that run's: then, and now.
    changes: IndexMap<String, Vec<Value>>,
}

/// The top fit of a run's ranking.
#[derive(Clone, Debug, Serialize)]
struct Best {
    experiment: String,
    model: String,
    metric: Metric,
    test: Option<f64>,
    /// Whether it is a winner, also among all the fits that met its test games.
    beats_baseline: bool,
    /// The number of those fits, unless the report is of a release that did not tell them apart.
    fits_on_test_games: Option<usize>,
    /// Whether its own run named it a winner.
    #[serde(skip)]
    won_its_run: bool,

    /// Its mean score in play.
    play: Option<f64>,
    /// Its name in a table.
    #[serde(skip)]
    label: String,
}

/// For each set of games or files, the correction for all the fits that were tested on it.
pub(super) type Corrections<'a> = HashMap<&'a str, Correction>;

pub(super) fn corrections(runs: &[StoredRun]) -> Corrections<'_> {
    let mut fits = HashMap::<&str, Vec<&Summary>>::new();
    for (experiment, own) in runs.iter().flat_map(|run| run.results.points()) {
        if let Some(source) = &experiment.test_source {
            fits.entry(source).or_default().extend(own);
        }
    }
    fits.into_iter().map(|(source, fits)| (source, Correction::of(fits))).collect()
}

impl Best {
    fn new(&Ranked { fit, wins, .. }: &Ranked, run: &Results, corrections: &Corrections) -> Self {
        let source = run.experiment(&fit.experiment).and_then(|it| it.test_source.as_deref());
        let correction = source.and_then(|source| corrections.get(source));
        // Fresh games were met by this fit alone.
        let holds = fit.fresh.is_some() || correction.is_none_or(|all| all.wins(fit));
        Self {
            experiment: fit.experiment.clone(),
            model: fit.model.clone(),
            metric: fit.metric,
            test: fit.test,
            beats_baseline: wins && holds,
            fits_on_test_games: correction.map(Correction::fits),
            won_its_run: wins,
            play: fit.strength(),
            label: run.label_of(fit),
        }
    }
}

impl PastRun {
    pub(super) fn new(
        StoredRun { date, results: run, .. }: &StoredRun,
        previous: Option<&Results>,
        corrections: &Corrections,
    ) -> Self {
        let best = |ranked: &Ranked| Best::new(ranked, run, corrections);
        Self {
            report: run.report.clone(),
            name: run.name.clone(),
            experiments: run.experiments.len(),
            fits: run.summary.iter().map(|fit| fit.seeds).sum(),
            date: (*date).into(),
            about: run.about.clone(),
            best: leaders(run, 1).iter().find(|ranked| ranked.is_measured()).map(best),
            leaks: run.experiments.iter().any(|experiment| !experiment.leaks.is_empty()),
            has_best: !run.winners.is_empty()
                || run.is_about_play()
                || distinct(run.learned().filter(|fit| fit.verdict.is_some())) < 2,
            previous: previous.map(|before| before.report.clone()),
            changes: previous.map(|before| changes(before, run)).unwrap_or_default(),
        }
    }

    #[doc(hidden)]
    pub fn date(&self) -> String {
        self.date.format("%Y-%m-%d %H:%M").to_string()
    }

    /// A warning, if its winner may be luck among the other runs' fits on the same test games.
    pub(crate) fn doubt(&self) -> Option<String> {
        let best = self.best.as_ref().filter(|best| best.won_its_run && !best.beats_baseline)?;
        Some(format!(
            "the runs in this folder have tried {} on these test games, and among so many the win \
             of {} may be luck; test it on other files with `fliplab confirm --on`",
            plural(best.fits_on_test_games?, "fit"),
            quoted(&best.label),
        ))
    }

    /// The best model's name. Among models that may all be guessing, none is the best.
    #[doc(hidden)]
    pub fn best_label(&self) -> Option<&str> {
        Some(&self.best.as_ref().filter(|_| self.has_best)?.label)
    }

    /// That model's name alone, without its experiment.
    pub(super) fn best_model(&self) -> Option<&str> {
        Some(&self.best.as_ref().filter(|_| self.has_best)?.model)
    }

    /// The best model's test score, or else its score in play.
    #[doc(hidden)]
    pub fn score(&self) -> Cell {
        match self.best {
            Some(_) if !self.has_best => Cell("chance".into(), Tone::Faint),
            Some(Best { test: Some(test), metric, beats_baseline, .. }) => {
                let kind = if metric == Metric::Accuracy { "" } else { metric_name(metric) };
                let mark = if beats_baseline { "▲" } else { "" };
                let tone = if beats_baseline { Tone::Above } else { Tone::Plain };
                Cell(format!("{kind} {mark}{}", figure(test, metric)).trim().into(), tone)
            }
            Some(Best { play: Some(play), .. }) => format!("mean play {}", share(play)).into(),
            None if self.leaks => Cell("leak".into(), Tone::Leak),
            _ => Cell::default(),
        }
    }

    /// The changes in words. An added or removed model is one change, not one for each key.
    #[doc(hidden)]
    pub fn changes(&self) -> Vec<String> {
        let whole_model = |(key, values): (&String, &Vec<Value>)| {
            let (model, place) = key.strip_prefix("models.")?.split_once(".kind")?;
            let verb = ["added", "removed"][values.iter().position(Value::is_null)?];
            Some((format!("models.{model}."), format!("{verb} {model}{place}")))
        };
        let (models, mut words): (Vec<_>, Vec<_>) =
            self.changes.iter().filter_map(whole_model).unzip();

        for (key, values) in &self.changes {
            if !models.iter().any(|model| key.starts_with(model)) {
                words.push(format!("{key} {}", change(&values[0], &values[1])));
            }
        }
        words.extend((self.previous.is_some() && words.is_empty()).then(|| "no setting".into()));
        words
    }

    /// The sort key: lower is better, and scores of one metric stay together.
    pub(super) fn score_order(&self) -> (usize, f64) {
        match self.best {
            Some(Best { test: Some(test), metric, .. }) => (metric as usize, -metric.sign() * test),
            Some(Best { play: Some(play), .. }) => (usize::MAX - 1, -play),
            _ => (usize::MAX, 0.0),
        }
    }

    /// The text that a filter searches, in lower case.
    #[doc(hidden)]
    pub fn words(&self) -> String {
        let mut words = vec![self.date(), self.name.clone(), disk::name_of(&self.report)];
        words.extend(self.about.iter().chain(self.best.iter().map(|best| &best.label)).cloned());
        words.extend(self.changes());
        words.join(" ").to_lowercase()
    }
}

/// Describes a changed value. For similar lists it names only the added and removed items.
fn change(then: &Value, now: &Value) -> String {
    let in_full = format!("{} → {}", shown(then), shown(now));
    let Some((then, now)) = then.as_array().zip(now.as_array()) else { return in_full };

    let added = now.iter().filter(|item| !then.contains(item));
    let removed = then.iter().filter(|item| !now.contains(item));
    let mut steps = Vec::from_iter(added.map(|item| format!("+{}", shown(item))));
    steps.extend(removed.map(|item| format!("−{}", shown(item))));
    if (1..now.len().max(then.len())).contains(&steps.len()) { steps.join(" ") } else { in_full }
}

fn changes(before: &Results, after: &Results) -> IndexMap<String, Vec<Value>> {
    let variants = |run: &Results| {
        let names = run.experiments.iter().filter_map(|experiment| experiment.variant.as_deref());
        Value::from_iter(IndexSet::<_>::from_iter(names))
    };

    let mut changes = differing_settings([before, after]);
    if variants(before) != variants(after) {
        changes.insert("variants".into(), vec![variants(before), variants(after)]);
    }
    changes
}
