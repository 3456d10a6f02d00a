//! The buffer that features are measured into.

use std::ops::Range;

/// Rows of feature values, one after another.
#[derive(Clone, Debug, Default)]
pub(crate) struct Batch {
    pub(crate) rows: usize,
    pub(crate) values: Vec<f64>,
    /// The sparse indicators that are on; every row has equally many.
    pub(crate) cells: Vec<u32>,
}

impl Batch {
    pub(crate) fn clear(&mut self) {
        self.rows = 0;
        self.values.clear();
        self.cells.clear();
    }

    #[inline]
    pub(crate) fn row(&self, row: usize) -> (&[f64], &[u32]) {
        if self.rows == 1 {
            return (&self.values, &self.cells);
        }
        let (values, cells) = (self.values.len() / self.rows, self.cells.len() / self.rows);
        (&self.values[row * values..][..values], &self.cells[row * cells..][..cells])
    }

    pub(crate) fn append(&mut self, other: &Self) {
        self.rows += other.rows;
        self.values.extend(&other.values);
        self.cells.extend(&other.cells);
    }
}

/// Where one feature lies in a row.
#[derive(Clone, Debug)]
pub(crate) struct Span {
    pub(crate) name: String,
    pub(crate) values: Range<usize>,
    pub(crate) cells: Range<usize>,
}
