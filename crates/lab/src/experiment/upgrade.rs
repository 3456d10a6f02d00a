//! Upgrades the results of earlier releases. A missing field has a `#[serde(default)]`; this file
//! fills in the fields whose default would be wrong.

use fliplab_core::stats::ALPHA;
use fliplab_learn::model::BASELINE;
use fliplab_learn::score::Verdict;

use super::results::{Results, Summary, Winner};

impl Results {
    /// Whether a release with known faults made these results. CHANGELOG.md lists the faults.
    #[doc(hidden)]
    pub fn may_be_wrong(&self) -> bool {
        ["0.1.", "0.2."].iter().any(|release| self.version.starts_with(release))
    }

    /// Release 0.1 named no winners, and stored too little for Holm's test. Bonferroni's is
    /// stricter, so every fit that passes it is a winner.
    pub(super) fn upgraded(mut self) -> Self {
        if !self.version.starts_with("0.1.") || !self.winners.is_empty() {
            return self;
        }

        let fits = self.summary.iter().filter(|fit| fit.model != BASELINE).count() as f64;
        let wins = |fit: &&Summary| {
            fit.verdict == Some(Verdict::Above)
                && fit.leaks.is_empty()
                && fit.p_value.is_some_and(|p| p * fits < ALPHA)
        };
        self.winners = self.summary.iter().filter(wins).map(Winner::of).collect();
        self
    }
}
