//! `fliplab new`

use std::path::PathBuf;

use serde_json::json;

use super::Console;
use crate::disk;
use crate::error::{Error, Result, bail};
use crate::experiment::{self, BUNDLED, STARTER, Workspace};
use crate::text::printable;

const SCHEMA: &str = "fliplab.schema.json";

/// Write a commented config to start from, and a schema for your editor beside it
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  fliplab new mobility\n  fliplab new my-study --from flip-study")]
pub(super) struct Args {
    /// The file is NAME.toml
    name: String,
    /// Copy this bundled experiment instead
    #[arg(long, value_name = "EXPERIMENT")]
    from: Option<String>,
}

impl Args {
    pub(super) fn run(self, workspace: &Workspace, console: &Console) -> Result<()> {
        let file: PathBuf = workspace.dir.join(format!("{}.toml", self.name.trim_end_matches(".toml")));
        if file.symlink_metadata().is_ok() {
            bail!("{} exists already", file.display());
        }
        let bundled = |from: &String| {
            let found = BUNDLED.iter().find(|(name, _)| name == from);
            found
                .map(|(_, text)| *text)
                .ok_or_else(|| Error::unknown("experiment", from, BUNDLED.iter().map(|(name, _)| name)))
        };
        disk::write(&file, format!("#:schema ./{SCHEMA}\n{}", self.from.as_ref().map_or(Ok(STARTER), bundled)?))?;
        disk::write_json(&file.with_file_name(SCHEMA), &experiment::schema(&workspace.registry))?;
        let shown = printable(&file.display().to_string());
        console.result(&json!({ "file": file }), || format!("Wrote {shown}. Edit it, then: fliplab run {shown}\n"))
    }
}
