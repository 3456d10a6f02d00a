//! A game on its way from a file, and the replay that checks it.

use super::entry::{Entry, Record};
use crate::error::{Result, bail};
use crate::game::{Line, Move, Rules, Side};

/// A game as a file has it, not yet checked.
#[derive(Debug, Default)]
pub(crate) struct Draft {
    /// `None` is a pass.
    pub(crate) plies: Vec<Option<Move>>,
    /// Who made each move, where the format says so.
    pub(crate) sides: Vec<Side>,
    pub(crate) stated: Option<i8>,
    /// Whether the file has something where a result would be. It may not have been understood.
    pub(crate) has_result: bool,
    pub(crate) tags: Vec<(String, String)>,
}

impl Draft {
    pub(super) fn check(self) -> Result<Entry> {
        let mut line = Line::new(Rules::Othello);
        let mut passed = false;
        for ply in self.plies {
            let (history, number) = (line.history(), line.history().turn() + 1);
            let side = history.position().side;
            match ply {
                None if history.position().is_over() || history.follows_pass() && !passed => {}
                None => bail!("at move {number}, {side} passes with a move to make"),
                Some(_) if self.sides.get(number - 1) == Some(&side.other()) => {
                    bail!("move {number} is given to {}, but {side} is to move", side.other())
                }
                Some(mv) => line.try_push(mv)?,
            }
            passed = ply.is_none();
        }

        let record = Record::from(line.history());
        if record.moves.is_empty() {
            bail!("it has no moves");
        }

        Ok(Entry {
            record: Record { result: record.result.or(self.stated), ..record },
            tags: self.tags,
        })
    }
}
