//! A study: all the variants and sweep points of one config, resolved.

use std::sync::Arc;

use fliplab_core::error::Error;

use super::keys::Config;
use super::layered::Origins;
use super::overrides::Override;
use super::resolve::Settings;
use super::sweep::SweepAxis;

pub(crate) struct Study {
    pub(crate) name: String,
    pub(crate) about: Option<String>,
    /// Ordered by variant, and then by place in the sweep.
    pub(crate) points: Vec<Arc<SweepPoint>>,
    pub(super) variants: Vec<Variant>,
    /// About keys that have no effect.
    pub(crate) warnings: Vec<String>,
}

/// One variant at one place of its sweep. With a seed it is an experiment.
pub(crate) struct SweepPoint {
    pub(crate) name: String,
    /// None in a file without variants.
    pub(crate) variant: Option<String>,
    /// Its value of each swept key.
    pub(crate) sweep: Vec<Override>,
    /// On a learning curve, the largest count of games. All points share its test games.
    pub(crate) most_games: Option<usize>,
    pub(crate) settings: Settings,
    pub(super) origins: Origins,
}

impl SweepPoint {
    /// Points an error at where its key was written.
    pub(crate) fn locate(&self, error: Error) -> Error {
        self.origins.locate(error)
    }

    /// The point's count of games, if it is on a learning curve and is not the largest.
    pub(crate) fn fewer_games(&self) -> Option<usize> {
        self.settings.config.games.as_ref()?.count.filter(|&count| Some(count) < self.most_games)
    }

    pub(crate) fn seeds(&self) -> impl Iterator<Item = u64> {
        (self.settings.config.seed..).take(self.settings.config.seeds)
    }
}

/// A variant before its sweep, as it is written back into a report.
pub(super) struct Variant {
    pub(super) name: Option<String>,
    pub(super) config: Config,
    pub(super) axes: Vec<SweepAxis>,
}
