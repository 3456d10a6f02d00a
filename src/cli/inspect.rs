//! `fliplab inspect`

use fliplab_core::error::Result;
use fliplab_core::record::{GameStats, PositionStats};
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
}

impl Args {
    pub(super) fn run(self, lab: &Lab, console: &Console) -> Result<()> {
        let found = lab.inspect(&self.input.files()?)?;
        console.result(&found, || match &found.contents {
            FileContents::Games(games) => describe(games, found.files),
            FileContents::Positions(positions) => describe_positions(positions, found.files),
        })
    }
}

fn describe(contents: &GameStats, files: usize) -> String {
    let mut table = Table::new(1, ["", "games", "share"]);
    let mut row = |name: &str, games: usize| {
        table.row([
            name,
            &count(games),
            &format!("{:.1}%", 100.0 * games as f64 / contents.games.max(1) as f64),
        ]);
    };
    row("Black wins", contents.black_wins);

    row("White wins", contents.white_wins);
    row("draws", contents.draws);
    row("unfinished", contents.unfinished);
    row("duplicates", contents.duplicates);
    for opening in &contents.openings {
        row(&format!("open with {}", opening.moves), opening.games);
    }

    let [games, files, moves] =
        [plural(contents.games, "game"), plural(files, "file"), plural(contents.moves, "move")];
    let mut text = format!("{games} in {files}, with {moves}");
    if let (Some(least), Some(most)) =
        (contents.lengths.keys().min(), contents.lengths.keys().max())
    {
        let mean = contents.moves as f64 / contents.games as f64;
        text += &format!(": from {least} to {most} a game, {mean:.1} on average");
    }
    format!("{text}.\n\n{}", table.text())
}

fn describe_positions(census: &PositionStats, files: usize) -> String {
    let mut text = format!("{} in {}", plural(census.positions, "position"), plural(files, "file"));
    if let Some((least, most)) = census.empties.keys().min().zip(census.empties.keys().max()) {
        let from = if least < most { format!("{least} to ") } else { String::new() };
        text += &format!(", with {from}{}", plural(*most, "empty square"));
    }
    if let (Some(least), Some(most), Some(mean)) =
        (census.least_score, census.greatest_score, census.mean_score)
    {
        text += &format!(
            ".\nThe mover's scores are from {least} to {most}, and {} on average",
            amount(mean)
        );
    }

    let mut table = Table::new(1, ["", "positions", "share"]);
    for (name, positions) in [
        ("with a score", census.scored),
        ("game over", census.finished),
        ("duplicates", census.duplicates),
    ] {
        let share = 100.0 * positions as f64 / census.positions as f64;
        table.row([name, &count(positions), &format!("{share:.1}%")]);
    }
    format!("{text}.\n\n{}", table.text())
}
