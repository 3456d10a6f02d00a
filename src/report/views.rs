//! The ways of looking at results that every form of the report shares.

use indexmap::IndexSet;
use serde_json::{Map, Value};

use super::table::{Cell, Tone};
use crate::arena::Standing;
use crate::experiment::{Overview, Results, Strength, Summary};
use crate::game::GameName;
use crate::model::BASELINE;
use crate::score::Metric;

impl Results {
    /// The models of all experiments, in the order of the config.
    pub(super) fn models(&self) -> IndexSet<&str> {
        self.summary.iter().map(|summary| summary.model.as_str()).collect()
    }

    /// Every fit but the baselines.
    pub(super) fn learned(&self) -> impl DoubleEndedIterator<Item = &Summary> {
        self.summary.iter().filter(|summary| summary.model != BASELINE)
    }

    /// A fit, as a sentence names it.
    pub(super) fn name_of(&self, Summary { model, experiment, .. }: &Summary) -> String {
        if self.experiments.len() > 1 { format!("{model} in {experiment}") } else { model.clone() }
    }

    /// The models of each experiment in turn.
    pub(super) fn by_experiment(&self) -> impl Iterator<Item = &[Summary]> {
        self.summary.chunk_by(|a, b| a.experiment == b.experiment)
    }

    /// Every match, with the model that played it.
    pub(super) fn matches(&self) -> impl Iterator<Item = (&Summary, &Strength)> {
        self.summary.iter().flat_map(|summary| summary.play.iter().map(move |play| (summary, play)))
    }

    /// Whether any score is of this kind.
    pub(super) fn has(&self, metric: Metric) -> bool {
        self.summary.iter().any(|summary| summary.metric == metric)
    }

    /// What an experiment's errors are counted in, to follow a figure.
    pub(super) fn unit(&self, experiment: &str) -> &'static str {
        let is_othello = |Overview { name, settings, .. }: &Overview| {
            let is_small = settings.games.as_ref().is_some_and(|own| own.game != GameName::Othello);
            name == experiment && settings.table.is_none() && !is_small
        };
        if self.experiments.iter().any(is_othello) { " discs" } else { "" }
    }

    pub(super) fn baseline(&self, experiment: &str) -> Option<f64> {
        self.summary
            .iter()
            .find(|summary| summary.experiment == experiment && summary.model == BASELINE)?
            .test
    }
}

impl Summary {
    /// Its experiment's name.
    pub(super) fn title(&self) -> Cell {
        Cell(
            marked(&self.experiment, &self.leaks),
            if self.leaks.is_empty() { Tone::Plain } else { Tone::Leak },
        )
    }

    /// How its test score is shown: a leak overrides the verdict.
    pub(super) fn tone(&self) -> Tone {
        if self.leaks.is_empty() { self.verdict.into() } else { Tone::Leak }
    }

    pub(super) fn against(&self, opponent: &str) -> Option<&Standing> {
        self.play.iter().find(|play| play.opponent == opponent).map(|play| &play.standing)
    }
}

/// Everyone that these models played.
pub(super) fn opponents<'a>(summaries: impl IntoIterator<Item = &'a Summary>) -> IndexSet<&'a str> {
    summaries
        .into_iter()
        .flat_map(|summary| &summary.play)
        .map(|play| play.opponent.as_str())
        .collect()
}

/// The first of the best.
pub(super) fn best<T>(
    items: impl DoubleEndedIterator<Item = T>,
    by: impl Fn(&T) -> f64,
) -> Option<T> {
    items.rev().max_by(|a, b| by(a).total_cmp(&by(b)))
}

/// "a, b and c", cut short if there are many.
pub(super) fn list(names: impl IntoIterator<Item = impl ToString>) -> String {
    let mut names: Vec<String> = names.into_iter().map(|name| name.to_string()).collect();
    if names.len() > 4 {
        let more = names.split_off(3).len();
        names.push(format!("{more} more"));
    }

    match names.pop() {
        Some(last) if !names.is_empty() => format!("{} and {last}", names.join(", ")),
        last => last.unwrap_or_default(),
    }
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
        Value::Number(number) => number
            .as_f64()
            .filter(|number| (1e-9..1.0).contains(number))
            .map_or_else(|| number.to_string(), |small| small.to_string()),
        other => other.to_string(),
    }
}

/// An experiment's name, with the mark that a leak carries everywhere.
pub(super) fn marked(experiment: &str, leaks: &[String]) -> String {
    if leaks.is_empty() { experiment.to_owned() } else { format!("{experiment} [leak]") }
}
