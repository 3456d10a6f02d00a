//! The ways of looking at results that every form of the report shares.

use indexmap::IndexSet;
use serde_json::Value;

use super::table::{Cell, Tone};
use crate::arena::Standing;
use crate::experiment::{Results, Strength, Summary};
use crate::model::BASELINE;

impl Results {
    /// The models of all experiments, in the order of the config.
    pub(super) fn models(&self) -> IndexSet<&str> {
        self.summary.iter().map(|summary| summary.model.as_str()).collect()
    }

    /// The models of each experiment in turn.
    pub(super) fn by_experiment(&self) -> impl Iterator<Item = &[Summary]> {
        self.summary.chunk_by(|a, b| a.experiment == b.experiment)
    }

    /// Every match, with the model that played it.
    pub(super) fn matches(&self) -> impl Iterator<Item = (&Summary, &Strength)> {
        self.summary.iter().flat_map(|summary| summary.play.iter().map(move |play| (summary, play)))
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

/// A JSON value without its quotes and brackets.
pub(super) fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(" "),
        other => other.to_string(),
    }
}

/// An experiment's name, with the mark that a leak carries everywhere.
pub(super) fn marked(experiment: &str, leaks: &[String]) -> String {
    if leaks.is_empty() { experiment.to_owned() } else { format!("{experiment} [leak]") }
}
