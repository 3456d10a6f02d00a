//! Reads a file of any format, and replays every game so that only legal ones get through.

use serde::{Deserialize, Serialize};

use super::format::Format;
use super::game_file::GameFile;
use super::game_record::{GameRecord, TaggedGame};
use super::positions::{self, AnnotatedPosition, ScoredPosition};
use super::sink::RecordSink;
use crate::error::{Error, ErrorKind, Result};
use crate::game::{Line, Rules};
use crate::progress::Progress;
use crate::text::{LineReader, plural};

/// At most this number of reasons, and of notices, are shown. The rest are counted.
const MAX_SHOWN: usize = 10;

pub type GameCallback<'a> = &'a mut dyn FnMut(TaggedGame) -> Result<()>;

/// The invalid games that were skipped, and notices about ignored lines and suspect results.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Skipped {
    pub games: usize,
    /// Why the first few games were skipped.
    pub(crate) reasons: Vec<String>,
    #[serde(rename = "doubts", default, skip_serializing_if = "Vec::is_empty")]
    pub(super) notices: Vec<String>,
    /// Whether it counts positions, and not games.
    #[serde(skip)]
    pub(super) of_positions: bool,
}

impl Skipped {
    pub fn warn(&self, progress: &Progress) {
        self.warnings().into_iter().for_each(|warning| progress.warn(warning));
    }

    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if self.games > 0 {
            let more = if self.games > self.reasons.len() { "; and more" } else { "" };
            let noun = if self.of_positions { "invalid position" } else { "invalid game" };
            let (skipped, reasons) = (plural(self.games, noun), self.reasons.join("; "));
            warnings.push(format!("skipped {skipped}: {reasons}{more}"));
        }

        let (shown, more) = self.notices.split_at(self.notices.len().min(MAX_SHOWN));
        warnings.extend_from_slice(shown);
        if !more.is_empty() {
            let notices = plural(more.len(), "such notice");
            warnings.push(format!("and {notices}; `fliplab inspect FILE` gives those of a file"));
        }
        warnings
    }

    pub(super) fn add(&mut self, error: &Error, place: impl Fn() -> String) {
        self.games += 1;
        if self.reasons.len() < MAX_SHOWN {
            self.reasons.push(format!("{} ({})", error.cause(), place()));
        }
    }
}

#[derive(Default)]
pub struct GameReader {
    /// Overrides what the content suggests.
    pub format: Option<Format>,
    pub skip_invalid: bool,
    pub skipped: Skipped,
    /// Collects the positions of any file that holds some. If `None`, such a file is refused.
    pub positions: Option<Vec<ScoredPosition>>,
    /// Also collects them with their annotations, which takes five times the memory.
    pub annotated: Option<Vec<AnnotatedPosition>>,
    /// Whether every file must hold positions.
    pub wants_positions: bool,
}

impl GameReader {
    /// Raised whenever a file may parse to different games, so that cached datasets are rebuilt.
    /// Release 0.1 had no version.
    pub const VERSION: u32 = 3;

    /// Makes the reader collect positions, with their annotations.
    pub fn with_annotations(self) -> Self {
        Self { positions: Some(Vec::new()), annotated: Some(Vec::new()), ..self }
    }

    /// Makes the reader collect positions, and refuse a file without any.
    pub fn for_positions(self) -> Self {
        Self { positions: Some(Vec::new()), wants_positions: true, ..self }
    }

    /// The format that a file is read in.
    pub fn format_of(&self, file: &GameFile) -> Format {
        self.format.unwrap_or_else(|| file.format())
    }

    /// Passes each game of a file to `take`, or collects its positions.
    pub fn read(&mut self, file: GameFile, take: GameCallback) -> Result<()> {
        self.read_as(self.format_of(&file), file, take)
    }

    /// Like [`Self::read`], where the caller has the result of [`Self::format_of`] already.
    pub fn read_as(&mut self, format: Format, file: GameFile, take: GameCallback) -> Result<()> {
        let is_empty = format.name == "wthor"
            || file.lines.iter().all(|line| matches!(line.trim(), "" | "[]"));
        let is_plain =
            self.format.is_none() && ["transcript", "numbers", "osero"].contains(&format.name);
        let has_positions = match self.wants_positions {
            true => format.name != "json" && format.name != "csv",
            false => is_plain && positions::recognises(&file),
        };

        let mut sink = RecordSink::new(self, &file.name, take);
        let outcome = if has_positions {
            positions::read(file, &mut sink)
        } else {
            (format.read)(file, &mut sink)
        };
        sink.finish(outcome, is_empty)
    }

    /// All games of a file. Those of Othello, which alone have tags, come through `read`.
    pub fn read_all(
        &mut self,
        file: GameFile,
        rules: Rules,
        read: fn(&mut Self, GameFile, GameCallback) -> Result<()>,
    ) -> Result<Vec<TaggedGame>> {
        if rules != Rules::Othello {
            let games = read_transcripts(file.text(), rules)?.into_iter();
            return Ok(games.map(|record| TaggedGame { record, tags: Vec::new() }).collect());
        }

        let mut games = Vec::new();
        read(self, file, &mut |game| {
            games.push(game);
            Ok(())
        })?;
        Ok(games)
    }

    /// The error for a file without a game or a position.
    pub(super) fn nothing_found(&self) -> Error {
        let error = |cause: &str| Error::of(ErrorKind::UnknownFormat, cause);
        let formats = "`fliplab list formats` shows what can be read";
        match self.format {
            _ if self.wants_positions => error("found no position")
                .help("a board is 64 cells of `X`, `O` or `-`, on a line or in a column `board`"),
            Some(Format { name, .. }) => {
                error(&format!("found no game in the format `{name}`")).cli_help(formats)
            }
            None => error("found no game: the format of this file is not known")
                .help("a table needs rows with values under `moves` or `board`.")
                .cli_help(formats),
        }
    }
}

/// The transcripts of a game other than Othello, one to a line.
pub fn read_transcripts(mut text: LineReader, rules: Rules) -> Result<Vec<GameRecord>> {
    let mut games = Vec::new();
    while let Some(line) = text.next_line()? {
        let game = match rules.parse_transcript::<Vec<_>>(line.trim()) {
            _ if line.trim().is_empty() => continue,
            Some(moves) => Line::replay(rules, &moves),
            None => Err(Error::new(format!("this is not a game of {rules}"))),
        };
        games.push(game.map_err(|error| error.at(text.place()))?.history().into());
    }
    Ok(games)
}
