//! Finds the columns of a file of positions, and refuses a header that could be read in two ways.

use super::{PositionColumns, board_text};
use crate::error::{Error, Result, excerpt};
use crate::game::side_text::{side_in, side_named};
use crate::game::{BoardText, Grid, Side};
use crate::record::columns::names::Viewpoint;
use crate::record::columns::{ColumnName, Sample};
use crate::text::{DecimalMark, NumberParser, to_half_width};

const WRITE_SIDES: &str = "write the side as `X` or `O`, or name the column `black_to_move` if 1 \
                           is Black, and `white_to_move` if it is White";

/// A score by colour that is never negative in so many rows could be a count of discs.
const ROWS_WITHOUT_A_LOSS: usize = 20;

/// The columns that `fliplab rows` writes first. It may add a `_` to any, which a key ignores.
const EXPORTED: [&[&str]; 6] =
    [&["game"], &["group"], &["split", "fold"], &["turn"], &["board"], &["side"]];

fn is_export(names: &[ColumnName]) -> bool {
    let is_named = |(name, keys): (&ColumnName, &[&str])| keys.contains(&name.key.as_str());
    names.windows(EXPORTED.len()).any(|names| names.iter().zip(EXPORTED).all(is_named))
}

/// Whether these are the names of a file that `fliplab rows` wrote.
pub fn is_rows_export(names: &[String]) -> bool {
    is_export(&Vec::from_iter(names.iter().map(|name| ColumnName::new(name))))
}

fn is_side_word(cell: &str) -> bool {
    side_named(cell).is_some()
}

pub(in crate::record::columns) fn has_side_column(sample: Sample) -> bool {
    let is_side = |at, name: &ColumnName| name.is_side() && sample.is_mostly(at, is_side_word);
    !sample.columns(is_side).is_empty()
}

impl PositionColumns {
    /// The columns, if any holds boards.
    pub(in crate::record::columns) fn find(sample: Sample) -> Result<Option<Self>> {
        let Some(board) = board_columns(sample)? else { return Ok(None) };
        let texts = Vec::from_iter(sample.rows.iter().map(|row| board_text(&board, row)));
        let boards = Vec::from_iter(texts.iter().filter_map(|text| BoardText::parse(text).ok()));
        let x_is_mover = is_export(sample.names);

        let sides = side_columns(sample, x_is_mover)?;
        let has_side = !sides.is_empty() || boards.iter().any(|(board, _)| board.side.is_some());
        if !has_side {
            ensure_no_side(sample, &board, &boards)?;
        }
        let (scores, discs) = score_columns(sample, x_is_mover, has_side)?;

        let has_score = !scores.is_empty()
            || discs.is_some()
            || boards.iter().any(|(_, rest)| rest.contains(char::is_numeric));
        let is_used = |at: usize| {
            board.contains(&at)
                || sides.iter().any(|side| side.0 == at)
                || scores.iter().any(|score| score.0 == at)
        };
        let is_complete = x_is_mover || has_side && has_score;
        let score_cells = scores.iter().flat_map(|&(at, _)| sample.cells(at));
        Ok(Some(Self {
            names: sample.names.to_vec(),
            unused_columns: sample
                .columns(|at, name| !is_complete && !is_used(at) && !name.key.is_empty()),
            numbers: NumberParser::of(None, score_cells).or(Some(DecimalMark::Point)),
            joins_sides: BoardText::are_joined(boards.iter().map(|&(board, _)| board)),
            board,
            sides,
            scores,
            discs,
            x_is_mover,
        }))
    }
}

fn board_columns(sample: Sample) -> Result<Option<Vec<usize>>> {
    let is_board = |cell: &str| BoardText::resembles(&to_half_width(cell));
    let columns = sample.columns(|at, _| sample.is_mostly(at, is_board));
    let named = Vec::from_iter(columns.iter().copied().filter(|&at| sample.names[at].is_board()));
    match if named.is_empty() { &columns[..] } else { &named[..] } {
        [] => {}
        &[only] => return Ok(Some(vec![only])),
        &[a, b, ..] => {
            return Err(Error::new(format!("both {} hold boards", sample.both(a, b)))
                .help("name the one that is meant `board`, and no other"));
        }
    }

    let of_square = |square| {
        sample.names.iter().position(|name| name.key.as_bytes() == Grid::OTHELLO.name(square))
    };
    let squares: Option<Vec<usize>> = Grid::OTHELLO.squares().map(of_square).collect();
    let has_boards =
        |all: &Vec<usize>| sample.rows.iter().any(|row| is_board(&board_text(all, row)));
    if squares.as_ref().is_some_and(has_boards) {
        return Ok(squares);
    }

    let is_digits = |cell: &str| cell.matches(['0', '1', '2']).count() >= 60;
    match sample.columns(|at, name| name.is_board() && sample.is_mostly(at, is_digits))[..] {
        [] => Ok(None),
        [at, ..] => Err(Error::new(format!(
            "the boards in {} are numbers, which do not say whose discs are whose",
            sample.names[at]
        ))
        .help("write Black's discs as `X`, White's as `O`, and an empty square as `-`")),
    }
}

