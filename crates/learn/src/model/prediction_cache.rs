//! Caches a model's predictions. Rows are requested first and resolved together, so that the model
//! is called in batches and sees each distinct row once.

use fliplab_core::error::Result;
use ndarray::Array2;

use crate::dataset::Interner;

/// The cache is cleared once its rows hold more values than this.
const MAX_CACHED_VALUES: usize = 1 << 20;

/// The largest batch of rows of this `width`. Beyond the CPU cache, boosted trees are half as fast.
pub(super) fn max_batch_rows(width: usize) -> usize {
    (1 << 20) / width.max(32)
}

#[derive(Default)]
pub struct PredictionCache {
    rows: Interner,
    /// The rows from this one on wait for their scores.
    resolved: usize,
    scores: Vec<f64>,
}

impl PredictionCache {
    /// Returns the row's index.
    pub(super) fn request(&mut self, row: &[f64]) -> usize {
        self.rows.intern_unlabelled(row) as usize
    }

    pub(super) fn is_resolved(&self) -> bool {
        self.resolved == self.rows.len()
    }

    /// Scores the pending rows, by calling `run` on batches of them.
    pub(super) fn resolve(&mut self, run: impl Fn(Array2<f64>) -> Result<Vec<f64>>) -> Result<()> {
        let block = max_batch_rows(self.rows.values.width());
        while !self.is_resolved() {
            let end = self.rows.len().min(self.resolved + block);
            self.scores.extend(run(self.rows.values.floats(self.resolved..end))?);
            self.resolved = end;
        }
        Ok(())
    }

    /// The scores of a resolved row.
    pub(super) fn scores(&self, number: usize) -> &[f64] {
        let outputs = self.scores.len() / self.resolved;
        &self.scores[number * outputs..][..outputs]
    }

    /// Clears the cache if it has grown too large.
    pub(super) fn prune(&mut self) {
        if self.rows.len() * self.rows.values.width() > MAX_CACHED_VALUES {
            *self = Self::default();
        }
    }
}
