//! `fliplab evaluate`

use std::path::PathBuf;

use fliplab_core::error::{Result, quoted};
use fliplab_core::text::{amount, count, escape_controls, plural};
use fliplab_lab::lab::{Evaluation, Lab};
use fliplab_lab::report::{figure, interval, share};
use fliplab_learn::score::Metric;

use super::console::Console;
use super::options::{FileFlags, GameFlags};

/// Score a saved model or any player on games, positions or a table
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fliplab evaluate reports/winning-moves-*/models/logistic.json games.txt
  fliplab evaluate engine:4 endgames.obf")]
pub(super) struct Args {
    /// A file from a report's models/, or a player
    #[arg(value_name = "MODEL")]
    subject: PathBuf,
    #[command(flatten)]
    input: FileFlags,
    /// Write each prediction to this CSV file
    #[arg(long, value_name = "FILE")]
    predictions: Option<PathBuf>,
    #[command(flatten)]
    game: GameFlags,
}

impl Args {
    pub(super) fn run(self, lab: &Lab, console: &Console) -> Result<()> {
        let (input, predictions) = (self.input.files()?, self.predictions.as_deref());
        let scores = lab.evaluate(&self.subject, self.game.choice(), &input, predictions)?;
        console.result(&scores, || describe(&scores))
    }
}

/// Such as "600 rows: accuracy .512 (.470 to .554)".
fn figures(scores: &Evaluation) -> String {
    let with_interval = |value: Option<f64>, metric: Metric| {
        let ends = scores.low.map(|_| format!(" ({})", interval(scores.low, scores.high, metric)));
        value.map(|value| figure(value, metric) + &ends.unwrap_or_default())
    };
    let figures = [
        ("accuracy", with_interval(scores.accuracy, Metric::Accuracy)),
        ("mean absolute error", with_interval(scores.mae, Metric::Mae)),
        ("RMSE", scores.mae.and(scores.rmse).map(amount)),
        ("R²", scores.r2.map(share)),
        ("top 3", scores.top3.map(share)),
        ("log loss", scores.log_loss.map(share)),
        ("Brier", scores.brier.map(share)),
    ];
    let figures = figures.into_iter().filter_map(|(name, text)| Some(format!("{name} {}", text?)));
    let figures = Vec::from_iter(figures);

    let noun = if scores.rows == scores.decisions { "row" } else { "decision" };
    format!("{}: {}", plural(scores.decisions, noun), figures.join(", "))
}

fn describe(scores: &Evaluation) -> String {
    let mut text = match &scores.unseen {
        Some(unseen) => {
            let (unseen, all) = (figures(unseen), figures(scores));
            format!("Without what it was trained on, on {unseen}.\nWith it, on {all}.\n")
        }
        None if scores.decisions > 0 => format!("On {}.\n", figures(scores)),
        None => String::new(),
    };
    if let Some((loss, positions)) = scores.move_loss.zip(scores.move_loss_positions) {
        let scored = format!("{} with a score for every move", plural(positions, "position"));
        text += &format!("On {scored}, its move loses {loss:.2} discs on average.\n");
    }
    for (why, rows) in &scores.dropped.0 {
        text += &format!("Dropped {} {why}.\n", count(rows));
    }

    if !scores.leaks.is_empty() {
        let leaks = escape_controls(&quoted(&scores.leaks));
        text += &format!("This model leaks: the move itself shows in {leaks}.\n");
    }
    text
}
