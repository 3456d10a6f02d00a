//! The columns of a file of positions: the board, the side to move and the score.

use super::names::Viewpoint;
use super::{ColumnName, Sample};
use crate::error::{Error, Result, bail, excerpt};
use crate::game::board_text::{side_in, side_named};
use crate::game::{BoardText, Side};
use crate::record::positions::{ParsedPosition, parse_score};
use crate::text::{DecimalMark, NumberParser, ensure_width, is_missing, to_half_width};

const WRITE_SIDES: &str = "write the side as `X` or `O`, or name the column `black_to_move` if 1 \
                           is Black, and `white_to_move` if it is White";

/// A score by colour that is never negative in so many rows could be a count of discs.
const ROWS_WITHOUT_A_LOSS: usize = 20;

pub(super) struct PositionColumns {
    names: Vec<ColumnName>,
    board: usize,
    /// Each column that gives the side, with the side that it means by true if it is a flag.
    sides: Vec<(usize, Option<Side>)>,
    scores: Vec<(usize, Viewpoint)>,
    /// Black's and White's discs, at the end or now.
    discs: Option<[usize; 2]>,
    /// Whether `X` is the mover even where a side is given, as in the file of `fliplab rows`.
    x_moves: bool,
    joins_sides: bool,
    numbers: NumberParser,
    /// The columns that were not used, if the boards lack a side or a score.
    passed_over: Vec<usize>,
}

/// How many of the four columns that `fliplab rows` writes before the board are among `names`.
fn export_columns(names: &[ColumnName]) -> usize {
    let has = |any_of: &&[&str]| names.iter().any(|name| any_of.contains(&name.key.as_str()));
    [&["game"][..], &["group"], &["split", "fold"], &["turn"]]
        .iter()
        .filter(|keys| has(keys))
        .count()
}

/// Whether these are the names of a file that `fliplab rows` wrote.
pub fn is_rows_export(names: &[String]) -> bool {
    export_columns(&Vec::from_iter(names.iter().map(|name| ColumnName::new(name)))) == 4
}

fn is_side_word(cell: &str) -> bool {
    side_named(cell).is_some()
}

pub(super) fn has_side_column(sample: Sample) -> bool {
    let is_side = |at, name: &ColumnName| name.is_side() && sample.is_mostly(at, is_side_word);
    !sample.columns(is_side).is_empty()
}

impl PositionColumns {
    /// The columns, if any holds boards.
    pub(super) fn find(sample: Sample) -> Result<Option<Self>> {
        let Some(board) = board_column(sample)? else { return Ok(None) };
        let boards =
            Vec::from_iter(sample.cells(board).filter_map(|cell| BoardText::parse(cell).ok()));
        let x_moves = export_columns(sample.names) == 4;

        let sides = side_columns(sample, x_moves)?;
        let has_side = !sides.is_empty() || boards.iter().any(|(board, _)| board.side.is_some());
        if !has_side {
            ensure_no_side(sample, &boards)?;
        }
        let (scores, discs) = score_columns(sample, x_moves, has_side)?;

        let has_score = !scores.is_empty()
            || discs.is_some()
            || boards.iter().any(|(_, rest)| rest.contains(char::is_numeric));
        let is_used = |at: usize| {
            at == board
                || sides.iter().any(|side| side.0 == at)
                || scores.iter().any(|score| score.0 == at)
        };
        let is_complete = x_moves || has_side && has_score;
        let score_cells = scores.iter().flat_map(|&(at, _)| sample.cells(at));
        Ok(Some(Self {
            names: sample.names.to_vec(),
            passed_over: sample
                .columns(|at, name| !is_complete && !is_used(at) && !name.key.is_empty()),
            numbers: NumberParser::of(None, score_cells).or(Some(DecimalMark::Point)),
            joins_sides: BoardText::are_joined(boards.iter().map(|&(board, _)| board)),
            board,
            sides,
            scores,
            discs,
            x_moves,
        }))
    }

    pub(super) fn has_side(&self) -> bool {
        !self.sides.is_empty()
    }

