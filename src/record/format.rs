//! What a file format must be able to do.

use std::io::{Cursor, Read};
use std::path::Path;

use encoding_rs::Encoding;

use super::draft::Draft;
use super::entry::Entry;
use crate::error::{Result, ResultExt};
use crate::game::Rules;
use crate::text;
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
        if rules == Rules::Othello {
            (self.write)(game)
        } else {
            rules.transcript(&game.record.moves) + "\n"
        }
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
    encoding: &'static Encoding,
    rest: Box<dyn Read>,
}

impl Source {
    /// The path `-` is standard input.
    pub(super) fn open(path: &Path) -> Result<Self> {
        let (bytes, encoding) = text::open(path).cannot("read", path)?;
        let size = path.metadata().ok().filter(|about| about.is_file()).map(|about| about.len());
        Self::new(bytes, encoding, &text::shown(path), size)
    }

    pub(super) fn of_bytes(bytes: Vec<u8>, name: &str) -> Result<Self> {
        let (encoding, size) = (text::encoding_of(&bytes[..])?, bytes.len() as u64);
        Self::new(Box::new(Cursor::new(bytes)), encoding, name, Some(size))
    }

    fn new(
        mut rest: Box<dyn Read>,
        encoding: &'static Encoding,
        name: &str,
        size: Option<u64>,
    ) -> Result<Self> {
        let mut head = Vec::new();
        rest.by_ref().take(1 << 16).read_to_end(&mut head).cannot("read", Path::new(name))?;

        // The head may end within a character, which spoils only its last line.
        let mut text = Text::new(Cursor::new(head.clone()), encoding, name);
        let lines = std::iter::from_fn(|| text.next_line().ok()?).take(SEARCHED_LINES).collect();
        Ok(Self { name: name.to_owned(), head, lines, size, encoding, rest })
    }

    pub(super) fn bytes(self) -> impl Read {
        Cursor::new(self.head).chain(self.rest)
    }

    pub(super) fn text(self) -> Text {
        let (name, encoding) = (self.name.clone(), self.encoding);
        Text::new(self.bytes(), encoding, &name)
    }
}
