//! Files of positions, one to a line: `.obf`, or a board and a score.
//!
//! ```text
//! --XXXXX--OOOXX-O…-OOOOO-- X; G8:+18; H1:+12;    X is Black, and is to move
//! -OOO------OXO---…-O-O-- -40                     X is the mover
//! ```

use super::game_file::GameFile;
use super::moves;
use crate::error::{Result, bail, excerpt};
use crate::game::othello::bits;
use crate::game::{Diagram, Grid, Move, Moves, Side};
use crate::text::{DecimalMark, IgnoredLines, NumberParser, to_half_width};

/// The entry with which `.obf` pads a list of moves.
const PADDING: &str = "--:-127";

/// A position, and the final margin that its file expects for the mover.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScoredPosition {
    pub diagram: Diagram,
    pub score: Option<f64>,
}

/// A position with the rest of its line.
pub struct AnnotatedPosition {
    pub scored: ScoredPosition,
    /// The moves that have a score, each once.
    pub moves: Vec<(Move, f64)>,
    /// Its file and line.
    pub place: String,
}

impl AnnotatedPosition {
    pub fn scores_every_move(&self) -> bool {
        let Diagram { own, opp, .. } = self.scored.diagram;
        !self.moves.is_empty() && self.moves.len() == Moves(bits::legal(own, opp)).len()
    }
}

/// A position, and the score of each move that has one.
type ParsedLine = (ScoredPosition, Vec<(Move, f64)>);

fn fields(line: &str) -> impl Iterator<Item = &str> {
    let data = line.split(['%', '#']).next().unwrap_or_default();
    data.split(|c: char| c.is_whitespace() || ",;\"".contains(c)).filter(|field| !field.is_empty())
}

/// Whether a line begins with something like a board, valid or not.
fn has_board(line: &str) -> bool {
    let word = fields(line).next().unwrap_or_default();
    let count = |marks: &str| word.chars().filter(|&cell| marks.contains(cell)).count();
    let (discs, cells) = (count("XOxo"), word.chars().count());
    discs > 0 && (cells == 64 || cells >= 8 && 4 * (discs + count("-.")) >= 3 * cells)
}

/// Whether a file holds positions. A board followed by moves is the start of a game, and a board in
/// a file of games is a comment.
pub(super) fn recognises(file: &GameFile) -> bool {
    let is_move = |field: &str| !field.contains(':') && moves::is_like_moves(field);
    let is_position = |line: &String| has_board(line) && !fields(line).skip(1).any(is_move);
    let is_game = |line: &String| {
        let has_legal_opening = moves::parse(line).is_ok_and(|game| game.has_legal_opening());
        // The starting board with one scored move also reads as a game.
        has_legal_opening && fields(line).next().is_some() && parse(line).is_err()
    };

    let has_markup = ["pgn", "ggf", "sgf", "json"].contains(&file.format().name);
    !has_markup && file.lines.iter().any(is_position) && !file.lines.iter().any(is_game)
}

/// Passes each position, or what is wrong with it, to `take` with its place. Returns the titles and
/// comments.
pub(super) fn read(
    file: GameFile,
    mut take: impl FnMut(Result<ParsedLine>, &dyn Fn() -> String) -> Result<()>,
) -> Result<IgnoredLines> {
    let (mut text, mut ignored, mut has_begun) = (file.text(), IgnoredLines::default(), false);
    while let Some(line) = text.next_line()? {
        let line = to_half_width(&line);
        has_begun = has_begun || has_board(&line);
        if has_begun && fields(&line).next().is_some() {
            take(parse(&line), &|| text.place())?;
        } else {
            ignored.add(text.line(), &line);
        }
    }
    Ok(ignored)
}

