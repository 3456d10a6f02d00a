//! `fliplab clean`

use fliplab_core::error::Result;
use fliplab_core::text::bytes;
use fliplab_lab::lab::Lab;
use fliplab_lab::report::Table;
use serde_json::json;

use super::console::Console;

/// List the datasets that no report uses, cached fits, and what killed runs left behind
#[derive(clap::Args)]
#[command(after_help = "Example:\n  fliplab clean --yes")]
pub(super) struct Args {
    /// Remove them
    #[arg(long)]
    yes: bool,
}

impl Args {
    pub(super) fn run(self, lab: &Lab, console: &Console) -> Result<()> {
        let items = lab.clean(self.yes)?;
        let total: u64 = items.iter().map(|item| item.bytes).sum();
        console.result(&json!({ "items": items, "bytes": total, "removed": self.yes }), || {
            if items.is_empty() {
                return "There is nothing to clean.\n".into();
            }
            let mut table = Table::new(2, ["path", "kind", "size"]);
            for item in &items {
                table.row([&item.path.display().to_string(), item.kind, &bytes(item.bytes as f64)]);
            }
            let verb = if self.yes { "Removed" } else { "`fliplab clean --yes` removes these" };
            format!("{}\n{verb} {}.\n", table.text(), bytes(total as f64))
        })
    }
}
