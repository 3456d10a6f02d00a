//! What a model has said of some rows. They are noted first, so that it can be asked about many at
//! once, and about each only once.

use ndarray::Array2;

use crate::dataset::Interner;
use crate::error::Result;

/// So many values of earlier rows are kept.
const MOST_REMEMBERED: usize = 1 << 20;

/// The most rows of that `width` to ask about at once. Beyond the processor's cache, boosted trees
/// take twice as long for each.
pub(super) fn largest_batch(width: usize) -> usize {
    (1 << 20) / width.max(32)
}

#[derive(Default)]
pub(crate) struct Memo {
    rows: Interner,
    /// The rows from this one on wait for their scores.
    answered: usize,
    scores: Vec<f64>,
}

impl Memo {
    /// Returns the row's number.
    pub(super) fn note(&mut self, row: &[f64]) -> usize {
        self.rows.point(row) as usize
    }

    pub(super) fn is_settled(&self) -> bool {
        self.answered == self.rows.len()
    }

    /// Gets the scores of the rows that wait.
    pub(super) fn settle(&mut self, ask: impl Fn(Array2<f64>) -> Result<Vec<f64>>) -> Result<()> {
        let block = largest_batch(self.rows.values.width());
        while !self.is_settled() {
            let end = self.rows.len().min(self.answered + block);
            self.scores.extend(ask(self.rows.values.floats(self.answered..end))?);
            self.answered = end;
        }
        Ok(())
    }

    /// Those of a row that has been settled.
    pub(super) fn scores(&self, number: usize) -> &[f64] {
        let outputs = self.scores.len() / self.answered;
        &self.scores[number * outputs..][..outputs]
    }

    /// Forgets all, if that has grown large.
    pub(super) fn prune(&mut self) {
        if self.rows.len() * self.rows.values.width() > MOST_REMEMBERED {
            *self = Self::default();
        }
    }
}
