//! Where a format puts all that it finds. Each line of a file ends up here: in a game, which may
//! be refused, or as passed over.

use super::draft::Draft;
use super::source::Source;
use crate::error::Result;
use crate::text::PassedOver;

/// Takes a game, or what is wrong with it, and its place.
type Take<'a> = &'a mut dyn FnMut(Result<Draft>, &dyn Fn() -> String) -> Result<()>;

pub(super) struct Sink<'a> {
    take: Take<'a>,
    pub(super) passed_over: PassedOver,
    /// Whatever else the user should hear of.
    pub(super) notices: Vec<String>,
}

impl<'a> Sink<'a> {
    pub(super) fn new(take: Take<'a>) -> Self {
        Self { take, passed_over: PassedOver::default(), notices: Vec::new() }
    }

    pub(super) fn game(&mut self, draft: Result<Draft>, place: &dyn Fn() -> String) -> Result<()> {
        (self.take)(draft, place)
    }

    /// Reads a format that has a `game` on each line, or none.
    pub(super) fn each_line(
        &mut self,
        source: Source,
        mut game: impl FnMut(&str) -> Option<Result<Draft>>,
    ) -> Result<()> {
        let mut text = source.text();
        while let Some(line) = text.next_line()? {
            match game(&line) {
                Some(draft) => self.game(draft, &|| text.place())?,
                None => self.passed_over.add(text.line(), &line),
            }
        }
        Ok(())
    }
}
