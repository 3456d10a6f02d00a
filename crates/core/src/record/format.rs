//! The description of a file format: how to recognise, read and write it.

use super::game_file::GameFile;
use super::game_record::TaggedGame;
use super::sink::RecordSink;
use crate::error::Result;
use crate::game::Rules;

#[derive(Clone, Copy)]
pub struct Format {
    pub name: &'static str,
    pub about: &'static str,
    pub(super) recognises: fn(&GameFile) -> bool,
    pub(super) read: fn(GameFile, &mut RecordSink) -> Result<()>,
    pub writer: Option<GameWriter>,
}

#[derive(Clone, Copy)]
pub struct GameWriter {
    /// The suffix of such files' names.
    pub(super) ending: &'static str,
    pub header: &'static str,
    pub write: fn(&TaggedGame) -> String,
    /// Whether the format can store a tag of this name.
    pub supports_tag: fn(&str) -> bool,
}

impl GameWriter {
    /// One game as text. Games other than Othello are always written as transcripts.
    pub fn text(&self, rules: Rules, game: &TaggedGame) -> String {
        if rules == Rules::Othello {
            (self.write)(game)
        } else {
            rules.transcript(&game.record.moves) + "\n"
        }
    }
}
