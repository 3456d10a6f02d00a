//! `fliplab gtp`

use super::Console;
use super::board::board;
use super::options::{self, context_for};
use crate::error::{Result, bail};
use crate::experiment::Workspace;
use crate::game::{Line, Rules, Side};
use crate::player::Player;
use crate::rng::Rng;

const COMMANDS: [&str; 14] = [
    "protocol_version",
    "name",
    "version",
    "known_command",
    "list_commands",
    "quit",
    "boardsize",
    "clear_board",
    "komi",
    "play",
    "genmove",
    "undo",
    "showboard",
    "final_score",
];

/// Serve an Othello player to other programs, over the Go Text Protocol
#[derive(clap::Args)]
#[command(after_help = "Example:\n  fliplab match \"gtp:fliplab gtp search:2\" top3 --games 20")]
pub(super) struct Args {
    /// See `fliplab list players`
    player: String,
    /// Use this seed
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
}

impl Args {
    pub(super) fn run(self, workspace: &Workspace, console: &Console) -> Result<()> {
        let spec = options::player(&self.player)?;
        let player = spec.build(context_for(&spec, Rules::Othello, workspace))?;
        let (mut line, mut rng) = (Line::new(Rules::Othello), Rng::new(self.seed, 0));
        // The turns at which a pass was said aloud, so that `undo` takes it back like a move.
        let mut passes = Vec::new();
        while let Some(text) = console.read_line()? {
            let text = text.to_lowercase();
            let words: Vec<&str> = text.split('#').next().unwrap_or_default().split_whitespace().collect();
            let (id, words) = match &words[..] {
                [] => continue,
                [id, rest @ ..] if id.parse::<u64>().is_ok() => (*id, rest),
                all => ("", all),
            };
            match answer(words, &mut line, &mut passes, &*player, &mut rng) {
                Ok(answer) => console.print(&format!("={id} {}\n\n", answer.trim_end()))?,
                Err(error) => console.print(&format!("?{id} {}\n\n", error.cause()))?,
            }
            if words == ["quit"] {
                break;
            }
        }
        Ok(())
    }
}

fn answer(
    words: &[&str],
    line: &mut Line,
    passes: &mut Vec<usize>,
    player: &dyn Player,
    rng: &mut Rng,
) -> Result<String> {
    let history = line.history();
    let position = *history.position();
    let side = |colour: &str| match colour {
        "b" | "black" => Ok(Side::Black),
        "w" | "white" => Ok(Side::White),
        _ => bail!("syntax error"),
    };
    let must_pass = |side| position.is_over() || side != position.side && history.follows_pass();
    match *words {
        ["protocol_version"] => return Ok("2".into()),
        ["name"] => return Ok("fliplab".into()),
        ["version"] => return Ok(env!("CARGO_PKG_VERSION").into()),
        ["known_command", command] => return Ok(COMMANDS.contains(&command).to_string()),
        ["list_commands"] => return Ok(COMMANDS.join("\n")),
        ["showboard"] => return Ok(format!("\n{}", board(history))),
        ["final_score"] => {
            let Some(margin) = history.result() else { bail!("cannot score") };
            return Ok(if margin == 0 {
                "0".into()
            } else {
                format!("{}+{}", if margin > 0 { 'B' } else { 'W' }, margin.abs())
            });
        }
        ["genmove", colour] if must_pass(side(colour)?) => {
            passes.push(history.turn());
            return Ok("pass".into());
        }
        ["genmove", colour] if side(colour)? == position.side => {
            let mv = player.choose(history, position.legal)?.pick(rng.draw());
            line.push(mv);
            return Ok(Rules::Othello.move_name(mv));
        }
        ["genmove", _] => bail!("it is {}'s turn", position.side),
        ["play", colour, "pass"] if must_pass(side(colour)?) => passes.push(history.turn()),
        ["play", colour, square] => match Rules::Othello.parse_move(square).filter(|&mv| position.legal.contains(mv)) {
            Some(mv) if side(colour)? == position.side => line.push(mv),
            _ => bail!("illegal move"),
        },
        ["undo"] if passes.last() == Some(&history.turn()) => passes.truncate(passes.len() - 1),
        ["undo"] if history.turn() > 0 => line.rewind(history.turn() - 1),
        ["undo"] => bail!("cannot undo"),
        ["boardsize", "8"] | ["clear_board"] => {
            line.rewind(0);
            passes.clear();
        }
        ["boardsize", _] => bail!("unacceptable size"),
        ["komi", _] | ["quit"] => {}
        [command, ..] if COMMANDS.contains(&command) => bail!("syntax error"),
        _ => bail!("unknown command"),
    }
    Ok(String::new())
}
