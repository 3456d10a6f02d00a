//! The columns of a file of games: the moves, any board, the result and the tags.

use std::collections::BTreeMap;

use super::{ColumnName, Sample};
use crate::error::{Error, Result, bail, excerpt};
use crate::game::{BoardText, Line, Rules, Side};
use crate::record::numbers::{self, NumberingDetector};
use crate::record::raw_game::RawGame;
use crate::record::result::ResultFields;
use crate::record::{moves, start, tags};
use crate::text::is_missing;

/// Fewer numbered columns than this are not taken for a move each.
const MIN_MOVE_COLUMNS: usize = 4;

pub(super) struct GameColumns {
    /// One column of games, or several with a move each.
    moves: Vec<usize>,
    /// The columns of boards. Each is taken for the game's start, unless the game ends on it.
    boards: Vec<usize>,
    size: Option<usize>,
    is_result_ambiguous: bool,
    /// The other columns, each with the name of its tag.
    others: Vec<(usize, String)>,
}

impl GameColumns {
    /// The columns, if the content of any is games.
    pub(super) fn find(sample: Sample) -> Result<Option<Self>> {
        let moves = match numbered_moves(sample) {
            Some(columns) => Some(columns),
            None => transcripts(sample)?.map(|column| vec![column]),
        };
        Ok(moves.map(|moves| Self::with_move_columns(moves, sample)))
    }

    /// Finds the moves by the name of their column alone, so that its invalid games get an error.
    pub(super) fn by_name(sample: Sample) -> Option<Self> {
        let has_moves = |at| sample.cells(at).any(moves::is_game);
        let column = *sample.columns(|at, name| name.is_moves() && has_moves(at)).first()?;
        Some(Self::with_move_columns(vec![column], sample))
    }

    fn with_move_columns(moves: Vec<usize>, sample: Sample) -> Self {
        let is_final = |name: &ColumnName| name.has_word(&["final", "end", "last", "after"]);
        let is_board = |at| sample.is_mostly(at, BoardText::resembles);
        let boards =
            sample.columns(|at, name| !moves.contains(&at) && is_board(at) && !is_final(name));

        // pandas and R write the number of each row under no name.
        let is_index = |name: &ColumnName| name.key.is_empty() || name.key == "unnamed0";
        let others = sample.columns(|at, name| !moves.contains(&at) && !is_index(name));
        let tag = |at: usize| (at, tags::pgn_name(&sample.names[at].written).to_owned());
        let is_zero_or_one = |at: usize| {
            let numbers = || sample.cells(at).map(|cell| cell.parse::<f64>().ok());
            let has = |number: f64| numbers().any(|other| other == Some(number));
            has(0.0)
                && has(1.0)
                && numbers()
                    .all(|number| number.is_some_and(|number| (0.0..=1.0).contains(&number)))
        };
        let is_result = |name: &ColumnName| ResultFields::default().take(&name.key, "");
        Self {
            is_result_ambiguous: !sample
                .columns(|at, name| is_result(name) && is_zero_or_one(at))
                .is_empty(),
            size: sample.names.iter().position(|name| name.key == "boardsize"),
            others: others.into_iter().map(tag).collect(),
            moves,
            boards,
        }
    }

    pub(super) fn game(
        &self,
        cells: &[&str],
        numbering: &mut NumberingDetector,
    ) -> Result<RawGame> {
        let cell = |at: usize| cells.get(at).copied().filter(|cell| !is_missing(cell));
        self.size.and_then(cell).map(start::ensure_eight).transpose()?;

        let mut game = match self.moves[..] {
            [only] => parse_moves(cell(only).unwrap_or_default(), numbering)?,
            _ => parse_list(self.moves.iter().copied().filter_map(cell), numbering)?,
        };
        for board in self.boards.iter().filter_map(|&at| cell(at)) {
            if !ends_on(&game, board) {
                game = start::orient_on_text(game, board)?;
            }
        }

        let mut stated = ResultFields::default();
        for (at, name) in &self.others {
            if let Some(value) = cell(*at).filter(|value| !stated.take(name, value)) {
                game.add_tag(name, value);
            }
        }
        game.stated_result = game.stated_result.or(stated.margin());
        game.has_result |= stated.has_any;
        game.is_result_ambiguous = self.is_result_ambiguous;
        Ok(game)
    }
}

/// Whether a column mostly holds boards of four discs, and so gives the start of each game.
pub(super) fn has_start_column(sample: Sample) -> bool {
    let is_start = |cell: &str| {
        BoardText::parse(cell).is_ok_and(|(board, _)| (board.x | board.o).count_ones() == 4)
    };
    !sample.columns(|at, _| sample.is_mostly(at, is_start)).is_empty()
}

/// Whether a game leads to a `board`, on which `X` may be either side.
fn ends_on(game: &RawGame, board: &str) -> bool {
    let line = Line::replay(Rules::Othello, &Vec::from_iter(game.moves()));
    let (Ok(line), Ok((BoardText { x, o, .. }, _))) = (line, BoardText::parse(board)) else {
        return false;
    };
    [(x, o), (o, x)].contains(&line.position().discs(Side::Black))
}

