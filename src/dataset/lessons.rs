//! A teacher's moves in a set of games. They are stored as rows without features, so that a learner
//! that replays the games in each epoch never has the teacher think again.

use polars::prelude::{DataFrame, Int8Type, UInt32Type};
use smallvec::SmallVec;

use super::part;
use crate::error::Result;
use crate::feature::Label;
use crate::game::othello::Ranking;
use crate::game::{History, Move};

/// Stands for a turn that gave no row.
const NONE: i8 = -1;

pub(super) struct Lessons {
    label: Label,
    /// For each game and turn, the rank or the square of the teacher's move.
    classes: Vec<SmallVec<[i8; 64]>>,
}

impl Lessons {
    /// From the `parts` of the rows that so many games gave for `label`.
    pub(super) fn new(
        label: Label,
        games: usize,
        parts: impl Iterator<Item = Result<DataFrame>>,
    ) -> Result<Self> {
        let mut classes = vec![SmallVec::new(); games];
        for rows in parts {
            let rows = rows?;
            let numbers = part::values::<UInt32Type>(&rows, "game")?;
            let turns = part::values::<Int8Type>(&rows, "turn")?;
            let labels = part::values::<Int8Type>(&rows, label.name())?;

            for ((&game, &turn), &class) in numbers.iter().zip(turns).zip(labels) {
                classes[game as usize].resize(turn as usize, NONE);
                classes[game as usize].push(class);
            }
        }
        Ok(Self { label, classes })
    }

    /// The teacher's move at the end of `history`, which is a part of that game.
    pub(super) fn taught(&self, game: usize, history: History) -> Option<Move> {
        let class = u8::try_from(*self.classes[game].get(history.turn())?).ok()?;
        match self.label {
            Label::Rank => Ranking::of(history.position()).iter().nth(class.into()),
            _ => Some(Move(class)),
        }
    }
}
