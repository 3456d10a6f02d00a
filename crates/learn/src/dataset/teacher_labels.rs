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
    games: Vec<GameLabels>,
    /// Whether a decision without a label is one that gives no row. Otherwise it is still to be
    /// asked.
    is_complete: bool,
}

#[derive(Clone, Default)]
struct GameLabels {
    /// A bit for each turn that has a label.
    turns: u128,
    /// For each turn: the bits of a value, or a bit set of the best moves' ranks or squares.
    by_turn: Vec<u64>,
}

impl GameLabels {
    fn set(&mut self, turn: usize, bits: u64) {
        self.by_turn.resize(self.by_turn.len().max(turn + 1), 0);
        self.by_turn[turn] = bits;
        self.turns |= 1 << turn;
    }
}

impl TeacherLabels {
    /// Reads the `parts` of the rows that `games` gave for `label`.
    pub(super) fn new(
        label: Label,
        games: Range<usize>,
        parts: impl IntoIterator<Item = Result<DataFrame>>,
    ) -> Result<Self> {
        let mut labels = Self { is_complete: true, ..Self::partial(label, games.clone()) };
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
                labels.games[game as usize - games.start].set(turn as usize, answer);
            }
        }
        Ok(labels)
    }

    /// No labels so far, for `games`.
    pub(super) fn partial(label: Label, games: Range<usize>) -> Self {
        let (first_game, games) = (games.start, vec![GameLabels::default(); games.len()]);
        Self { label, first_game, games, is_complete: false }
    }

    /// Gives a `game` the labels that the same game has in `other`, under its `number` there.
    pub(super) fn add(&mut self, game: usize, other: &Self, number: usize) {
        let GameLabels { turns, by_turn } = &other.games[number - other.first_game];
        for (turn, &bits) in by_turn.iter().enumerate().filter(|(turn, _)| turns >> turn & 1 == 1) {
            self.games[game - self.first_game].set(turn, bits);
        }
    }

    /// Whether the teacher need not be asked at the end of `history`.
    pub(super) fn knows(&self, game: usize, history: History) -> bool {
        self.is_complete || self.games[game - self.first_game].turns >> history.turn() & 1 == 1
    }

    fn bits(&self, game: usize, history: History) -> u64 {
        self.games[game - self.first_game].by_turn.get(history.turn()).copied().unwrap_or(0)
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
