//! `fliplab rows`

use std::path::PathBuf;

use fliplab_core::error::Result;
use fliplab_core::text::{escape_controls, plural};
use fliplab_lab::lab::Lab;

use super::console::Console;
use super::options::Changes;

/// Write the rows of a run to one file, with a train-or-test column and the board
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fliplab rows disc-margin --only counts --to rows.parquet
  fliplab rows reports/winning-moves-* --to rows.csv")]
pub(super) struct Args {
    /// A config file, a bundled name, or the folder of a report
    experiment: String,
    /// The file to write: NAME.csv or NAME.parquet
    #[arg(long, value_name = "FILE")]
    to: PathBuf,
    #[command(flatten)]
    changes: Changes,
}

impl Args {
    pub(super) fn run(self, lab: &Lab, console: &Console) -> Result<()> {
        let done = lab.write_rows(&self.changes.request(&self.experiment), &self.to)?;
        let file = escape_controls(&self.to.display().to_string());
        console.result(&done, || format!("Wrote {} to {file}.\n", plural(done.rows, "row")))
    }
}
