//! `fliplab compare`

use std::path::PathBuf;

use serde_json::json;

use super::Console;
use crate::disk;
use crate::error::{Error, Result};
use crate::experiment::{Results, Workspace};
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
    pub(super) fn run(self, workspace: &Workspace, console: &Console) -> Result<()> {
        let mut past: Vec<PathBuf> = disk::entries(&workspace.reports())
            .into_iter()
            .filter(|folder| folder.join(Results::FILE).is_file())
            .collect();
        if self.reports.is_empty() {
            past.sort_by_cached_key(|folder| {
                folder.join(Results::FILE).metadata().and_then(|about| about.modified()).ok()
            });
            return list(&past, workspace, console);
        }
        let open = |name: &PathBuf| {
            let found = [name.clone(), workspace.dir.join(name), workspace.reports().join(name)]
                .into_iter()
                .find(|path| path.exists());
            Results::open(found.ok_or_else(|| {
                Error::unknown("report", &disk::name_of(name), past.iter().map(|folder| disk::name_of(folder)))
            })?)
        };
        let runs: Vec<Results> = self.reports.iter().map(open).collect::<Result<_>>()?;
        let both = SideBySide::new(&runs);
        console.result(&both, || both.text())
    }
}

fn list(folders: &[PathBuf], workspace: &Workspace, console: &Console) -> Result<()> {
    let mut table = Table::new(1, ["report, oldest first", "experiments", "fits"]);
    let mut runs = Vec::new();
    for folder in folders {
        match Results::open(folder) {
            Ok(run) => {
                let (report, experiments, fits) =
                    (workspace.relative(folder), run.experiments.len(), run.results.len());
                table.row([folder.display().to_string(), experiments.to_string(), fits.to_string()]);
                runs.push(json!({ "report": report, "name": run.name, "experiments": experiments, "fits": fits }));
            }
            Err(error) => workspace.progress.warn(error.to_string()),
        }
    }
    console.result(&json!({ "reports": runs }), || {
        if runs.is_empty() { "There is no report here yet.\n".into() } else { table.unbroken().text() }
    })
}
