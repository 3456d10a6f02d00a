//! One run of the history: its date and subject, its best model, and what had changed.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::SystemTime;

use chrono::{DateTime, Local};
use fliplab_core::disk;
use fliplab_core::text::plural;
use fliplab_learn::score::Metric;
use serde::Serialize;

use super::digest::{Leader, RunDigest};
use super::numbers::{figure, metric_name, share};
use super::settings::{
    SettingDifferences, list_changes, model_of_kind, setting_text, worth_showing,
};
use super::table::{Cell, Tone};
use super::views::quoted;
use crate::experiment::HolmCorrection;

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
    /// The number of fits that failed, and so have no entry.
    pub failures: usize,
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
    changes: SettingDifferences,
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
#[derive(Default)]
pub(crate) struct HistoryCorrections(HashMap<String, HolmCorrection>);

impl HistoryCorrections {
    pub(crate) fn new<'a>(runs: impl Iterator<Item = &'a RunDigest>) -> Self {
        let mut tests = HashMap::<&String, Vec<_>>::new();
        for (source, own) in runs.flat_map(|run| &run.tests) {
            tests.entry(source).or_default().extend(own);
        }
        let corrected = tests.into_iter().map(|(it, all)| (it.clone(), HolmCorrection::of(all)));
        Self(corrected.collect())
    }
}

impl Best {
    fn new(leader: Leader, corrections: &HistoryCorrections) -> Self {
        let Leader { experiment, model, label, metric, test, play, wins, .. } = leader;
        let correction = leader.test_source.and_then(|source| corrections.0.get(&source));
        let holds =
            correction.zip(leader.open_test).is_none_or(|(all, it)| all.p_value(it).is_some());
        Self {
            experiment,
            model,
            metric,
            test,
            beats_baseline: wins && holds,
            fits_on_test_games: correction.map(HolmCorrection::fits),
            won_its_run: wins,
            play,
            label,
        }
    }
}

impl PastRun {
    /// `previous` is the last run of the same name before it, with the settings that differ.
    pub(crate) fn new(
        report: PathBuf,
        date: SystemTime,
        run: RunDigest,
        previous: Option<(PathBuf, SettingDifferences)>,
        corrections: &HistoryCorrections,
    ) -> Self {
        let (previous, changes) = previous.unzip();
        Self {
            report,
            name: run.name,
            experiments: run.experiments,
            fits: run.fits,
            failures: run.failures,
            date: date.into(),
            about: run.about,
            best: run.leader.map(|leader| Best::new(leader, corrections)),
            leaks: run.leaks,
            has_best: run.has_best,
            previous,
            changes: changes.unwrap_or_default(),
        }
    }

    /// How many of its fits failed, if any did.
    #[doc(hidden)]
    pub fn failure_note(&self) -> Option<String> {
        (self.failures > 0).then(|| format!("{} failed", plural(self.failures, "fit")))
    }

    #[doc(hidden)]
    pub fn date(&self) -> String {
        self.date.format("%Y-%m-%d %H:%M").to_string()
    }

    /// A warning, if its winner may be luck among the other runs' fits on the same test games.
    pub(crate) fn luck_warning(&self) -> Option<String> {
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
        let (mut words, mut settings) = (Vec::new(), Vec::new());
        for (key, values) in worth_showing(&self.changes) {
            let (then, now) = (&values[0], &values[1]);
            match model_of_kind(key) {
                Some(model) if then.is_null() => words.push(format!("added {model}")),
                Some(model) if now.is_null() => words.push(format!("removed {model}")),
                _ => {
                    let in_full = || format!("{} → {}", setting_text(then), setting_text(now));
                    let change = list_changes(then, now).unwrap_or_else(in_full);
                    settings.push(format!("{key} {change}"));
                }
            }
        }
        words.append(&mut settings);
        words.extend((self.previous.is_some() && words.is_empty()).then(|| "no setting".into()));
        words
    }

    /// The sort key, of which lower is better. Winners come first, then runs that only played, and
    /// guesses last. Within each group, scores of one metric stay together.
    pub(super) fn score_order(&self) -> (usize, usize, f64) {
        match self.best {
            Some(Best { test: Some(test), metric, beats_baseline, .. }) => {
                let group = match (beats_baseline, self.has_best) {
                    (true, _) => 0,
                    (false, true) => 2,
                    (false, false) => 3,
                };
                (group, metric as usize, -metric.sign() * test)
            }
            Some(Best { play: Some(play), .. }) => (1, 0, -play),
            _ => (usize::MAX, 0, 0.0),
        }
    }

    /// The text that a filter searches, in lower case.
    #[doc(hidden)]
    pub fn search_text(&self) -> String {
        let mut words = vec![self.date(), self.name.clone(), disk::name_of(&self.report)];
        words.extend(self.about.iter().chain(self.best.iter().map(|best| &best.label)).cloned());
        words.extend(self.changes().into_iter().chain(self.failure_note()));
        words.join(" ").to_lowercase()
    }
}
