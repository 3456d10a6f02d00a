//! Fingerprints of a model's training games, to detect when it is later scored on the same games.

use serde::{Deserialize, Serialize};

use crate::dataset::{Data, Role, Split};

/// Beyond this number of games, only the lowest fingerprints are kept: an unbiased sample.
const MAX_KEPT: usize = 1 << 17;

/// The hexadecimal digits of a fingerprint that are kept.
const DIGITS: usize = 12;

#[derive(Clone, Serialize, Deserialize)]
pub struct TrainingFingerprints {
    /// The number of distinct games, or rows of a table.
    count: usize,
    /// Sorted and concatenated.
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

        let kept = all.iter().take(MAX_KEPT).map(|hash| format!("{hash:0DIGITS$x}"));
        Self { count: all.len(), fingerprints: kept.collect() }
    }

    /// Whether [`Self::count_in`] is exact, and not an estimate.
    pub fn is_complete(&self) -> bool {
        self.count <= MAX_KEPT
    }

    /// Whether a game or row of `data` is among the fingerprints that were kept.
    pub fn contains(&self, data: &Data, game: usize) -> bool {
        let (kept, _) = self.fingerprints.as_bytes().as_chunks::<DIGITS>();
        let hash = format!("{:0DIGITS$x}", fingerprint(data, game));
        kept.binary_search_by(|other| other[..].cmp(hash.as_bytes())).is_ok()
    }

    /// How many games or rows of `data` the model was trained on.
    pub fn count_in(&self, data: &Data) -> usize {
        let found = (0..data.len()).filter(|&game| self.contains(data, game)).count();
        let kept = self.fingerprints.len() / DIGITS;
        (found.saturating_mul(self.count) / kept.max(1)).min(data.len())
    }
}
