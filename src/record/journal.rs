//! A file of games that grows by one game at a time, perhaps from several programs at once.

use std::fs::{File, OpenOptions};
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use super::format::Source;
use super::{Entry, Format, Reader, Record, Writer, read_small_games};
use crate::disk;
use crate::error::{Context, Error, Result};
use crate::game::Rules;

pub(crate) struct Journal {
    path: PathBuf,
    rules: Rules,
    /// None in the small games, which have no format but our transcripts.
    writer: Option<Writer>,
}

impl Journal {
    /// Opens the file, making it if need be, and returns the games that it holds.
    pub(crate) fn open(path: &Path, rules: Rules) -> Result<(Self, Vec<Record>)> {
        let appendable = |format: Format| format.writer.filter(|writer| writer.header.is_empty());
        let refuse = |remedy| {
            Error::new("games cannot be added to a file of this format or encoding").at(path.display()).help(remedy)
        };
        if !path.exists() && appendable(Format::for_output(path, rules)).is_none() {
            return Err(refuse("name it NAME.txt or NAME.pgn"));
        }
        let (_, bytes) = locked(path).cannot("open", path)?;
        let journal = Self { path: path.canonicalize().cannot("open", path)?, rules, writer: None };
        let (blank, wide) = (bytes.trim_ascii().is_empty(), bytes.contains(&0));
        let source = Source::new(Cursor::new(bytes), &path.display().to_string(), None)?;
        let format = if blank { Format::for_output(path, rules) } else { source.format() };
        let Some(writer) = appendable(format).filter(|_| !wide) else {
            return Err(refuse("`fliplab convert` makes a transcript file of it"));
        };
        if rules != Rules::Othello {
            return Ok((journal, read_small_games(source.text()?, rules)?));
        }
        let mut games = Vec::new();
        Reader::default().read_source(source, &mut |entry| {
            games.push(entry.record);
            Ok(())
        })?;
        Ok((Self { writer: Some(writer), ..journal }, games))
    }

    /// Replaces the file by a longer one, so that a crash at any moment leaves whole games.
    pub(crate) fn append(&self, record: Record) -> Result<()> {
        let (_lock, mut bytes) = locked(&self.path).cannot("open", &self.path)?;
        if bytes.last().is_some_and(|&last| last != b'\n') {
            bytes.push(b'\n');
        }
        let line = match self.writer {
            Some(writer) => (writer.write)(&Entry { record, tags: Vec::new() }),
            None => self.rules.transcript(&record.moves) + "\n",
        };
        bytes.extend(line.bytes());
        disk::write(&self.path, bytes)
    }
}

/// The locked file and its content.
fn locked(path: &Path) -> std::io::Result<(File, Vec<u8>)> {
    loop {
        let mut file = OpenOptions::new().read(true).append(true).create(true).open(path)?;
        file.lock()?;
        // Whoever held the lock may have replaced the file, which always makes it longer.
        if file.metadata()?.len() == std::fs::metadata(path)?.len() {
            let mut bytes = Vec::new();
            Read::by_ref(&mut file).take(file_size(path)?).read_to_end(&mut bytes)?;
            return Ok((file, bytes));
        }
    }
}

fn file_size(path: &Path) -> std::io::Result<u64> {
    let about = std::fs::metadata(path)?;
    if about.is_file() { Ok(about.len()) } else { Err(std::io::Error::other("it is not a regular file")) }
}
