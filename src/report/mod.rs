//! One [`Results`] value, shown as a terminal table, Markdown, HTML, CSV or JSON.

mod chart;
mod compare;
mod csv;
mod details;
mod document;
mod findings;
mod html;
mod markdown;
mod table;
mod terminal;

use std::path::Path;

use indexmap::IndexSet;

pub(crate) use compare::SideBySide;
pub(crate) use table::{Table, range, share};
pub(crate) use terminal::{terminal, wrap};

use crate::disk;
use crate::error::Result;
use crate::experiment::{Results, Summary};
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

    fn baseline(&self, experiment: &str) -> Option<f64> {
        self.summary.iter().find(|summary| summary.experiment == experiment && summary.model == BASELINE)?.test
    }
}

/// An experiment's name, with the mark that a leak carries everywhere.
fn marked(experiment: &str, leaks: &[String]) -> String {
    if leaks.is_empty() { experiment.to_owned() } else { format!("{experiment} [leak]") }
}
