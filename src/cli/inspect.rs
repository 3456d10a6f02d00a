//! `fliplab inspect`

use fliplab_core::error::{Result, truncated};
use fliplab_core::record::{GameStats, PositionStats, TagSummary};
use fliplab_core::text::{amount, count, plural};
use fliplab_lab::lab::{FileContents, Lab};
use fliplab_lab::report::Table;

use super::console::Console;
use super::options::FileFlags;

/// Say what files of games or positions hold
#[derive(clap::Args)]
#[command(after_help = "Example:\n  fliplab inspect wthor/")]
pub(super) struct Args {
    #[command(flatten)]
    input: FileFlags,
    /// Also list the games' tags, which `games.where` and `breakdown` can name
    #[arg(long)]
    tags: bool,
}

impl Args {
    pub(super) fn run(self, lab: &Lab, console: &Console) -> Result<()> {
        let found = lab.inspect(&self.input.files()?, self.tags)?;
        console.result(&found, || {
            let contents = match &found.contents {
                FileContents::Games(games) => describe_games(games, found.files),
                FileContents::Positions(positions) => describe_positions(positions, found.files),
            };
            contents + &found.tags.as_deref().map(describe_tags).unwrap_or_default()
        })
    }
}

fn describe_games(stats: &GameStats, files: usize) -> String {
    let mut table = Table::new(1, ["", "games", "share"]);
    let mut row = |name: &str, games: usize| {
        let share = 100.0 * games as f64 / stats.games.max(1) as f64;
        table.row([name, &count(games), &format!("{share:.1}%")]);
    };
    row("Black wins", stats.black_wins);
    row("White wins", stats.white_wins);
    row("draws", stats.draws);
    row("unfinished", stats.unfinished);
    row("duplicates", stats.duplicates);
    for opening in &stats.openings {
        row(&format!("open with {}", opening.moves), opening.games);
    }

    let (games, files) = (plural(stats.games, "game"), plural(files, "file"));
    let mut text = format!("{games} in {files}, with {}", plural(stats.moves, "move"));
    if let Some((min, max)) = stats.lengths.keys().min().zip(stats.lengths.keys().max()) {
        let mean = stats.moves as f64 / stats.games as f64;
        text += &format!(": from {min} to {max} a game, {mean:.1} on average");
    }
    format!("{text}.\n\n{}", table.text())
}

fn describe_tags(tags: &[TagSummary]) -> String {
    let mut table = Table::new(2, ["tag", "commonest value", "games with the tag", "values"]);
    for TagSummary { tag, games, values, commonest } in tags {
        table.row([tag.clone(), truncated(commonest, 36), count(games), count(values)]);
    }
    if tags.is_empty() {
        "\nThere are no tags.\n".to_owned()
    } else {
        format!("\n{}", table.text())
    }
}

fn describe_positions(stats: &PositionStats, files: usize) -> String {
    let mut text = format!("{} in {}", plural(stats.positions, "position"), plural(files, "file"));
    if let Some((min, max)) = stats.empties.keys().min().zip(stats.empties.keys().max()) {
        let from = if min < max { format!("{min} to ") } else { String::new() };
        text += &format!(", with {from}{}", plural(*max, "empty square"));
    }
    if let (Some(min), Some(max)) = (stats.least_score, stats.greatest_score)
        && let Some(mean) = stats.mean_score.map(amount)
    {
        text += &format!(".\nThe mover's scores are from {min} to {max}, and {mean} on average");
    }

    let mut table = Table::new(1, ["", "positions", "share"]);
    let PositionStats { scored, finished, duplicates, .. } = *stats;
    let rows = [("with a score", scored), ("game over", finished), ("duplicates", duplicates)];
    for (name, positions) in rows {
        let share = 100.0 * positions as f64 / stats.positions as f64;
        table.row([name, &count(positions), &format!("{share:.1}%")]);
    }
    format!("{text}.\n\n{}", table.text())
}
