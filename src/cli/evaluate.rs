//! `fliplab evaluate`

use std::path::PathBuf;

use super::Console;
use super::options::{GameFiles, ensure_not_among};
use crate::error::{Result, quoted};
use crate::experiment::{Evaluation, Workspace};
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
        if let Some(output) = &self.predictions {
            ensure_not_among(output, files.iter().chain([&self.model]))?;
        }
        workspace.progress.stage("Scoring", 0);
        let scores = workspace.evaluate(&self.model, &files, &mut reader, self.predictions.as_deref())?;
        reader.skipped.warn(&workspace.progress);
        console.result(&scores, || describe(&scores))
    }
}

fn describe(scores: &Evaluation) -> String {
    let interval = scores.low.map(|_| format!(" ({})", range(scores.low, scores.high))).unwrap_or_default();
    let figures = [
        ("accuracy", scores.accuracy, interval.as_str()),
        ("R²", scores.r2, ""),
        ("top 3", scores.top3, ""),
        ("log loss", scores.log_loss, ""),
    ];
    let figures: Vec<String> =
        figures.iter().filter_map(|(name, value, more)| Some(format!("{name} {}{more}", share((*value)?)))).collect();
    let size = plural(scores.decisions, if scores.rows == scores.decisions { "row" } else { "decision" });
    let mut text = format!("On {size}: {}.\n", figures.join(", "));
    for (why, rows) in &scores.dropped.0 {
        text += &format!("Dropped {} {why}.\n", count(rows));
    }
    if !scores.leaks.is_empty() {
        text += &format!("This model leaks: the move itself shows in {}.\n", printable(&quoted(&scores.leaks)));
    }
    text
}
