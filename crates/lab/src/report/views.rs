//! Queries on results, and bits of wording, that all forms of the report share.

use std::collections::HashSet;

use fliplab_core::arena::{ExactScore, Standing};
use fliplab_core::game::GameName;
use fliplab_core::player::Unit;
use fliplab_learn::model::BASELINE;
use fliplab_learn::score::{Metric, Verdict};
use indexmap::IndexSet;
use serde_json::{Map, Value};

use super::numbers::score;
use super::table::{Cell, Tone};
use crate::config::{CURVE_KEY, Headline};
use crate::experiment::{Entry, ExperimentInfo, Results, Summary};

/// An experiment and its models, of which the first is the baseline.
pub(super) type ExperimentView<'a> = (&'a ExperimentInfo, &'a [Summary]);

impl Results {
    /// The models of all experiments, in the order of the config.
    pub(super) fn models(&self) -> IndexSet<&str> {
        self.summary.iter().map(|summary| summary.model.as_str()).collect()
    }

    /// The fits that compete: all but the baselines, and the smaller points of a learning curve.
    pub(super) fn learned(&self) -> impl Iterator<Item = &Summary> + Clone {
        let early = self.smaller_curve_points();
        let learned = self.summary.iter().filter(|fit| fit.model != BASELINE);
        learned.filter(move |fit| !early.contains(&*fit.experiment))
    }

    /// The experiments that have fewer games than their learning curve goes up to. They show how a
    /// model learns, and if one of them scores best, that is luck.
    pub(super) fn smaller_curve_points(&self) -> HashSet<&str> {
        let mut early = HashSet::new();
        for points in self.experiments.chunk_by(|a, b| a.variant == b.variant) {
            let max_games = points.iter().map(ExperimentInfo::games_on_curve).max().flatten();
            let with_fewer = points.iter().filter(|point| point.games_on_curve() < max_games);
            early.extend(with_fewer.map(|point| point.name.as_str()));
        }
        early
    }

    /// The fits, grouped by experiment.
    pub(super) fn by_experiment(&self) -> impl Iterator<Item = &[Summary]> {
        self.summary.chunk_by(|a, b| a.experiment == b.experiment)
    }

