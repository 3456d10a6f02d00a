//! `fliplab play`

use std::hash::BuildHasher;
use std::io::IsTerminal;
use std::path::PathBuf;

use serde_json::json;

use super::Console;
use super::board::{board, mark};
use super::options::{self, GameChoice, context_for};
use crate::error::{Result, bail, excerpt};
use crate::experiment::Workspace;
use crate::game::{Line, Rules, Side};
use crate::learn::Book;
use crate::player::Player;
use crate::record::Journal;
use crate::rng::Rng;
use crate::text::printable;

/// Play a game yourself, in the terminal
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  fliplab play search:2 --colour white\n  fliplab play --learn my-games.txt")]
pub(super) struct Args {
    /// See `fliplab list players` [default: search:4, or perfect in the small games]
    opponent: Option<String>,
    /// Your colour; Black moves first
    #[arg(long, visible_alias = "color", default_value = "black")]
    colour: Side,
    #[command(flatten)]
    game: GameChoice,
    /// Let the opponent learn from the games in this file, and add this game to it
    #[arg(long, value_name = "FILE")]
    learn: Option<PathBuf>,
    /// How many games each of those counts for
    #[arg(long, value_name = "N", default_value_t = 3, requires = "learn")]
    #[arg(value_parser = clap::value_parser!(i32).range(1..=1_000_000))]
    weight: i32,
    /// Use this seed [default: a new one at a terminal, else 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

impl Args {
    pub(super) fn run(self, workspace: &Workspace, console: &Console) -> Result<()> {
        let named = self.opponent.as_deref().map(options::player).transpose()?;
        let rules = self.game.rules(named.as_slice(), workspace)?;
        let adviser = options::player(if rules == Rules::Othello { "search:4" } else { "perfect" })?;
        let spec = named.unwrap_or_else(|| adviser.clone());
        let context = context_for(&spec, rules, workspace);
        let (mut opponent, mut journal) = (spec.build(context)?, None);
        if let Some(file) = &self.learn {
            let (opened, games) = Journal::open(file, rules)?;
            let mut book = Book::new(&spec, &workspace.registry, context)?;
            book.learn(rules, &games, self.weight)?;
            (opponent, journal) = (std::sync::Arc::new(book), Some(opened));
        }
        let fresh = || if std::io::stdin().is_terminal() { std::hash::RandomState::new().hash_one(0) } else { 1 };
        let mut sitting = Sitting {
            console,
            line: Line::new(rules),
            person: self.colour,
            rng: Rng::new(self.seed.unwrap_or_else(fresh), 0),
        };
        let marks = if rules.grid().is_some() { format!(" ({})", mark(self.colour)) } else { String::new() };
        console.say(&format!(
            "You are {}{marks} against {}. Type a move, undo, hint or quit.\n",
            self.colour,
            printable(&spec.to_string())
        ))?;
        sitting.play(&*opponent, &*adviser.build(context)?)?;
        let history = sitting.line.history();
        // The transcript is shown even if it cannot be saved.
        let saved = match journal {
            Some(journal) if history.result().is_some() => journal.append(history.into()),
            _ => Ok(()),
        };
        let verdict = match history.result().map(|result| result.signum() * self.colour.sign()) {
            None => "The game is unfinished.".to_owned(),
            Some(1) => format!("\n{}You win.", board(history)),
            Some(0) => format!("\n{}It is a draw.", board(history)),
            Some(_) => format!("\n{}You lose.", board(history)),
        };
        let fields = json!({ "transcript": history.transcript(), "result": history.result() });
        console.result(&fields, || format!("{verdict}\nTranscript: {}\n", history.transcript())).and(saved)
    }
}

struct Sitting<'a> {
    console: &'a Console,
    line: Line,
    person: Side,
    rng: Rng,
}

impl Sitting<'_> {
    /// Goes on until the game ends or the person leaves.
    fn play(&mut self, opponent: &dyn Player, adviser: &dyn Player) -> Result<()> {
        while !self.line.position().is_over() {
            let (history, side) = (self.line.history(), self.line.position().side);
            if history.follows_pass() {
                self.console.say(&format!("{} has no move and passes.\n", side.other()))?;
            }
            if side != self.person {
                let mv = opponent.choose(history, history.position().legal)?.pick(self.rng.draw());
                self.console.say(&format!("{side} plays {}.\n", history.rules.move_name(mv)))?;
                self.line.push(mv);
                continue;
            }
            self.console.say(&format!("\n{}", board(history)))?;
            loop {
                self.console.say("Your move: ")?;
                let typed = self.console.read_line()?.map(|text| text.to_lowercase());
                if !std::io::stdin().is_terminal() || typed.is_none() {
                    self.console.say(&(printable(&excerpt(typed.as_deref().unwrap_or_default())) + "\n"))?;
                }
                let Some(typed) = typed.filter(|typed| !["quit", "q", "exit", "resign"].contains(&typed.as_str()))
                else {
                    return Ok(());
                };
                match self.obey(&typed, adviser) {
                    Ok(()) => break,
                    Err(answer) => self.console.say(&format!("{}\n", printable(answer.cause())))?,
                }
            }
        }
        Ok(())
    }

    /// Changes the position as asked. An error is the answer to give, before asking again.
    fn obey(&mut self, typed: &str, adviser: &dyn Player) -> Result<()> {
        let history = self.line.history();
        let (rules, legal) = (history.rules, history.position().legal);
        match (typed, rules.parse_move(&typed.replace(' ', "")).filter(|&mv| legal.contains(mv))) {
            (_, Some(mv)) => self.line.push(mv),
            ("undo" | "u", _) => match (0..history.turn()).rfind(|&turn| history.positions[turn].side == self.person) {
                Some(turn) => self.line.rewind(turn),
                None => bail!("There is no move of yours to take back."),
            },
            ("hint" | "h" | "?", _) => bail!("Try {}.", rules.move_name(adviser.choose(history, legal)?.pick(0))),
            _ => {
                let moves: Vec<String> = legal.iter().map(|mv| rules.move_name(mv)).collect();
                bail!(
                    "`{}` is not a legal move. Type one of {}, or undo, hint or quit.",
                    excerpt(typed),
                    moves.join(" ")
                );
            }
        }
        Ok(())
    }
}