    /// Names the columns that could have held the side or the score, but are not known to.
    pub(super) fn notice(&self, file: &str) -> Option<String> {
        let names = self.passed_over.iter().take(10).map(|&at| self.names[at].to_string());
        let names = Some(Vec::from_iter(names).join(", ")).filter(|names| !names.is_empty())?;
        Some(format!(
            "{file}: passed over the columns {names}; the side to move is read from `side`, and its \
             final lead from `score`"
        ))
    }

    /// The position of a row, or what is wrong with it. The outer error is a doubt about the whole
    /// file. Where other rows give a side, the row `needs_side` too.
    pub(super) fn position(
        &self,
        cells: &[&str],
        needs_side: bool,
    ) -> Result<Result<ParsedPosition>> {
        let (mut position, x_side) = match self.board(cells, needs_side) {
            Ok(parsed) => parsed,
            Err(error) => return Ok(Err(error)),
        };

        let mut source = self.board;
        for score in self.scores(cells, &position, x_side) {
            let (at, score) = match score {
                Ok(score) => score,
                Err(error) => return Ok(Err(error)),
            };
            if position.scored.score.replace(score).is_some_and(|known| known != score) {
                let (first, second) = (&self.names[source], &self.names[at]);
                let cause = format!("both {first} and {second} seem to give the score, and differ");
                return Err(Error::new(cause).help("rename the one that is not meant"));
            }
            source = at;
        }
        Ok(Ok(position))
    }

    /// The position with any scores from the board's own cell, and the mover's colour if known.
    fn board(&self, cells: &[&str], needs_side: bool) -> Result<(ParsedPosition, Option<Side>)> {
        // A line with nothing but a board cannot have its cells in the wrong columns.
        if cells.len() > 1 || self.board > 0 {
            ensure_width(cells.len(), self.names.len())?;
        }
        let text = to_half_width(cells[self.board]);
        let in_column = |error: Error| error.context(format!("column {}", self.names[self.board]));
        let (board, rest) = BoardText::parse(&text).map_err(in_column)?;
        let mut board = board.ensure_joined(self.joins_sides)?;

        for &(at, if_true) in &self.sides {
            let cell = cells.get(at).copied().unwrap_or_default();
            board = board.with_side(self.side(at, cell, if_true)?)?;
        }
        if needs_side && board.side.is_none() && !self.x_moves {
            return Err(BoardText::lacks_side());
        }
        if self.x_moves && board.side == Some(Side::White) {
            (board.x, board.o) = (board.o, board.x);
        }
        Ok((ParsedPosition::new(board, rest)?, board.side))
    }

    fn side(&self, at: usize, cell: &str, if_true: Option<Side>) -> Result<Option<Side>> {
        if is_missing(cell) || cell == "unknown" {
            return Ok(None);
        }
        let side = match if_true {
            None => side_named(cell).or_else(|| side_in(cell)),
            Some(side) => match cell.to_lowercase().trim_end_matches(".0") {
                "1" | "true" | "yes" => Some(side),
                "0" | "-1" | "false" | "no" => Some(side.other()),
                _ => None,
            },
        };
        if side.is_none() {
            bail!("column {}: `{}` does not say who is to move", self.names[at], excerpt(cell));
        }
        Ok(side)
    }

    /// The mover's score according to each column that gives one.
    fn scores<'a>(
        &'a self,
        cells: &'a [&str],
        position: &ParsedPosition,
        mover: Option<Side>,
    ) -> impl Iterator<Item = Result<(usize, f64)>> + use<'a> {
        let number = move |at: usize| {
            let cell = cells.get(at).filter(|cell| !is_missing(cell))?;
            let score = parse_score(cell, self.numbers);
            Some(score.map_err(|error| error.context(format!("column {}", self.names[at]))))
        };
        let for_mover = move |score: f64, viewpoint| match viewpoint {
            Viewpoint::Colour(side) if Some(side) == mover => score,
            Viewpoint::Mover => score,
            _ => 0.0 - score,
        };

        let diagram = position.scored.diagram;
        let on_board = f64::from(diagram.own.count_ones() + diagram.opp.count_ones());
        let by_discs = self.discs.and_then(|[black, white]| {
            Some(match (number(black)?, number(white)?) {
                // The discs that are on the board now are no score, unless it is full.
                (Ok(black), Ok(white)) if black + white == on_board => return None,
                (Ok(ours), Ok(theirs)) => {
                    Ok((black, for_mover(ours - theirs, Viewpoint::Colour(Side::Black))))
                }
                (Err(error), _) | (_, Err(error)) => Err(error),
            })
        });
        let of_column = move |&(at, viewpoint): &(usize, Viewpoint)| {
            Some(number(at)?.map(|score| (at, for_mover(score, viewpoint))))
        };
        self.scores.iter().filter_map(of_column).chain(by_discs)
    }
}

