//! Files of positions without a header. A board is a line or a diagram, and its side to move stands
//! beside it, or on a line above or below it.
//!
//! ```text
//! --XXXXX--OOOXX-O…-OOOOO-- X; G8:+18; H1:+12;    X is Black, and is to move
//! -OOO------OXO---…-O-O-- -40                     X is the mover
//! ```

use std::collections::BTreeSet;

use super::diagram::{self, Row};
use super::scores::{ParsedPosition, fields, split_comment};
use crate::error::{Error, Result, excerpt};
use crate::game::board_text::{is_gap, side_in};
use crate::game::{BoardText, Side};
use crate::record::columns::ColumnName;
use crate::record::game_file::GameFile;
use crate::record::moves;
use crate::record::sink::{Place, RecordSink};
use crate::text::to_half_width;

/// Whether a file holds positions. A board followed by moves is the start of a game, and a board in
/// a file of games is a comment.
pub(in crate::record) fn recognises(file: &GameFile) -> bool {
    let is_move = |field: &str| !field.contains(':') && moves::is_like_moves(field);
    let is_position = |line: &String| {
        let line = to_half_width(line);
        let rest = BoardText::parse(&line).map_or(&*line, |(_, rest)| rest);
        BoardText::resembles(&line) && !fields(rest).any(is_move)
    };
    let is_game = |line: &String| {
        let has_legal_opening = moves::parse(line).is_ok_and(|game| game.has_legal_opening());
        // The starting board with one scored move also reads as a game.
        let is_scored = |(board, rest)| ParsedPosition::new(board, rest).is_ok();
        has_legal_opening
            && fields(line).next().is_some()
            && !BoardText::parse(line).is_ok_and(is_scored)
    };

    let rows = Vec::from_iter(file.lines.iter().filter_map(|line| Some(Row::parse(line)?.0)));
    let has_diagram = rows.len() >= 4 && rows.iter().any(Row::has_disc);
    (has_diagram || file.lines.iter().any(is_position)) && !file.lines.iter().any(is_game)
}

pub(in crate::record) fn read(file: GameFile, sink: &mut RecordSink) -> Result<()> {
    sink.ensure_room_for_positions(file.size.unwrap_or(0))?;
    let boards = file.lines.iter().filter_map(|line| Some(BoardText::parse(line).ok()?.0));
    let mut reader = Reader::new(sink, BoardText::are_joined(boards));

    let mut text = file.text();
    while let Some(line) = text.next_line()? {
        reader.line(&to_half_width(&line), text.line())?;
    }
    reader.finish()
}

/// A board that waits for the lines below it.
struct OpenBoard {
    board: Result<BoardText>,
    /// The text after the board and its side.
    scores: String,
    line: usize,
    is_diagram: bool,
    /// Whether it is one line that names the side, and so needs no other.
    is_complete: bool,
}

/// The lines between two boards.
#[derive(Default)]
struct Gap {
    /// Each side that a line names as the mover, with the number of that line.
    sides: Vec<(Side, usize)>,
    /// The first line that is neither that nor a comment, with its number.
    prose: Option<(String, usize)>,
}

/// Where the sides stand that have lines of their own. The first board settles that.
#[derive(Clone, Copy, PartialEq)]
enum SideLines {
    Below,
    /// Above the first board alone so far, in which case it holds for all.
    AboveAll(Side),
    AboveEach,
}

struct Reader<'a, 'b> {
    sink: &'a mut RecordSink<'b>,
    joins_sides: bool,
    rows: Vec<Row>,
    first_row: usize,
    open: Option<OpenBoard>,
    gap: Gap,
    side_lines: SideLines,
    boards: usize,
    /// The first line that has named a side.
    first_side_line: Option<usize>,
    /// The line of the first board that had neither a side nor a score.
    first_bare_board: Option<usize>,
    digits: Digits,
}

impl<'a, 'b> Reader<'a, 'b> {
    fn new(sink: &'a mut RecordSink<'b>, joins_sides: bool) -> Self {
        Self {
            sink,
            joins_sides,
            rows: Vec::new(),
            first_row: 0,
            open: None,
            gap: Gap::default(),
            side_lines: SideLines::Below,
            boards: 0,
            first_side_line: None,
            first_bare_board: None,
            digits: Digits::default(),
        }
    }

