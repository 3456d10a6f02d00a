//! Gives each board of a text the side to move that a line above or below it names. A board whose
//! side may have been lost is invalid, and is never taken to have `X` to move.

use std::collections::BTreeSet;

use super::scores::{ParsedPosition, fields};
use crate::error::{Error, Result, excerpt};
use crate::game::side_text::side_in;
use crate::game::{BoardText, Side};
use crate::record::sink::{Place, RecordSink};

/// A board that waits for the lines below it.
pub(super) struct PendingBoard {
    pub(super) board: Result<BoardText>,
    /// The text after the board and its side.
    pub(super) scores: String,
    pub(super) line: usize,
    pub(super) is_diagram: bool,
    /// Whether it is invalid without a side.
    pub(super) needs_side: bool,
}

/// The lines between two boards.
#[derive(Default)]
struct Gap {
    /// Each side that a line names as the mover, with the number of that line.
    sides: Vec<(Side, usize)>,
    /// The first line that is neither that nor a comment, with its number.
    prose: Option<(String, usize)>,
    /// Whether any line speaks of White, in whatever way.
    mentions_white: bool,
}

/// Whether a line that names a side is above or below its board. The first board decides.
#[derive(Clone, Copy, Default, PartialEq)]
enum SideLines {
    #[default]
    Below,
    /// Above the first board alone so far, in which case it holds for all.
    AboveAll(Side),
    AboveEach,
}

pub(super) struct SideMatcher<'a, 'b> {
    sink: &'a mut RecordSink<'b>,
    open: Option<PendingBoard>,
    /// Whether the latest board is one line with its side, below which prose is out of place.
    is_complete: bool,
    gap: Gap,
    side_lines: SideLines,
    boards: usize,
    /// Whether any line below a board has named a side.
    has_sides_below: bool,
    /// The line of the first board that would lack its side, if others have theirs below them.
    first_without_side: Option<usize>,
    codes: SideCodes,
}

impl<'a, 'b> SideMatcher<'a, 'b> {
    pub(super) fn new(sink: &'a mut RecordSink<'b>) -> Self {
        let (open, is_complete, gap, side_lines, boards) = Default::default();
        let (has_sides_below, first_without_side, codes) = Default::default();
        Self {
            sink,
            open,
            is_complete,
            gap,
            side_lines,
            boards,
            has_sides_below,
            first_without_side,
            codes,
        }
    }

    /// Takes a line that is no part of a board.
    pub(super) fn prose(&mut self, line: &str, number: usize) -> Result<()> {
        let is_comment = fields(line).next().is_none();
        let side = match is_comment {
            true => side_in_comment(line).filter(|_| !self.is_complete),
            false => side_in(line),
        };
        if self.is_complete && !is_comment && side.is_none() {
            self.end_board()?;
            return self.sink.position(Err(not_a_position(line)), Place::Line(number));
        }

        // A title may name the side among much else.
        let is_short = line.split_whitespace().count() <= 3 && !line.contains(char::is_numeric);
        if side.is_none() || !is_short {
            self.sink.ignored.add(number, line);
        }
        self.gap.sides.extend(side.map(|side| (side, number)));
        if side.is_none() && !is_comment {
            self.gap.mentions_white |= line.to_lowercase().contains("white") || line.contains('白');
            self.gap.prose.get_or_insert_with(|| (line.to_owned(), number));
        }
        Ok(())
    }

    /// Takes the next board.
    pub(super) fn board(&mut self, mut next: PendingBoard) -> Result<()> {
        self.end_board()?;
        let has_side = next.board.as_ref().is_ok_and(|board| board.side.is_some());
        next.needs_side |= self.gap.mentions_white && fields(&next.scores).next().is_none();
        let side = self.side_above(next.board.as_ref().ok().and_then(|board| board.side))?;

        next.board = next.board.and_then(|board| board.with_side(side));
        self.is_complete = has_side && !next.is_diagram;
        (self.open, self.boards) = (Some(next), self.boards + 1);
        Ok(())
    }

    /// The side that the lines above the next board give it, which may have its `own`.
    fn side_above(&mut self, own: Option<Side>) -> Result<Option<Side>> {
        let (Gap { sides, prose, .. }, has_side) = (std::mem::take(&mut self.gap), own.is_some());
        let Some(&(side, line)) = sides.last() else {
            let SideLines::AboveAll(side) = self.side_lines else { return Ok(None) };
            return Ok(Some(side).filter(|_| !has_side && prose.is_none()));
        };

        if self.boards == 0 && own.is_some_and(|own| own != side) {
            let place = self.sink.place(Place::Line(line));
            self.sink
                .notices
                .push(format!("{place}: the board below has another side, which counts"));
        }
        self.side_lines = match (self.side_lines, self.boards) {
            (SideLines::Below, 0) if !has_side => SideLines::AboveAll(side),
            (SideLines::Below, _) => return Ok(None),
            (SideLines::AboveAll(_), 2..) => return Err(self.unclear(line)),
            _ => SideLines::AboveEach,
        };
        Ok(Some(side))
    }

