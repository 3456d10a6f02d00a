//! Dense rows in memory. Few of them differ, so each distinct one is held once, as a *case*.

use std::ops::Range;

use indexmap::IndexSet;
use ndarray::Array2;

use super::frame::{Column, Frame};
use crate::error::Result;
use crate::feature::{Answer, Label, Question};
use crate::game::{Move, Moves};

/// Numbers distinct lists of values in the order that they first come.
#[derive(Default)]
pub(crate) struct Interner {
    seen: IndexSet<Box<[u64]>, foldhash::fast::FixedState>,
    key: Vec<u64>,
}

impl Interner {
    pub(crate) fn number(&mut self, values: impl IntoIterator<Item = f64>) -> u32 {
        self.key.clear();
        self.key.extend(values.into_iter().map(f64::to_bits));
        let known = self.seen.get_index_of(self.key.as_slice());
        known.unwrap_or_else(|| self.seen.insert_full(self.key.as_slice().into()).0) as u32
    }

    pub(crate) fn len(&self) -> usize {
        self.seen.len()
    }

    pub(crate) fn get(&self, number: usize) -> impl Iterator<Item = f64> {
        self.seen[number].iter().map(|&bits| f64::from_bits(bits))
    }

    /// The first `width` values of each list.
    pub(crate) fn matrix(&self, width: usize) -> Array2<f64> {
        Array2::from_shape_fn((self.len(), width), |(list, at)| f64::from_bits(self.seen[list][at]))
    }

    /// The cases of lists that are `width` values and then a class.
    pub(crate) fn cases(&self, width: usize) -> (Array2<f64>, Vec<usize>) {
        (self.matrix(width), self.seen.iter().map(|list| f64::from_bits(list[width]) as usize).collect())
    }
}

#[derive(Default)]
pub(crate) struct Rows {
    /// The feature values of each case.
    pub(crate) values: Array2<f64>,
    /// The class of each case.
    pub(crate) classes: Vec<usize>,
    /// The case of each row.
    cases: Vec<u32>,
    turns: Vec<u8>,
    /// For the `square` label, each row's legal moves.
    legal: Vec<u64>,
    /// For the `move` label, each row's move.
    moves: Vec<Move>,
    /// Where the rows of each game begin, and where the last end.
    starts: Vec<usize>,
}

/// Gathers the rows of games, part by part.
pub(super) struct Gathering<'a> {
    question: &'a Question,
    interner: Interner,
    rows: Rows,
}

/// One part's rows, numbered among themselves, so that parts can be read side by side.
pub(super) struct Numbered {
    frame: Frame,
    interner: Interner,
    cases: Vec<u32>,
}

impl Numbered {
    pub(super) fn new(frame: Frame, question: &Question) -> Result<Self> {
        let names = question.columns.iter().map(|(name, _)| name.as_str()).chain([question.label.name()]);
        let columns: Vec<&Column> = names.map(|name| frame.column(name)).collect::<Result<_>>()?;
        let mut interner = Interner::default();
        let cases =
            (0..frame.height()).map(|row| interner.number(columns.iter().map(|column| column.number(row)))).collect();
        Ok(Self { frame, interner, cases })
    }

    /// The numbers of rows and of cases.
    pub(super) fn counts(&self) -> (usize, usize) {
        (self.cases.len(), self.interner.len())
    }
}

impl<'a> Gathering<'a> {
    pub(super) fn new(question: &'a Question) -> Self {
        Self { question, interner: Interner::default(), rows: Rows::default() }
    }

    pub(super) fn add(&mut self, Numbered { frame, interner, cases }: Numbered) {
        let rows = &mut self.rows;
        for (name, column) in &frame.0 {
            match (name.as_str(), column) {
                ("game", Column::UInt32(games)) => {
                    for (row, &game) in (rows.cases.len()..).zip(games) {
                        rows.starts.resize(rows.starts.len().max(game as usize + 1), row);
                    }
                }
                ("turn", Column::Int8(turns)) => rows.turns.extend(turns.iter().map(|&turn| turn as u8)),
                ("legal", Column::UInt64(legal)) => rows.legal.extend(legal),
                ("square", Column::Int8(moves)) if self.question.label == Label::Move => {
                    rows.moves.extend(moves.iter().map(|&mv| Move(mv as u8)))
                }
                _ => {}
            }
        }
        let renumbered: Vec<u32> = (0..interner.len()).map(|case| self.interner.number(interner.get(case))).collect();
        rows.cases.extend(cases.into_iter().map(|case| renumbered[case as usize]));
    }

    pub(super) fn finish(mut self, games: usize) -> Rows {
        self.rows.starts.resize(games + 1, self.rows.cases.len());
        let (values, classes) = self.interner.cases(self.question.columns.len());
        Rows { values, classes, ..self.rows }
    }
}

impl Rows {
    /// The rows of a table, each of which counts as a game of its own.
    pub(super) fn of_table(interner: &Interner, width: usize, cases: Vec<u32>) -> Self {
        let (values, classes) = interner.cases(width);
        Self {
            values,
            classes,
            turns: vec![0; cases.len()],
            starts: (0..=cases.len()).collect(),
            cases,
            ..Self::default()
        }
    }

    /// Each decision of a game: its answer, and the cases of its rows.
    pub(crate) fn decisions(&self, game: usize) -> impl Iterator<Item = (Answer, &[u32])> {
        let Range { mut start, end } = self.starts[game]..self.starts[game + 1];
        std::iter::from_fn(move || {
            let turn = *self.turns[start..end].first()?;
            let same_turn = || self.turns[start..end].iter().take_while(|&&other| other == turn).count();
            let rows = start..start + if self.moves.is_empty() { 1 } else { same_turn() };
            start = rows.end;
            let cases = &self.cases[rows.clone()];
            let answer = match self.moves.get(rows.clone()) {
                Some(moves) => {
                    let truth = cases.iter().position(|&case| self.classes[case as usize] == 1).unwrap_or(0);
                    Answer { turn, truth, legal: Some(moves.iter().copied().collect()) }
                }
                None => Answer {
                    turn,
                    truth: self.classes[cases[0] as usize],
                    legal: self.legal.get(rows.start).copied().map(Moves),
                },
            };
            Some((answer, cases))
        })
    }
}
