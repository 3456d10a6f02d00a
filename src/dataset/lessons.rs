//! A teacher's moves in a set of games. They are stored as rows without features, so that a learner
//! that replays the games in each epoch never has the teacher think again.

use polars::prelude::{DataFrame, Int8Type, UInt32Type, UInt64Type};

use super::part;
use crate::error::Result;
use crate::feature::Label;
use crate::game::othello::Ranking;
use crate::game::{History, Moves};

pub(super) struct Lessons {
    label: Label,
    /// For each game and turn, the ranks or the squares of the teacher's best moves, as bits. A
    /// turn that gave no row has none.
    best: Vec<Vec<u64>>,
}

impl Lessons {
    /// From the `parts` of the rows that so many games gave for `label`.
    pub(super) fn new(
        label: Label,
        games: usize,
        parts: impl Iterator<Item = Result<DataFrame>>,
    ) -> Result<Self> {
        let mut best = vec![Vec::new(); games];
        for rows in parts {
            let rows = rows?;
            let numbers = part::values::<UInt32Type>(&rows, "game")?;
            let turns = part::values::<Int8Type>(&rows, "turn")?;
            let ties = part::values::<UInt64Type>(&rows, part::TIES)?;

            for ((&game, &turn), &ties) in numbers.iter().zip(turns).zip(ties) {
                best[game as usize].resize(turn as usize, 0);
                best[game as usize].push(ties);
            }
        }
        Ok(Self { label, best })
    }

    /// The teacher's best moves at the end of `history`, which is a part of that game.
    pub(super) fn taught(&self, game: usize, history: History) -> Moves {
        let bits = self.best[game].get(history.turn()).copied().unwrap_or(0);
        if self.label != Label::Rank {
            return Moves(bits);
        }

        let ranked = Ranking::of(history.position());
        if bits == 0 {
            // The moves were too few, or the teacher's was no candidate. So it is with the last.
            return ranked.iter().last().into_iter().collect();
        }
        (0..)
            .zip(ranked.iter())
            .filter(|(rank, _)| bits >> rank & 1 == 1)
            .map(|(_, mv)| mv)
            .collect()
    }
}
