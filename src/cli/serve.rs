//! `fliplab serve`

use fliplab_core::error::{Result, ResultExt};
use fliplab_core::text::escape_controls;
use fliplab_lab::lab::Lab;
use serde_json::json;

use super::console::{Console, open_in_browser};
use crate::web::{Secret, Server};

/// Open the lab in a browser: its runs, an editor for experiments, and a board
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fliplab serve --open
  fliplab serve --dir lab --port 9000")]
pub(super) struct Args {
    /// Listen on this port of 127.0.0.1; 0 is any that is free [default: the first free from 8064]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Start a browser on it
    #[arg(long)]
    open: bool,
}

impl Args {
    pub(super) fn run(self, lab: &Lab, console: &Console) -> Result<()> {
        // Paths typed in the browser are relative to the lab's folder.
        let folder = lab.dir.join(".");
        std::fs::create_dir_all(std::path::absolute(&folder)?)
            .cannot("create the folder", &lab.dir)?;
        std::env::set_current_dir(&folder).cannot("open", &lab.dir)?;

        // The pages show progress and warnings, and the terminal does not.
        let quiet = lab.clone().in_dir(std::env::current_dir()?).on_event(drop);
        let secret = Secret::stored().or_else(|why| {
            lab.progress.warn(format!("{why}, so the address will be another after a restart"));
            Secret::random()
        })?;
        let server = Server::bind(&quiet, self.port, &secret)?;
        let (url, folder) = (server.url(), escape_controls(&quiet.dir.to_string_lossy()));
        let text = || format!("{url}\nThis is the lab in {folder}. Ctrl-C stops it.\n");
        console.result(&json!({ "url": url }), text)?;

        if self.open {
            match server.entry_page() {
                Ok(page) => open_in_browser(page, lab),
                Err(why) => lab.progress.warn(why.context("cannot start a browser").to_string()),
            }
        }
        server.run()
    }
}
