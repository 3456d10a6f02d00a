//! `fliplab analyse`

use std::path::PathBuf;

use fliplab_core::error::Result;
use fliplab_core::game::{Rules, Side};
use fliplab_core::player::Unit;
use fliplab_core::text::{escape_controls, plural, wrap};
use fliplab_lab::lab::{Analysed, Analysis, AnalysisRequest, Lab};
use fliplab_lab::report::Table;

use super::console::Console;
use super::options::{GameFlags, ReadFlags};
use super::values;

const WIDTH: usize = 100;

/// Show what a player or a model thinks of every move of a game
#[derive(clap::Args)]
#[command(
    visible_alias = "analyze",
    after_help = "Examples:
  fliplab analyse f5d6c3d3c4
  fliplab analyse games.pgn --number 3 --with engine:8
  fliplab analyse b2a1b1 --with reports/tictactoe-trie-*/models/published.trie.json"
)]
pub(super) struct Args {
    /// A transcript, a board, or a file of games or positions; `-` is standard input
    #[arg(value_name = "GAME")]
    subject: String,
    /// A player, or a model's file [default: engine:6, or perfect in the small games]
    #[arg(long, visible_alias = "player", value_name = "PLAYER")]
    with: Option<String>,
    /// Take only this game or position of a file, counting from 1
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    number: Option<u32>,
    /// Show the board of every move, and not only of the worst
    #[arg(long)]
    boards: bool,
    #[command(flatten)]
    reading: ReadFlags,
    #[command(flatten)]
    game: GameFlags,
}

impl Args {
    pub(super) fn run(self, lab: &Lab, console: &Console) -> Result<()> {
        let analysis = lab.analyse(&AnalysisRequest {
            input: self.reading.of(vec![PathBuf::from(self.subject)])?,
            player: self.with,
            game: self.game.choice(),
            number: self.number.map(|number| number as usize),
            trusted: true,
        })?;
        console.result(&analysis, || describe(&analysis, self.boards))
    }
}

fn describe(analysis: &Analysis, with_all_boards: bool) -> String {
    let Analysis { player, positions, worst, rules, .. } = analysis;
    let games = Vec::from_iter(positions.chunk_by(|a, b| a.number == b.number));
    let mut parts = vec![legend(player, positions)];

    for &game in &games {
        let (played, open) = game.split_at(game.partition_point(|turn| turn.played.is_some()));
        if games.len() > 1 {
            let noun = if played.is_empty() { "Position" } else { "Game" };
            parts.push(format!("{noun} {}\n", game[0].number));
        }
        if !played.is_empty() {
            parts.extend([table(played), totals(played)]);
        }

        let mut shown = Vec::from_iter(worst.iter().map(|&at| &positions[at]));
        shown.retain(|turn| turn.number == game[0].number);
        if with_all_boards {
            shown = played.iter().collect();
        } else if !shown.is_empty() {
            parts.push("The worst moves:\n".to_owned());
        }
        parts.extend(shown.into_iter().chain(open).map(|turn| detail(turn, *rules)));
    }
    parts.join("\n")
}

fn legend(player: &str, positions: &[Analysed]) -> String {
    let mut units: Vec<Unit> = Vec::new();
    for Analysed { unit, .. } in positions {
        units.extend(Some(unit).filter(|unit| !units.contains(unit)));
    }
    let meanings = Vec::from_iter(units.into_iter().map(Unit::meaning)).join(", or else ");

    let mut text = format!("The values of {} are {meanings}.", escape_controls(player));
    if positions.iter().any(|turn| turn.exact && turn.played.is_some()) {
        text += " = marks those of perfect play.";
    }
    if positions.iter().flat_map(|turn| &turn.moves).any(|valued| valued.value.is_none()) {
        text += " ? marks a move that it has not seen.";
    }
    wrap(&text, WIDTH)
}

fn table(played: &[Analysed]) -> String {
    let mut table = Table::new(2, ["move", "side", "played", "value", "best", "value", "loss", ""]);
    for analysed in played {
        let name = analysed.played.clone().unwrap_or_default();
        let value = analysed.moves.iter().find(|valued| valued.name == name);
        let (number, side) = (analysed.turn + 1, analysed.position.side);
        let mut row = vec![number.to_string(), side.to_string(), name];
        row.push(value.map(|valued| analysed.value_of(valued)).unwrap_or_default());

        let best = &analysed.moves[0];
        if analysed.loss != Some(0.0) && best.value.is_some() {
            row.extend([best.name.clone(), analysed.value_of(best), analysed.formatted_loss()]);
        }
        row.resize(7, String::new());
        row.extend(analysed.exact.then(|| "=".to_owned()));
        table.row(row);
    }
    table.trimmed().text()
}

/// How each side did.
fn totals(played: &[Analysed]) -> String {
    let of_side = |side: Side| {
        let turns = Vec::from_iter(played.iter().filter(|turn| turn.position.side == side));
        let best = turns.iter().filter(|turn| turn.loss == Some(0.0)).count();
        let lost: f64 = turns.iter().filter_map(|turn| turn.loss).sum();

        let in_discs = played.iter().all(|turn| turn.unit == Unit::Discs);
        let discs = if in_discs { format!(", and lost {lost:.1} discs") } else { String::new() };
        match turns.len() {
            0 => String::new(),
            all => format!("{side} had a best move in {best} of {}{discs}.\n", plural(all, "turn")),
        }
    };
    of_side(Side::Black) + &of_side(Side::White)
}

fn detail(analysed: &Analysed, rules: Rules) -> String {
    let (number, side) = (analysed.turn + 1, analysed.position.side);
    let mark = match (rules.grid(), side) {
        (None, _) => "",
        (_, Side::Black) => " (X)",
        (_, Side::White) => " (O)",
    };

    let mut text = match &analysed.played {
        Some(played) => format!("Move {number}: {side}{mark} played {played}."),
        None => format!("Move {number}: {side}{mark} is to move."),
    };
    if let Some((best, then)) = analysed.line.split_first() {
        let exactly = if analysed.exact { "exactly " } else { "" };
        text += &format!(" Best is {best}, at {exactly}{}", analysed.value_of(&analysed.moves[0]));
        text += &if then.is_empty() { ".".into() } else { format!("; then {}.", then.join(" ")) };
    }
    wrap(&text, WIDTH) + &values::board(analysed, rules) + &values::reasons(analysed)
}
