//! Plays through an outside engine that speaks the Go Text Protocol.

use std::sync::Mutex;

use super::choice::Choice;
use super::interface::Player;
use super::process::{EngineCommand, EngineProcess, legal_move, locked};
use crate::error::{Error, ErrorKind, Result, bail, excerpt};
use crate::game::{History, Move, Moves};

/// Runs one engine process for each concurrent game.
pub(super) struct GtpPlayer {
    program: EngineCommand,
    idle: Mutex<Vec<GtpSession>>,
}

impl GtpPlayer {
    pub(super) fn new(program: EngineCommand) -> Self {
        Self { program, idle: Mutex::default() }
    }

    /// Takes the idle session that needs the fewest moves to reach `history`.
    fn take_idle(&self, history: History) -> Option<GtpSession> {
        let mut idle = locked(&self.idle);
        let known = |engine: &GtpSession| {
            history.moves.starts_with(&engine.moves).then_some(engine.moves.len())
        };
        let nearest = (0..idle.len()).max_by_key(|&i| known(&idle[i]))?;
        Some(idle.swap_remove(nearest))
    }

    /// The engine's move, or `None` if it resigns.
    fn ask(&self, history: History) -> Result<Option<Move>> {
        let mut engine =
            self.take_idle(history).map_or_else(|| GtpSession::start(&self.program), Ok)?;
        let mv = engine.next_move(history)?;
        locked(&self.idle).push(engine);
        Ok(mv)
    }
}

impl Player for GtpPlayer {
    fn choose(&self, history: History, allowed: Moves) -> Result<Choice> {
        history.ensure_from_start("an engine that speaks GTP")?;
        let blame = |error| self.program.engine_error(error, history);
        let resigned = || blame(Error::new("it resigned")).with_kind(ErrorKind::Resigned);
        let mv = self.ask(history).map_err(blame)?.ok_or_else(resigned)?;
        Ok(Choice::of_engine(mv, allowed))
    }
}

struct GtpSession {
    process: EngineProcess,
    /// The game on the engine's board.
    moves: Vec<Move>,
}

impl GtpSession {
    fn start(program: &EngineCommand) -> Result<Self> {
        let engine = Self { process: program.start()?, moves: Vec::new() };
        engine.send("boardsize 8")?;
        engine.send("clear_board")?;
        Ok(engine)
    }

    fn next_move(&mut self, history: History) -> Result<Option<Move>> {
        if !history.moves.starts_with(&self.moves) {
            self.send("clear_board")?;
            self.moves.clear();
        }

        let colour = |turn: usize| history.positions[turn].side.to_string().to_lowercase();
        // Passes are left out: engines infer them, and some reject an explicit pass.
        for turn in self.moves.len()..history.turn() {
            let name = history.rules.move_name(history.moves[turn]);
            self.send(&format!("play {} {name}", colour(turn)))?;
        }

        let reply = self.send(&format!("genmove {}", colour(history.turn())))?;
        self.moves = history.moves.to_vec();
        if reply.eq_ignore_ascii_case("resign") {
            return Ok(None);
        }

        let mv = legal_move(&reply, history)?;
        self.moves.push(mv);
        Ok(Some(mv))
    }

    /// Returns the first line of the reply.
    fn send(&self, command: &str) -> Result<String> {
        let is_reply = |line: &str| line.starts_with(['=', '?']).then(|| line.to_owned());
        let reply = self.process.request(command, is_reply)?;

        let text = reply[1..].trim();
        if reply.starts_with('?') {
            bail!("it refused `{command}`: {}", excerpt(text));
        }
        Ok(text.to_owned())
    }
}