fn parse(line: &str) -> Result<ParsedLine> {
    let mut fields = fields(line).filter(|&field| field != PADDING).peekable();
    let board = fields.next().unwrap_or_default();
    check_board(board)?;

    let side = fields.peek().and_then(|field| match *field {
        "X" | "x" => Some(Side::Black),
        "O" | "o" => Some(Side::White),
        _ => None,
    });
    let diagram = Diagram::from_marks(board.as_bytes(), side);

    let fields = Vec::from_iter(fields.skip(side.is_some().into()));
    let scores = match fields[..] {
        [only] if !only.contains(':') => vec![(None, parse_score(only)?)],
        _ => fields.iter().map(|field| score_of_move(field, diagram)).collect::<Result<_>>()?,
    };

    // A file need not list the best move first.
    let score = scores.iter().map(|&(_, score)| score).reduce(f64::max);
    let mut moves = Vec::from_iter(scores.into_iter().filter_map(|(mv, score)| Some((mv?, score))));
    moves.sort_by_key(|&(mv, _)| mv);
    moves.dedup_by_key(|&mut (mv, _)| mv);
    Ok((ScoredPosition { diagram, score }, moves))
}

fn check_board(cells: &str) -> Result<()> {
    if let Some((at, mark)) = (1..).zip(cells.chars()).find(|&(_, cell)| !"XOxo-.".contains(cell)) {
        bail!("cell {at} of the board is `{mark}`, and not `X`, `O` or `-`");
    }
    if cells.len() != 64 {
        bail!("the board has {} cells, not 64", cells.len());
    }
    Ok(())
}

fn parse_score(score: &str) -> Result<f64> {
    let number = NumberParser::of(Some(DecimalMark::Point), []).parse(score).ok();
    let Some(number) = number.filter(|number| number.abs() <= 64.0) else {
        bail!("`{}` is not a score: that is a number of discs, from -64 to 64", excerpt(score));
    };
    // Adding 0 turns -0 into 0.
    Ok(number + 0.0)
}

/// Such as `G8:+18`.
fn score_of_move(field: &str, Diagram { own, opp, .. }: Diagram) -> Result<(Option<Move>, f64)> {
    let Some((name, score)) = field.split_once(':') else {
        bail!(
            "`{}` is out of place: after the board comes one score, or the side to move and \
             moves such as `G8:+18`",
            excerpt(field)
        );
    };

    let legal = Moves(bits::legal(own, opp));
    let is_pass = || ["--", "pa", "ps", "pass"].iter().any(|pass| pass.eq_ignore_ascii_case(name));
    let mv = Grid::OTHELLO.parse(name.as_bytes());
    let is_legal = mv.map_or_else(|| is_pass() && legal.is_empty(), |mv| legal.contains(mv));
    // Some files give a score without its move.
    if !is_legal && name != "--" && !name.is_empty() {
        bail!("`{}` is not a legal move of the side to move", excerpt(name));
    }
    Ok((mv, parse_score(score)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// After f5: Black has e4, d5, e5 and f5, and White has d4.
    const BOARD: &str = "---------------------------OX------XXX--------------------------";
    const BLACK: u64 = 1 << 28 | 1 << 35 | 1 << 36 | 1 << 37;
    const WHITE: u64 = 1 << 27;

    #[test]
    fn both_kinds_of_line_are_read_from_the_movers_side() {
        let as_white = Diagram { own: WHITE, opp: BLACK, side: Some(Side::White) };
        let as_x = Diagram { own: BLACK, opp: WHITE, side: None };
        for (rest, diagram, score) in [
            (" O; F4:-8; D6:+2; --:-127; % the best is second", as_white, Some(2.0)),
            (" o ;", as_white, None),
            (" O; -4;", as_white, Some(-4.0)),
            ("\t-40", as_x, Some(-40.0)),
            (",+1.5", as_x, Some(1.5)),
            ("", as_x, None),
        ] {
            let (parsed, _) = parse(&format!("{BOARD}{rest}")).unwrap();
            assert_eq!(parsed, ScoredPosition { diagram, score });
        }
    }

    #[test]
    fn a_line_that_could_be_misread_is_refused() {
        for (line, cause) in [
            (format!("{} 4", &BOARD[1..]), "63 cells"),
            (format!("{BOARD}X 4"), "65 cells"),
            (format!("{} 4", BOARD.replace('O', "0")), "cell 28 of the board is `0`"),
            (format!("{BOARD} 65"), "not a score"),
            (format!("{BOARD} 1,5"), "`1` is out of place"),
            (format!("{BOARD} X; F4:+2;"), "`F4` is not a legal move"),
            (format!("{BOARD} O; PS:+2;"), "`PS` is not a legal move"),
        ] {
            assert!(parse(&line).unwrap_err().cause().contains(cause), "{line}");
        }
    }
}
