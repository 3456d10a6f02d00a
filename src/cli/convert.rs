//! `fliplab convert`

use std::path::PathBuf;

use indexmap::IndexSet;
use serde_json::json;

use super::Console;
use super::options::{GameFiles, ensure_not_among};
use crate::error::{Error, Result, bail, excerpt, quoted};
use crate::experiment::Workspace;
use crate::record::Format;
use crate::text::{plural, printable};
use crate::{dataset, disk};

/// Write files of games in another format
#[derive(clap::Args)]
#[command(after_help = "Example:\n  fliplab convert wthor/WTH_2023.wtb --to 2023.pgn")]
pub(super) struct Args {
    #[command(flatten)]
    input: GameFiles,
    /// The file to write: NAME.txt, NAME.pgn, NAME.csv or osero.txt
    #[arg(long, value_name = "FILE")]
    to: PathBuf,
    /// Write this format, whatever the name suggests
    #[arg(long, value_name = "FORMAT")]
    to_format: Option<String>,
}

impl Args {
    pub(super) fn run(self, workspace: &Workspace, console: &Console) -> Result<()> {
        let (mut reader, files) = self.input.open()?;
        ensure_not_among(&self.to, &files)?;
        let format = self.to_format.as_deref().map(Format::named).transpose()?.or_else(|| Format::for_name(&self.to));
        let Some((name, writer)) = format.and_then(|format| Some((format.name, format.writer?))) else {
            return Err(Error::new("that is not a format that can be written")
                .help("name the file NAME.txt, NAME.pgn, NAME.csv or osero.txt, or pass --to-format"));
        };
        let (mut games, mut lost) = (0, IndexSet::new());
        workspace.progress.stage("Converting", 0);
        disk::write_with(&self.to, |out| {
            out.write_all(writer.header.as_bytes())?;
            dataset::read_games(&mut reader, &files, &mut |entry| {
                games += 1;
                lost.extend(entry.tags.iter().filter(|(tag, _)| !(writer.holds)(tag)).map(|(tag, _)| excerpt(tag)));
                lost.truncate(30);
                Ok(out.write_all((writer.write)(&entry).as_bytes())?)
            })?;
            if games == 0 {
                bail!("there is no game to write");
            }
            Ok(())
        })?;
        let lost = Vec::from_iter(lost);
        reader.skipped.warn(&workspace.progress);
        if !lost.is_empty() {
            workspace.progress.warn(format!("the {name} format cannot hold {}", quoted(&lost)));
        }
        let fields =
            json!({ "games": games, "skipped": reader.skipped.games, "file": self.to, "format": name, "lost": lost });
        console.result(&fields, || {
            format!("Wrote {} to {}.\n", plural(games, "game"), printable(&self.to.display().to_string()))
        })
    }
}