fn side_columns(sample: Sample, x_is_mover: bool) -> Result<Vec<(usize, Option<Side>)>> {
    let names_side = |cell: &str| side_in(cell).is_some() || x_is_mover && cell == "unknown";
    let worded = sample.columns(|at, name| name.is_side() && sample.is_mostly(at, names_side));
    let flags = sample.columns(|_, name| name.side_if_true().is_some());

    let is_ours = |&at: &usize| sample.cells(at).all(|cell| ["black", "white"].contains(&cell));
    let has = |keys: &&&[&str]| sample.names.iter().any(|name| keys.contains(&name.key.as_str()));
    let is_like_export = EXPORTED[..4].iter().filter(has).count() >= 3;
    if is_like_export && !x_is_mover && worded.iter().any(is_ours) {
        let cause = "`X` could be Black, or the mover as in the file of `fliplab rows`";
        return Err(Error::new(cause).help(
            "if it is Black, write the side as `X` or `O`; if it is the mover, leave the side out",
        ));
    }
    Ok(worded.into_iter().chain(flags).map(|at| (at, sample.names[at].side_if_true())).collect())
}

/// Fails if a column might give the side in a way that is not understood.
fn ensure_no_side(sample: Sample, board: &[usize], boards: &[(BoardText, &str)]) -> Result<()> {
    // A `turn` of 0 or 1 counts moves only while the board is nearly empty.
    let is_late = boards.iter().any(|(board, _)| (board.x | board.o).count_ones() > 6);
    let is_code = |cell: &str| cell.parse::<f64>().ok().is_none_or(|number| number <= 2.0);
    for (at, name) in sample.names.iter().enumerate().filter(|(at, _)| !board.contains(at)) {
        let Some(first) = sample.cells(at).next() else { continue };
        let first = excerpt(first);
        if name.is_side() && (name.key != "turn" || is_late && sample.cells(at).all(is_code)) {
            let cause = format!("column {name} has `{first}`, which could be Black or White");
            return Err(Error::new(cause).help(WRITE_SIDES));
        }
        if !name.is_result() && sample.is_mostly(at, is_side_word) {
            let cause = format!("column {name} has `{first}`, and could be the side to move");
            return Err(Error::new(cause).help("name it `side` if it is, and else leave it out"));
        }
    }
    Ok(())
}

type ScoreColumns = (Vec<(usize, Viewpoint)>, Option<[usize; 2]>);

/// The columns of leads, and any pair that counts discs.
fn score_columns(sample: Sample, x_is_mover: bool, has_side: bool) -> Result<ScoreColumns> {
    // In fliplab's rows `score` is a feature, and only the label is a score.
    let is_label = |at: usize| {
        at + 1 == sample.names.len() && ["margin", "value"].contains(&&*sample.names[at].key)
    };
    let column = |at: usize| Some((at, sample.names[at].viewpoint()?));
    let all = (0..sample.names.len()).filter(|&at| !x_is_mover || is_label(at)).filter_map(column);
    let mut scores = Vec::from_iter(all);

    // A label could be a move or a class, unless it has losses. A result could be Black's.
    let has_loss =
        |at| sample.cells(at).any(|cell| cell.parse::<f64>().is_ok_and(|lead| lead < -1.0));
    let is_vague = |name: &ColumnName| {
        ["label", "target", "y"].contains(&&*name.key) || name.is_result() && !has_side
    };
    if scores.is_empty() && !x_is_mover {
        let vague = sample.columns(|at, name| is_vague(name) && has_loss(at));
        scores.extend(vague.into_iter().map(|at| (at, Viewpoint::Mover)));
    }

    let of_colour = |side| scores.iter().find(|score| score.1 == Viewpoint::Colour(side));
    let by_colour = [Side::Black, Side::White].map(|side| of_colour(side).map(|&(at, _)| at));
    let Some(at) = by_colour[0].or(by_colour[1]) else { return Ok((scores, None)) };
    let name = &sample.names[at];
    if !has_side {
        let cause = format!("column {name} is a colour's score, but nothing says who is to move");
        return Err(Error::new(cause).help("add a column `side`, with `X` or `O`"));
    }

    let is_count = |at: usize| {
        !sample.names[at].has_word(&["margin", "lead", "diff", "eval", "evaluation", "value"])
            && sample.cells(at).all(|cell| cell.parse::<f64>().is_ok_and(|number| number >= 0.0))
    };
    if let [Some(black), Some(white)] = by_colour {
        let discs = Some([black, white]).filter(|_| is_count(black) && is_count(white));
        scores.retain(|score| discs.is_none_or(|both| !both.contains(&score.0)));
        return Ok((scores, discs));
    }

    // An exact lead is even.
    let has_odd = sample.cells(at).any(|cell| cell.parse::<u8>().is_ok_and(|discs| discs % 2 == 1));
    if is_count(at) && (has_odd || sample.cells(at).count() >= ROWS_WITHOUT_A_LOSS) {
        let cause = format!("column {name} is never negative, and could be a lead or a disc count");
        return Err(Error::new(cause).help(
            "if it is a lead, name it `black_margin` or `white_margin`; if it counts discs, add \
             the other colour's",
        ));
    }
    Ok((scores, None))
}
