//! Reads a file of any format, and replays every game so that only legal ones get through.

use std::fs::File;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::format::Source;
use super::result::Statements;
use super::{Format, Record};
use crate::error::{Context, Error, Result, bail};
use crate::game::{Line, Move, Rules, Side};
use crate::progress::Progress;
use crate::text::{Text, plural};

/// A game with what its file says about it, under PGN's names for tags.
#[derive(Clone, Debug, Default)]
pub(crate) struct Entry {
    pub(crate) record: Record,
    pub(crate) tags: Vec<(String, String)>,
}

impl Entry {
    pub(crate) fn between(record: Record, black: &str, white: &str) -> Self {
        Self { record, tags: vec![("Black".into(), black.into()), ("White".into(), white.into())] }
    }

    pub(super) fn tag(&self, name: &str) -> Option<&str> {
        self.tags.iter().find(|(tag, _)| tag.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    /// The moves with a `None` for each pass.
    pub(super) fn plies(&self) -> Vec<Option<Move>> {
        let Ok(line) = Line::replay(Rules::Othello, &self.record.moves) else { return Vec::new() };
        let ply = |(turn, &mv)| line.history().at(turn).follows_pass().then_some(None).into_iter().chain([Some(mv)]);
        self.record.moves.iter().enumerate().flat_map(ply).collect()
    }
}

/// A game as a file has it, not yet checked.
#[derive(Debug, Default)]
pub(crate) struct Draft {
    /// `None` is a pass.
    pub(crate) plies: Vec<Option<Move>>,
    /// Who made each move, where the format says so.
    pub(crate) sides: Vec<Side>,
    pub(crate) stated: Option<i8>,
    /// Whether the file has something where a result would be. It may not have been understood.
    pub(crate) has_result: bool,
    pub(crate) tags: Vec<(String, String)>,
}

impl Draft {
    pub(super) fn check(self) -> Result<Entry> {
        let mut line = Line::new(Rules::Othello);
        let mut passed = false;
        for ply in self.plies {
            let (history, number) = (line.history(), line.history().turn() + 1);
            let side = history.position().side;
            match ply {
                None if history.position().is_over() || history.follows_pass() && !passed => {}
                None => bail!("at move {number}, {side} passes with a move to make"),
                Some(_) if self.sides.get(number - 1) == Some(&side.other()) => {
                    bail!("move {number} is given to {}, but {side} is to move", side.other())
                }
                Some(mv) => line.try_push(mv)?,
            }
            passed = ply.is_none();
        }
        let record = Record::from(line.history());
        if record.moves.is_empty() {
            bail!("it has no moves");
        }
        Ok(Entry { record: Record { result: record.result.or(self.stated), ..record }, tags: self.tags })
    }
}

/// The invalid games that were passed over, and what is in doubt about the others.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Skipped {
    pub(crate) games: usize,
    /// Why, for the first few.
    pub(crate) reasons: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    doubts: Vec<String>,
}

impl Skipped {
    /// Warns of them, if there are any.
    pub(crate) fn warn(&self, progress: &Progress) {
        if self.games > 0 {
            let more = if self.games > self.reasons.len() { "; and more" } else { "" };
            progress.warn(format!("skipped {}: {}{more}", plural(self.games, "invalid game"), self.reasons.join("; ")));
        }
        for doubt in self.doubts.iter().take(10) {
            progress.warn(doubt.clone());
        }
    }
}

#[derive(Default)]
pub(crate) struct Reader {
    /// Overrides what the content suggests.
    pub(crate) format: Option<Format>,
    pub(crate) skip_invalid: bool,
    pub(crate) skipped: Skipped,
}

impl Reader {
    /// Passes each game of a file to `take`. The path `-` is standard input.
    pub(crate) fn read(&mut self, path: &Path, take: &mut dyn FnMut(Entry) -> Result<()>) -> Result<()> {
        if path == Path::new("-") {
            return self.read_source(Source::new(std::io::stdin(), "standard input", None)?, take);
        }
        let file = File::open(path).cannot("read", path)?;
        let size = file.metadata().ok().filter(|about| about.is_file()).map(|about| about.len());
        self.read_source(Source::new(file, &path.display().to_string(), size)?, take)
    }

    pub(super) fn read_source(&mut self, source: Source, take: &mut dyn FnMut(Entry) -> Result<()>) -> Result<()> {
        let (format, name) = (self.format.unwrap_or_else(|| source.format()), source.name.clone());
        let empty = matches!(format.name, "wthor") || source.lines.iter().all(|line| line.trim().is_empty());
        let (mut number, mut statements) = (0, Statements::default());
        (format.read)(source, &mut |draft, place| {
            number += 1;
            let (stated, has_result) = draft.as_ref().map_or((None, false), |draft| (draft.stated, draft.has_result));
            let Some(entry) = self.accept(draft, number, place)? else { return Ok(()) };
            statements.add(stated, has_result, entry.record.result);
            take(entry)
        })?;
        self.skipped.doubts.extend(statements.doubts(&name));
        if number == 0 && !empty {
            let error = Error::new(format!("found no game in the format `{}`", format.name)).at(name);
            return Err(error.help("`fliplab list formats` shows what can be read"));
        }
        Ok(())
    }

    /// Checks game `number` of a file. An invalid one is an error, or `None` if those are skipped.
    pub(crate) fn accept(
        &mut self,
        draft: Result<Draft>,
        number: usize,
        place: &dyn Fn() -> String,
    ) -> Result<Option<Entry>> {
        let error = match draft.and_then(Draft::check) {
            Ok(entry) => return Ok(Some(entry)),
            Err(error) => error.during(format!("game {number}")),
        };
        if !self.skip_invalid {
            return Err(error
                .at(place())
                .help("--skip-invalid, or `games.skip_invalid` in a config, goes on without such games"));
        }
        self.skipped.games += 1;
        if self.skipped.reasons.len() < 10 {
            self.skipped.reasons.push(format!("{} ({})", error.cause(), place()));
        }
        Ok(None)
    }
}

/// The transcripts of a game other than Othello, one to a line.
pub(crate) fn read_small_games(mut text: Text, rules: Rules) -> Result<Vec<Record>> {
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
