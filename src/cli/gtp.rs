//! `fliplab gtp`

use fliplab_core::error::{ErrorKind, Result, bail};
use fliplab_core::game::{Rules, Side};
use fliplab_core::rng::Rng;
use fliplab_lab::lab::{Board, Game, Lab, Player};

use super::console::{Console, paint};

const COMMANDS: [&str; 24] = [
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
    "list_games",
    "set_game",
    "gogui-analyze_commands",
    "gogui-rules_game_id",
    "gogui-rules_board",
    "gogui-rules_board_size",
    "gogui-rules_legal_moves",
    "gogui-rules_side_to_move",
    "gogui-rules_final_result",
    "gogui-rules_captured_count",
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
    pub(super) fn run(self, lab: &Lab, console: &Console) -> Result<()> {
        let mut server = GtpServer {
            player: lab.build_player(
                &lab.registry.player_spec(&self.player)?,
                Rules::Othello,
                true,
            )?,
            board: Board::new(Game::OTHELLO),
            passes: Vec::new(),
            rng: Rng::new(self.seed, 0),
        };

        while let Some(text) = console.read_line()? {
            let text = text.to_lowercase();
            let command = text.split('#').next().unwrap_or_default();
            let words = Vec::from_iter(command.split_whitespace());
            let (id, words) = match &words[..] {
                [] => continue,
                [id, rest @ ..] if id.parse::<u64>().is_ok() => (*id, rest),
                all => ("", all),
            };

            match server.answer(words) {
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

/// The protocol's view of a game, in which a pass is a move.
struct GtpServer {
    player: Player,
    board: Board,
    /// The turns at which a pass was sent explicitly, so that `undo` takes it back like a move.
    passes: Vec<usize>,
    rng: Rng,
}

impl GtpServer {
    fn answer(&mut self, words: &[&str]) -> Result<String> {
        Ok(match *words {
            ["protocol_version"] => "2".into(),
            ["name"] => "fliplab".into(),
            ["version"] => env!("CARGO_PKG_VERSION").into(),
            ["known_command", command] => COMMANDS.contains(&command).to_string(),
            ["list_commands"] => COMMANDS.join("\n"),
            ["showboard"] => format!("\n{}", self.board.draw(paint)),
            ["final_score"] => match self.board.result() {
                None => bail!("cannot score"),
                Some(0) => "0".into(),
                Some(margin) => format!("{}+{}", if margin > 0 { 'B' } else { 'W' }, margin.abs()),
            },
            ["list_games" | "gogui-rules_game_id"] => "Othello".into(),
            ["gogui-rules_board_size"] => "8".into(),
            ["gogui-rules_board"] => self.diagram(),
            ["gogui-rules_legal_moves"] => {
                let moves = self.board.legal_moves().into_iter();
                Vec::from_iter(moves.map(|mv| self.board.move_name(mv))).join(" ")
            }
            ["gogui-rules_side_to_move"] => self.board.0.position().side.to_string().to_lowercase(),
            ["gogui-rules_captured_count"] => "0 0".into(),
            ["gogui-rules_final_result"] => match self.board.result() {
                None => "unknown".into(),
                Some(0) => "Draw".into(),
                Some(margin @ 1..) => format!("Black wins by {margin}"),
                Some(margin) => format!("White wins by {}", -margin),
            },
            ["genmove", colour] => self.generate(side(colour)?)?,
            _ => self.execute(words).map(|()| String::new())?,
        })
    }

    /// Runs a command whose response is empty.
    fn execute(&mut self, words: &[&str]) -> Result<()> {
        let turn = self.board.moves().len();
        match *words {
            ["play", colour, "pass"] if self.must_pass(side(colour)?) => self.passes.push(turn),
            ["play", colour, square] => {
                let has_turn = self.board.to_move() == Some(side(colour)?);
                let mv = self.board.parse_move(square);
                if !has_turn || mv.and_then(|mv| self.board.play(mv)).is_err() {
                    bail!("illegal move");
                }
            }
            ["undo"] if self.passes.last() == Some(&turn) => _ = self.passes.pop(),
            ["undo"] if turn > 0 => _ = self.board.undo(),
            ["undo"] => bail!("cannot undo"),
            ["boardsize", "8"] | ["clear_board"] => {
                (self.board, self.passes) = (Board::new(Game::OTHELLO), Vec::new())
            }
            ["boardsize", _] => bail!("unacceptable size"),
            ["set_game", "othello" | "reversi"] | ["komi", _] => {}
            ["set_game", _, ..] => bail!("unsupported game"),
            ["gogui-analyze_commands" | "quit"] => {}
            [command, ..] if COMMANDS.contains(&command) => bail!("syntax error"),
            _ => bail!("unknown command"),
        }
        Ok(())
    }

    fn generate(&mut self, side: Side) -> Result<String> {
        if self.must_pass(side) {
            self.passes.push(self.board.moves().len());
            return Ok("pass".into());
        }
        if self.board.to_move() != Some(side) {
            bail!("it is {}'s turn", side.other());
        }

        let mv = match self.player.choice(&self.board) {
            Err(error) if error.kind() == ErrorKind::Resigned => return Ok("resign".into()),
            choice => choice?.pick(self.rng.draw()),
        };
        self.board.play(mv)?;
        Ok(self.board.move_name(mv))
    }

    /// The board as GoGui reads it: with row 1 at the bottom, as in Go.
    fn diagram(&self) -> String {
        let (black, white) = self.board.0.position().discs(Side::Black);
        let cell = |square: u32| match (black >> square & 1, white >> square & 1) {
            (1, _) => 'X',
            (_, 1) => 'O',
            _ => '.',
        };
        let row = |row: u32| String::from_iter((8 * row..8 * row + 8).map(cell));
        Vec::from_iter((0..8).rev().map(row)).join("\n")
    }

    fn must_pass(&self, side: Side) -> bool {
        let history = self.board.0.history();
        self.board.to_move().is_none_or(|mover| mover != side && history.follows_pass())
    }
}

fn side(colour: &str) -> Result<Side> {
    match colour {
        "b" | "black" => Ok(Side::Black),
        "w" | "white" => Ok(Side::White),
        _ => bail!("syntax error"),
    }
}
