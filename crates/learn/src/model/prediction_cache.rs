//! What a model has said of some rows. They are noted first, so that it can be asked about many at
//! once, and about each only once.

use fliplab_core::error::Result;
use ndarray::Array2;

use crate::dataset::Interner;

/// So many values of earlier rows are kept.
const MAX_CACHED_VALUES: usize = 1 << 20;

/// The most rows of that `width` to ask about at once. Beyond the processor's cache, boosted trees
/// take twice as long for each.
pub(super) fn max_batch_rows(width: usize) -> usize {
    (1 << 20) / width.max(32)
}

#[derive(Default)]
pub struct PredictionCache {
    rows: Interner,
    /// The rows from this one on wait for their scores.
    answered: usize,
    scores: Vec<f64>,
}

impl PredictionCache {
    /// Returns the row's number.
    pub(super) fn request(&mut self, row: &[f64]) -> usize {
        self.rows.intern_unlabelled(row) as usize
    }

    pub(super) fn is_resolved(&self) -> bool {
        self.answered == self.rows.len()
    }

    /// Gets the scores of the rows that wait.
    pub(super) fn resolve(&mut self, ask: impl Fn(Array2<f64>) -> Result<Vec<f64>>) -> Result<()> {
        let block = max_batch_rows(self.rows.values.width());
        while !self.is_resolved() {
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
        if self.rows.len() * self.rows.values.width() > MAX_CACHED_VALUES {
            *self = Self::default();
        }
    }
}
