//! Reads a file of any format, and replays every game so that only legal ones get through.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::draft::Draft;
use super::entry::{Entry, Record};
use super::format::{Format, Source};
use super::result::Statements;
use crate::error::{Error, Result};
use crate::game::{Line, Rules};
use crate::progress::Progress;
use crate::text::{Text, plural};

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
            progress.warn(format!(
                "skipped {}: {}{more}",
                plural(self.games, "invalid game"),
                self.reasons.join("; ")
            ));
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
    pub(crate) fn read(
        &mut self,
        path: &Path,
        take: &mut dyn FnMut(Entry) -> Result<()>,
    ) -> Result<()> {
        self.read_source(Source::open(path)?, take)
    }

    pub(super) fn read_source(
        &mut self,
        source: Source,
        take: &mut dyn FnMut(Entry) -> Result<()>,
    ) -> Result<()> {
        let (format, name) = (self.format.unwrap_or_else(|| source.format()), source.name.clone());
        let empty = matches!(format.name, "wthor")
            || source.lines.iter().all(|line| line.trim().is_empty());
        let (mut number, mut statements) = (0, Statements::default());

        (format.read)(source, &mut |draft, place| {
            number += 1;
            let (stated, has_result) =
                draft.as_ref().map_or((None, false), |draft| (draft.stated, draft.has_result));
            let Some(entry) = self.accept(draft, number, place)? else { return Ok(()) };
            statements.add(stated, has_result, entry.record.result);
            take(entry)
        })?;

        self.skipped.doubts.extend(statements.doubts(&name));
        if number == 0 && !empty {
            let error =
                Error::new(format!("found no game in the format `{}`", format.name)).at(name);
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
            return Err(error.at(place()).help(
                "--skip-invalid, or `games.skip_invalid` in a config, goes on without such games",
            ));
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
