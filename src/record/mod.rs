//! A game record, and the file formats that hold Othello games.

mod census;
mod csv;
mod format;
mod ggf;
mod journal;
mod osero;
mod pgn;
mod reader;
mod result;
#[cfg(test)]
mod tests;
mod transcript;
mod wthor;

use smallvec::SmallVec;

pub(crate) use census::{Census, Contents};
pub(crate) use format::{Format, Writer};
pub(crate) use journal::Journal;
pub(crate) use reader::{Draft, Entry, Reader, Skipped, read_small_games};

use crate::game::{History, Line, Move, Rules};
use crate::rng::mix;

/// Every format, in the order in which they are tried on a file; the last takes whatever is left.
pub(crate) const FORMATS: [Format; 6] =
    [wthor::FORMAT, ggf::FORMAT, pgn::FORMAT, osero::FORMAT, csv::FORMAT, transcript::FORMAT];

/// The legal moves of a game, without passes.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Record {
    pub(crate) moves: SmallVec<[Move; 64]>,
    /// Black's margin. An unfinished game has the one that its file states, if any.
    pub(crate) result: Option<i8>,
}

impl From<History<'_>> for Record {
    fn from(history: History) -> Self {
        Self { moves: history.moves.into(), result: history.result() }
    }
}

impl Record {
    /// Whether an Othello game was played to its end.
    fn is_finished(&self) -> bool {
        self.moves.len() == 60 || Line::replay(Rules::Othello, &self.moves).is_ok_and(|line| line.position().is_over())
    }

    /// The symmetry that turns the game into the least of its images.
    pub(crate) fn upright(&self, rules: Rules) -> usize {
        let Some(grid) = rules.grid() else { return 0 };
        let image = |symmetry| self.moves.iter().map(move |&mv| grid.turn(mv, symmetry));
        (0..8).min_by(|&a, &b| image(a).cmp(image(b))).unwrap_or(0)
    }

    /// A hash that games share when they are equal under symmetry.
    pub(crate) fn signature(&self, rules: Rules) -> u64 {
        let (grid, symmetry) = (rules.grid(), self.upright(rules));
        let upright = |&mv: &Move| u64::from(grid.map_or(mv, |grid| grid.turn(mv, symmetry)).0) + 1;
        self.moves.chunks(8).fold(0, |hash, moves| mix(hash ^ moves.iter().fold(0, |word, mv| word << 8 | upright(mv))))
    }
}
