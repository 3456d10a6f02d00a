//! What a model was trained on, in brief: enough to tell when it is later scored on the same.

use serde::{Deserialize, Serialize};

use crate::dataset::{Data, Role, Split};

/// Of more games than this, only those with the lowest fingerprints are kept, as a fair sample.
const MAX_KEPT: usize = 1 << 17;

/// The hexadecimal digits of a fingerprint that are kept.
const DIGITS: usize = 12;

#[derive(Clone, Serialize, Deserialize)]
pub struct TrainingFingerprints {
    /// The different games, or rows of a table.
    count: usize,
    /// In order, one after another.
    fingerprints: String,
}

fn fingerprint(data: &Data, game: usize) -> u64 {
    data.fingerprint(game) >> (64 - 4 * DIGITS)
}

impl TrainingFingerprints {
    pub(super) fn of(data: &Data, split: &Split) -> Self {
        let mut all = Vec::from_iter(split.games(Role::Train).map(|game| fingerprint(data, game)));
        all.sort_unstable();
        all.dedup();

        let kept = all.iter().take(MAX_KEPT).map(|print| format!("{print:0DIGITS$x}"));
        Self { count: all.len(), fingerprints: kept.collect() }
    }

    /// Whether [`Self::among`] counts, and does not estimate.
    pub fn is_complete(&self) -> bool {
        self.count <= MAX_KEPT
    }

    /// Whether it surely has seen one game or row of `data`.
    pub fn has(&self, data: &Data, game: usize) -> bool {
        let (kept, _) = self.fingerprints.as_bytes().as_chunks::<DIGITS>();
        let print = format!("{:0DIGITS$x}", fingerprint(data, game));
        kept.binary_search_by(|other| other[..].cmp(print.as_bytes())).is_ok()
    }

    /// How many games or rows of `data` it has seen.
    pub fn count_in(&self, data: &Data) -> usize {
        let found = (0..data.len()).filter(|&game| self.has(data, game)).count();
        let kept = self.fingerprints.len() / DIGITS;
        (found.saturating_mul(self.count) / kept.max(1)).min(data.len())
    }
}
