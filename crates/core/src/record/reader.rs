//! Reads a file of any format, and replays every game so that only legal ones get through.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::format::Format;
use super::game_file::GameFile;
use super::game_record::{GameRecord, TaggedGame};
use super::positions::{self, AnnotatedPosition, ScoredPosition};
use super::raw_game::RawGame;
use super::result::ResultAudit;
use super::sink::GameSink;
use crate::error::{Error, ErrorKind, Result};
use crate::game::{Line, Rules};
use crate::memory;
use crate::progress::Progress;
use crate::text::{LineReader, plural};

/// At most this number of reasons, and of notices, are shown. The rest are counted.
const MAX_SHOWN: usize = 10;

/// The memory that positions take, with their groups and roles, for each byte of their file.
const BYTES_PER_FILE_BYTE: f64 = 1.5;

const FORMAT_HINT: &str =
    "(or the format of this file may not be known: see `fliplab list formats`)";

type GameCallback<'a> = &'a mut dyn FnMut(TaggedGame) -> Result<()>;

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
    of_positions: bool,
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

    fn add(&mut self, error: &Error, place: &dyn Fn() -> String) {
        self.games += 1;
        if self.reasons.len() < MAX_SHOWN {
            self.reasons.push(format!("{} ({})", error.cause(), place()));
        }
    }
}

/// Whether game `number` casts suspicion on a format that was detected, and not named. Fails if
/// every game so far is a single move, which `has_single_moves` tracks.
fn is_suspect(game: Option<&RawGame>, number: usize, has_single_moves: &mut bool) -> Result<bool> {
    *has_single_moves &= game.is_some_and(|game| game.plies.len() == 1);
    let opens_badly = || !game.is_some_and(RawGame::has_legal_opening);
    if *has_single_moves && number > 1 && opens_badly() {
        return Err(Error::of(ErrorKind::UnknownFormat, "a move on each line"));
    }
    Ok(number == 1 && opens_badly())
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
}

impl GameReader {
    /// Raised whenever a file may parse to different games, so that cached datasets are rebuilt.
    /// Release 0.1 had no version.
    pub const VERSION: u32 = 2;

    /// Passes each game of a file to `take`. The path `-` is standard input.
    pub fn read(&mut self, path: &Path, take: GameCallback) -> Result<()> {
        self.read_file(GameFile::open(path)?, take)
    }

    /// Makes the reader collect positions, with their annotations.
    pub fn with_annotations(self) -> Self {
        Self { positions: Some(Vec::new()), annotated: Some(Vec::new()), ..self }
    }

    /// The games of a text that was typed in place of a file's name.
    pub fn read_argument(&mut self, text: &str) -> Result<Vec<GameRecord>> {
        // The remedies are for files, and do not apply to a typo in an argument.
        let games = self.read_bytes(text.into(), "the argument", Rules::Othello);
        Ok(games.map_err(Error::without_help)?.into_iter().map(|game| game.record).collect())
    }

    /// The games of a file that is in memory. Only games of Othello have tags.
    pub fn read_bytes(
        &mut self,
        bytes: Vec<u8>,
        name: &str,
        rules: Rules,
    ) -> Result<Vec<TaggedGame>> {
        self.read_all(GameFile::of_bytes(bytes, name)?, rules)
    }

    pub(super) fn read_all(&mut self, file: GameFile, rules: Rules) -> Result<Vec<TaggedGame>> {
        if rules != Rules::Othello {
            let games = read_transcripts(file.text(), rules)?.into_iter();
            return Ok(games.map(|record| TaggedGame { record, tags: Vec::new() }).collect());
        }

        let mut games = Vec::new();
        self.read_file(file, &mut |game| {
            games.push(game);
            Ok(())
        })?;
        Ok(games)
    }

    /// Whether a file is in no format of games, as far as its first game tells.
    pub fn is_unknown_format(path: &Path) -> bool {
        let first = Self::default().read(path, &mut |_| Err(Error::new("it has a game")));
        first.is_err_and(|error| error.kind() == ErrorKind::UnknownFormat)
    }

    /// The valid games within the first `bytes` bytes of a file.
    pub fn sample(path: &Path, bytes: u64) -> Vec<GameRecord> {
        let (mut head, mut games) = (Vec::new(), Vec::new());
        let _ = File::open(path).and_then(|file| file.take(bytes).read_to_end(&mut head));

        // Reading may fail where the file is cut off.
        let _ = GameFile::of_bytes(head, "").and_then(|mut file| {
            file.size = None;
            Self { skip_invalid: true, ..Self::default() }.read_file(file, &mut |game| {
                games.push(game.record);
                Ok(())
            })
        });
        games
    }

