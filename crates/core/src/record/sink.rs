//! Where a format puts all that it finds. Each line of a file ends up here: in a game, which may
//! be refused, or as passed over.

use super::game_file::GameFile;
use super::raw_game::RawGame;
use crate::error::Result;
use crate::text::IgnoredLines;

/// Takes a game, or what is wrong with it, and its place.
type GameCallback<'a> = &'a mut dyn FnMut(Result<RawGame>, &dyn Fn() -> String) -> Result<()>;

pub(super) struct GameSink<'a> {
    take: GameCallback<'a>,
    pub(super) ignored: IgnoredLines,
    /// Whatever else the user should hear of.
    pub(super) notices: Vec<String>,
}

impl<'a> GameSink<'a> {
    pub(super) fn new(take: GameCallback<'a>) -> Self {
        Self { take, ignored: IgnoredLines::default(), notices: Vec::new() }
    }

    pub(super) fn game(
        &mut self,
        raw_game: Result<RawGame>,
        place: &dyn Fn() -> String,
    ) -> Result<()> {
        (self.take)(raw_game, place)
    }

    /// Reads a format that has a `game` on each line, or none.
    pub(super) fn each_line(
        &mut self,
        source: GameFile,
        mut game: impl FnMut(&str) -> Option<Result<RawGame>>,
    ) -> Result<()> {
        let mut text = source.text();
        while let Some(line) = text.next_line()? {
            match game(&line) {
                Some(raw_game) => self.game(raw_game, &|| text.place())?,
                None => self.ignored.add(text.line(), &line),
            }
        }
        Ok(())
    }
}
