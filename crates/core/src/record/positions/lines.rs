//! Files of positions without a header. A board is a line or a diagram, and its side to move stands
//! beside it, or on a line above or below it.
//!
//! ```text
//! --XXXXX--OOOXX-O…-OOOOO-- X; G8:+18; H1:+12;    X is Black, and is to move
//! -OOO------OXO---…-O-O-- -40                     X is the mover
//! ```

use super::diagram::{self, Row};
use super::scores::{ParsedPosition, fields, split_comment};
use super::sides::{PendingBoard, SideMatcher, side_in_comment};
use crate::error::{Error, Result};
use crate::game::BoardText;
use crate::game::board_text::is_gap;
use crate::game::side_text::side_in;
use crate::record::columns::ColumnName;
use crate::record::game_file::GameFile;
use crate::record::moves;
use crate::record::sink::{Place, RecordSink};
use crate::text::to_half_width;

/// Whether a file holds positions. A board followed by moves is the start of a game, and a board in
/// a file of games is a comment.
pub(in crate::record) fn recognises(file: &GameFile) -> bool {
    // One square could be the best move, which is worth an error about the position.
    let has_moves = |text: &str| {
        let moves =
            fields(text).filter(|field| !field.contains(':') && moves::is_like_moves(field));
        moves.map(str::len).sum::<usize>() > 2
    };
    let is_position = |line: &String| {
        let line = to_half_width(line);
        let rest = BoardText::parse(&line).map_or(&*line, |(_, rest)| rest);
        BoardText::resembles(&line) && !has_moves(rest)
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
    let titles = file.lines.iter().take_while(|line| !BoardText::resembles(line));
    for (number, title) in (1..).zip(titles) {
        ensure_no_header(title).map_err(|error| error.at(sink.place(Place::Line(number))))?;
    }
    let style = Style::of(&file.lines);

    let (mut text, mut matcher, mut drawn) =
        (file.text(), SideMatcher::new(sink), Drawing::default());
    while let Some(line) = text.next_line()? {
        let (line, number) = (to_half_width(&line), text.line());
        if BoardText::resembles(&line) {
            drawn.end(&mut matcher)?;
            matcher.board(style.board(&line, number))?;
        } else if let Some((row, beside)) = Row::parse(&line) {
            drawn.add(row, beside, number);
        } else if !diagram::is_frame(&line) {
            drawn.end(&mut matcher)?;
            matcher.prose(&line, number)?;
        } else if drawn.rows.len() == 8 {
            drawn.end(&mut matcher)?;
        }
    }
    drawn.end(&mut matcher)?;
    matcher.finish()
}

/// How the first lines of a file write their sides. A later line that differs has lost something.
#[derive(Clone, Copy)]
struct Style {
    joins_sides: bool,
    /// Whether nearly all have a side. Those of `.obf` do not count: such files get joined to
    /// others.
    has_sides: bool,
}

impl Style {
    fn of(lines: &[String]) -> Self {
        let boards = Vec::from_iter(lines.iter().filter_map(|line| BoardText::parse(line).ok()));
        let with_side =
            boards.iter().filter(|(board, rest)| board.side.is_some() && !rest.starts_with(';'));
        Self {
            joins_sides: BoardText::are_joined(boards.iter().map(|&(board, _)| board)),
            has_sides: 4 * with_side.count() >= 3 * boards.len().max(1),
        }
    }

    fn board(self, text: &str, line: usize) -> PendingBoard {
        let (board, scores) = match BoardText::parse(text) {
            Ok((mut board, rest)) => {
                board.side = board.side.or_else(|| side_in_comment(split_comment(rest).1));
                (board.ensure_joined(self.joins_sides), rest.to_owned())
            }
            Err(error) => (Err(error), String::new()),
        };
        PendingBoard { board, scores, line, is_diagram: false, needs_side: self.has_sides }
    }
}

/// The rows of a diagram so far.
#[derive(Default)]
struct Drawing {
    rows: Vec<Row>,
    first_line: usize,
    /// The text beside each row, where some programs name the side to move.
    margins: Vec<String>,
}

impl Drawing {
    fn add(&mut self, row: Row, beside: &str, line: usize) {
        if self.rows.is_empty() {
            self.first_line = line;
        }
        self.rows.push(row);
        let is_label = |c: char| c.is_ascii_digit() || is_gap(c);
        self.margins.push(beside.trim_start_matches(is_label).to_owned());
    }

    /// Passes on the board, if there is one. Rows without a disc are only a rule.
    fn end(&mut self, matcher: &mut SideMatcher) -> Result<()> {
        let Self { rows, first_line: line, margins } = std::mem::take(self);
        if !rows.iter().any(Row::has_disc) {
            return Ok(());
        }
        let with_sides =
            |board| margins.iter().map(|text| side_in(text)).try_fold(board, BoardText::with_side);
        let board = diagram::board(rows).and_then(with_sides);
        matcher.board(PendingBoard {
            board,
            scores: String::new(),
            line,
            is_diagram: true,
            needs_side: true,
        })
    }
}

/// Fails if a title says that the scores are a colour's. It was meant for a header, but fits no
/// row.
fn ensure_no_header(title: &str) -> Result<()> {
    let words = Vec::from_iter(title.split(is_gap).filter(|word| !word.is_empty()));
    let pairs = words.windows(2).map(|pair| pair.join(" ")).filter(|_| side_in(title).is_none());
    let mut names = words
        .iter()
        .map(|&word| word.into())
        .chain(pairs)
        .map(|name: String| ColumnName::new(&name));
    let Some(name) = names.find(ColumnName::is_colours_score) else { return Ok(()) };
    Err(Error::new(format!("this line names {name}, but is not the header of the lines below it"))
        .help("give a header one name for each cell of a row, such as `board,side,black_score`"))
}
