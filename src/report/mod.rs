//! One [`Results`] value, shown as a terminal table, Markdown, HTML, CSV or JSON.

mod chart;
mod compare;
mod csv;
mod details;
mod document;
mod findings;
mod html;
mod listings;
mod markdown;
mod plots;
mod table;
mod terminal;

use std::path::Path;

pub(crate) use compare::SideBySide;
use indexmap::IndexSet;
use serde_json::Value;
pub(crate) use table::{Table, elo, range, rating, share};
pub(crate) use terminal::{terminal, wrap};

use self::table::{Cell, Tone};
use crate::arena::Standing;
use crate::disk;
use crate::error::Result;
use crate::experiment::{Results, Strength, Summary};
use crate::learn::BASELINE;

/// Writes every form of the report into its folder under `dir`.
pub(crate) fn write(results: &Results, dir: &Path) -> Result<()> {
    let (folder, sections) = (dir.join(&results.report), document::sections(results));
    disk::write_json(&folder.join(Results::FILE), results)?;
    disk::write(&folder.join("results.csv"), csv::csv(results))?;
    disk::write(&folder.join("report.md"), markdown::markdown(results, &sections))?;
    disk::write(&folder.join("report.html"), html::html(results, &sections))
}

impl Results {
    /// The models of all experiments, in the order of the config.
    fn models(&self) -> IndexSet<&str> {
        self.summary.iter().map(|summary| summary.model.as_str()).collect()
    }

    /// The models of each experiment in turn.
    fn by_experiment(&self) -> impl Iterator<Item = &[Summary]> {
        self.summary.chunk_by(|a, b| a.experiment == b.experiment)
    }

    /// Every match, with the model that played it.
    fn matches(&self) -> impl Iterator<Item = (&Summary, &Strength)> {
        self.summary.iter().flat_map(|summary| summary.play.iter().map(move |play| (summary, play)))
    }

    fn baseline(&self, experiment: &str) -> Option<f64> {
        self.summary.iter().find(|summary| summary.experiment == experiment && summary.model == BASELINE)?.test
    }
}

impl Summary {
    /// Its experiment's name.
    fn title(&self) -> Cell {
        Cell(marked(&self.experiment, &self.leaks), if self.leaks.is_empty() { Tone::Plain } else { Tone::Leak })
    }

    /// How its test score is shown: a leak overrides the verdict.
    fn tone(&self) -> Tone {
        if self.leaks.is_empty() { self.verdict.into() } else { Tone::Leak }
    }

    fn against(&self, opponent: &str) -> Option<&Standing> {
        self.play.iter().find(|play| play.opponent == opponent).map(|play| &play.standing)
    }
}

/// Everyone that these models played.
fn opponents<'a>(summaries: impl IntoIterator<Item = &'a Summary>) -> IndexSet<&'a str> {
    summaries.into_iter().flat_map(|summary| &summary.play).map(|play| play.opponent.as_str()).collect()
}

/// A JSON value without its quotes and brackets.
fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(" "),
        other => other.to_string(),
    }
}

/// An experiment's name, with the mark that a leak carries everywhere.
fn marked(experiment: &str, leaks: &[String]) -> String {
    if leaks.is_empty() { experiment.to_owned() } else { format!("{experiment} [leak]") }
}
