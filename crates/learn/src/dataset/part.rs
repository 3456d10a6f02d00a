//! A part of a dataset in memory is a polars data frame. This module converts games to and from
//! such a frame, and reads and hashes its values.

use std::io::Write;

use fliplab_core::error::{Error, ErrorKind, Result, bail};
use fliplab_core::game::Rules;
use fliplab_core::record::{GameRecord, TagNumbers};
use fliplab_core::text::escape_formula;
use polars::prelude::{
    ChunkedArray, Column, CsvWriter, DataFrame, DataType, Float64Type, Int8Type, Int16Type,
    PolarsError, PolarsNumericType, SerWriter,
};

use super::tags;

/// The games in every part but the last.
pub const GAMES_PER_PART: usize = 65_536;

/// Besides the tags, the only column that can lack a value: an unfinished game may have no result.
pub(super) const RESULT: &str = "result";

/// The column of a teacher's [`Ties`](fliplab_core::feature::Ties). It is hashed separately, so
/// that a dataset has the same hash as in release 0.1, which lacked the column.
pub(super) const TIES: &str = "teacher_best";

/// The number of values that are hashed at a time.
const BLOCK: usize = 1 << 14;

pub(super) fn of_games(rules: Rules, first: usize, games: &[GameRecord]) -> Result<DataFrame> {
    let numbers: Vec<u32> = (first as u32..).take(games.len()).collect();
    let moves: Vec<String> = games.iter().map(|game| rules.transcript(&game.moves)).collect();
    let results: Vec<Option<i8>> = games.iter().map(|game| game.result).collect();

    let columns = vec![
        Column::new("game".into(), numbers),
        Column::new("moves".into(), moves),
        Column::new(RESULT.into(), results),
    ];
    DataFrame::new(games.len(), columns).map_err(Error::new)
}

/// The reverse of [`of_games`].
pub(super) fn games(part: &DataFrame, rules: Rules) -> Result<Vec<GameRecord>> {
    let moves = part.column("moves").and_then(Column::str);
    let results = part.column(RESULT).and_then(|results| results.strict_cast(&DataType::Int8));
    let (Ok(moves), Ok(Ok(results))) = (moves, results.as_ref().map(Column::i8)) else {
        bail!("these are not the games of a fliplab dataset")
    };

    let mut numbers = tags::numbers(part).into_iter();
    let game = |(text, result): (Option<&str>, _)| {
        let numbers = numbers.next().and_then(TagNumbers::boxed);
        Some(GameRecord { moves: rules.parse_transcript(text?)?, result, numbers })
    };
    let games: Option<_> = moves.iter().zip(results.iter()).map(game).collect();
    games.ok_or_else(|| Error::new(format!("the moves are not those of {rules}")))
}

/// Writes one table, which may come in several parts. Any user's text must be escaped already.
pub fn write_csv(
    out: &mut dyn Write,
    parts: impl IntoIterator<Item = Result<DataFrame>>,
) -> Result<()> {
    for (index, part) in parts.into_iter().enumerate() {
        let mut writer = CsvWriter::new(&mut *out).include_header(index == 0);
        writer.finish(&mut part?).map_err(Error::new)?;
    }
    Ok(())
}

/// A column with any text escaped for CSV, so that no spreadsheet runs it as a formula.
pub(super) fn escaped(column: &Column) -> Column {
    let Some(texts) = column.try_str() else { return column.clone() };
    let texts = texts.iter().map(|text| text.map(escape_formula));
    Column::new(column.name().clone(), Vec::from_iter(texts))
}

pub(super) fn with_escaped_tags(part: DataFrame) -> Result<DataFrame> {
    let (others, tags) = split_tags(&part);
    let columns = others.iter().cloned().chain(tags.iter().map(escaped));
    DataFrame::new(part.height(), columns.collect()).map_err(Error::new)
}

/// The values of a column whose type is known.
pub(crate) fn values<'a, T: PolarsNumericType>(
    part: &'a DataFrame,
    name: &str,
) -> Result<&'a [T::Native]> {
    let read = || part.column(name)?.as_materialized_series().unpack::<T>()?.cont_slice();
    read().map_err(|why: PolarsError| Error::of(ErrorKind::Damaged, why))
}

