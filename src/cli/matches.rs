//! `fliplab match`

use std::path::PathBuf;

use clap::builder::RangedU64ValueParser;
use fliplab_core::arena::{Match, Standing};
use fliplab_core::error::Result;
use fliplab_core::text::count;
use fliplab_lab::lab::{Lab, Pairing, Standings, Tournament};
use fliplab_lab::report::{Table, elo, range, rating, share};

use super::console::Console;
use super::options::GameFlags;

/// Play two players against each other, or more in a round robin
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fliplab match weights:swh random --games 10000
  fliplab match search:3 search:2 --until-clear
  fliplab match search:2 weights:swh top3 random")]
pub(super) struct Args {
    /// A model's file, or any of `fliplab list players`
    #[arg(value_name = "PLAYER", required = true, num_args = 2..=64)]
    players: Vec<String>,
    /// Games for each two players, rounded up to colour-swapped pairs
    #[arg(long, value_name = "N", default_value_t = 1000)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=Match::MAX_GAMES as u64))]
    games: usize,
    /// Stop before that, once one of two players is surely the better
    #[arg(long)]
    until_clear: bool,
    #[command(flatten)]
    game: GameFlags,
    /// Use this seed
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Open each pair with random moves [default: 8, or 0 if a player has chance of its own]
    #[arg(long, value_name = "N")]
    random_plies: Option<usize>,
    /// Open each pair with a line from this file
    #[arg(long, value_name = "FILE", conflicts_with = "random_plies")]
    openings: Option<PathBuf>,
    /// Write the games to this file: as transcripts, or Othello also as NAME.pgn or NAME.csv
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
}

impl Args {
    pub(super) fn run(self, lab: &Lab, console: &Console) -> Result<()> {
        let standings = lab.tournament(&Tournament {
            game: self.game.choice(),
            players: self.players,
            games: self.games,
            until_clear: self.until_clear,
            seed: self.seed,
            random_plies: self.random_plies,
            openings: self.openings,
            save: self.save,
            trusted: true,
        })?;

        match &standings.matches[..] {
            [only] if self.until_clear => console.result(only, || describe(only) + &verdict(only)),
            [only] => console.result(only, || describe(only)),
            _ => console.result(&standings, || cross_table(&standings)),
        }
    }
}

fn describe(Pairing { a, b, standing, .. }: &Pairing) -> String {
    let Standing { score, low, high, elo_low, elo_high, .. } = *standing;
    let bounds = match (elo_low.map(elo), elo_high.map(elo)) {
        (Some(low), Some(high)) => format!(" ({low} to {high})"),
        (Some(low), None) if score < 1.0 => format!(" (at least {low})"),
        (None, Some(high)) if score > 0.0 => format!(" (at most {high})"),
        _ => String::new(),
    };

    let rating = rating(standing) + &bounds;
    let (score, interval) = (share(score), range(Some(low), Some(high)));
    let Standing { games, distinct, wins, draws, losses, .. } = *standing;
    let [games, distinct, wins, draws, losses] = [games, distinct, wins, draws, losses].map(count);
    format!(
        "{a} scores {score} against {b} ({interval}): {rating}.\n\
         {wins} won, {draws} drawn and {losses} lost of {games} games, {distinct} of them \
         distinct.\n"
    )
}

fn verdict(Pairing { winner, .. }: &Pairing) -> String {
    match winner {
        Some(winner) => format!("{winner} is surely the better, so the match stopped there.\n"),
        None => "Neither is surely the better yet; --games allows more.\n".to_owned(),
    }
}

fn cross_table(standings: &Standings) -> String {
    let Standings { players: names, ratings, ratings_low, ratings_high, matches, scores, .. } =
        standings;
    let games = count(matches[0].standing.games);
    let mut order: Vec<usize> = (0..names.len()).collect();
    order.sort_by(|&a, &b| ratings[b].total_cmp(&ratings[a]));

    let versus = (1..=names.len()).map(|place| format!("vs {place}"));
    let header = ["player", "Elo", "95% interval"].map(String::from);
    let mut table = Table::new(1, header.into_iter().chain(versus));

    for (place, &a) in (1..).zip(&order) {
        let interval = format!("{} to {}", elo(ratings_low[a]), elo(ratings_high[a]));
        let cells = order.iter().map(|&b| if a == b { "-".into() } else { share(scores[a][b]) });
        let rated = [format!("{place}  {}", names[a]), elo(ratings[a]), interval];
        table.row(rated.into_iter().chain(cells));
    }

    let scale = "The ratings have a mean of 0; `fliplab rate` has a fixed scale.";
    format!("{}\nEach score is over {games} games. {scale}\n", table.text())
}
