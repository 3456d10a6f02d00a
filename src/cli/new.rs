//! `fliplab new`

use fliplab_core::error::Result;
use fliplab_core::text::escape_controls;
use fliplab_lab::lab::Lab;
use serde_json::json;

use super::console::Console;

/// Write a commented config to start from, and a schema for your editor beside it
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  fliplab new mobility\n  fliplab new my-study --from flip-study"
)]
pub(super) struct Args {
    /// The file is NAME.toml
    name: String,
    /// Copy this bundled experiment instead, without its published scores
    #[arg(long, value_name = "EXPERIMENT")]
    from: Option<String>,
}

impl Args {
    pub(super) fn run(self, lab: &Lab, console: &Console) -> Result<()> {
        let file = lab.new_config(&self.name, self.from.as_deref())?;
        let shown = escape_controls(&file.display().to_string());
        console.result(&json!({ "file": file }), || {
            let names = "`fliplab list` shows the features, models and players that it can name.";
            format!("Wrote {shown}. Edit it, then: fliplab run {shown}\n{names}\n")
        })
    }
}
