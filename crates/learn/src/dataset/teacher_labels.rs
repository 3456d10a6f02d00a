//! A teacher's labels for a set of games. They are stored as rows without features, so that other
//! features and later epochs need no new search.

use std::ops::Range;

use fliplab_core::error::Result;
use fliplab_core::feature::Label;
use fliplab_core::game::othello::FlipRanking;
use fliplab_core::game::{History, Moves};
use polars::prelude::{DataFrame, Float64Type, Int8Type, UInt32Type, UInt64Type};

use super::part;

pub(super) struct TeacherLabels {
    label: Label,
    first_game: usize,
    /// For each game and turn: the bits of a value, or a bit set of the best moves' ranks or
    /// squares. A turn that gave no row has 0.
    by_turn: Vec<Vec<u64>>,
}

impl TeacherLabels {
    /// Reads the `parts` of the rows that `games` gave for `label`.
    pub(super) fn new(
        label: Label,
        games: Range<usize>,
        parts: impl IntoIterator<Item = Result<DataFrame>>,
    ) -> Result<Self> {
        let mut by_turn = vec![Vec::new(); games.len()];
        for rows in parts {
            let rows = rows?;
            let numbers = part::values::<UInt32Type>(&rows, "game")?;
            let turns = part::values::<Int8Type>(&rows, "turn")?;
            let answers = if label == Label::Value {
                let values = part::values::<Float64Type>(&rows, label.name())?;
                values.iter().map(|value| value.to_bits()).collect()
            } else {
                part::values::<UInt64Type>(&rows, part::TIES)?.to_vec()
            };

            for ((&game, &turn), answer) in numbers.iter().zip(turns).zip(answers) {
                let of_game = &mut by_turn[game as usize - games.start];
                of_game.resize(turn as usize, 0);
                of_game.push(answer);
            }
        }
        Ok(Self { label, first_game: games.start, by_turn })
    }

    fn bits(&self, game: usize, history: History) -> u64 {
        self.by_turn[game - self.first_game].get(history.turn()).copied().unwrap_or(0)
    }

    /// The teacher's value at the end of `history`, which is a prefix of game number `game`.
    pub(super) fn value(&self, game: usize, history: History) -> f64 {
        f64::from_bits(self.bits(game, history))
    }

    /// The teacher's best moves at the end of `history`.
    pub(super) fn best(&self, game: usize, history: History) -> Moves {
        let bits = self.bits(game, history);
        if self.label != Label::Rank {
            return Moves(bits);
        }

        let ranked = FlipRanking::of(history.position());
        if bits == 0 {
            // There were too few moves, or the teacher's move was not a candidate. The last-ranked
            // move is dropped for the same reason.
            return ranked.iter().last().into_iter().collect();
        }
        let best = (0..).zip(ranked.iter()).filter(|(rank, _)| bits >> rank & 1 == 1);
        best.map(|(_, mv)| mv).collect()
    }
}