/// Columns such as `0`, `1`, `2` or `move_1`, `move_2`, in that order, if they hold a move each.
fn numbered_moves(sample: Sample) -> Option<Vec<usize>> {
    let mut by_stem = BTreeMap::<&str, BTreeMap<usize, usize>>::new();
    for (at, name) in sample.names.iter().enumerate() {
        if let Some((stem, number)) = name.numbered() {
            by_stem.entry(stem).or_default().insert(number, at);
        }
    }
    let without_gaps = |numbered: BTreeMap<usize, usize>| {
        let first = usize::from(!numbered.contains_key(&0));
        let is_run = numbered.len() >= MIN_MOVE_COLUMNS
            && numbered.keys().copied().eq(first..first + numbered.len());
        is_run.then(|| numbered.into_values().collect())
    };
    let holds_games = |columns: &Vec<usize>| {
        sample.rows.iter().any(|row| {
            let cells = columns.iter().filter_map(|&at| row.get(at)).map(String::as_str);
            let game = parse_list(cells.filter(|cell| !is_missing(cell)), &mut Default::default());
            game.is_ok_and(|game| game.legal_prefix() >= game.moves().count().clamp(3, 8))
        })
    };
    by_stem.into_values().filter_map(without_gaps).find(holds_games)
}

/// The column of games. Among several, those named for moves come first. The longest is taken if
/// the others hold only its openings.
fn transcripts(sample: Sample) -> Result<Option<usize>> {
    let parse = |cell: &str| parse_moves(cell, &mut Default::default()).ok();
    let with_moves = |at_least: usize| {
        let is_game = |cell: &str| {
            parse(cell).is_some_and(|game| game.has_legal_opening() && game.plies.len() >= at_least)
        };
        sample
            .columns(|at, name| sample.is_mostly(at, is_game) && (at_least > 1 || name.is_moves()))
    };
    let columns =
        Some(with_moves(2)).filter(|all| !all.is_empty()).unwrap_or_else(|| with_moves(1));

    let length = |&at: &usize| sample.cells(at).map(str::len).sum::<usize>();
    let named = Vec::from_iter(columns.iter().copied().filter(|&at| sample.names[at].is_moves()));
    let rivals = if named.is_empty() { columns } else { named };
    let Some(longest) = rivals.iter().copied().max_by_key(length) else { return Ok(None) };

    let begins_longest = |at: usize| {
        sample.rows.iter().all(|row| match [at, longest].map(|at| parse(row.get(at)?)) {
            [Some(part), Some(whole)] => whole.plies.starts_with(&part.plies),
            _ => true,
        })
    };
    match rivals.into_iter().find(|&at| !begins_longest(at)) {
        None => Ok(Some(longest)),
        Some(other) => Err(Error::new(format!("both {} hold games", sample.both(other, longest)))
            .help("name the one that is meant `moves`, and no other")),
    }
}

/// Whether a cell holds a game, valid or not.
pub(in crate::record) fn is_like_a_game(cell: &str) -> bool {
    let is_legal = |game: RawGame| game.legal_prefix() >= 3;
    moves::is_game(cell) || parse_moves(cell, &mut Default::default()).is_ok_and(is_legal)
}

/// Parses a cell with a transcript, with square numbers, or with a list in brackets.
pub(in crate::record) fn parse_moves(
    cell: &str,
    numbering: &mut NumberingDetector,
) -> Result<RawGame> {
    let items = || cell.split(|c: char| c.is_whitespace() || ",;[]()'\"".contains(c));
    // NumPy 2 writes a list's numbers as `np.int64(37)`.
    let items = || items().filter(|item| !item.is_empty() && !item.starts_with("np."));
    let has_numbers =
        items().nth(1).is_some() && items().all(|item| numbers::whole(item).is_some());
    if has_numbers || cell.starts_with('[') && cell.ends_with(']') {
        parse_list(items(), numbering)
    } else {
        moves::parse(cell)
    }
}

/// Parses a list in which every item is one move: all squares, or all numbers.
fn parse_list<'a>(
    items: impl Iterator<Item = &'a str>,
    numbering: &mut NumberingDetector,
) -> Result<RawGame> {
    let items = Vec::from_iter(items);
    if let Some(numbers) = items.iter().map(|item| numbers::whole(item)).collect::<Option<Vec<_>>>()
    {
        return numbering.parse(&numbers);
    }

    let has_numbers = items.first().is_some_and(|item| numbers::whole(item).is_some());
    let mut game = RawGame::default();
    for item in items {
        let (number, ply) = (game.moves().count() + 1, moves::ply(item));
        match ply.or((item == "-").then_some(None)) {
            _ if has_numbers && numbers::whole(item).is_some() => {}
            _ if has_numbers => bail!("`{}` is not a whole number", excerpt(item)),
            Some(ply) => game.plies.push(ply),
            None => bail!("move {number}, `{}`, is not a square from a1 to h8", excerpt(item)),
        }
    }
    Ok(game)
}
