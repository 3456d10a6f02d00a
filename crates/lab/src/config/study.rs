//! All that one config asks for, typed.

use std::sync::Arc;

use fliplab_core::error::Error;

use super::keys::Config;
use super::layered::Origins;
use super::overrides::Override;
use super::resolve::Settings;
use super::sweep::SweepAxis;

pub struct Study {
    pub(crate) name: String,
    pub(crate) about: Option<String>,
    /// Sweep point by sweep point within each variant.
    pub(crate) points: Vec<Arc<SweepPoint>>,
    pub(super) variants: Vec<Variant>,
    /// About keys that have no effect.
    pub(crate) warnings: Vec<String>,
}

/// One variant at one place of its sweep. With a seed it is an experiment.
pub struct SweepPoint {
    pub(crate) name: String,
    /// None in a file without variants.
    pub(crate) variant: Option<String>,
    /// Its value of each swept key.
    pub(crate) sweep: Vec<Override>,
    /// On a learning curve, the most games of any point. Each point is tested on those.
    pub(crate) most_games: Option<usize>,
    pub(crate) settings: Settings,
    pub(super) origins: Origins,
}

impl SweepPoint {
    /// Points an error at where its key was written.
    pub(crate) fn locate(&self, error: Error) -> Error {
        self.origins.locate(error)
    }

    /// Its count of games, if it is on a learning curve that goes on to more.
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
