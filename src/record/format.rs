//! What a file format must be able to do.

use super::entry::Entry;
use super::sink::Sink;
use super::source::Source;
use crate::error::Result;
use crate::game::Rules;

#[derive(Clone, Copy)]
pub(crate) struct Format {
    pub(crate) name: &'static str,
    pub(crate) about: &'static str,
    pub(super) recognises: fn(&Source) -> bool,
    pub(super) read: fn(Source, &mut Sink) -> Result<()>,
    pub(crate) writer: Option<Writer>,
}

#[derive(Clone, Copy)]
pub(crate) struct Writer {
    /// How the names of such files end.
    pub(super) ending: &'static str,
    pub(crate) header: &'static str,
    pub(crate) write: fn(&Entry) -> String,
    /// Whether it has room for a tag of this name.
    pub(crate) holds: fn(&str) -> bool,
}

impl Writer {
    /// One game of any rules.
    pub(crate) fn text(&self, rules: Rules, game: &Entry) -> String {
        if rules == Rules::Othello {
            (self.write)(game)
        } else {
            rules.transcript(&game.record.moves) + "\n"
        }
    }
}
