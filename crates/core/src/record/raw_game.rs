//! A game as parsed from a file, and the replay that validates it.

use super::game_record::{GameRecord, TaggedGame};
use super::tags::TagNumbers;
use crate::error::{Result, bail};
use crate::game::{Grid, Line, Move, Rules, Side};

/// The symmetry that swaps left and right.
pub(super) const MIRROR: usize = 1;

/// A game as a file has it, not yet checked.
#[derive(Debug, Default)]
pub struct RawGame {
    /// `None` is a pass.
    pub plies: Vec<Option<Move>>,
    /// Who made each move, where the format says so.
    pub sides: Vec<Side>,
    pub stated_result: Option<i8>,
    /// Whether the file has something where a result would be. It may not have been understood.
    pub has_result: bool,
    /// Whether its file has only the results 0 and 1, of which 0 may be a draw or a loss.
    pub is_result_ambiguous: bool,
    pub tags: Vec<(String, String)>,
}

impl RawGame {
    pub(super) fn moves(&self) -> impl Iterator<Item = Move> {
        self.plies.iter().flatten().copied()
    }

    /// How many of its moves are legal before one is not.
    pub(super) fn legal_prefix(&self) -> usize {
        let mut line = Line::new(Rules::Othello);
        self.moves().take_while(|&mv| line.try_push(mv).is_ok()).count()
    }

    /// Whether the first four moves, or all of fewer, are legal. That seldom happens by chance.
    pub(super) fn has_legal_opening(&self) -> bool {
        self.legal_prefix() >= self.moves().count().clamp(1, 4)
    }

    pub(super) fn mirrored(mut self) -> Self {
        self.plies.iter_mut().flatten().for_each(|mv| *mv = Grid::OTHELLO.transform(*mv, MIRROR));
        self
    }

    /// Adds a tag, unless its value is empty.
    pub(super) fn add_tag(&mut self, tag: &str, value: &str) {
        if !value.is_empty() {
            self.tags.push((tag.to_owned(), value.to_owned()));
        }
    }

    pub(super) fn validate(self) -> Result<TaggedGame> {
        let is_anti = |(tag, value): &(String, String)| {
            tag.eq_ignore_ascii_case("Variant") && value.to_lowercase().contains("anti")
        };
        if self.tags.iter().any(is_anti) {
            bail!("it is tagged as anti-Othello, in which the aim is to lose");
        }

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

        let mut record = GameRecord::from(line.history());
        if record.moves.is_empty() {
            bail!("it has no moves");
        }

        record.result = record.result.or(self.stated_result.filter(|_| !self.is_result_ambiguous));
        record.numbers = TagNumbers::of(&self.tags).boxed();
        Ok(TaggedGame { record, tags: self.tags })
    }
}
