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

pub use format::{Format, GameWriter};
pub use formats::FORMATS;
pub use game_log::GameLog;
pub use game_record::{GameRecord, TaggedGame};
pub use positions::{AnnotatedPosition, ScoredPosition};
pub use raw_game::RawGame;
pub use reader::{GameReader, Skipped, read_transcripts};
pub use stats::{GameCounter, GameStats, PositionStats};
