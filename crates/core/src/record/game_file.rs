//! A file of games, with its head buffered so that its format can be detected.

use std::fs::Metadata;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;

use crate::error::{Result, ResultExt};
use crate::text::{self, LineReader, SEARCHED_LINES};

pub struct GameFile {
    pub name: String,
    /// Where it lies, unless it is a stream or in memory.
    pub(super) path: Option<PathBuf>,
    pub(super) head: Vec<u8>,
    /// The first lines, if it is text.
    pub lines: Vec<String>,
    /// The total size in bytes, unless it is a stream.
    pub(super) size: Option<u64>,
    encoding: &'static Encoding,
    rest: Box<dyn Read>,
}

impl GameFile {
    pub const HEAD_BYTES: u64 = 1 << 16;

    /// The path `-` is standard input.
    pub fn open(path: &Path) -> Result<Self> {
        let (bytes, encoding) = text::open(path).cannot("read", path)?;
        let size = path.metadata().ok().filter(Metadata::is_file).map(|metadata| metadata.len());
        let file = Self::new(bytes, encoding, &text::display_path(path), size)?;
        Ok(Self { path: size.map(|_| path.to_owned()), ..file })
    }

    /// The file as far as its head goes, which is enough for a sample of its games.
    pub fn head_only(self) -> Self {
        Self { size: None, rest: Box::new(std::io::empty()), ..self }
    }

    pub fn of_text(text: &str, name: &str) -> Result<Self> {
        Self::new(Box::new(Cursor::new(text.to_owned())), encoding_rs::UTF_8, name, None)
    }

    pub fn of_bytes(bytes: Vec<u8>, name: &str) -> Result<Self> {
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
        rest.by_ref()
            .take(Self::HEAD_BYTES)
            .read_to_end(&mut head)
            .cannot("read", Path::new(name))?;

        // The head may end within a character, which spoils only its last line.
        let mut text = LineReader::new(Cursor::new(head.clone()), encoding, name);
        let lines = std::iter::from_fn(|| text.next_line().ok()?).take(SEARCHED_LINES).collect();
        Ok(Self { name: name.to_owned(), path: None, head, lines, size, encoding, rest })
    }

    /// Whether any of the first lines has this in it.
    pub(super) fn contains(&self, mark: &str) -> bool {
        self.lines.iter().any(|line| line.contains(mark))
    }

    /// The content as UTF-8, for a format that is not line-based.
    pub(super) fn decoded(self) -> impl Read {
        let encoding = self.encoding;
        text::decoded(self.bytes(), encoding)
    }

    pub(super) fn bytes(self) -> impl Read {
        Cursor::new(self.head).chain(self.rest)
    }

    pub fn text(self) -> LineReader {
        let (name, encoding) = (self.name.clone(), self.encoding);
        LineReader::new(self.bytes(), encoding, &name)
    }
}
