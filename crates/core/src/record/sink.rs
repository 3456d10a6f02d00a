//! Receives all that a format's reader finds. Each line of a file ends up here, either in a game
//! (valid or not) or as an ignored line.

use super::game_file::GameFile;
use super::raw_game::RawGame;
use crate::error::Result;
use crate::text::IgnoredLines;

/// Takes a game, or what is wrong with it, and its place.
type RawGameCallback<'a> = &'a mut dyn FnMut(Result<RawGame>, &dyn Fn() -> String) -> Result<()>;

pub(super) struct GameSink<'a> {
    take: RawGameCallback<'a>,
    pub(super) ignored: IgnoredLines,
    /// Any other warnings for the user.
    pub(super) notices: Vec<String>,
}

impl<'a> GameSink<'a> {
    pub(super) fn new(take: RawGameCallback<'a>) -> Self {
        Self { take, ignored: IgnoredLines::default(), notices: Vec::new() }
    }

    pub(super) fn game(&mut self, game: Result<RawGame>, place: &dyn Fn() -> String) -> Result<()> {
        (self.take)(game, place)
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
                Some(game) => self.game(game, &|| text.place())?,
                None => self.ignored.add(text.line(), &line),
            }
        }
        Ok(())
    }
}