    pub(super) fn points(&self) -> impl Iterator<Item = ExperimentView<'_>> {
        self.experiments.iter().zip(self.by_experiment())
    }

    /// The experiments, grouped by variant. A variant with several is a sweep.
    pub(super) fn by_variant(&self) -> Vec<Vec<ExperimentView<'_>>> {
        let points = Vec::from_iter(self.points());
        points.chunk_by(|a, b| a.0.variant == b.0.variant).map(<[_]>::to_vec).collect()
    }

    pub(super) fn experiment(&self, name: &str) -> Option<&ExperimentInfo> {
        self.experiments.iter().find(|experiment| experiment.name == name)
    }

    /// The entries of a fit, seed by seed.
    pub(super) fn seeds_of(&self, fit: &Summary) -> impl Iterator<Item = &Entry> {
        let entries = self.results.iter();
        entries.filter(|entry| entry.experiment == fit.experiment && entry.model == fit.model)
    }

    /// Whether the run asks how well its models play, or has tested them in no other way.
    pub(super) fn is_about_play(&self) -> bool {
        let asks = self.experiments.iter().any(|it| it.settings.headline == Headline::Play);
        self.learned().any(|fit| !fit.play.is_empty())
            && (asks || self.learned().all(|fit| fit.test.is_none()))
    }

    /// Equal for one model's fits in experiments that differ only in what it does not read.
    pub(super) fn identity<'a>(&'a self, fit: &'a Summary) -> (&'a str, &'a str) {
        let hash = self.seeds_of(fit).next().and_then(|entry| entry.fit.as_deref());
        (&fit.model, hash.unwrap_or(&fit.experiment))
    }

    pub(super) fn wins(&self, fit: &Summary) -> bool {
        self.winners.iter().any(|it| it.experiment == fit.experiment && it.model == fit.model)
    }

    /// Whether a fit's answers are more than guesses, so that a figure of them shows something.
    pub(super) fn differs_from_chance(&self, fit: &Summary) -> bool {
        let differs = matches!(fit.verdict, Some(Verdict::Above | Verdict::Below));
        self.wins(fit) || differs && self.experiments.len() == 1
    }

    /// Whether any of a fit's matches differs significantly from .5, corrected for all matches.
    pub(super) fn has_significant_match(&self, fit: &Summary) -> bool {
        let matches = self.learned().map(|fit| fit.play.len()).sum();
        fit.play.iter().any(|play| play.standing.is_significant_among(matches))
    }

    pub(super) fn wins_in_play(&self, fit: &Summary) -> bool {
        fit.strength() > Some(0.5) && self.has_significant_match(fit)
    }

    pub(super) fn has(&self, metric: Metric) -> bool {
        self.summary.iter().any(|summary| summary.metric == metric)
    }

    /// The unit of an experiment's errors, with a leading space; empty if there is none.
    pub(super) fn unit(&self, experiment: &str) -> &'static str {
        let Some(ExperimentInfo { settings, .. }) = self.experiment(experiment) else { return "" };
        let is_small = settings.games.as_ref().is_some_and(|games| games.game != GameName::Othello);
        match settings.rows.unit() {
            _ if is_small || settings.table.is_some() => "",
            Unit::Points => " points",
            _ => " discs",
        }
    }

    /// The unit of a fit's test score, with a leading space; empty if it has none.
    pub(super) fn unit_of(&self, fit: &Summary) -> &'static str {
        if fit.metric == Metric::Mae { self.unit(&fit.experiment) } else { "" }
    }

    pub(super) fn baseline(&self, experiment: &str) -> Option<f64> {
        let is_baseline = |fit: &&Summary| fit.experiment == experiment && fit.model == BASELINE;
        self.summary.iter().find(is_baseline)?.test
    }
}

impl ExperimentInfo {
    /// The number of games, if the experiment is a point of a learning curve.
    pub(super) fn games_on_curve(&self) -> Option<u64> {
        self.sweep.get(CURVE_KEY)?.as_u64()
    }
}

impl Summary {
    /// The experiment's name, marked if it leaks.
    pub(super) fn title(&self) -> Cell {
        let tone = if self.leaks.is_empty() { Tone::Plain } else { Tone::Leak };
        Cell(marked(&self.experiment, &self.leaks), tone)
    }

    /// The model's name, marked if its experiment leaks.
    pub(super) fn marked_model(&self) -> Cell {
        marked(&self.model, &self.leaks).into()
    }

    /// The tone of the test score: a leak overrides the verdict.
    pub(super) fn tone(&self) -> Tone {
        if self.leaks.is_empty() { self.verdict.into() } else { Tone::Leak }
    }

    /// The test score, with the mark of its verdict.
    pub(super) fn marked_test(&self) -> Cell {
        let mark = match self.verdict {
            Some(Verdict::Above) => "▲",
            Some(Verdict::Below) => "▼",
            _ => "",
        };
        Cell(mark.to_owned() + &score(self.test, self.metric), self.tone())
    }

    /// The model and its scores, as a key: equal for fits between which a setting changed nothing.
    pub(super) fn outcome(&self) -> (&str, Vec<Option<u64>>) {
        let in_play = self.play.iter().map(|play| Some(play.standing.score));
        let scores = [self.train, self.test].into_iter().chain(in_play);
        (&self.model, scores.map(|score| score.map(f64::to_bits)).collect())
    }

    /// The test score's gain over `baseline`.
    pub(super) fn gain_over(&self, baseline: Option<f64>) -> Option<f64> {
        self.gain_at(self.test?, baseline)
    }

    /// The gain that a `score` would be; relative for an error. An R² is already a gain.
    pub(super) fn gain_at(&self, score: f64, baseline: Option<f64>) -> Option<f64> {
        Some(match self.metric {
            Metric::Accuracy => score - baseline?,
            Metric::Mae => 1.0 - score / baseline?.max(1e-12),
            _ => score,
        })
    }

