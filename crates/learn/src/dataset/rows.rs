//! Dense rows in memory. Few of them differ, so each distinct one is held once, as a *case*.

use std::cell::OnceCell;
use std::ops::Range;

use fliplab_core::error::Result;
use fliplab_core::feature::{Answer, Dropped, Encoder, Label, Target, Ties};
use fliplab_core::game::{Move, Moves};
use fliplab_core::progress::Progress;
use fliplab_core::rng;
use polars::prelude::{DataFrame, Int8Type, UInt32Type, UInt64Type};
use rayon::prelude::*;

use super::example::{Example, ExampleRows};
use super::extract::WHOLE_GAME;
use super::interner::Interner;
use super::matrix::Matrix;
use super::part::{self, GAMES_PER_PART};
use super::positions::Positions;

#[derive(Default)]
pub(super) struct StoredRows {
    /// The feature values of each case.
    pub(super) values: Matrix,
    /// The [label](Answer::label) of each case.
    pub(super) labels: Vec<f64>,
    /// The case of each row.
    pub(super) cases: Vec<u32>,
    turns: Vec<u8>,
    /// The teacher's ties for each row. Empty without a teacher.
    ties: Vec<u64>,
    shape: LabelShape,
    /// Where the rows of each game begin, and where the last end.
    starts: Vec<usize>,
    /// The decisions that gave no row.
    pub(super) dropped: Dropped,
}

/// The kind of answer that the rows have, with any data that it needs for each row.
#[derive(Default)]
enum LabelShape {
    #[default]
    Class,
    /// The legal moves.
    Square(Vec<Moves>),
    /// The move that the row stands for.
    Choice(Vec<Move>),
    Number,
}

impl StoredRows {
    /// The rows of a table, each of which counts as a game of its own.
    pub(super) fn of_table(
        Interner { values, labels, .. }: Interner,
        cases: Vec<u32>,
        target: &Target,
        dropped: Dropped,
    ) -> Self {
        let shape = if *target == Target::Number { LabelShape::Number } else { LabelShape::Class };
        let (turns, starts) = (vec![0; cases.len()], (0..=cases.len()).collect());
        Self { values, labels, cases, turns, ties: Vec::new(), shape, starts, dropped }
    }

    /// The rows of positions, each of which gives one row or none.
    pub(super) fn of_positions(positions: &Positions, progress: &Progress) -> Result<Self> {
        let mut rows = Self { shape: LabelShape::Number, ..Self::default() };
        let (mut interner, count) = (Interner::default(), positions.all.len());
        rows.dropped = positions.walk(0..count, WHOLE_GAME, |example| {
            rows.starts.resize(example.game + 1, rows.cases.len());
            rows.cases.push(interner.intern(example.row(0).values, example.answer.label(0)));
            rows.turns.push(example.turn as u8);
            progress.check()
        })?;

        rows.starts.resize(count + 1, rows.cases.len());
        Ok(Self { values: interner.values, labels: interner.labels, ..rows })
    }

    /// The rows of `games` games. `read` returns the part with a given index.
    pub(super) fn of_parts(
        encoder: &Encoder,
        games: usize,
        read: impl Fn(usize) -> Result<(DataFrame, Dropped)> + Sync,
    ) -> Result<Self> {
        let shape = match encoder.target() {
            Target::Class(_) if encoder.label == Label::Square => LabelShape::Square(Vec::new()),
            Target::Class(_) => LabelShape::Class,
            Target::Choice => LabelShape::Choice(Vec::new()),
            Target::Number => LabelShape::Number,
        };
        let (mut rows, mut interner) = (Self { shape, ..Self::default() }, Interner::default());

        // Each thread holds one part at a time, which bounds the memory.
        let indices: Vec<usize> = (0..games.div_ceil(GAMES_PER_PART)).collect();
        for batch in indices.chunks(rayon::current_num_threads()) {
            let number = |&index: &usize| {
                let (part, dropped) = read(index)?;
                Ok((number_cases(&part, encoder)?, part, dropped))
            };
            let parts: Vec<_> = batch.par_iter().map(number).collect::<Result<_>>()?;
            for ((distinct, cases), part, dropped) in parts {
                let renumbered = interner.merge(distinct);
                rows.add(&part, cases.into_iter().map(|case| renumbered[case as usize]))?;
                rows.dropped.merge(&dropped);
            }
        }

        rows.starts.resize(games + 1, rows.cases.len());
        (rows.values, rows.labels) = (interner.values, interner.labels);
        Ok(rows)
    }

