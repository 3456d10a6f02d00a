//! `fliplab serve`

use fliplab_core::error::Result;
use fliplab_lab::lab::Lab;
use serde_json::json;

use super::console::Console;
use crate::web::Server;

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
        let server = Server::bind(lab, self.port)?;
        console.result(&json!({ "url": server.url() }), || server.greeting())?;
        if self.open {
            server.open(lab);
        }
        server.run()
    }
}
