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

pub(crate) use census::{Census, Contents, PositionCensus};
pub(crate) use draft::Draft;
pub(crate) use entry::{Entry, Record};
pub(crate) use format::{Format, Writer};
pub(crate) use formats::FORMATS;
pub(crate) use journal::Journal;
pub(crate) use positions::{Listed, Scored};
pub(crate) use reader::{Reader, Skipped, read_small_games};
