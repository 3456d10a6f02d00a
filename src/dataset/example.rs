//! A decision with its answer and its rows: what every walk over data yields.

use crate::feature::{Answer, Batch, Row, Ties};

pub(crate) struct Example<'a> {
    /// Its game's number. In a table each row counts as a game.
    pub(crate) game: usize,
    /// Its place among the decisions of its game, from where the walk began.
    pub(crate) nth: usize,
    pub(crate) turn: usize,
    pub(crate) answer: Answer,
    pub(crate) ties: Ties,
    pub(super) held: Held<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Held<'a> {
    /// Among the data's distinct rows, which have so many values each.
    Cases { values: &'a [f64], width: usize, cases: &'a [u32] },
    /// Measured for this visit.
    Batch(&'a Batch),
}

impl<'a> Example<'a> {
    /// One, but for a choice among moves.
    #[inline(always)]
    pub(crate) fn row_count(&self) -> usize {
        match self.held {
            Held::Cases { cases, .. } => cases.len(),
            Held::Batch(batch) => batch.rows,
        }
    }

    #[inline(always)]
    pub(crate) fn row(&self, row: usize) -> Row<'a> {
        match self.held {
            Held::Cases { values, width, cases } => Row {
                values: &values[cases[row] as usize * width..][..width],
                cells: &[],
                turn: self.turn,
            },
            Held::Batch(batch) => batch.row(row, self.turn),
        }
    }

    #[inline]
    pub(crate) fn rows(&self) -> impl Iterator<Item = Row<'a>> {
        (0..self.row_count()).map(|row| self.row(row))
    }

    /// The number of each row among the data's distinct rows; none if the data holds no rows.
    #[inline]
    pub(crate) fn cases(&self) -> &'a [u32] {
        if let Held::Cases { cases, .. } = self.held { cases } else { &[] }
    }
}