    /// Passes on the open board, with any side below it.
    fn end_board(&mut self) -> Result<()> {
        let Some(PendingBoard { mut board, scores, line, needs_side, .. }) = self.open.take()
        else {
            return Ok(());
        };
        let looks_below = self.side_lines == SideLines::Below;
        let below = if looks_below { std::mem::take(&mut self.gap) } else { Gap::default() };
        self.has_sides_below |= !below.sides.is_empty();
        for &(side, _) in &below.sides {
            board = board.and_then(|board| board.with_side(Some(side)));
        }

        let lacks_side = board.as_ref().is_ok_and(|board| board.side.is_none());
        let stray = below.prose.filter(|_| lacks_side);
        let score = fields(&scores).next();
        if lacks_side && looks_below && stray.is_some() == score.is_some() {
            self.first_without_side.get_or_insert(line);
        }
        if lacks_side && (needs_side || !looks_below) {
            return self.sink.position(Err(BoardText::lacks_side()), Place::Line(line));
        }

        // Prose below a board that has no score could be its side, in words that are not known.
        if stray.is_none() || score.is_some() {
            score.filter(|_| lacks_side).into_iter().for_each(|score| self.codes.add(score, line));
            let position = board.and_then(|board| ParsedPosition::new(board, &scores));
            self.sink.position(position, Place::Line(line))?;
        }
        stray.map_or(Ok(()), |(prose, line)| {
            self.sink.position(Err(not_a_position(&prose)), Place::Line(line))
        })
    }

    /// Ends the file. A doubt about it as a whole is an error even if invalid lines are skipped.
    pub(super) fn finish(mut self) -> Result<()> {
        self.end_board()?;
        let is_repeated = |side| self.boards == 1 && self.side_lines == SideLines::AboveAll(side);
        let left_over =
            self.gap.sides.iter().find(|&&(side, _)| self.boards > 0 && !is_repeated(side));
        let lacking = self.first_without_side.filter(|_| self.has_sides_below);
        if let Some(line) = left_over.map(|&(_, line)| line).or(lacking) {
            return Err(self.unclear(line));
        }

        let Some(line) = self.codes.ambiguous_line() else { return Ok(()) };
        let help =
            "write a side as `X` or `O`; if these are scores, begin with the line `board score`";
        Err(Error::new("the number after each board could be its score or the side to move")
            .at(self.sink.place(Place::Line(line)))
            .help(help))
    }

    fn unclear(&self, line: usize) -> Error {
        Error::new("it is unclear which line names the side to move for which board")
            .at(self.sink.place(Place::Line(line)))
            .help("write `X` or `O` after each board, and nowhere else")
    }
}

/// Like [`side_in`], but a comment's "X to move" may only explain that `X` is always the mover.
pub(super) fn side_in_comment(comment: &str) -> Option<Side> {
    let text = comment.trim_start().strip_prefix(['%', '#'])?;
    side_in(text).filter(|&side| side == Side::White || text.to_lowercase().contains("black"))
}

fn not_a_position(line: &str) -> Error {
    Error::new(format!("`{}` is neither a board nor a side to move", excerpt(line.trim())))
}

/// Counts the numbers after boards without a side, which may be sides and not scores.
#[derive(Default)]
struct SideCodes {
    /// Those seen so far that programs use for a side, from -1 to 2.
    codes: BTreeSet<i8>,
    of_codes: usize,
    all: usize,
    first_line: Option<usize>,
}

impl SideCodes {
    fn add(&mut self, number: &str, line: usize) {
        let code = number
            .parse::<i8>()
            .ok()
            .filter(|code| (-1..=2).contains(code) && !number.starts_with('+'));
        self.codes.extend(code);
        self.of_codes += usize::from(code.is_some());
        self.all += usize::from(code.is_some() || number.parse::<f64>().is_ok());
        self.first_line.get_or_insert(line);
    }

    /// The first line, if nearly all numbers are one of two such codes. One of the two must be odd,
    /// as 0 and 2 are ordinary exact scores.
    fn ambiguous_line(&self) -> Option<usize> {
        let has_odd = self.codes.iter().any(|code| code % 2 != 0);
        self.first_line
            .filter(|_| has_odd && self.codes.len() <= 2 && 10 * self.of_codes >= 9 * self.all)
    }
}
