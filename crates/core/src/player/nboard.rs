//! Plays through an outside engine that speaks the protocol of NBoard.

use std::sync::Mutex;

use super::choice::Choice;
use super::evaluator::Evaluator;
use super::interface::Player;
use super::move_values::{MoveValues, Unit};
use super::process::{EngineCommand, EngineProcess, legal_move, locked};
use crate::error::{Error, Result, bail, excerpt};
use crate::game::{Diagram, Grid, History, Line, Move, Moves, Side};

/// With at most this many empty squares, a win/loss solve is repeated at full depth for the exact
/// margin. With more, that could take hours.
const MAX_RESOLVED_EMPTIES: usize = 22;
const FULL_DEPTH: usize = 60;

/// Runs one engine process for each concurrent game.
pub(super) struct NboardPlayer {
    program: EngineCommand,
    depth: usize,
    idle: Mutex<Vec<EngineProcess>>,
}

/// The answer to `go`.
struct Reply {
    mv: Move,
    /// All that follows `===`.
    text: String,
    /// Whether the engine solved only for win or loss. The value is then a bound, not a margin.
    is_bound: bool,
}

impl Reply {
    /// The second field of `MOVE/VALUE/TIME`. NTest leaves a value of 0 blank.
    fn value(&self) -> Result<f64> {
        let field = self.text.split(['/', ' ']).nth(1);
        let parse = |text: &str| if text.is_empty() { Some(0.0) } else { text.parse().ok() };
        match field.and_then(parse) {
            Some(value) if f64::is_finite(value) => Ok(value.clamp(-64.0, 64.0)),
            _ => bail!("it answered `{}`, which has a move and no value", excerpt(&self.text)),
        }
    }
}

/// What a position is worth to the side to move.
#[derive(Clone, Copy)]
struct Valuation {
    value: f64,
    is_bound: bool,
}

impl NboardPlayer {
    pub(super) fn new(program: EngineCommand, depth: usize) -> Self {
        Self { program, depth, idle: Mutex::default() }
    }

    fn start(&self) -> Result<EngineProcess> {
        let process = self.program.start()?;
        process.send("nboard 2");
        process.send(&format!("set depth {}", self.depth));
        // A draw is then worth 0, whatever its own settings say.
        process.send("set contempt 0");
        Ok(process)
    }

    fn ask(&self, history: History, depth: usize) -> Result<Reply> {
        let idle = locked(&self.idle).pop();
        let process = idle.map_or_else(|| self.start(), Ok)?;
        if depth != self.depth {
            process.send(&format!("set depth {depth}"));
        }

        // Any output before `pong` is about an earlier position.
        process.send(&format!("set game {}", ggf(history)));
        process.request("ping 1", |line| line.starts_with("pong").then_some(()))?;
        let mut is_bound = false;
        let text = process.request("go", |line| {
            // In `search LINE VALUE 0 DEPTH`, a depth such as `100%W` marks a win/loss solve.
            if let ["search", _, _, _, depth, ..] = Vec::from_iter(line.split_whitespace())[..] {
                is_bound = depth.ends_with("%W");
            }
            Some(line.strip_prefix("===")?.trim().to_owned())
        })?;

        let mv = legal_move(text.split(['/', ' ']).next().unwrap_or_default(), history)?;
        if depth != self.depth {
            process.send(&format!("set depth {}", self.depth));
        }
        locked(&self.idle).push(process);
        Ok(Reply { mv, text, is_bound })
    }

    fn evaluate(&self, history: History) -> Result<Valuation> {
        // Engines play a forced move without searching, so evaluate the position after it.
        let legal = history.position().legal;
        if let Some(forced) = legal.first().filter(|_| legal.len() == 1) {
            return self.move_value(&mut history.into(), forced);
        }

        let empties = Diagram::from(history.position()).empties();
        let search = || {
            let mut reply = self.ask(history, self.depth)?;
            if reply.is_bound && empties <= MAX_RESOLVED_EMPTIES {
                reply = self.ask(history, FULL_DEPTH)?;
            }
            Ok(Valuation { value: reply.value()?, is_bound: reply.is_bound })
        };
        search().map_err(|error| self.program.engine_error(error, history))
    }

    /// The value of `mv` for the side that plays it.
    fn move_value(&self, line: &mut Line, mv: Move) -> Result<Valuation> {
        let mover = line.position().side.sign();
        line.with_move(mv, |line| match line.history().result() {
            Some(result) => Ok(Valuation { value: (mover * result).into(), is_bound: false }),
            None => {
                let next = self.evaluate(line.history())?;
                let sign = mover * line.position().side.sign();
                Ok(Valuation { value: f64::from(sign) * next.value, ..next })
            }
        })
    }
}

impl Player for NboardPlayer {
    fn choose(&self, history: History, allowed: Moves) -> Result<Choice> {
        let reply = self.ask(history, self.depth);
        let reply = reply.map_err(|error| self.program.engine_error(error, history))?;
        Ok(Choice::of_engine(reply.mv, allowed))
    }

    fn move_values(&self, history: History) -> Result<MoveValues> {
        let (legal, mut line) = (history.position().legal, Line::from(history));
        let valuations: Vec<_> =
            legal.iter().map(|mv| self.move_value(&mut line, mv)).collect::<Result<_>>()?;

        let values = valuations.iter().map(|valuation| valuation.value);
        Ok(if valuations.iter().any(|valuation| valuation.is_bound) {
            MoveValues::new(Unit::Result, legal, values.map(|value| value.round().clamp(-1.0, 1.0)))
        } else {
            MoveValues::new(Unit::Discs, legal, values)
        })
    }
}

impl Evaluator for NboardPlayer {
    fn value(&self, history: History) -> Result<f64> {
        let Valuation { value, is_bound } = self.evaluate(history)?;
        if is_bound {
            let error = Error::new("it solves only for win or loss, so its number is no margin");
            return Err(self.program.engine_error(error.help("give it a lower `depth`"), history));
        }
        Ok(value)
    }

    fn scale(&self) -> Option<f64> {
        Some(1.0)
    }

    fn unit(&self, _: History) -> Unit {
        Unit::Discs
    }
}

/// The game so far in GGF, with explicit passes.
fn ggf(history: History) -> String {
    let first = &history.positions[0];
    let cells = Diagram::by_colour(first).marks(Grid::OTHELLO).replace('X', "*");
    let to_move = if first.side == Side::Black { '*' } else { 'O' };

    let mut text = format!("(;GM[Othello]PB[b]PW[w]RE[?]TI[15:00]TY[8]BO[8 {cells} {to_move}]");
    let letter = |side| if side == Side::Black { 'B' } else { 'W' };
    for (turn, &mv) in history.moves.iter().enumerate() {
        let side = history.positions[turn].side;
        text += &format!("{}[{}]", letter(side), history.rules.move_name(mv).to_uppercase());
        if history.at(turn + 1).follows_pass() {
            text += &format!("{}[PA]", letter(side.other()));
        }
    }
    text + ";)"
}
