//! The buffer that the encoder writes rows into.

use std::ops::Range;

/// What a model sees of a decision, or of one of its moves.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub values: &'a [f64],
    /// The sparse indicators that are on.
    pub indicators: &'a [u32],
    pub turn: usize,
}

/// Rows of feature values, one after another.
#[derive(Clone, Debug, Default)]
pub struct RowBuffer {
    pub rows: usize,
    pub values: Vec<f64>,
    /// The sparse indicators that are on; every row has equally many.
    pub indicators: Vec<u32>,
}

impl RowBuffer {
    pub fn clear(&mut self) {
        self.rows = 0;
        self.values.clear();
        self.indicators.clear();
    }

    #[inline(always)]
    pub fn row(&self, row: usize, turn: usize) -> Row<'_> {
        if self.rows == 1 {
            return Row { values: &self.values, indicators: &self.indicators, turn };
        }
        let values = self.values.len() / self.rows;
        let indicators = self.indicators.len() / self.rows;

        Row {
            values: &self.values[row * values..][..values],
            indicators: &self.indicators[row * indicators..][..indicators],
            turn,
        }
    }

    #[inline]
    pub fn rows(&self, turn: usize) -> impl Iterator<Item = Row<'_>> {
        (0..self.rows).map(move |row| self.row(row, turn))
    }

    pub fn push(&mut self, row: Row) {
        self.rows += 1;
        self.values.extend(row.values);
        self.indicators.extend(row.indicators);
    }
}

/// Where one feature lies in a row.
#[derive(Clone, Debug)]
pub struct FeatureSpan {
    pub name: String,
    pub values: Range<usize>,
    pub indicators: Range<usize>,
}
