//! The one parser of boards: 64 marks, whole or in groups, or FEN, and then the side to move.

use super::diagram::Diagram;
use super::othello::bits;
use super::position::Side;
use super::side_text::split_side;
use crate::error::{Error, Result, bail, excerpt};

/// What a character in a board stands for.
#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Empty,
    X,
    O,
    /// Black's disc in Edax, and a legal move where Black's disc is `X`.
    Star,
    Black,
    White,
}

/// [`Mark::of`] as a table for ASCII. A `match` would mispredict its branch at every other cell.
const ASCII_MARKS: [Option<Mark>; 128] = {
    let (mut marks, mut code) = ([None; 128], 0);
    while code < marks.len() {
        marks[code] = Mark::of_any(code as u8 as char);
        code += 1;
    }
    marks
};

impl Mark {
    fn of(c: char) -> Option<Self> {
        ASCII_MARKS.get(c as usize).copied().unwrap_or_else(|| Self::of_any(c))
    }

    const fn of_any(c: char) -> Option<Self> {
        Some(match c {
            '-' | '.' | '_' | '·' | '・' | '□' => Self::Empty,
            'X' | 'x' => Self::X,
            'O' | 'o' => Self::O,
            '*' => Self::Star,
            'B' | 'b' | '●' | '⚫' => Self::Black,
            'W' | 'w' | '○' | '⚪' => Self::White,
            _ => return None,
        })
    }
}

/// Whether a character is a disc or an empty square.
pub(crate) fn is_mark(c: char) -> bool {
    Mark::of(c).is_some()
}

/// Whether a character is a disc.
pub(crate) fn is_disc(c: char) -> bool {
    Mark::of(c).is_some_and(|mark| mark != Mark::Empty)
}

/// Whether a character may stand between the marks of a board, or between it and the side to move.
pub(crate) fn is_gap(c: char) -> bool {
    c.is_whitespace()
        || matches!(c, ',' | ';' | '/' | '|' | '│' | '"' | '\'' | '[' | ']' | '(' | ')')
}

/// The squares that have each [`Mark`], as they are read from a1.
#[derive(Default)]
struct Cells {
    by_mark: [u64; 6],
    count: usize,
}

impl Cells {
    fn push(&mut self, mark: Mark) {
        self.by_mark[mark as usize] |= 1u64.unbounded_shl(self.count as u32);
        self.count += 1;
    }

    /// Reads marks up to the next other character, or until the board is full. Returns the rest.
    fn read<'a>(&mut self, text: &'a str) -> &'a str {
        for (at, c) in text.char_indices() {
            match Mark::of(c) {
                Some(mark) if self.count < 64 => self.push(mark),
                _ => return &text[at..],
            }
        }
        ""
    }

    /// The error for a board that cannot be read on into the `rest`.
    fn fault(&self, rest: &str) -> Error {
        match rest.chars().next() {
            Some(c) if self.count < 64 && !is_mark(c) && !is_gap(c) => {
                let cell = self.count + 1;
                Error::new(format!("cell {cell} of the board is `{c}`, and not `X`, `O` or `-`"))
            }
            _ => {
                let cells = self.count + rest.chars().take_while(|&c| is_mark(c)).count();
                Error::new(format!("the board has {cells} cells, not 64"))
            }
        }
    }

    fn board(&self) -> Result<BoardText> {
        let [_, x, o, stars, black, white] = self.by_mark;
        let board = BoardText { x, o, side: None, names_colours: true, is_joined: false };
        if black | white != 0 {
            if x | o | stars != 0 {
                bail!("the board mixes the marks `X` and `O` with `B` and `W`");
            }
            return Ok(BoardText { x: black, o: white, ..board });
        }

        let side = match (stars, x) {
            (0, _) => return Ok(BoardText { names_colours: false, ..board }),
            (_, 0) => return Ok(BoardText { x: stars, ..board }),
            _ => match [bits::legal(x, o), bits::legal(o, x)].map(|legal| legal == stars) {
                [true, true] => None,
                [true, false] => Some(Side::Black),
                [false, true] => Some(Side::White),
                _ => bail!("the board has `X` and `*`, and the stars are not the legal moves"),
            },
        };
        Ok(BoardText { side, ..board })
    }
}

/// A board as it is written, with whatever it says of the side to move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BoardText {
    /// Black's discs, or the mover's if the marks are `X` and `O` and no side is given.
    pub(crate) x: u64,
    pub(crate) o: u64,
    pub(crate) side: Option<Side>,
    /// Whether the marks are colours, which say nothing of who is to move.
    names_colours: bool,
    /// Whether the side follows as a 65th mark, which a cell too many would also give.
    is_joined: bool,
}

