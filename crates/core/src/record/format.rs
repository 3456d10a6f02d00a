//! What a file format must be able to do.

use super::game_file::GameFile;
use super::game_record::TaggedGame;
use super::sink::GameSink;
use crate::error::Result;
use crate::game::Rules;

#[derive(Clone, Copy)]
pub struct Format {
    pub name: &'static str,
    pub about: &'static str,
    pub(super) recognises: fn(&GameFile) -> bool,
    pub(super) read: fn(GameFile, &mut GameSink) -> Result<()>,
    pub writer: Option<GameWriter>,
}

#[derive(Clone, Copy)]
pub struct GameWriter {
    /// How the names of such files end.
    pub(super) ending: &'static str,
    pub header: &'static str,
    pub write: fn(&TaggedGame) -> String,
    /// Whether it has room for a tag of this name.
    pub supports_tag: fn(&str) -> bool,
}

impl GameWriter {
    /// One game of any rules.
    pub fn text(&self, rules: Rules, game: &TaggedGame) -> String {
        if rules == Rules::Othello {
            (self.write)(game)
        } else {
            rules.transcript(&game.record.moves) + "\n"
        }
    }
}
