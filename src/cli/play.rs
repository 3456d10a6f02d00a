//! `fliplab play`

use std::hash::{BuildHasher, RandomState};
use std::io::IsTerminal;
use std::path::PathBuf;

use fliplab_core::error::{ErrorKind, Result, excerpt};
use fliplab_core::game::Side;
use fliplab_core::text::escape_controls;
use fliplab_lab::lab::{BOOK_WEIGHT, Board, Lab, Session, SessionOptions};
use serde_json::json;

use super::console::{Console, paint};
use super::options::GameFlags;
use super::values;

/// Play a game yourself, in the terminal
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fliplab play search:2 --colour white
  fliplab play engine:4 --from f5d6c3d3c4
  fliplab play --learn my-games.txt")]
pub(super) struct Args {
    /// See `fliplab list players` [default: search:4, or perfect in the small games]
    opponent: Option<String>,
    /// Your colour; Black moves first
    #[arg(long, visible_alias = "color", default_value = "black")]
    colour: Colour,
    #[command(flatten)]
    game: GameFlags,
    /// Begin after these moves, or at this board and side to move
    #[arg(long, value_name = "MOVES|BOARD")]
    from: Option<String>,
    /// Let the opponent learn from the games in this file, and add this game to it
    #[arg(long, value_name = "FILE")]
    learn: Option<PathBuf>,
    /// How many games each of those counts for
    #[arg(long, value_name = "N", default_value_t = BOOK_WEIGHT, requires = "learn")]
    #[arg(value_parser = clap::value_parser!(i32).range(1..=1_000_000))]
    weight: i32,
    /// Use this seed [default: a new one at a terminal, else 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Colour {
    Black,
    White,
}

const QUIT: [&str; 4] = ["quit", "q", "exit", "resign"];

impl Args {
    pub(super) fn run(self, lab: &Lab, console: &Console) -> Result<()> {
        let (side, mark) = match self.colour {
            Colour::Black => (Side::Black, " (X)"),
            Colour::White => (Side::White, " (O)"),
        };
        let is_terminal = std::io::stdin().is_terminal();
        let default_seed = if is_terminal { RandomState::new().hash_one(0) } else { 1 };
        let mut session = lab.session(&SessionOptions {
            game: self.game.choice(),
            opponent: self.opponent,
            side,
            opening: self.from.unwrap_or_default(),
            seed: self.seed.unwrap_or(default_seed),
            learn: self.learn,
            weight: self.weight,
            trusted: true,
        })?;

        let mark = if session.board().game().0.grid().is_some() { mark } else { "" };
        let opponent = escape_controls(&session.opponent_name);
        console.say(&format!(
            "You are {side}{mark} against {opponent}. Type a move, undo, hint or quit.\n"
        ))?;
        let has_resigned = match game_loop(&mut session, console) {
            Err(error) if error.kind() == ErrorKind::Resigned => true,
            ended => ended.map(|()| false)?,
        };

        // The transcript is shown even if it cannot be saved.
        let board = session.board().clone();
        let saved = session.finish();
        let (transcript, result) = (board.transcript(), board.result());
        let mut fields =
            json!({ "transcript": transcript, "result": result, "resigned": has_resigned });
        if let Some(start) = board.start() {
            fields["start"] = start.into();
        }
        console.result(&fields, || final_message(&board, side, has_resigned)).and(saved)
    }
}

/// Goes on until the game ends or the person leaves.
fn game_loop(session: &mut Session, console: &Console) -> Result<()> {
    while let Some(side) = session.board().to_move() {
        if session.board().0.history().follows_pass() {
            console.say(&format!("{} has no move and passes.\n", side.other()))?;
        }
        if let Some(mv) = session.reply()? {
            console.say(&format!("{side} plays {}.\n", session.board().move_name(mv)))?;
            continue;
        }

        console.say(&format!("\n{}", session.board().draw(paint)))?;
        loop {
            let Some(typed) = prompt(console)? else { return Ok(()) };
            let Some(answer) = execute(session, &typed)? else { break };
            console.say(&answer)?;
        }
    }
    Ok(())
}

/// What the person types next; none if they leave.
fn prompt(console: &Console) -> Result<Option<String>> {
    console.say("Your move: ")?;
    let typed = console.read_line()?.map(|text| text.to_lowercase());

    // Echo piped input, which no terminal has shown.
    if !std::io::stdin().is_terminal() || typed.is_none() {
        console.say(&(escape_controls(&excerpt(typed.as_deref().unwrap_or_default())) + "\n"))?;
    }
    Ok(typed.filter(|typed| !QUIT.contains(&typed.as_str())))
}

/// Returns `None` if the input changed the position, or else a reply to show before asking again.
fn execute(session: &mut Session, typed: &str) -> Result<Option<String>> {
    let board = session.board().clone();
    Ok(match typed {
        "undo" | "u" => {
            session.undo().is_none().then(|| "There is no move of yours to take back.\n".into())
        }
        "hint" | "h" | "?" => Some(hint(session)?),
        _ => {
            let mv = board.parse_move(&typed.replace(' ', ""));
            mv.and_then(|mv| session.play(mv)).is_err().then(|| not_legal(&board, typed))
        }
    })
}

fn not_legal(board: &Board, typed: &str) -> String {
    let moves = Vec::from_iter(board.legal_moves().into_iter().map(|mv| board.move_name(mv)));
    let (typed, moves) = (escape_controls(&excerpt(typed)), moves.join(" "));
    format!("`{typed}` is not a legal move. Type one of {moves}, or undo, hint or quit.\n")
}

fn hint(session: &Session) -> Result<String> {
    let analysis = session.analysis()?;
    let board = values::board(&analysis, session.board().game().0);
    let meaning = analysis.unit.meaning();
    Ok(format!("Try {}. The values are {meaning}.\n{board}", analysis.moves[0].name))
}

fn final_message(board: &Board, side: Side, has_resigned: bool) -> String {
    let verdict = match board.result().map(|result| result.signum() * side.sign()) {
        None if has_resigned => format!("{} resigns. You win.", side.other()),
        None => "The game is unfinished.".to_owned(),
        Some(1) => format!("\n{}You win.", board.draw(paint)),
        Some(0) => format!("\n{}It is a draw.", board.draw(paint)),
        Some(_) => format!("\n{}You lose.", board.draw(paint)),
    };
    format!("{verdict}\nTranscript: {}\n", board.text())
}
