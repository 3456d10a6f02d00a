//! What a file format must be able to do.

use std::io::{Cursor, Read};
use std::path::Path;

use super::draft::Draft;
use super::entry::Entry;
use crate::error::{Result, ResultExt};
use crate::game::Rules;
use crate::text::{SEARCHED_LINES, Text};

/// Takes each game of a file, or what is wrong with it, and its place.
pub(super) type Sink<'a> = &'a mut dyn FnMut(Result<Draft>, &dyn Fn() -> String) -> Result<()>;

#[derive(Clone, Copy)]
pub(crate) struct Format {
    pub(crate) name: &'static str,
    pub(crate) about: &'static str,
    pub(super) recognises: fn(&Source) -> bool,
    pub(super) read: fn(Source, Sink) -> Result<()>,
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
        if rules == Rules::Othello { (self.write)(game) } else { rules.transcript(&game.record.moves) + "\n" }
    }
}

/// A stream of bytes whose beginning has been looked at.
pub(super) struct Source {
    pub(super) name: String,
    pub(super) head: Vec<u8>,
    /// The first lines, if it is text.
    pub(super) lines: Vec<String>,
    /// The size of the whole, where it is a file.
    pub(super) size: Option<u64>,
    rest: Box<dyn Read>,
}

impl Source {
    pub(super) fn new(mut bytes: impl Read + 'static, name: &str, size: Option<u64>) -> Result<Self> {
        let mut head = Vec::new();
        bytes.by_ref().take(1 << 16).read_to_end(&mut head).cannot("read", Path::new(name))?;
        let lines =
            Text::new(Cursor::new(head.clone()), name).and_then(|mut text| Ok(text.peek(SEARCHED_LINES)?.to_vec()));
        Ok(Self { name: name.to_owned(), head, lines: lines.unwrap_or_default(), size, rest: Box::new(bytes) })
    }

    pub(super) fn bytes(self) -> impl Read {
        Cursor::new(self.head).chain(self.rest)
    }

    pub(super) fn text(self) -> Result<Text> {
        let name = self.name.clone();
        Text::new(self.bytes(), &name)
    }
}
