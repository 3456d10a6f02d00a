//! `fliplab export`

use std::path::PathBuf;

use fliplab_core::error::Result;
use fliplab_core::text::{count, escape_controls};
use fliplab_lab::lab::Lab;

use super::console::Console;

/// Write a model's weights for another engine
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fliplab export reports/othello-ga-*/models/ga.json --to evolved.wpc
  fliplab export engine --to patterns.json")]
pub(super) struct Args {
    /// A file from a report's models/, or `engine` for the bundled model
    model: PathBuf,
    /// NAME.wpc for square weights, or NAME.json for pattern weights
    #[arg(long, value_name = "FILE")]
    to: PathBuf,
}

impl Args {
    pub(super) fn run(self, lab: &Lab, console: &Console) -> Result<()> {
        let done = lab.export(&self.model, &self.to)?;
        let file = escape_controls(&done.file.display().to_string());
        let weights = count(done.weights);
        console.result(&done, || format!("Wrote {weights} weights of {} to {file}.\n", done.form))
    }
}