impl BoardText {
    /// Whether a text begins with something like a board, valid or not.
    pub fn resembles(text: &str) -> bool {
        let text = split_leading_side(text).1;
        let word = text.chars().take(32).take_while(|&c| is_mark(c) || !is_gap(c));
        are_mostly_marks(word, 16)
            || are_mostly_marks(text.chars().filter(|&c| !is_gap(c)).take(56), 48)
            || is_fen(text)
    }

    /// The board that a text begins with, and the text after it and its side.
    pub(crate) fn parse(text: &str) -> Result<(Self, &str)> {
        let (before, text) = split_leading_side(text);
        let (board, rest) = if is_fen(text) { fen(text)? } else { marks(text)? };
        let board = board.with_side(before)?;

        let Some((side, after)) = split_side(rest.trim_start_matches(is_gap)) else {
            return Ok((board, rest));
        };
        let board = board.with_side(Some(side))?;
        // FEN goes on with fields that only chess needs.
        let is_of_chess = |c: char| c.is_ascii_digit() || c == '-' || c == ' ';
        let has_chess_fields = is_fen(text) && after.starts_with(" - -");
        Ok((board, if has_chess_fields { after.trim_start_matches(is_of_chess) } else { after }))
    }

    /// Like [`Self::parse`], but returns `None` quickly for a text that begins with no board.
    pub(crate) fn leading(text: &str) -> Option<(Self, &str)> {
        let first = text.trim_start_matches(is_gap).chars().next()?;
        (is_mark(first) || is_fen(text)).then(|| Self::parse(text).ok()).flatten()
    }

    /// The board, with what something else says of the side to move.
    pub(crate) fn with_side(self, side: Option<Side>) -> Result<Self> {
        if self.side.zip(side).is_some_and(|(known, side)| known != side) {
            bail!("both Black and White are said to be on move");
        }
        Ok(Self { side: self.side.or(side), ..self })
    }

    /// Whether a file joins each side to its board, as most of its first `boards` do.
    pub(crate) fn are_joined(boards: impl Iterator<Item = Self>) -> bool {
        boards.map(|board| if board.is_joined { 1 } else { -1 }).sum::<i32>() > 0
    }

    /// Fails unless the board is written as the others of its file are. It would otherwise have a
    /// cell taken for its side, or its side for a cell.
    pub(crate) fn ensure_joined(self, are_joined: bool) -> Result<Self> {
        match (self.is_joined, are_joined) {
            (true, false) => bail!("the board has 65 cells, not 64"),
            (false, true) if self.side.is_none() => bail!("the board lacks a cell, or its side"),
            _ => Ok(self),
        }
    }

    pub(crate) fn lacks_side() -> Error {
        Error::new("nothing says who is to move: add `X` for Black or `O` for White")
    }

    /// The board from the mover's side.
    pub(crate) fn diagram(self) -> Result<Diagram> {
        let Self { x, o, side, .. } = self;
        if self.names_colours && side.is_none() {
            return Err(Self::lacks_side());
        }
        let (own, opp) = if side == Some(Side::White) { (o, x) } else { (x, o) };
        Ok(Diagram { own, opp, side })
    }
}

/// Whether the `cells` number `at_least`, and three in four are marks. A horizontal rule of dashes
/// or of stars does not count.
fn are_mostly_marks(cells: impl Iterator<Item = char>, at_least: usize) -> bool {
    let (mut all, mut by_mark) = (0, [0; 6]);
    for mark in cells.map(Mark::of) {
        all += 1;
        mark.into_iter().for_each(|mark| by_mark[mark as usize] += 1);
    }
    let marks: usize = by_mark.iter().sum();
    let is_rule = [Mark::Empty, Mark::Star].iter().any(|&mark| by_mark[mark as usize] == marks);
    all >= at_least && 4 * marks >= 3 * all && !is_rule
}

/// 64 marks in one piece, in 8 rows or one by one. Uneven groups could take the side for a cell.
fn marks(text: &str) -> Result<(BoardText, &str)> {
    let mut cells = Cells::default();
    let mut rest = cells.read(text);
    let group = cells.count;
    while cells.count < 64 {
        let before = cells.count;
        if matches!(group, 1 | 8) && rest.starts_with(is_gap) {
            rest = cells.read(rest.trim_start_matches(is_gap));
        }
        match cells.count - before {
            0 => return Err(cells.fault(rest)),
            size if size == group => {}
            size => bail!("the board has a group of {size} cells among groups of {group}"),
        }
    }

    let is_joined = rest.starts_with(is_mark);
    if is_joined && split_side(rest).is_none_or(|(_, after)| after.starts_with(is_disc)) {
        return Err(cells.fault(rest));
    }
    Ok((BoardText { is_joined, ..cells.board()? }, rest))
}

/// Splits a text after its first word, which in FEN is the board. A slash does not end that word.
fn split_fen(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c| c != '/' && is_gap(c)).unwrap_or(text.len()))
}

