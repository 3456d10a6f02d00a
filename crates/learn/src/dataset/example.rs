//! A decision with its answer and its rows: what every walk over data yields.

use std::cell::OnceCell;

use fliplab_core::feature::{Answer, Row, RowBuffer, Ties};

use super::matrix::Matrix;

pub struct Example<'a> {
    /// Its game's number. In a table each row counts as a game.
    pub(crate) game: usize,
    /// Its place among the decisions of its game, from where the walk began.
    pub nth: usize,
    pub turn: usize,
    pub answer: Answer,
    pub(crate) ties: Ties,
    pub(super) storage: ExampleRows<'a>,
}

pub(super) enum ExampleRows<'a> {
    /// Among the data's distinct rows. They become floats only if a visitor asks for them.
    Cases { values: &'a Matrix, cases: &'a [u32], floats: OnceCell<Vec<f64>> },
    /// Measured for this visit.
    Buffer(&'a RowBuffer),
}

impl<'a> Example<'a> {
    /// One, but for a choice among moves.
    #[inline(always)]
    pub fn row_count(&self) -> usize {
        match self.storage {
            ExampleRows::Cases { cases, .. } => cases.len(),
            ExampleRows::Buffer(buffer) => buffer.rows,
        }
    }

    #[inline(always)]
    pub(crate) fn row(&self, row: usize) -> Row<'_> {
        match &self.storage {
            ExampleRows::Cases { values, cases, floats } => {
                let floats = floats.get_or_init(|| as_floats(values, cases));
                let values = &floats[row * values.width()..][..values.width()];
                Row { values, indicators: &[], turn: self.turn }
            }
            ExampleRows::Buffer(buffer) => buffer.row(row, self.turn),
        }
    }

    #[inline]
    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        (0..self.row_count()).map(|row| self.row(row))
    }

    /// The number of each row among the data's distinct rows; none if the data holds no rows.
    #[inline]
    pub(crate) fn cases(&self) -> &'a [u32] {
        if let ExampleRows::Cases { cases, .. } = self.storage { cases } else { &[] }
    }
}

fn as_floats(values: &Matrix, cases: &[u32]) -> Vec<f64> {
    let mut floats = Vec::with_capacity(cases.len() * values.width());
    cases.iter().for_each(|&case| values.read(case as usize, &mut floats));
    floats
}
