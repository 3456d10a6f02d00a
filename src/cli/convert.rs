//! `fliplab convert`

use std::path::PathBuf;

use fliplab_core::error::Result;
use fliplab_core::text::{escape_controls, plural};
use fliplab_lab::lab::Lab;

use super::console::Console;
use super::options::FileFlags;

/// Write files of games in another format
#[derive(clap::Args)]
#[command(after_help = "Example:\n  fliplab convert wthor/WTH_2023.wtb --to 2023.pgn")]
pub(super) struct Args {
    #[command(flatten)]
    input: FileFlags,
    /// The file to write: NAME.txt, NAME.pgn, NAME.csv or osero.txt
    #[arg(long, value_name = "FILE")]
    to: PathBuf,
    /// Write this format, whatever the name suggests
    #[arg(long, value_name = "FORMAT")]
    to_format: Option<String>,
}

impl Args {
    pub(super) fn run(self, lab: &Lab, console: &Console) -> Result<()> {
        let done = lab.convert(&self.input.files()?, &self.to, self.to_format.as_deref())?;
        let file = escape_controls(&self.to.display().to_string());
        console.result(&done, || format!("Wrote {} to {file}.\n", plural(done.games, "game")))
    }
}
