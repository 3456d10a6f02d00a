//! Every format, and how a name, a file's name or its content chooses one.

use std::path::Path;

use super::format::{Format, GameWriter};
use super::game_file::GameFile;
use super::{csv, ggf, json, numbers, osero, pgn, sgf, transcript, wthor};
use crate::error::{Error, Result};
use crate::game::Rules;

/// Every format, in the order in which they are tried on a file; the last takes whatever is left.
pub const FORMATS: [Format; 9] = [
    wthor::FORMAT,
    json::FORMAT,
    csv::FORMAT,
    osero::FORMAT,
    numbers::FORMAT,
    sgf::FORMAT,
    ggf::FORMAT,
    pgn::FORMAT,
    transcript::FORMAT,
];

impl Format {
    pub fn named(name: &str) -> Result<Self> {
        let format = FORMATS.into_iter().find(|format| format.name.eq_ignore_ascii_case(name));
        format.ok_or_else(|| Error::unknown("format", name, FORMATS.map(|format| format.name)))
    }

    /// The writable format that a file's name implies.
    pub fn for_name(path: &Path) -> Option<Self> {
        let name = path.to_string_lossy().to_lowercase();
        let matches = |writer: GameWriter| name.ends_with(writer.ending);
        FORMATS.into_iter().find(|format| format.writer.is_some_and(matches))
    }
}

impl GameWriter {
    /// The writer that a file's name implies. The default, and the only one for games other than
    /// Othello, writes transcripts.
    pub fn for_output(path: &Path, rules: Rules) -> Self {
        let named = Format::for_name(path).and_then(|format| format.writer);
        named.filter(|_| rules == Rules::Othello).unwrap_or(transcript::WRITER)
    }
}

impl GameFile {
    pub fn format(&self) -> Format {
        FORMATS.into_iter().find(|format| (format.recognises)(self)).unwrap_or(transcript::FORMAT)
    }
}
