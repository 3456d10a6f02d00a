//! `td`: learns what positions are worth from its own games, by temporal differences.

mod evaluation;
mod fit;
mod lessons;
mod params;
mod student;

pub(super) use params::Td;
