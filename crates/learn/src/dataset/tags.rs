//! The tags of games from files, as columns beside their moves.

use std::collections::BTreeMap;

use fliplab_core::error::{Error, ErrorKind, Result};
use fliplab_core::feature::Encoder;
use fliplab_core::record::{TagNumbers, TaggedGame, pgn_name, unknown_tag};
use indexmap::IndexSet;
use polars::prelude::{Column, DataFrame, DataType, StringChunked};

use super::columns::plain_text;

/// The tags that have columns of their own.
const MAIN: [&str; 6] = ["black", "white", "event", "year", "black_rating", "white_rating"];

/// The column of all other tags, as an object of JSON for each game. Every part then has the same
/// columns, whatever its games.
pub(super) const OTHERS: &str = "other_tags";

pub(super) fn is_tag_column(name: &str) -> bool {
    name == OTHERS || MAIN.contains(&name)
}

/// The columns of the tags of `games`.
pub(super) fn columns(games: &[TaggedGame]) -> Vec<Column> {
    let tags = Vec::from_iter(games.iter().map(TaggedGame::named_tags));
    let words = |name: &str| {
        let values = tags.iter().map(|tags| Some(&*tags.iter().find(|(tag, _)| tag == name)?.1));
        Column::new(name.into(), Vec::from_iter(values))
    };
    let others = tags.iter().map(|tags| {
        let others = tags.iter().filter(|(tag, _)| !is_tag_column(tag));
        let others = BTreeMap::from_iter(others.map(|(tag, value)| (tag, value)));
        Some(others).filter(|all| !all.is_empty()).and_then(|all| serde_json::to_string(&all).ok())
    });

    let numbers =
        || games.iter().map(|game| game.record.numbers.as_deref().copied().unwrap_or_default());
    let ratings = |side: usize| Vec::from_iter(numbers().map(|numbers| numbers.ratings[side]));
    vec![
        words("black"),
        words("white"),
        words("event"),
        Column::new("year".into(), Vec::from_iter(numbers().map(|numbers| numbers.year))),
        Column::new("black_rating".into(), ratings(0)),
        Column::new("white_rating".into(), ratings(1)),
        Column::new(OTHERS.into(), Vec::from_iter(others)),
    ]
}

/// The numbers of each game of a part. It is empty if the part has no tags.
pub(super) fn numbers(part: &DataFrame) -> Vec<TagNumbers> {
    let floats = |name: &str| {
        let column = part.column(name).and_then(|column| column.cast(&DataType::Float64)).ok();
        Vec::from_iter(column.iter().filter_map(Column::try_f64).flat_map(|values| values.iter()))
    };
    let ratings = floats("black_rating").into_iter().zip(floats("white_rating"));
    let of_game = |(year, ratings): (Option<f64>, (_, _))| TagNumbers {
        year: year.map(|year| year as i16),
        ratings: ratings.into(),
    };
    floats("year").into_iter().zip(ratings).map(of_game).collect()
}

/// The tags of each game of a part, under PGN's names.
pub(super) fn of_each_game(part: &DataFrame) -> Result<Vec<Vec<(String, String)>>> {
    let mut games = vec![Vec::new(); part.height()];
    for name in MAIN {
        let Ok(column) = part.column(name) else { continue };
        for (tags, value) in games.iter_mut().zip(as_text(column)) {
            tags.extend(value.map(|value| (pgn_name(name).to_owned(), value)));
        }
    }
    for (tags, others) in games.iter_mut().zip(others(part)) {
        let as_in_pgn = |(tag, value): (String, _)| (pgn_name(&tag).to_owned(), value);
        tags.extend(others?.into_iter().map(as_in_pgn));
    }
    Ok(games)
}

/// The values of a tag's column, with a rating as `1850` and not `1850.0`.
pub(super) fn as_text(column: &Column) -> Vec<Option<String>> {
    if let Some(ratings) = column.try_f64() {
        return ratings.iter().map(|rating| Some(rating?.to_string())).collect();
    }
    let texts = plain_text(column).ok();
    texts.iter().flat_map(StringChunked::iter).map(|text| text.map(str::to_owned)).collect()
}

fn others(part: &DataFrame) -> impl Iterator<Item = Result<BTreeMap<String, String>>> {
    let texts = part.column(OTHERS).ok().and_then(Column::try_str);
    let parse = |text: Option<&str>| serde_json::from_str(text.unwrap_or("{}"));
    let all = texts.into_iter().flat_map(StringChunked::iter).map(parse);
    all.map(|tags| tags.map_err(|why| Error::of(ErrorKind::Damaged, why)))
}

/// The tags of all games of a dataset. Self-play has none.
#[derive(Default)]
pub(super) struct GameTags(DataFrame);

impl GameTags {
    pub(super) fn of_parts(parts: impl Iterator<Item = Result<DataFrame>>) -> Result<Self> {
        let mut all: Option<DataFrame> = None;
        for part in parts {
            let names = MAIN.into_iter().chain([OTHERS]);
            let Ok(tags) = part?.select(names) else { return Ok(Self::default()) };
            all = Some(match all {
                Some(all) => all.vstack(&tags).map_err(Error::new)?,
                None => tags,
            });
        }
        Ok(Self(all.unwrap_or_default()))
    }

    /// The columns of the main tags that any game has.
    pub(super) fn main(&self) -> impl Iterator<Item = &Column> {
        let is_used =
            |column: &&Column| column.name() != OTHERS && column.null_count() < column.len();
        self.0.columns().iter().filter(is_used)
    }

    /// The value of a `tag` for each game. Fails if no game has it.
    pub(super) fn column(&self, tag: &str) -> Result<Column> {
        if let Some(column) = self.main().find(|column| column.name() == tag) {
            return Ok(column.clone());
        }

        let mut known =
            IndexSet::<_>::from_iter(self.main().map(|column| column.name().to_string()));
        let mut values = Vec::new();
        for tags in others(&self.0) {
            let mut tags = tags?;
            values.push(tags.remove(tag));
            known.extend(tags.into_keys());
        }
        if values.iter().all(Option::is_none) {
            return Err(unknown_tag(tag, known));
        }
        Ok(Column::new(tag.into(), values))
    }

    /// Fails if an `encoder` reads a tag that no game has.
    pub(super) fn ensure_features(&self, encoder: &Encoder) -> Result<()> {
        for feature in encoder.tag_features.iter().chain(&encoder.filter_tag_features) {
            let found = match feature.as_str() {
                "year" => self.column("year"),
                _ => self
                    .column("black_rating")
                    .or_else(|error| self.column("white_rating").or(Err(error))),
            };
            found.map_err(|error| error.context(format!("`{feature}` has no value")))?;
        }
        Ok(())
    }
}
