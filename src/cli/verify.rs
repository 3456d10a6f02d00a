//! `fliplab verify`

use std::path::PathBuf;

use fliplab_core::error::Result;
use fliplab_core::text::escape_controls;
use fliplab_lab::lab::Lab;
use serde_json::json;

use super::console::Console;

/// Check a dataset's files against its manifest, and that its seed still gives them
#[derive(clap::Args)]
#[command(after_help = "Example:\n  fliplab verify datasets/othello-top3-top3-*")]
pub(super) struct Args {
    /// A dataset's folder, or its manifest.json
    #[arg(value_name = "DATASET", required = true)]
    datasets: Vec<PathBuf>,
}

impl Args {
    pub(super) fn run(self, lab: &Lab, console: &Console) -> Result<()> {
        let mut verified = Vec::new();
        for path in self.datasets {
            verified.extend(lab.verify(&path)?);
        }

        let paths = verified.iter().map(|dataset| dataset.path.display().to_string());
        let lines = paths.map(|path| format!("ok  {}\n", escape_controls(&path)));
        console.result(&json!({ "ok": true, "datasets": verified }), || lines.collect())
    }
}
