//! Plays through an outside engine that speaks the protocol of NBoard.

use std::sync::Mutex;

use super::choice::{Choice, Evaluator, Player};
use super::opinion::{Opinion, Unit};
use super::process::{Process, Program, legal_move, locked};
use crate::error::{Error, Result, excerpt};
use crate::game::{Diagram, Grid, History, Line, Move, Moves, Side};

/// Starts as many copies of an engine as there are games at once.
pub(super) struct Nboard {
    program: Program,
    depth: usize,
    idle: Mutex<Vec<Process>>,
}

impl Nboard {
    pub(super) fn new(program: Program, depth: usize) -> Self {
        Self { program, depth, idle: Mutex::default() }
    }

    fn start(&self) -> Result<Process> {
        let process = self.program.start()?;
        process.tell("nboard 2");
        process.tell(&format!("set depth {}", self.depth));
        Ok(process)
    }

    /// Its move, and the rest of its answer.
    fn ask(&self, history: History) -> Result<(Move, String)> {
        let idle = locked(&self.idle).pop();
        let process = idle.map_or_else(|| self.start(), Ok)?;

        // Whatever it says before `pong` is about an earlier position.
        process.tell(&format!("set game {}", ggf(history)));
        process.ask("ping 1", |line| line.starts_with("pong").then_some(()))?;
        let reply = process.ask("go", |line| Some(line.strip_prefix("===")?.trim().to_owned()))?;

        let (name, rest) = reply.split_once(['/', ' ']).unwrap_or((&reply, ""));
        let mv = legal_move(name, history)?;
        locked(&self.idle).push(process);
        Ok((mv, rest.to_owned()))
    }

    /// The value of `mv` for the side that plays it.
    fn after(&self, line: &mut Line, mv: Move) -> Result<f64> {
        let mover = line.position().side.sign();
        line.trying(mv, |line| match line.history().result() {
            Some(result) => Ok((mover * result).into()),
            None => {
                Ok(f64::from(mover * line.position().side.sign()) * self.value(line.history())?)
            }
        })
    }
}

impl Player for Nboard {
    fn choose(&self, history: History, allowed: Moves) -> Result<Choice> {
        let (mv, _) = self.ask(history).map_err(|error| self.program.blamed(error, history))?;
        Ok(Choice::wanting(mv, allowed))
    }

    fn opinion(&self, history: History) -> Result<Opinion> {
        let (legal, mut line) = (history.position().legal, Line::from(history));
        let values = legal.iter().map(|mv| self.after(&mut line, mv));
        Ok(Opinion::new(Unit::Discs, legal, values.collect::<Result<Vec<_>>>()?))
    }
}

impl Evaluator for Nboard {
    fn value(&self, history: History) -> Result<f64> {
        // An engine makes a forced move without a thought.
        let legal = history.position().legal;
        if let Some(forced) = legal.first().filter(|_| legal.len() == 1) {
            return self.after(&mut history.into(), forced);
        }

        let value = self.ask(history).and_then(|(_, rest)| {
            let value = rest.split(['/', ' ']).next().and_then(|text| text.parse::<f64>().ok());
            value.filter(|value| value.is_finite()).ok_or_else(|| {
                Error::new(format!("after its move came `{}`, and no value", excerpt(&rest)))
            })
        });
        Ok(value.map_err(|error| self.program.blamed(error, history))?.clamp(-64.0, 64.0))
    }

    fn scale(&self) -> Option<f64> {
        Some(1.0)
    }

    fn unit(&self, _: History) -> Unit {
        Unit::Discs
    }
}

/// The game so far, with its passes.
fn ggf(history: History) -> String {
    let first = &history.positions[0];
    let cells = Diagram::by_colour(first).cells(Grid::OTHELLO).replace('X', "*");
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
