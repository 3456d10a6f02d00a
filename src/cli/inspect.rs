//! `fliplab inspect`

use super::Console;
use super::options::GameFiles;
use crate::dataset;
use crate::disk;
use crate::error::Result;
use crate::experiment::Workspace;
use crate::record::Census;
use crate::report::Table;
use crate::text::{count, plural};

/// Say what files of games hold
#[derive(clap::Args)]
#[command(after_help = "Example:\n  fliplab inspect wthor/")]
pub(super) struct Args {
    #[command(flatten)]
    input: GameFiles,
}

impl Args {
    pub(super) fn run(self, workspace: &Workspace, console: &Console) -> Result<()> {
        let ((mut reader, files), mut census) = (self.input.open()?, Census::default());
        workspace.progress.stage("Reading games", 0);
        dataset::read_games(&mut reader, &files, &mut |entry| {
            census.add(&entry.record);
            Ok(())
        })?;
        reader.skipped.warning().into_iter().for_each(|text| workspace.progress.warn(text));
        let summary = census.summary();
        let mut fields = disk::json(&summary);
        fields["skipped"] = reader.skipped.games.into();
        console.result(&fields, || {
            let mut table = Table::new(1, ["", "games", "share"]);
            let kinds = [
                ("Black wins", summary.black_wins),
                ("White wins", summary.white_wins),
                ("draws", summary.draws),
                ("unfinished", summary.unfinished),
                ("duplicates", summary.duplicates),
            ];
            let openings =
                summary.openings.iter().map(|opening| (format!("open with {}", opening.moves), opening.games));
            for (name, games) in kinds.map(|(name, games)| (name.to_owned(), games)).into_iter().chain(openings) {
                table.row([name, count(games), format!("{:.1}%", 100.0 * games as f64 / summary.games.max(1) as f64)]);
            }
            let lengths = summary.lengths.keys().min().zip(summary.lengths.keys().max());
            let lengths = lengths.map(|(least, most)| {
                format!(
                    ": from {least} to {most} a game, {:.1} on average",
                    summary.moves as f64 / summary.games as f64
                )
            });
            format!(
                "{} in {}, with {}{}.\n\n{}",
                plural(summary.games, "game"),
                plural(files.len(), "file"),
                plural(summary.moves, "move"),
                lengths.unwrap_or_default(),
                table.text()
            )
        })
    }
}
