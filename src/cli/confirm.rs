//! `fliplab confirm`

use std::path::PathBuf;

use fliplab_core::error::{Result, bail};
use fliplab_core::text::plural;
use fliplab_lab::lab::{ConfirmOn, Lab};

use super::console::Console;
use super::options::ReadFlags;

/// Test a run's saved models on fresh games, for a score that no choice has flattered
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fliplab confirm winning-moves
  fliplab confirm reports/expert-moves-* --on WTH_2024.wtb")]
pub(super) struct Args {
    /// A report's folder or its name, or the name of a config for its latest run
    #[arg(value_name = "RUN")]
    run: PathBuf,
    /// The number of fresh games [default: 8 for each test game of the run]
    #[arg(long, value_name = "N", conflicts_with = "on")]
    games: Option<usize>,
    /// Test on these games, positions or table instead
    #[arg(long, value_name = "FILE", num_args = 1..)]
    on: Vec<PathBuf>,
    #[command(flatten)]
    reading: ReadFlags,
}

impl Args {
    pub(super) fn run(self, lab: &Lab, console: &Console) -> Result<()> {
        let on = match self.on.is_empty() {
            true => ConfirmOn::FreshGames(self.games),
            false => ConfirmOn::Files(self.reading.of(self.on)?),
        };
        let confirmation = lab.confirm(&self.run, &on)?;
        console.result(&confirmation, || confirmation.text())?;
        if !confirmation.failures.is_empty() {
            bail!("{} could not be opened", plural(confirmation.failures.len(), "model"));
        }
        Ok(())
    }
}
