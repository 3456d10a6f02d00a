//! A game record, and the file formats that hold Othello games or positions.

mod census;
mod csv;
mod draft;
mod entry;
mod format;
mod formats;
mod ggf;
mod items;
mod journal;
mod json;
mod moves;
mod numbers;
mod osero;
mod pgn;
mod positions;
mod properties;
mod reader;
mod result;
mod sgf;
mod sink;
mod source;
mod start;
#[cfg(test)]
mod tests;
mod transcript;
mod wthor;

pub(crate) use census::{GameCounter, GameStats, PositionStats};
pub(crate) use draft::RawGame;
pub(crate) use entry::{GameRecord, TaggedGame};
pub(crate) use format::{Format, GameWriter};
pub(crate) use formats::FORMATS;
pub(crate) use journal::GameLog;
pub(crate) use positions::{AnnotatedPosition, ScoredPosition};
pub(crate) use reader::{GameReader, Skipped, read_small_games};