    fn read_file(&mut self, file: GameFile, take: GameCallback) -> Result<()> {
        if self.format.is_none() && positions::recognises(&file) {
            return self.add_positions(file);
        }

        let (format, name) = (self.format.unwrap_or_else(|| file.format()), file.name.clone());
        let is_empty = format.name == "wthor"
            || file.lines.iter().all(|line| matches!(line.trim(), "" | "[]"));
        let (mut number, mut audit) = (0, ResultAudit::default());
        let (is_detected, mut has_single_moves) = (self.format.is_none(), true);

        let mut on_game = |raw_game: Result<RawGame>, place: &dyn Fn() -> String| {
            number += 1;
            let parsed = raw_game.as_ref().ok();
            let needs_hint = is_detected && is_suspect(parsed, number, &mut has_single_moves)?;
            let stated = parsed.and_then(|game| game.stated_result);
            let has_result = parsed.is_some_and(|game| game.has_result);

            let explain = |error: Error| if needs_hint { error.help(FORMAT_HINT) } else { error };
            let Some(game) = self.accept(raw_game, number, place).map_err(explain)? else {
                return Ok(());
            };
            audit.add(stated, has_result, &game);
            take(game)
        };
        let mut sink = GameSink::new(&mut on_game);
        let read = (format.read)(file, &mut sink);
        let notices = sink.ignored.notice(&name).into_iter().chain(sink.notices);

        match read {
            Err(error) if error.kind() != ErrorKind::UnknownFormat => Err(error),
            Ok(()) if number > 0 || is_empty => {
                self.skipped.notices.extend(notices.chain(audit.warnings(&name)));
                Ok(())
            }
            _ => Err(self.no_game_error().at(name)),
        }
    }

    /// Adds the positions of a file, which must hold some, to [`Self::positions`].
    pub fn read_positions(&mut self, path: &Path) -> Result<()> {
        self.positions.get_or_insert_default();
        self.add_positions(GameFile::open(path)?)
    }

    fn add_positions(&mut self, file: GameFile) -> Result<()> {
        let Self { positions: Some(all), annotated, skipped, skip_invalid, .. } = self else {
            let error = Error::new("this file holds positions, and no games").at(file.name);
            return Err(error.help(
                "`[positions]` in a config, `inspect`, `evaluate`, `solve` and `analyse` take it",
            ));
        };
        let copies = if annotated.is_some() { 5.0 } else { 1.0 };
        let bytes = file.size.unwrap_or(0) as f64 * copies * BYTES_PER_FILE_BYTE;
        memory::ensure(bytes, "these positions")?;

        let (name, mut lines) = (file.name.clone(), 0);
        skipped.of_positions = true;
        let ignored = positions::read(file, |position, place| {
            match position {
                Ok((scored, moves)) => {
                    all.push(scored);
                    if let Some(annotated) = annotated {
                        annotated.push(AnnotatedPosition { scored, moves, place: place() });
                    }
                }
                Err(error) if *skip_invalid => skipped.add(&error, place),
                Err(error) => {
                    let help = "--skip-invalid, or `positions.skip_invalid` in a config, goes on \
                                without such lines";
                    return Err(error.at(place()).help(help));
                }
            }
            lines += 1;
            Ok(())
        })?;

        if lines == 0 {
            let error = Error::of(ErrorKind::UnknownFormat, "found no position").at(name);
            return Err(error.help(
                "a line has 64 cells of `X`, `O` or `-` and then a score, or is as in `.obf`",
            ));
        }
        skipped.notices.extend(ignored.notice(&name));
        Ok(())
    }

    fn no_game_error(&self) -> Error {
        let cause = match self.format {
            Some(format) => format!("found no game in the format `{}`", format.name),
            None => "found no game: the format of this file is not known".to_owned(),
        };
        Error::of(ErrorKind::UnknownFormat, cause)
            .help("`fliplab list formats` shows what can be read")
    }

    /// Checks game `number` of a file. An invalid one is an error, or `None` if those are skipped.
    pub fn accept(
        &mut self,
        raw_game: Result<RawGame>,
        number: usize,
        place: &dyn Fn() -> String,
    ) -> Result<Option<TaggedGame>> {
        let error = match raw_game.and_then(RawGame::validate) {
            Ok(game) => return Ok(Some(game)),
            Err(error) => error.context(format!("game {number}")),
        };

        if !self.skip_invalid {
            return Err(error.at(place()).help(
                "--skip-invalid, or `games.skip_invalid` in a config, goes on without such games",
            ));
        }

        self.skipped.add(&error, place);
        Ok(None)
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
