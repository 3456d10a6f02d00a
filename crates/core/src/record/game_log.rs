//! A file of games that grows by one game at a time, perhaps from several programs at once.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::format::GameWriter;
use super::game_file::GameFile;
use super::game_record::{GameRecord, TaggedGame};
use super::reader::GameReader;
use crate::error::{Error, Result, ResultExt};
use crate::game::Rules;
use crate::progress::Progress;

pub struct GameLog {
    path: PathBuf,
    rules: Rules,
    writer: GameWriter,
}

impl GameLog {
    /// Opens the file, making it if need be, and returns the games that it holds.
    pub fn open(path: &Path, rules: Rules, progress: &Progress) -> Result<(Self, Vec<GameRecord>)> {
        let appendable = |writer: &GameWriter| writer.header.is_empty();
        let cause = "games cannot be added to a file of this format or encoding";
        let refusal = || Error::new(cause).at(path.display());

        let named = GameWriter::for_output(path, rules);
        if !path.exists() && !appendable(&named) {
            return Err(refusal().help("name it NAME.txt or NAME.pgn"));
        }
        let (_, bytes) = locked(path).cannot("open", path)?;
        let (is_blank, is_utf16) = (bytes.trim_ascii().is_empty(), bytes.contains(&0));
        let file = GameFile::of_bytes(bytes, &path.display().to_string())?;

        let writer = if is_blank { Some(named) } else { file.format().writer };
        let Some(writer) = writer.filter(|writer| appendable(writer) && !is_utf16) else {
            return Err(refusal().cli_help("`fliplab convert` makes a transcript file of it"));
        };
        let log = Self { path: crate::disk::real_path(path).cannot("open", path)?, rules, writer };

        let mut reader = GameReader::default();
        let games = reader.read_all(file, rules, GameReader::read)?;
        reader.skipped.warn(progress);
        Ok((log, games.into_iter().map(|game| game.record).collect()))
    }

    /// Appends in place, so that the file's owner, mode and links stay. The game is one write,
    /// which is undone if it fails.
    pub fn append(&self, record: GameRecord) -> Result<()> {
        let (mut file, bytes) = locked(&self.path).cannot("open", &self.path)?;
        let line_end = if bytes.last().is_some_and(|&last| last != b'\n') { "\n" } else { "" };
        let game = self.writer.text(self.rules, &TaggedGame { record, tags: Vec::new() });

        let written = file.write_all((line_end.to_owned() + &game).as_bytes());
        let written = written.and_then(|()| file.sync_data());
        written.inspect_err(|_| drop(file.set_len(bytes.len() as u64))).cannot("write", &self.path)
    }
}

/// Opens and locks a file, and reads it to its end.
fn locked(path: &Path) -> io::Result<(File, Vec<u8>)> {
    let mut file =
        File::options().read(true).write(true).create(true).truncate(false).open(path)?;
    if !file.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    file.lock()?;

    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok((file, bytes))
}
