//! A game record, and the file formats that hold Othello games or positions.

mod csv;
mod format;
mod formats;
mod game_file;
mod game_log;
mod game_record;
mod ggf;
mod json;
mod json_stream;
mod moves;
mod numbers;
mod osero;
mod pgn;
mod positions;
mod properties;
mod raw_game;
mod reader;
mod result;
mod sgf;
mod sink;
mod start;
mod stats;
#[cfg(test)]
mod tests;
mod transcript;
mod wthor;

pub(crate) use format::{Format, GameWriter};
pub(crate) use formats::FORMATS;
pub(crate) use game_log::GameLog;
pub(crate) use game_record::{GameRecord, TaggedGame};
pub(crate) use positions::{AnnotatedPosition, ScoredPosition};
pub(crate) use raw_game::RawGame;
pub(crate) use reader::{GameReader, Skipped, read_small_games};
pub(crate) use stats::{GameCounter, GameStats, PositionStats};