    fn line(&mut self, line: &str, number: usize) -> Result<()> {
        if BoardText::resembles(line) {
            self.end_diagram()?;
            return self.board_line(line, number);
        }
        if let Some((row, beside)) = Row::parse(line) {
            if self.rows.is_empty() {
                self.first_row = number;
            }
            self.rows.push(row);
            self.gap
                .sides
                .extend(side_in(beside.trim_start_matches(is_label)).map(|side| (side, number)));
            return Ok(());
        }
        if diagram::is_frame(line) {
            return if self.rows.len() == 8 { self.end_diagram() } else { Ok(()) };
        }
        self.end_diagram()?;
        self.prose(line, number)
    }

    fn board_line(&mut self, line: &str, number: usize) -> Result<()> {
        let (board, scores) = match BoardText::parse(line) {
            Ok((mut board, rest)) => {
                board.side = board.side.or_else(|| side_in_comment(split_comment(rest).1));
                (board.ensure_joined(self.joins_sides), rest.to_owned())
            }
            Err(error) => (Err(error), String::new()),
        };
        let is_complete = board.as_ref().is_ok_and(|board| board.side.is_some());
        self.begin(OpenBoard { board, scores, line: number, is_diagram: false, is_complete })
    }

    /// Makes a board of the rows so far. A row or two of dashes are only a rule.
    fn end_diagram(&mut self) -> Result<()> {
        let (rows, line) = (std::mem::take(&mut self.rows), self.first_row);
        if !rows.iter().any(Row::has_disc) {
            return Ok(());
        }
        let mut board = diagram::board(rows);
        for (side, _) in self.gap.sides.extract_if(.., |&mut (_, at)| at >= line) {
            board = board.and_then(|board| board.with_side(Some(side)));
        }
        let scores = String::new();
        self.begin(OpenBoard { board, scores, line, is_diagram: true, is_complete: false })
    }

    fn prose(&mut self, line: &str, number: usize) -> Result<()> {
        if self.boards == 0 {
            ensure_no_header(line)
                .map_err(|error| error.at(self.sink.place(Place::Line(number))))?;
        }
        let is_comment = fields(line).next().is_none();
        let side = if is_comment { side_in_comment(line) } else { side_in(line) };
        if self.open.as_ref().is_some_and(|open| open.is_complete) && !is_comment && side.is_none()
        {
            self.end_board()?;
            return self.sink.position(Err(not_a_position(line)), Place::Line(number));
        }

        let is_only_a_side = side.is_some()
            && line.split_whitespace().count() <= 3
            && !line.contains(char::is_numeric);
        if !is_only_a_side {
            self.sink.ignored.add(number, line);
        }
        let follows_complete = self.open.as_ref().is_some_and(|open| open.is_complete);
        match side {
            Some(_) if is_comment && follows_complete => {}
            Some(side) => self.gap.sides.push((side, number)),
            None if is_comment => {}
            None => _ = self.gap.prose.get_or_insert_with(|| (line.to_owned(), number)),
        }
        Ok(())
    }

    fn begin(&mut self, mut next: OpenBoard) -> Result<()> {
        self.end_board()?;
        let gap = std::mem::take(&mut self.gap);
        let has_side = next.board.as_ref().is_ok_and(|board| board.side.is_some());

        let side = match (self.side_lines, gap.sides.last()) {
            _ if has_side && self.side_lines == SideLines::Below => None,
            (_, Some(&(side, line))) if self.boards == 0 => {
                (self.side_lines, self.first_side_line) = (SideLines::AboveAll(side), Some(line));
                Some(side)
            }
            (SideLines::Below, _) => None,
            (SideLines::AboveAll(_), Some(&(_, line))) if self.boards > 1 => {
                return Err(self.unclear_sides(line));
            }
            (_, Some(&(side, _))) => {
                self.side_lines = SideLines::AboveEach;
                Some(side)
            }
            (SideLines::AboveAll(side), None) => {
                Some(side).filter(|_| !has_side && gap.prose.is_none())
            }
            (SideLines::AboveEach, None) => None,
        };

        next.board = next.board.and_then(|board| board.with_side(side));
        (self.open, self.boards) = (Some(next), self.boards + 1);
        Ok(())
    }