fn board_column(sample: Sample) -> Result<Option<usize>> {
    let is_board = |cell: &str| BoardText::resembles(&to_half_width(cell));
    let columns = sample.columns(|at, _| sample.is_mostly(at, is_board));
    let named = Vec::from_iter(columns.iter().copied().filter(|&at| sample.names[at].is_board()));
    match if named.is_empty() { &columns[..] } else { &named[..] } {
        [] => {}
        &[only] => return Ok(Some(only)),
        &[a, b, ..] => {
            return Err(Error::new(format!("both {} hold boards", sample.both(a, b)))
                .help("name the one that is meant `board`, and no other"));
        }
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

fn side_columns(sample: Sample, x_moves: bool) -> Result<Vec<(usize, Option<Side>)>> {
    let names_side = |cell: &str| side_in(cell).is_some() || x_moves && cell == "unknown";
    let worded = sample.columns(|at, name| name.is_side() && sample.is_mostly(at, names_side));
    let flags = sample.columns(|_, name| name.side_if_true().is_some());

    let is_ours = |&at: &usize| sample.cells(at).all(|cell| ["black", "white"].contains(&cell));
    if export_columns(sample.names) == 3 && worded.iter().any(is_ours) {
        let cause = "`X` could be Black, or the mover as in the file of `fliplab rows`";
        return Err(Error::new(cause).help(
            "if it is Black, write the side as `X` or `O`; if it is the mover, leave the side out",
        ));
    }
    Ok(worded.into_iter().chain(flags).map(|at| (at, sample.names[at].side_if_true())).collect())
}

/// Fails if a column might give the side in a way that is not understood.
fn ensure_no_side(sample: Sample, boards: &[(BoardText, &str)]) -> Result<()> {
    // A `turn` of 0 or 1 counts moves only while the board is nearly empty.
    let is_late = boards.iter().any(|(board, _)| (board.x | board.o).count_ones() > 6);
    let is_code = |cell: &str| cell.parse::<f64>().ok().is_none_or(|number| number <= 2.0);
    for (at, name) in sample.names.iter().enumerate() {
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
fn score_columns(sample: Sample, x_moves: bool, has_side: bool) -> Result<ScoreColumns> {
    // In fliplab's rows `score` is a feature, and only the label is a score.
    let is_label = |at: usize| {
        at + 1 == sample.names.len() && ["margin", "value"].contains(&&*sample.names[at].key)
    };
    let column = |at: usize| Some((at, sample.names[at].viewpoint()?));
    let all = (0..sample.names.len()).filter(|&at| !x_moves || is_label(at)).filter_map(column);
    let mut scores = Vec::from_iter(all);

    let of_colour = |side| scores.iter().find(|score| score.1 == Viewpoint::Colour(side));
    let by_colour = [Side::Black, Side::White].map(|side| of_colour(side).map(|&(at, _)| at));
    let Some(at) = by_colour[0].or(by_colour[1]) else { return Ok((scores, None)) };
    let name = &sample.names[at];
    if !has_side {
        let cause = format!("column {name} is a colour's score, but nothing says who is to move");
        return Err(Error::new(cause).help("add a column `side`, with `X` or `O`"));
    }

    let is_count = |at: usize| {
        !sample.names[at].has_word(&["margin", "diff", "eval", "evaluation", "value"])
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
