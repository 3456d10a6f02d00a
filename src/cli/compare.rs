//! `fliplab compare`

use std::path::PathBuf;

use fliplab_core::error::Result;
use fliplab_lab::lab::Lab;
use fliplab_lab::report::{HistoryOrder, RunComparison};

use super::console::Console;
use super::options::one_of;

const ORDERS: [(&str, HistoryOrder); 3] =
    [("date", HistoryOrder::Date), ("name", HistoryOrder::Name), ("score", HistoryOrder::Score)];

/// Show the history of runs, or put some side by side with the settings that differ
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fliplab compare --filter winning-moves --sort score
  fliplab compare reports/winning-moves-*")]
pub(super) struct Args {
    /// Report folders, or their names [default: the history of all]
    #[arg(value_name = "REPORT")]
    reports: Vec<PathBuf>,
    /// The order of the history: from the oldest, by name, or from the best
    #[arg(long, value_name = "BY", default_value = "date", conflicts_with = "reports")]
    #[arg(value_parser = one_of(&ORDERS))]
    sort: HistoryOrder,
    /// Keep the runs that have these words in their date, name, question, best model or changes
    #[arg(long, value_name = "WORDS", conflicts_with = "reports")]
    filter: Option<String>,
    /// Keep only the newest N of those
    #[arg(long, value_name = "N", conflicts_with = "reports")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    last: Option<u32>,
}

impl Args {
    pub(super) fn run(self, lab: &Lab, console: &Console) -> Result<()> {
        if self.reports.is_empty() {
            return self.history(lab, console);
        }

        let runs = self.reports.iter().map(|report| lab.open_run(report));
        let runs = runs.collect::<Result<Vec<_>>>()?;
        let comparison = RunComparison::new(&runs);
        console.result(&comparison, || comparison.text())
    }

    fn history(self, lab: &Lab, console: &Console) -> Result<()> {
        let mut history = lab.history()?;
        let has_runs = !history.reports.is_empty();
        history.filter(&self.filter.unwrap_or_default());
        if let Some(last) = self.last {
            history.reports.drain(..history.reports.len().saturating_sub(last as usize));
        }
        history.sort(self.sort);

        console.result(&history, || match (has_runs, history.reports.is_empty()) {
            (false, _) => "There is no report here yet. Try: fliplab run flip-study\n".into(),
            (true, true) => "No run has those words.\n".into(),
            (true, false) => history.text(),
        })
    }
}