    fn add(&mut self, part: &DataFrame, cases: impl Iterator<Item = u32>) -> Result<()> {
        for (row, &game) in (self.cases.len()..).zip(part::values::<UInt32Type>(part, "game")?) {
            self.starts.resize(self.starts.len().max(game as usize + 1), row);
        }
        self.cases.extend(cases);
        self.turns.extend(part::values::<Int8Type>(part, "turn")?.iter().map(|&turn| turn as u8));
        self.ties.extend(part::values::<UInt64Type>(part, part::TIES).unwrap_or_default());

        match &mut self.shape {
            LabelShape::Square(legal) => {
                legal.extend(part::values::<UInt64Type>(part, "legal")?.iter().copied().map(Moves));
            }
            LabelShape::Choice(moves) => {
                let squares = part::values::<Int8Type>(part, "square")?;
                moves.extend(squares.iter().map(|&square| Move::new(square as u8)));
            }
            LabelShape::Class | LabelShape::Number => {}
        }
        Ok(())
    }

    /// A hash of a row's values and label.
    pub(super) fn fingerprint(&self, row: usize) -> u64 {
        let case = self.cases[row] as usize;
        let values = self.values.row(case).into_iter().chain([self.labels[case]]);
        values.fold(0, |hash, value| rng::mix(hash ^ value.to_bits()))
    }

    /// Passes each decision within `turns` of one game to `visit`.
    #[inline]
    pub(super) fn walk(
        &self,
        game: usize,
        turns: &Range<usize>,
        visit: &mut impl FnMut(&Example) -> Result<()>,
    ) -> Result<()> {
        let (mut start, mut nth) = (self.starts[game], 0);

        // The rows of one decision are those of one turn.
        for same in self.turns[start..self.starts[game + 1]].chunk_by(u8::eq) {
            let (rows, turn) = (start..start + same.len(), usize::from(same[0]));
            start = rows.end;
            if turns.contains(&turn) {
                let (values, cases) = (&self.values, &self.cases[rows.clone()]);
                let storage = ExampleRows::Cases { values, cases, floats: OnceCell::new() };
                let ties = Ties(self.ties.get(rows.start).copied().unwrap_or(0));
                visit(&Example { game, nth, turn, answer: self.answer(rows), ties, storage })?;
                nth += 1;
            }
        }
        Ok(())
    }

    #[inline]
    fn answer(&self, rows: Range<usize>) -> Answer {
        let label = |row: usize| self.labels[self.cases[row] as usize];
        match &self.shape {
            LabelShape::Class => Answer::Class { class: label(rows.start) as usize, legal: None },
            LabelShape::Square(legal) => {
                Answer::Class { class: label(rows.start) as usize, legal: Some(legal[rows.start]) }
            }
            LabelShape::Choice(moves) => Answer::Choice {
                played: rows.clone().position(|row| label(row) == 1.0).unwrap_or(0),
                among: moves[rows].iter().copied().collect(),
            },
            LabelShape::Number => Answer::Number(label(rows.start)),
        }
    }
}

/// The cases of one part, and the case of each of its rows.
fn number_cases(part: &DataFrame, encoder: &Encoder) -> Result<(Interner, Vec<u32>)> {
    let columns = encoder.columns.iter().map(|(name, _)| part::getter(part, name));
    let columns: Vec<_> = columns.collect::<Result<_>>()?;
    let label = part::getter(part, encoder.label.name())?;

    let (mut interner, mut values) = (Interner::default(), vec![0.0; columns.len()]);
    let case = |row| {
        values.iter_mut().zip(&columns).for_each(|(value, column)| *value = column(row));
        interner.intern(&values, label(row))
    };
    let cases = (0..part.height()).map(case).collect();
    Ok((interner, cases))
}
