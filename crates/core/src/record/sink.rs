//! Receives all that a format's reader finds. Each line of a file ends up here: in a game or a
//! position, valid or not, or as an ignored line.

use super::game_file::GameFile;
use super::positions::{AnnotatedPosition, ParsedPosition};
use super::raw_game::RawGame;
use super::reader::{GameCallback, GameReader};
use super::result::ResultAudit;
use crate::error::{Error, ErrorKind, Result};
use crate::memory;
use crate::text::IgnoredLines;

const FORMAT_HINT: &str =
    "Or the format of this file may not be known: see `fliplab list formats`.";

/// The memory that a position takes, with its group and its roles, and the bytes of its line.
const POSITION_BYTES: f64 = 100.0;
const LINE_BYTES: f64 = 67.0;

/// The memory is checked again after so many positions.
const POSITIONS_PER_CHECK: usize = 1 << 20;

/// Where in its file a game or a position is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    /// From 1.
    Line(usize),
    /// From 1, in a file that has no lines, or whose rows span them all.
    Row(usize),
    WholeFile,
}

impl Place {
    pub fn within(self, file: &str) -> String {
        match self {
            Self::Line(line) => format!("{file}:{line}"),
            Self::Row(row) => format!("{file}, row {row}"),
            Self::WholeFile => file.to_owned(),
        }
    }
}

pub struct RecordSink<'a> {
    pub(super) reader: &'a mut GameReader,
    take: GameCallback<'a>,
    name: String,
    pub ignored: IgnoredLines,
    /// Any other warnings for the user.
    pub notices: Vec<String>,
    /// The games and the positions so far, valid or not.
    games: usize,
    positions: usize,
    audit: ResultAudit,
    has_single_moves: bool,
}

impl<'a> RecordSink<'a> {
    /// `name` is the file's. Its valid games go to `take`, and its positions to the `reader`.
    pub fn new(reader: &'a mut GameReader, name: &str, take: GameCallback<'a>) -> Self {
        Self {
            reader,
            take,
            name: name.to_owned(),
            ignored: IgnoredLines::default(),
            notices: Vec::new(),
            games: 0,
            positions: 0,
            audit: ResultAudit::default(),
            has_single_moves: true,
        }
    }

    pub(super) fn place(&self, place: Place) -> String {
        place.within(&self.name)
    }

    /// Takes a game, or what is wrong with it.
    pub fn game(&mut self, game: Result<RawGame>, place: Place) -> Result<()> {
        self.games += 1;
        let parsed = game.as_ref().ok();
        let is_suspect = self.reader.format.is_none() && self.is_suspect(parsed)?;
        let (stated, has_result) =
            parsed.map_or((None, false), |game| (game.stated_result, game.has_result));

        let error = match game.and_then(RawGame::validate) {
            Ok(game) => {
                self.audit.add(stated, has_result, &game);
                return (self.take)(game);
            }
            Err(error) => error.context(format!("game {}", self.games)),
        };
        let skipped = self.skip(error, place, "`games.skip_invalid`", "games");
        skipped.map_err(|error| if is_suspect { error.cli_help(FORMAT_HINT) } else { error })
    }

    /// Whether a game casts suspicion on a format that was detected. Fails if every game so far is
    /// a single move.
    fn is_suspect(&mut self, game: Option<&RawGame>) -> Result<bool> {
        self.has_single_moves &= game.is_some_and(|game| game.plies.len() == 1);
        let opens_badly = || !game.is_some_and(RawGame::has_legal_opening);
        if self.has_single_moves && self.games > 1 && opens_badly() {
            return Err(Error::of(ErrorKind::UnknownFormat, "a move on each line"));
        }
        Ok(self.games == 1 && opens_badly())
    }

    /// Takes a position, or what is wrong with it.
    pub(super) fn position(&mut self, parsed: Result<ParsedPosition>, place: Place) -> Result<()> {
        self.positions += 1;
        if self.positions.is_multiple_of(POSITIONS_PER_CHECK) {
            self.ensure_room_for_positions((POSITIONS_PER_CHECK as f64 * LINE_BYTES) as u64)?;
        }
        let GameReader { positions: Some(all), annotated, skipped, .. } = self.reader else {
            let error = Error::new("this file holds positions, and no games").at(&self.name);
            return Err(error.help(
                "`[positions]` in a config, `inspect`, `evaluate`, `solve` and `analyse` take it",
            ));
        };

        skipped.of_positions = true;
        let ParsedPosition { scored, moves } = match parsed {
            Ok(position) => position,
            Err(error) => return self.skip(error, place, "`positions.skip_invalid`", "lines"),
        };
        all.push(scored);
        if let Some(annotated) = annotated {
            annotated.push(AnnotatedPosition { scored, moves, place: place.within(&self.name) });
        }
        Ok(())
    }

    /// Checks that the positions in so many `bytes` of text fit in memory.
    pub(super) fn ensure_room_for_positions(&self, bytes: u64) -> Result<()> {
        let copies = if self.reader.annotated.is_some() { 5.0 } else { 1.0 };
        memory::ensure(bytes as f64 / LINE_BYTES * POSITION_BYTES * copies, "these positions")
    }

    /// Counts an invalid game or position if those are skipped, and else fails.
    fn skip(&mut self, error: Error, place: Place, key: &str, what: &str) -> Result<()> {
        if !self.reader.skip_invalid {
            let help = format!("with {key} in a config, it goes on without such {what}.");
            let error = error.at(self.place(place)).help(help);
            return Err(error.cli_help("--skip-invalid does the same."));
        }
        self.reader.skipped.add(&error, || place.within(&self.name));
        Ok(())
    }

    /// Reads a format with one game a line. `parse` returns `None` for a line without a game.
    pub(super) fn each_line(
        &mut self,
        file: GameFile,
        mut parse: impl FnMut(&str) -> Option<Result<RawGame>>,
    ) -> Result<()> {
        let mut text = file.text();
        while let Some(line) = text.next_line()? {
            match parse(&line) {
                Some(game) => self.game(game, Place::Line(text.line()))?,
                None => self.ignored.add(text.line(), &line),
            }
        }
        Ok(())
    }

    /// Ends a file, whose reading had this `outcome`. Unless it `is_empty`, it must have held a
    /// game or a position.
    pub fn finish(self, outcome: Result<()>, is_empty: bool) -> Result<()> {
        let Self { reader, name, .. } = self;
        match outcome {
            Err(error) if error.kind() != ErrorKind::UnknownFormat => return Err(error),
            Ok(()) if self.positions > 0 => {}
            Ok(()) if !reader.wants_positions && (self.games > 0 || is_empty) => {}
            _ => return Err(reader.nothing_found().at(name)),
        }

        let notices = self.ignored.notice(&name).into_iter().chain(self.notices);
        reader.skipped.notices.extend(notices.chain(self.audit.warnings(&name)));
        Ok(())
    }
}
