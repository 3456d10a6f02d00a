//! An entry of `breakdown`, and the value that it has for each decision.

use fliplab_core::error::{Error, Result, bail};
use fliplab_core::feature::{
    Catalog, Definition, Definitions, Encoder, Expression, FeatureContext, Label, RowBuffer,
};
use fliplab_core::game::{Line, Side};
use fliplab_core::player::Context;
use fliplab_core::record::{GameRecord, tag_name};
use polars::prelude::{Column, DataType};
use rayon::prelude::*;

use super::data::{Data, DataSource, GameData};
use super::positions::Positions;

/// A decision: the number of its game, and its turn.
pub(crate) type DecisionId = (u32, u8);

/// What test decisions are grouped by.
pub struct Breakdown {
    /// As the config has it.
    pub by: String,
    key: Key,
}

enum Key {
    Expression(Box<Encoder>, FeatureContext),
    Tag(String),
    /// A column of the table, or an expression over its columns.
    OfTable,
}

/// The value of each of some decisions, unless it is missing.
pub(crate) enum BreakdownValues<'a> {
    Numbers(Vec<Option<f64>>),
    Words(Vec<Option<&'a str>>),
}

impl Breakdown {
    pub fn of_table(by: &str) -> Self {
        Self { by: by.to_owned(), key: Key::OfTable }
    }

    /// An expression over features. Where the games come from files, and so `may_have_tags`, any
    /// other name is taken for a tag. `like` is the encoder of the rows.
    pub fn new(
        by: &str,
        like: &Encoder,
        own: &Definitions,
        catalog: &Catalog,
        context: Context,
        may_have_tags: bool,
    ) -> Result<Self> {
        let (name, mut own) = (format!("breakdown: {by}"), own.clone());
        let encoder = expression(by).and_then(|text| {
            own.insert(name.clone(), Definition::Expression(text));
            Encoder::new(catalog, like.rules, Label::Value, like.candidates, &[name], None, &own)
        });
        let encoder = encoder.map_err(|error| error.with_key_path([]));

        let is_name = by.chars().all(|c| c.is_alphanumeric() || "_ ".contains(c));
        let key = match encoder {
            Ok(encoder) if encoder.columns.len() != 1 => {
                bail!("`{by}` is more than one number, so it gives no groups")
            }
            Ok(encoder) => {
                let feature_context = encoder.feature_context(context)?;
                Key::Expression(Box::new(encoder), feature_context)
            }
            Err(_) if is_name && may_have_tags => Key::Tag(tag_name(by).into_owned()),
            Err(error) if is_name => {
                return Err(error.help("(and only games from files have tags)"));
            }
            Err(error) => return Err(error),
        };
        Ok(Self { by: by.to_owned(), key })
    }

    /// The encoder of its expression, if it is one over features.
    pub fn encoder(&self) -> Option<&Encoder> {
        if let Key::Expression(encoder, _) = &self.key { Some(encoder) } else { None }
    }

    /// The values for `decisions`, which are in order, as numbers or as text.
    pub(crate) fn column(&self, data: &Data, decisions: &[DecisionId]) -> Result<Column> {
        let of_each_game = |column: &Column| {
            let games = Vec::from_iter(decisions.iter().map(|&(game, _)| game));
            column.take_slice(&games).map_err(Error::new)
        };
        let values = match (&self.key, &data.source) {
            (Key::Expression(encoder, context), DataSource::Games(games)) => {
                games.tags.ensure_features(encoder)?;
                let of_game = |decisions| in_game(encoder, context, &games.records, decisions);
                let values: Vec<_> = decisions
                    .par_chunk_by(|a, b| a.0 == b.0)
                    .map(of_game)
                    .collect::<Result<_>>()?;
                values.concat()
            }
            (Key::Expression(encoder, context), DataSource::Positions(positions)) => {
                let of_position =
                    |&(number, _): &DecisionId| in_position(encoder, context, positions, number);
                decisions.par_iter().map(of_position).collect::<Result<_>>()?
            }
            (Key::Tag(tag), DataSource::Games(games)) => {
                return match (tag.as_str(), games.tags.column(tag)) {
                    ("player", Err(_)) => names(games, decisions, |mover| mover),
                    ("opponent", Err(_)) => names(games, decisions, Side::other),
                    (_, column) => of_each_game(&column?),
                };
            }
            (_, DataSource::Table(table)) => {
                let column = table.breakdowns.iter().find(|column| *column.name() == self.by);
                return of_each_game(
                    column.ok_or_else(|| Error::new("the table was read without it"))?,
                );
            }
            _ => vec![None; decisions.len()],
        };
        Ok(Column::new(self.by.as_str().into(), values))
    }
}

impl<'a> BreakdownValues<'a> {
    /// Text counts as numbers if all of it is.
    pub(crate) fn of(column: &'a Column) -> Result<Self> {
        match (column.strict_cast(&DataType::Float64), column.try_str()) {
            (Ok(numbers), _) => {
                let numbers = numbers.f64().map_err(Error::new)?.iter();
                Ok(Self::Numbers(numbers.map(|number| number.filter(|x| x.is_finite())).collect()))
            }
            (_, Some(words)) => Ok(Self::Words(words.iter().collect())),
            (Err(why), None) => Err(Error::new(why)),
        }
    }
}

/// The text of an expression, with a chain such as `10 < turn < 20` written out.
pub(super) fn expression(by: &str) -> Result<String> {
    let mut text = by.to_owned();
    Expression::expand_chains(&mut text).map(|()| text)
}

/// An expression's values for some `decisions` of one game.
fn in_game(
    encoder: &Encoder,
    context: &FeatureContext,
    records: &[GameRecord],
    decisions: &[DecisionId],
) -> Result<Vec<Option<f64>>> {
    let record = &records[decisions[0].0 as usize];
    let (line, mut buffer) = (Line::replay(encoder.rules, &record.moves)?, RowBuffer::default());
    let (game, context) = (line.history(), context.for_game(None).with_tags(record));

    let value = |&(_, turn): &DecisionId| {
        let turn = usize::from(turn);
        buffer.clear();
        encoder.encode(game.at(turn), &context, Some(game.played(turn)), &mut buffer)?;
        Ok(buffer.values.first().copied())
    };
    let values = decisions.iter().map(value).collect();
    context.check().and(values)
}

fn in_position(
    encoder: &Encoder,
    context: &FeatureContext,
    positions: &Positions,
    number: u32,
) -> Result<Option<f64>> {
    let (context, mut buffer) = (context.for_game(None), RowBuffer::default());
    encoder.encode_position(positions.all[number as usize].diagram, &context, &mut buffer)?;
    context.check().map(|()| buffer.values.first().copied())
}

/// For each decision, the name of the player whose `side` follows from the mover's.
fn names(games: &GameData, decisions: &[DecisionId], side: fn(Side) -> Side) -> Result<Column> {
    let columns = [games.tags.column("black")?, games.tags.column("white")?];
    let mut names = Vec::new();
    for decisions in decisions.chunk_by(|a, b| a.0 == b.0) {
        let game = decisions[0].0 as usize;
        let line = Line::replay(games.extractor.encoder.rules, &games.records[game].moves)?;
        for &(_, turn) in decisions {
            let mover = line.history().positions[usize::from(turn)].side;
            names.push(columns[side(mover) as usize].try_str().and_then(|all| all.get(game)));
        }
    }
    Ok(Column::new("player".into(), names))
}
