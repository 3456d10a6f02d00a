//! `fliplab match`

use std::path::{Path, PathBuf};

use clap::builder::RangedU64ValueParser;
use serde::Serialize;
use serde_json::json;

use super::Console;
use super::options::{self, GameChoice, context_for, ensure_not_among};
use crate::arena::{Match, Openings, Standing};
use crate::error::Result;
use crate::experiment::{self, Workspace};
use crate::game::Rules;
use crate::player::PlayerSpec;
use crate::record::{Entry, Writer};
use crate::report::{Table, elo, range, rating, share};
use crate::text::{count, printable};
use crate::{disk, memory, stats};

/// Play two players against each other, or more in a round robin
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fliplab match weights:swh random --games 10000
  fliplab match search:2 weights:swh top3 random")]
pub(super) struct Args {
    /// See `fliplab list players`
    #[arg(value_name = "PLAYER", required = true, num_args = 2..=64)]
    players: Vec<String>,
    /// Games for each two players, rounded up to colour-swapped pairs
    #[arg(long, value_name = "N", default_value_t = 1000)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=Match::MOST_GAMES as u64))]
    games: usize,
    #[command(flatten)]
    game: GameChoice,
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

/// One match, from the side of `a`.
#[derive(Serialize)]
struct Duel<'a> {
    a: &'a str,
    b: &'a str,
    repeatable: bool,
    #[serde(flatten)]
    standing: Standing,
}

impl Args {
    pub(super) fn run(self, workspace: &Workspace, console: &Console) -> Result<()> {
        memory::ensure(self.games as f64 * if self.save.is_some() { 800.0 } else { 400.0 }, "the match")?;
        let specs: Vec<PlayerSpec> = self.players.iter().map(|text| options::player(text)).collect::<Result<_>>()?;
        let names: Vec<String> = specs.iter().map(|spec| printable(&spec.to_string())).collect();
        let rules = self.game.rules(&specs, workspace)?;
        let players: Vec<_> =
            specs.iter().map(|spec| spec.build(context_for(spec, rules, workspace))).collect::<Result<_>>()?;
        if let Some(output) = &self.save {
            ensure_not_among(output, crate::paths::paths(&specs).iter().chain(&self.openings))?;
        }
        let (progress, repeatable) = (&workspace.progress, !specs.iter().any(PlayerSpec::is_engine));
        if !repeatable {
            progress.warn("an outside engine has dice of its own, so the seed may not give this match again".into());
        }
        let pairings: Vec<(usize, usize)> =
            (0..specs.len()).flat_map(|a| (a + 1..specs.len()).map(move |b| (a, b))).collect();
        let listed = self.openings.as_ref().map(|file| experiment::openings(file, rules)).transpose()?;
        progress.stage("Playing", pairings.len() * self.games);
        let (mut duels, mut saved) = (Vec::new(), Vec::new());
        let mut scores = vec![vec![0.5; names.len()]; names.len()];
        for (a, b) in pairings {
            let openings = match &listed {
                Some(listed) => listed.clone(),
                None => Openings::random(self.random_plies, rules, specs[a].varies() || specs[b].varies())?,
            };
            let series = Match { rules, games: self.games, seed: self.seed, openings };
            let (standing, pairs) = series.play(&*players[a], &*players[b], progress)?;
            if self.save.is_some() {
                for [first, second] in pairs {
                    saved.extend([
                        Entry::between(first, &names[a], &names[b]),
                        Entry::between(second, &names[b], &names[a]),
                    ]);
                }
            }
            if rules == Rules::Othello && 2 * standing.distinct < standing.games {
                progress.warn(format!("{} and {} mostly repeat their games; vary the openings", names[a], names[b]));
            }
            (scores[a][b], scores[b][a]) = (standing.score, 1.0 - standing.score);
            duels.push(Duel { a: &names[a], b: &names[b], repeatable, standing });
        }
        if let Some(output) = &self.save {
            save(output, rules, &saved)?;
        }
        if let [duel] = &duels[..] {
            return console.result(duel, || describe(duel));
        }
        let games = duels[0].standing.games;
        let ratings = stats::ratings(&scores, games);
        let fields = json!({ "players": names, "ratings": ratings, "matches": duels });
        console.result(&fields, || cross_table(&names, &scores, &ratings, games))
    }
}

fn save(path: &Path, rules: Rules, games: &[Entry]) -> Result<()> {
    let writer = Writer::for_output(path, rules);
    disk::write_with(path, |out| {
        out.write_all(writer.header.as_bytes())?;
        for game in games {
            out.write_all(writer.text(rules, game).as_bytes())?;
        }
        Ok(())
    })
}

fn describe(Duel { a, b, standing, .. }: &Duel) -> String {
    let Standing { score, low, high, elo_low, elo_high, .. } = *standing;
    let bounds = match (elo_low.map(elo), elo_high.map(elo)) {
        (Some(low), Some(high)) => format!(" ({low} to {high})"),
        (Some(low), None) if score < 1.0 => format!(" (at least {low})"),
        (None, Some(high)) if score > 0.0 => format!(" (at most {high})"),
        _ => String::new(),
    };
    let rating = rating(standing) + &bounds;
    let (score, interval) = (share(score), range(Some(low), Some(high)));
    let [games, distinct, wins, draws, losses] =
        [standing.games, standing.distinct, standing.wins, standing.draws, standing.losses].map(count);
    format!(
        "{a} scores {score} against {b} ({interval}): {rating}.\n\
         {wins} won, {draws} drawn and {losses} lost of {games} games, {distinct} of them distinct.\n"
    )
}

fn cross_table(names: &[String], scores: &[Vec<f64>], ratings: &[f64], games: u64) -> String {
    let mut order: Vec<usize> = (0..names.len()).collect();
    order.sort_by(|&a, &b| ratings[b].total_cmp(&ratings[a]));
    let mut table = Table::new(
        1,
        ["player".to_owned(), "Elo".to_owned()].into_iter().chain((1..=names.len()).map(|place| format!("vs {place}"))),
    );
    for (place, &a) in (1..).zip(&order) {
        let cells = order.iter().map(|&b| if a == b { "-".into() } else { share(scores[a][b]) });
        table.row([format!("{place}  {}", names[a]), elo(ratings[a])].into_iter().chain(cells));
    }
    format!("{}\nEach score is over {} games. The ratings have a mean of 0.\n", table.text(), count(games))
}
