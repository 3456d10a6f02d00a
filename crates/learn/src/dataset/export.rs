//! An experiment's rows as one table, with their side of the split and their boards.

use std::io::Write;
use std::ops::Range;

use fliplab_core::error::{Error, Result};
use fliplab_core::feature::{Answer, Classes, ColumnType, Encoder, Target};
use fliplab_core::game::{Diagram, Move, Side};
use fliplab_core::progress::Progress;
use fliplab_core::text::escape_formula;
use polars::prelude::{Column, DataFrame};

use super::builder::ColumnBuilder;
use super::data::{Data, DataSource, GameData};
use super::example::Example;
use super::split::{Role, Split};
use super::{parquet, part};

/// Roughly the number of decisions in memory at a time.
const CHUNK_DECISIONS: usize = 1 << 15;

pub struct Export<'a> {
    pub data: &'a Data,
    /// The split, or one for each fold.
    pub splits: &'a [Split],
    pub label: &'a str,
    pub is_csv: bool,
}

/// Everything about a row except its feature values.
struct RowOrigin {
    game: usize,
    nth: usize,
    turn: usize,
    board: Option<Diagram>,
    /// For the label `move`, the square of the row's move.
    square: Option<usize>,
    label: f64,
}

impl Export<'_> {
    /// Returns the number of rows.
    pub fn write(&self, out: &mut dyn Write, progress: &Progress) -> Result<usize> {
        let (games, mut rows) = (self.data.len(), 0);
        let decisions_per_game = if self.data.records().is_empty() { 1 } else { 64 };
        let step = CHUNK_DECISIONS / decisions_per_game;

        progress.stage("Writing rows", games);
        let frames = (0..games).step_by(step).map(|first| {
            progress.check()?;
            let chunk = first..games.min(first + step);
            progress.advance(chunk.len());
            self.frame(chunk).inspect(|frame| rows += frame.height())
        });

        if self.is_csv {
            part::write_csv(out, frames)?;
        } else {
            parquet::encode(out, frames, String::new())?;
        }
        Ok(rows)
    }

    fn frame(&self, games: Range<usize>) -> Result<DataFrame> {
        let (names, encoder) = (self.data.columns(), self.data.encoder());
        let storage =
            |at: usize| encoder.map_or(ColumnType::Float, |encoder| encoder.columns[at].1);
        let mut features = Vec::from_iter((0..names.len()).map(storage).map(ColumnBuilder::new));

        let mut origins = Vec::new();
        for game in games {
            self.data.walk_boards(game, |example, board| {
                for (nth, row) in example.rows().enumerate() {
                    for (column, &value) in features.iter_mut().zip(row.values) {
                        column.push(value);
                    }
                    origins.push(RowOrigin::of(example, nth, board));
                }
                Ok(())
            })?;
        }

        // The feature `turn` is already among the origin columns.
        let named = features.into_iter().zip(&names);
        let named = named.filter(|(_, name)| encoder.is_none() || *name != "turn");
        let mut user_columns =
            Vec::from_iter(named.map(|(values, name)| values.finish(&self.text(name))));
        user_columns.push(self.labels(&origins));

        // If names clash, the user's column keeps its name.
        let mut columns = self.origin_columns(&origins);
        columns.extend(self.tag_columns(&origins)?);
        for column in &mut columns {
            while user_columns.iter().any(|other| other.name() == column.name()) {
                column.rename(format!("{}_", column.name()).into());
            }
        }
        DataFrame::new(origins.len(), [columns, user_columns].concat()).map_err(Error::new)
    }

    /// The columns that give each row's origin, and its side of the split.
    fn origin_columns(&self, origins: &[RowOrigin]) -> Vec<Column> {
        let numbers = |name: &str, of: &dyn Fn(&RowOrigin) -> usize| {
            Column::new(name.into(), Vec::from_iter(origins.iter().map(|row| of(row) as i32)))
        };
        let words = |name: &str, of: &dyn Fn(&RowOrigin) -> String| {
            Column::new(name.into(), Vec::from_iter(origins.iter().map(of)))
        };

        let mut columns = vec![
            numbers("game", &|row| row.game),
            numbers("group", &|row| self.data.groups()[row.game] as usize),
            match self.splits {
                [split] => words("split", &|row| split.role(row.game, row.nth).name().into()),
                folds => numbers("fold", &|row| {
                    let tests_it = |fold: &Split| fold.role(row.game, row.nth) == Role::Test;
                    folds.iter().position(tests_it).unwrap_or(0)
                }),
            },
        ];

        let Some(encoder) = self.data.encoder() else { return columns };
        columns.push(numbers("turn", &|row| row.turn));
        if let Some(grid) = encoder.rules.grid() {
            let marks = |board: Diagram| board.marks(grid);
            columns.push(words("board", &|row| row.board.map(marks).unwrap_or_default()));
            columns.push(words("side", &|row| match row.board.and_then(|board| board.side) {
                Some(Side::Black) => "black".into(),
                Some(Side::White) => "white".into(),
                None => "unknown".into(),
            }));
        }
        if encoder.target() == Target::Choice {
            columns.push(numbers("square", &|row| row.square.unwrap_or(0)));
        }
        columns
    }

    /// The tags of each row's game. As a feature, the year has its column already.
    fn tag_columns(&self, origins: &[RowOrigin]) -> Result<Vec<Column>> {
        let DataSource::Games(GameData { tags, extractor, .. }) = &self.data.source else {
            return Ok(Vec::new());
        };
        let Encoder { tag_features, columns, .. } = &*extractor.encoder;
        let is_feature = |tag: &str| {
            tag_features.iter().any(|name| name == tag)
                && columns.iter().any(|(name, _)| name == tag)
        };

        let games = Vec::from_iter(origins.iter().map(|row| row.game as u32));
        let of_rows = |column: &Column| {
            let column = column.take_slice(&games).map_err(Error::new)?;
            Ok(if self.is_csv { part::escaped(&column) } else { column })
        };
        tags.main().filter(|column| !is_feature(column.name())).map(of_rows).collect()
    }

    fn labels(&self, origins: &[RowOrigin]) -> Column {
        let (name, target) = (self.text(self.label), self.data.target());
        if let Target::Class(Classes { names, numbers: None }) = &target {
            let words = origins.iter().map(|row| self.text(&names[row.label as usize]));
            return Column::new(name.into(), Vec::from_iter(words));
        }

        let storage = self.data.encoder().map(|encoder| encoder.label.column_type());
        let mut values = ColumnBuilder::new(storage.unwrap_or(ColumnType::Float));
        origins.iter().for_each(|row| values.push(target.number(row.label)));
        values.finish(&name)
    }

    /// A user's text, escaped for CSV so that no spreadsheet runs it as a formula.
    fn text(&self, text: &str) -> String {
        if self.is_csv { escape_formula(text) } else { text.to_owned() }
    }
}

impl RowOrigin {
    fn of(example: &Example, row: usize, board: Option<Diagram>) -> Self {
        let square = match example.answer {
            Answer::Choice { among, .. } => among.iter().nth(row).map(Move::index),
            _ => None,
        };
        let Example { game, nth, turn, .. } = *example;
        Self { game, nth, turn, board, square, label: example.answer.label(row) }
    }
}
