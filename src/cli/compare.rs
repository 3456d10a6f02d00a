//! `fliplab compare`

use std::path::{Path, PathBuf};

use serde_json::json;

use super::console::Console;
use crate::error::Result;
use crate::experiment::Results;
use crate::lab::{Lab, PastRun};
use crate::report::{SideBySide, Table};

/// Put runs side by side, with only the settings that differ; with no argument, list past runs
#[derive(clap::Args)]
#[command(after_help = "Example:\n  fliplab compare reports/winning-moves-*")]
pub(super) struct Args {
    /// Report folders, or their names
    #[arg(value_name = "REPORT")]
    reports: Vec<PathBuf>,
}

impl Args {
    pub(super) fn run(self, lab: &Lab, console: &Console) -> Result<()> {
        if self.reports.is_empty() {
            let runs = lab.past_runs()?;
            return console.result(&json!({ "reports": runs }), || list(&runs, &lab.dir));
        }

        let runs: Vec<Results> =
            self.reports.iter().map(|report| lab.open_run(report)).collect::<Result<_>>()?;
        let all = SideBySide::new(&runs);
        console.result(&all, || all.text())
    }
}

fn list(runs: &[PastRun], dir: &Path) -> String {
    if runs.is_empty() {
        return "There is no report here yet.\n".into();
    }

    let mut table = Table::new(1, ["report, oldest first", "experiments", "fits"]);
    for run in runs {
        table.row([
            dir.join(&run.report).display().to_string(),
            run.experiments.to_string(),
            run.fits.to_string(),
        ]);
    }
    table.unbroken().text()
}
