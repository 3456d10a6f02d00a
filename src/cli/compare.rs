//! `fliplab compare`

use std::path::PathBuf;

use fliplab_core::error::Result;
use fliplab_core::text::{escape_controls, plural};
use fliplab_lab::lab::Lab;
use fliplab_lab::report::{HistoryOrder, PastRuns, RunComparison};
use serde_json::json;

use super::console::Console;
use super::options::one_of;

const ORDERS: [(&str, HistoryOrder); 3] =
    [("date", HistoryOrder::Date), ("name", HistoryOrder::Name), ("score", HistoryOrder::Score)];

/// Show the history of runs, or how some differ from the first of them
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fliplab compare --filter winning-moves --sort score
  fliplab compare winning-moves
  fliplab compare reports/winning-moves-* --sort date --to runs.csv")]
pub(super) struct Args {
    /// Report folders or their names, or a config's name for all its runs [default: the history]
    #[arg(value_name = "REPORT")]
    reports: Vec<PathBuf>,
    /// From the oldest, by name, or from the best [default: as given, or from the oldest]
    #[arg(long, value_name = "BY", value_parser = one_of(&ORDERS))]
    sort: Option<HistoryOrder>,
    /// Keep the runs that have these words in their date, name, question, best model or changes
    #[arg(long, value_name = "WORDS", conflicts_with = "reports")]
    filter: Option<String>,
    /// Keep only the newest N of those
    #[arg(long, value_name = "N", conflicts_with = "reports")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    last: Option<u32>,
    /// Write the runs as one table, with the settings that differ: .csv, .parquet, .md or .tex
    #[arg(long, value_name = "FILE")]
    to: Option<PathBuf>,
}

impl Args {
    pub(super) fn run(self, lab: &Lab, console: &Console) -> Result<()> {
        let runs = if self.reports.is_empty() {
            let (history, if_empty) = self.history(lab)?;
            if self.to.is_none() {
                let is_empty = history.reports.is_empty();
                let text = || if is_empty { format!("{if_empty}\n") } else { history.text() };
                return console.result(&history, text);
            }
            lab.open_past_runs(&history.reports)?
        } else {
            let mut runs = lab.open_runs(&self.reports)?;
            self.sort.iter().for_each(|order| order.sort(&mut runs));
            runs
        };

        let Some(file) = &self.to else {
            let comparison = RunComparison::new(&runs)?;
            return console.result(&comparison, || comparison.text());
        };
        let rows = lab.write_runs(&runs, file)?;
        let (written, runs) = (plural(rows, "row"), plural(runs.len(), "run"));
        let text = || {
            format!(
                "Wrote {written} of {runs} to {}.\n",
                escape_controls(&file.display().to_string())
            )
        };
        console.result(&json!({ "rows": rows, "file": file }), text)
    }

    /// The chosen runs of the history, and what to say if there are none.
    fn history(&self, lab: &Lab) -> Result<(PastRuns, &'static str)> {
        let mut history = lab.history()?;
        let if_empty = match history.reports.is_empty() {
            true => "There is no report here yet. Try: fliplab run flip-study",
            false => "No run has those words.",
        };
        history.filter(self.filter.as_deref().unwrap_or_default());
        if let Some(last) = self.last {
            history.reports.drain(..history.reports.len().saturating_sub(last as usize));
        }
        history.sort(self.sort.unwrap_or(HistoryOrder::Date));
        Ok((history, if_empty))
    }
}