fn is_fen(text: &str) -> bool {
    if !text.bytes().take(9).any(|byte| byte == b'/') {
        return false;
    }
    let (word, _) = split_fen(text);
    let is_of_fen = |c: char| matches!(c, '1'..='8' | 'p' | 'P');
    word.matches('/').count() == 7
        && word.contains(is_of_fen)
        && word.chars().all(|c| c == '/' || is_of_fen(c) || is_mark(c))
}

/// Rows between slashes, with a digit for a run of empty squares. Edax writes `p` for Black and `P`
/// for White, and begins with row 8 as chess does. With other marks row 1 is first.
fn fen(text: &str) -> Result<(BoardText, &str)> {
    let (word, rest) = split_fen(text);
    let mut rows = Vec::from_iter(word.split('/'));
    if word.contains(['p', 'P']) {
        rows.reverse();
    }

    let mut cells = Cells::default();
    for row in rows {
        let before = cells.count;
        for c in row.chars() {
            match (c, c.to_digit(10)) {
                (_, Some(empties)) => cells.count += empties as usize,
                ('p', _) => cells.push(Mark::Black),
                ('P', _) => cells.push(Mark::White),
                _ => cells.push(Mark::of(c).unwrap_or(Mark::Empty)),
            }
        }
        if cells.count != before + 8 {
            bail!("the row `{}` has {} cells, not 8", excerpt(row), cells.count - before);
        }
    }
    Ok((BoardText { names_colours: true, ..cells.board()? }, rest))
}

/// Splits off any side that stands before a board of one piece, as in `White: -OX…`.
fn split_leading_side(text: &str) -> (Option<Side>, &str) {
    let text = text.trim_start_matches(is_gap);
    let is_apart = |c: char| is_gap(c) || c == ':';
    let leading = split_side(text).and_then(|(side, rest)| {
        let board = rest.strip_prefix(is_apart)?.trim_start_matches(is_apart);
        (board.chars().take_while(|&c| is_mark(c)).count() > 8).then_some((Some(side), board))
    });
    leading.unwrap_or((None, text))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// After f5: Black has e4, d5, e5 and f5, and White has d4.
    const BOARD: &str = "---------------------------OX------XXX--------------------------";
    const BLACK: u64 = 1 << 28 | 1 << 35 | 1 << 36 | 1 << 37;
    const WHITE: u64 = 1 << 27;

    fn grouped(size: usize, gap: &str) -> String {
        Vec::from_iter((0..64).step_by(size).map(|at| &BOARD[at..at + size])).join(gap)
    }

    #[test]
    fn every_way_to_write_one_position_gives_that_position() {
        let mut with_hints = BOARD.to_owned();
        [29, 43, 45].into_iter().for_each(|at| with_hints.replace_range(at..=at, "*"));
        for text in [
            format!("{BOARD} O"),
            format!("{BOARD}O"),
            format!("\"{BOARD}\",white to move"),
            format!("White: {BOARD}"),
            format!("{} o", BOARD.replace('X', "*").replace('-', ".")),
            format!("{} w", BOARD.replace('X', "b").replace('O', "w")),
            format!("{}白", BOARD.replace('X', "●").replace('O', "○")),
            format!("{} O", grouped(8, "/")),
            format!("['{}'] O", grouped(1, "', '")),
            with_hints,
            "8/8/8/3ppp2/3Pp3/8/8/8 w - - 0 1".to_owned(),
            "8/8/8/3OX3/3XXX2/8/8/8 O".to_owned(),
        ] {
            let (board, rest) = BoardText::parse(&text).unwrap();
            let expected = Diagram { own: WHITE, opp: BLACK, side: Some(Side::White) };
            assert_eq!((board.diagram().unwrap(), rest), (expected, ""), "{text}");
            assert!(BoardText::resembles(&text), "{text}");
        }
    }

    #[test]
    fn a_board_that_could_be_misread_is_refused() {
        for (text, cause) in [
            (format!("{} X", &BOARD[1..]), "63 cells"),
            (format!("{BOARD}- X"), "65 cells"),
            (format!("{BOARD}XO"), "66 cells"),
            (format!("{} X", &grouped(8, " ")[..70]), "a group of 7 cells"),
            (BOARD.replace('O', "0"), "cell 28 of the board is `0`"),
            (BOARD.replace('O', "w"), "mixes"),
            (BOARD.replacen('-', "*", 1), "not the legal moves"),
            (BOARD.replace('X', "b").replace('O', "w"), "who is to move"),
            (format!("X {BOARD} O"), "both Black and White"),
            ("8/8/8/3ppp3/3Pp3/8/8/8 w".to_owned(), "`3ppp3` has 9 cells"),
        ] {
            let error = BoardText::parse(&text).and_then(|(board, _)| board.diagram());
            assert!(error.unwrap_err().cause().contains(cause), "{text}");
        }
    }
}
