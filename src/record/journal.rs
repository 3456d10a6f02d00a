//! A file of games that grows by one game at a time, perhaps from several programs at once.

use std::fs::{File, OpenOptions};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::entry::{Entry, Record};
use super::format::Writer;
use super::reader::{Reader, read_small_games};
use super::source::Source;
use crate::disk;
use crate::error::{Error, Result, ResultExt};
use crate::game::Rules;
use crate::progress::Progress;

pub(crate) struct Journal {
    path: PathBuf,
    rules: Rules,
    writer: Writer,
}

impl Journal {
    /// Opens the file, making it if need be, and returns the games that it holds.
    pub(crate) fn open(
        path: &Path,
        rules: Rules,
        progress: &Progress,
    ) -> Result<(Self, Vec<Record>)> {
        let appendable = |writer: &Writer| writer.header.is_empty();
        let refuse = |remedy| {
            Error::new("games cannot be added to a file of this format or encoding")
                .at(path.display())
                .help(remedy)
        };

        let named = Writer::for_output(path, rules);
        if !path.exists() && !appendable(&named) {
            return Err(refuse("name it NAME.txt or NAME.pgn"));
        }
        let (_, bytes) = locked(path).cannot("open", path)?;
        let (blank, wide) = (bytes.trim_ascii().is_empty(), bytes.contains(&0));
        let source = Source::of_bytes(bytes, &path.display().to_string())?;

        let writer = if blank { Some(named) } else { source.format().writer };
        let Some(writer) = writer.filter(|writer| appendable(writer) && !wide) else {
            return Err(refuse("`fliplab convert` makes a transcript file of it"));
        };
        let journal = Self { path: path.canonicalize().cannot("open", path)?, rules, writer };
        if rules != Rules::Othello {
            return Ok((journal, read_small_games(source.text(), rules)?));
        }

        let (mut games, mut reader) = (Vec::new(), Reader::default());
        reader.read_source(source, &mut |entry| {
            games.push(entry.record);
            Ok(())
        })?;
        reader.skipped.warn(progress);
        Ok((journal, games))
    }

    /// Replaces the file by a longer one, so that a crash at any moment leaves whole games.
    pub(crate) fn append(&self, record: Record) -> Result<()> {
        let (_lock, mut bytes) = locked(&self.path).cannot("open", &self.path)?;
        if bytes.last().is_some_and(|&last| last != b'\n') {
            bytes.push(b'\n');
        }
        bytes.extend(self.writer.text(self.rules, &Entry { record, tags: Vec::new() }).bytes());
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
    if about.is_file() {
        Ok(about.len())
    } else {
        Err(std::io::Error::other("it is not a regular file"))
    }
}
