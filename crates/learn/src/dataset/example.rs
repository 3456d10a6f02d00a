//! A decision with its answer and its rows: what every walk over data yields.

use std::cell::OnceCell;

use fliplab_core::feature::{Answer, Row, RowBuffer, Ties};

use super::matrix::Matrix;

pub struct Example<'a> {
    /// The number of the game. In a table each row counts as a game.
    pub(crate) game: usize,
    /// The index among the game's decisions, counted from where the walk began.
    pub nth: usize,
    pub turn: usize,
    pub answer: Answer,
    pub(crate) ties: Ties,
    pub(super) storage: ExampleRows<'a>,
}

pub(super) enum ExampleRows<'a> {
    /// Indices into the data's cases. They are converted to floats only on demand.
    Cases { values: &'a Matrix, cases: &'a [u32], floats: OnceCell<Vec<f64>> },
    /// Encoded for this visit.
    Buffer(&'a RowBuffer),
}

impl<'a> Example<'a> {
    /// One row, or one for each move of a choice.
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

    /// The case of each row. Empty if the data stores no rows.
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
