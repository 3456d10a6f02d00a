//! What follows a board: one score, or moves with theirs as in `.obf`.

use super::ScoredPosition;
use crate::error::{Result, bail, excerpt};
use crate::game::othello::bits;
use crate::game::{BoardText, Diagram, Grid, Move, Moves};
use crate::text::{DecimalMark, NumberParser, is_spreadsheet_error};

/// The entry with which `.obf` pads a list of moves.
const PADDING: &str = "--:-127";

/// A position, and the score of each move that has one.
pub(in crate::record) struct ParsedPosition {
    pub(in crate::record) scored: ScoredPosition,
    pub(in crate::record) moves: Vec<(Move, f64)>,
}

impl ParsedPosition {
    /// `scores` is the text after the board and its side.
    pub(in crate::record) fn new(board: BoardText, scores: &str) -> Result<Self> {
        let diagram = board.diagram()?;
        let (mut fields, mut moves) = (fields(scores).peekable(), Vec::new());
        let numbers = NumberParser::of(Some(DecimalMark::Point), []);

        let mut best: Option<f64> = None;
        while let Some(field) = fields.next() {
            let (mv, score) = match field.split_once(':') {
                Some((name, score)) => (legal_move(name, diagram)?, score),
                None if best.is_none() && fields.peek().is_none() => (None, field),
                None => bail!(
                    "`{}` is out of place: after the board come the side to move, as `X` or `O`, \
                     and one score or moves such as `G8:+18`",
                    excerpt(field)
                ),
            };
            let score = parse_score(score, numbers)?;
            // A file need not list the best move first.
            best = Some(best.map_or(score, |best| best.max(score)));
            moves.extend(mv.map(|mv| (mv, score)));
        }

        moves.sort_by_key(|&(mv, _)| mv);
        moves.dedup_by_key(|&mut (mv, _)| mv);
        Ok(Self { scored: ScoredPosition { diagram, score: best }, moves })
    }
}

/// Splits a text where its comment begins. A spreadsheet's error, such as `#DIV/0!`, is no comment.
pub(super) fn split_comment(text: &str) -> (&str, &str) {
    let (data, comment) = text.split_at(text.find(['%', '#']).unwrap_or(text.len()));
    if comment.is_empty() {
        return (data, comment);
    }
    let word = comment.split(|c: char| c.is_whitespace() || ",;\"".contains(c)).next();
    let is_error = word.is_some_and(is_spreadsheet_error);
    if is_error && fields_of(data).next().is_none() { (text, "") } else { (data, comment) }
}

fn fields_of(data: &str) -> impl Iterator<Item = &str> {
    let all =
        data.split(|c: char| c.is_whitespace() || matches!(c, ',' | ';' | '"' | '\'' | '|' | ']'));
    all.filter(|&field| !field.is_empty() && field != PADDING)
}

/// The words of a text, up to any comment.
pub(super) fn fields(text: &str) -> impl Iterator<Item = &str> {
    fields_of(split_comment(text).0)
}

pub(in crate::record) fn parse_score(score: &str, numbers: NumberParser) -> Result<f64> {
    let Some(number) = numbers.parse(score).ok().filter(|number| number.abs() <= 64.0) else {
        bail!("`{}` is not a score: that is a number of discs, from -64 to 64", excerpt(score));
    };
    // Adding 0 turns -0 into 0.
    Ok(number + 0.0)
}

/// The move of a field such as `G8:+18`. It is none for a pass, and where the file leaves it out.
fn legal_move(name: &str, Diagram { own, opp, .. }: Diagram) -> Result<Option<Move>> {
    let legal = Moves(bits::legal(own, opp));
    let is_pass = || ["--", "pa", "ps", "pass"].iter().any(|pass| pass.eq_ignore_ascii_case(name));
    let mv = Grid::OTHELLO.parse(name.as_bytes());
    let is_legal = mv.map_or_else(|| is_pass() && legal.is_empty(), |mv| legal.contains(mv));
    if !is_legal && name != "--" && !name.is_empty() {
        bail!("`{}` is not a legal move of the side to move", excerpt(name));
    }
    Ok(mv)
}