/// Gives a column's value in any row.
type Getter<'a> = Box<dyn Fn(usize) -> f64 + 'a>;

/// Reads a feature or label column of any [`ColumnType`](fliplab_core::feature::ColumnType).
pub(super) fn getter<'a>(part: &'a DataFrame, name: &str) -> Result<Getter<'a>> {
    fn of<'a, T: PolarsNumericType<Native: Into<f64>>>(
        part: &'a DataFrame,
        name: &str,
    ) -> Result<Getter<'a>> {
        let values = values::<T>(part, name)?;
        Ok(Box::new(|row| values[row].into()))
    }

    of::<Int8Type>(part, name)
        .or_else(|_| of::<Int16Type>(part, name))
        .or_else(|_| of::<Float64Type>(part, name))
}

/// Hashes the names and the values, so the result does not depend on how Parquet encodes them.
pub(super) fn hash(part: &DataFrame) -> String {
    let mut hasher = blake3::Hasher::new();
    for column in split_tags(part).0.iter().filter(|column| column.name() != TIES) {
        hasher.update(column.name().as_bytes()).update(hash_values(column).as_bytes());
    }
    short_hex(hasher.finalize())
}

/// Splits a part's columns where its tags begin. A part of games is known by its column of text.
fn split_tags(part: &DataFrame) -> (&[Column], &[Column]) {
    let columns = part.columns();
    let is_of_games = columns.len() > 3 && columns[1].dtype() == &DataType::String;
    columns.split_at(if is_of_games { 3 } else { columns.len() })
}

/// The tags are hashed apart, so that games have the same hash with them as without.
pub(super) fn hash_of_tags(part: &DataFrame) -> Option<String> {
    let (mut hasher, tags) = (blake3::Hasher::new(), split_tags(part).1);
    for column in tags {
        let texts = Column::new(column.name().clone(), super::tags::as_text(column));
        hasher.update(hash_values(&texts).as_bytes());
    }
    (!tags.is_empty()).then(|| short_hex(hasher.finalize()))
}

pub(super) fn hash_of_ties(part: &DataFrame) -> Option<String> {
    Some(short_hex(hash_values(part.column(TIES).ok()?)))
}

/// The first 128 bits of a hash, as a manifest stores them.
fn short_hex(hash: blake3::Hash) -> String {
    hash.to_hex()[..32].to_owned()
}

/// A column of an unexpected type hashes as empty, and so matches no manifest.
fn hash_values(column: &Column) -> blake3::Hash {
    fn numbers<T: PolarsNumericType, const N: usize>(
        column: Option<&ChunkedArray<T>>,
        bytes: impl Fn(T::Native) -> [u8; N],
        hasher: &mut blake3::Hasher,
    ) {
        let views = column.into_iter().flat_map(|all| all.data_views());
        for block in views.flat_map(|view| view.chunks(BLOCK)) {
            let encoded = Vec::from_iter(block.iter().map(|&value| bytes(value)));
            hasher.update(encoded.as_flattened());
        }
    }

    let mut hasher = blake3::Hasher::new();
    match column.dtype() {
        DataType::Int8 if column.has_nulls() => {
            let values = column.try_i8().into_iter().flat_map(|values| values.iter());
            hasher.update(&values.map(|value| value.unwrap_or(i8::MIN) as u8).collect::<Vec<_>>());
        }
        DataType::String => {
            let texts = column.try_str().into_iter().flat_map(|texts| texts.iter());
            let lines: String = texts.flat_map(|text| [text.unwrap_or_default(), "\n"]).collect();
            hasher.update(lines.as_bytes());
        }
        DataType::Int8 => numbers(column.try_i8(), i8::to_le_bytes, &mut hasher),
        DataType::Int16 => numbers(column.try_i16(), i16::to_le_bytes, &mut hasher),
        DataType::UInt32 => numbers(column.try_u32(), u32::to_le_bytes, &mut hasher),
        DataType::UInt64 => numbers(column.try_u64(), u64::to_le_bytes, &mut hasher),
        _ => numbers(column.try_f64(), f64::to_le_bytes, &mut hasher),
    }
    hasher.finalize()
}
