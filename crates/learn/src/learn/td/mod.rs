//! `td`: learns what positions are worth from its own games, by temporal differences.

mod episode;
mod fit;
mod learner;
mod model;
mod params;

pub(super) use params::Td;
