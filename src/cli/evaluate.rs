//! `fliplab evaluate`

use std::path::PathBuf;

use super::Console;
use super::options::{GameFiles, ensure_not_among};
use crate::error::{Result, quoted};
use crate::experiment::Workspace;
use crate::report::{range, share};
use crate::text::{count, plural, printable};

/// Score a saved model on other games or another table
#[derive(clap::Args)]
#[command(after_help = "Example:\n  fliplab evaluate reports/winning-moves-*/models/logistic.json games.txt")]
pub(super) struct Args {
    /// A file from a report's models/
    model: PathBuf,
    #[command(flatten)]
    input: GameFiles,
    /// Write each prediction to this CSV file
    #[arg(long, value_name = "FILE")]
    predictions: Option<PathBuf>,
}

impl Args {
    pub(super) fn run(self, workspace: &Workspace, console: &Console) -> Result<()> {
        let (mut reader, files) = self.input.open()?;
        self.predictions.iter().try_for_each(|file| ensure_not_among(file, files.iter().chain([&self.model])))?;
        workspace.progress.stage("Scoring", 0);
        let scores = workspace.evaluate(&self.model, &files, &mut reader, self.predictions.as_deref())?;
        reader.skipped.warning().into_iter().for_each(|text| workspace.progress.warn(text));
        console.result(&scores, || {
            let interval = scores.low.map(|_| format!(" ({})", range(scores.low, scores.high))).unwrap_or_default();
            let figures = [
                ("accuracy", scores.accuracy, interval.as_str()),
                ("R²", scores.r2, ""),
                ("top 3", scores.top3, ""),
                ("log loss", scores.log_loss, ""),
            ];
            let figures: Vec<String> = figures
                .iter()
                .filter_map(|(name, value, more)| Some(format!("{name} {}{more}", share((*value)?))))
                .collect();
            let size = if scores.rows == scores.decisions {
                plural(scores.rows, "row")
            } else {
                plural(scores.decisions, "decision")
            };
            let mut text = format!("On {size}: {}.\n", figures.join(", "));
            text.extend(scores.dropped.0.iter().map(|(why, rows)| format!("Dropped {} {why}.\n", count(rows))));
            text.extend((!scores.leaks.is_empty()).then(|| {
                format!("This model leaks: the move itself shows in {}.\n", printable(&quoted(&scores.leaks)))
            }));
            text
        })
    }
}
