//! `fliplab generate`

use fliplab_core::error::Result;
use fliplab_core::text::count;
use fliplab_lab::lab::Lab;
use fliplab_lab::report::Table;
use fliplab_learn::dataset::Shard;
use serde_json::json;

use super::console::Console;
use super::options::Changes;

/// Make only the datasets, or make one again from its manifest
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fliplab generate flip-study --only turn-and-discs --csv
  fliplab generate manifest.json")]
pub(super) struct Args {
    /// A config file, a bundled name, or a manifest.json
    experiment: String,
    #[command(flatten)]
    changes: Changes,
    /// Make share I of N, from 0; the same command without this flag collects the shares
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Also write each dataset as a CSV file, in its folder; `fliplab rows` adds the split
    #[arg(long, conflicts_with = "shard")]
    csv: bool,
}

impl Args {
    pub(super) fn run(self, lab: &Lab, console: &Console) -> Result<()> {
        let request = self.changes.request(&self.experiment);
        let datasets = lab.generate(&request, self.shard, self.csv)?;
        console.result(&json!({ "datasets": datasets }), || {
            if self.shard.is_some() {
                return "This shard's parts are made. When all are, run the same command without \
                    --shard.\n"
                    .into();
            }
            let mut table = Table::new(1, ["dataset", "games", "rows", "hash"]);
            for dataset in &datasets {
                let path = lab.dir.join(dataset.csv.as_ref().unwrap_or(&dataset.path));
                let [games, rows] =
                    [dataset.games, dataset.rows].map(|n| n.map(count).unwrap_or_default());
                let hash = dataset.hash.iter().flat_map(|hash| hash.chars().take(8)).collect();
                table.row([path.display().to_string(), games, rows, hash]);
            }
            table.unbroken().text()
        })
    }
}