    /// The mean score in play over all opponents.
    pub(super) fn strength(&self) -> Option<f64> {
        let total: f64 = self.play.iter().map(|play| play.standing.score).sum();
        (!self.play.is_empty()).then(|| total / self.play.len() as f64)
    }

    /// How well it plays, for ranking. Where that is known exactly, fewer lost lines come first.
    pub(super) fn play_sort_key(&self) -> f64 {
        let exactly = |exact: &ExactScore| exact.score_against_random - lines_lost(exact) as f64;
        self.exact.as_ref().map(exactly).or(self.strength()).unwrap_or(f64::NEG_INFINITY)
    }

    pub(super) fn against(&self, opponent: &str) -> Option<&Standing> {
        self.play.iter().find(|play| play.opponent == opponent).map(|play| &play.standing)
    }
}

/// The lines that a model can lose, as either player.
pub(super) fn lines_lost(exact: &ExactScore) -> u64 {
    exact.lost_lines_first + exact.lost_lines_second
}

/// The number of fits, counting those with the same outcome once.
pub(super) fn distinct<'a>(fits: impl IntoIterator<Item = &'a Summary>) -> usize {
    IndexSet::<_>::from_iter(fits.into_iter().map(Summary::outcome)).len()
}

pub(super) fn opponents<'a>(summaries: impl IntoIterator<Item = &'a Summary>) -> IndexSet<&'a str> {
    let matches = summaries.into_iter().flat_map(|summary| &summary.play);
    matches.map(|play| play.opponent.as_str()).collect()
}

/// The item with the highest value; the first if several tie.
pub(super) fn best<T>(items: impl Iterator<Item = T>, by: impl Fn(&T) -> f64) -> Option<T> {
    items.min_by(|a, b| by(b).total_cmp(&by(a)))
}

/// "a, b and c", cut short if there are many.
pub(super) fn list<T>(items: &[T], name: impl Fn(&T) -> String) -> String {
    let shown = if items.len() > 4 { 3 } else { items.len() };
    let mut names = Vec::from_iter(items[..shown].iter().map(name));
    names.extend((shown < items.len()).then(|| format!("{} more", items.len() - shown)));

    match names.pop() {
        Some(last) if !names.is_empty() => format!("{} and {last}", names.join(", ")),
        last => last.unwrap_or_default(),
    }
}

/// A name between backticks, for a sentence.
pub(super) fn quoted(name: &(impl AsRef<str> + ?Sized)) -> String {
    format!("`{}`", name.as_ref().replace('`', "'"))
}

/// The distinct values of `key` in `settings`, with numbers in ascending order.
pub(super) fn values<'a>(
    settings: impl IntoIterator<Item = &'a Map<String, Value>>,
    key: &str,
) -> IndexSet<&'a Value> {
    let mut values = IndexSet::<_>::from_iter(settings.into_iter().filter_map(|map| map.get(key)));
    let number = |value: &Value| value.as_f64().unwrap_or(f64::INFINITY);
    values.sort_by(|a, b| number(a).total_cmp(&number(b)));
    values
}

/// Such as `k=5 weights=distance`.
pub(super) fn assignments(values: &Map<String, Value>) -> String {
    Vec::from_iter(values.iter().map(|(key, value)| format!("{key}={}", plain(value)))).join(" ")
}

/// A JSON value without its quotes and brackets.
pub(super) fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(" "),
        // JSON would write a small number with an exponent.
        Value::Number(number) => match number.as_f64() {
            Some(small @ 1e-9..1.0) => small.to_string(),
            _ => number.to_string(),
        },
        other => other.to_string(),
    }
}

/// An experiment's name, with the mark that a leak carries everywhere.
pub(super) fn marked(experiment: &str, leaks: &[String]) -> String {
    if leaks.is_empty() { experiment.to_owned() } else { format!("{experiment} [leak]") }
}