    /// Passes on the open board, with any side below it.
    fn end_board(&mut self) -> Result<()> {
        let Some(OpenBoard { mut board, scores, line, is_diagram, .. }) = self.open.take() else {
            return Ok(());
        };
        let below = match self.side_lines {
            SideLines::Below => std::mem::take(&mut self.gap),
            _ => Gap::default(),
        };
        for &(side, at) in &below.sides {
            board = board.and_then(|board| board.with_side(Some(side)));
            self.first_side_line.get_or_insert(at);
        }

        // `X` is the mover only where nothing suggests that a side was meant to follow.
        let mut place = line;
        if board.as_ref().is_ok_and(|board| board.side.is_none()) {
            let score = fields(&scores).next();
            if self.side_lines == SideLines::Below && below.prose.is_none() && score.is_none() {
                self.first_bare_board.get_or_insert(line);
            }
            match (below.prose, score) {
                _ if is_diagram || self.side_lines != SideLines::Below => {
                    board = Err(BoardText::lacks_side())
                }
                (Some((prose, at)), _) => (board, place) = (Err(not_a_position(&prose)), at),
                (None, Some(score)) => self.digits.add(score, line),
                (None, None) => {}
            }
        }
        let position = board.and_then(|board| ParsedPosition::new(board, &scores));
        self.sink.position(position, Place::Line(place))
    }

    /// Ends the file. A doubt about it as a whole is an error even if invalid lines are skipped.
    fn finish(mut self) -> Result<()> {
        self.end_diagram()?;
        self.end_board()?;

        let is_repeated = |side| self.boards == 1 && self.side_lines == SideLines::AboveAll(side);
        let is_left_over = |&&(side, _): &&(Side, usize)| self.boards > 0 && !is_repeated(side);
        let left_over = self.gap.sides.iter().find(is_left_over).map(|&(_, line)| line);
        if let Some(line) = left_over.or(self.first_side_line.and(self.first_bare_board)) {
            return Err(self.unclear_sides(line));
        }

        let Some(line) = self.digits.doubt() else { return Ok(()) };
        Err(Error::new("the number after each board could be its score or the side to move")
            .at(self.sink.place(Place::Line(line)))
            .help("write a side as `X` or `O`; if these are scores, begin with the line `board score`"))
    }

    fn unclear_sides(&self, line: usize) -> Error {
        Error::new("it is unclear which line names the side to move for which board")
            .at(self.sink.place(Place::Line(line)))
            .help("write `X` or `O` after each board, and nowhere else")
    }
}

/// Whether a character beside a diagram repeats the number of its row.
fn is_label(c: char) -> bool {
    c.is_ascii_digit() || c.is_whitespace() || c == '|'
}

/// Like [`side_in`], but a comment's "X to move" may only explain that `X` is always the mover.
fn side_in_comment(comment: &str) -> Option<Side> {
    let text = comment.trim_start().strip_prefix(['%', '#'])?;
    side_in(text).filter(|&side| side == Side::White || text.to_lowercase().contains("black"))
}

/// Fails if a title says that the scores are a colour's. It was meant for a header, but fits no row.
fn ensure_no_header(title: &str) -> Result<()> {
    let mut names = title.split(is_gap).map(ColumnName::new);
    let Some(name) = names.find(ColumnName::is_colours_score) else { return Ok(()) };
    Err(Error::new(format!("this line names {name}, but is not the header of the lines below it"))
        .help("give a header one name for each cell of a row, such as `board,side,black_score`"))
}

fn not_a_position(line: &str) -> Error {
    Error::new(format!("`{}` is neither a board nor a side to move", excerpt(line.trim())))
}

/// The numbers after boards without a side, for as long as they could all be codes for a side.
#[derive(Default)]
struct Digits {
    seen: BTreeSet<&'static str>,
    has_other: bool,
    first_line: Option<usize>,
}

impl Digits {
    fn add(&mut self, number: &str, line: usize) {
        let code = ["0", "1", "2", "-1"].into_iter().find(|&code| code == number);
        self.has_other |= code.is_none();
        self.seen.extend(code);
        self.first_line.get_or_insert(line);
    }

    /// The first line, if they are in doubt. Exact scores are even, so a 0 or a 2 alone is none.
    fn doubt(&self) -> Option<usize> {
        let has_odd = self.seen.contains("1") || self.seen.contains("-1");
        self.first_line.filter(|_| has_odd && self.seen.len() <= 2 && !self.has_other)
    }
}
