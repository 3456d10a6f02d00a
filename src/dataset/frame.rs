//! One part of a dataset in memory, and the hash of its values.

use polars::prelude::{DataFrame, NamedFrom, Series};

use crate::error::{Error, Result};
use crate::feature::Storage;
use crate::game::Rules;
use crate::record::Record;
use crate::text::inert;

#[derive(Debug, PartialEq)]
pub(super) enum Column {
    Int8(Vec<i8>),
    Int16(Vec<i16>),
    UInt32(Vec<u32>),
    UInt64(Vec<u64>),
    Float(Vec<f64>),
    /// A game's result, which may be unknown.
    Margin(Vec<Option<i8>>),
    Text(Vec<String>),
}

/// Runs `$body` on the values of a column of numbers, whatever their type.
macro_rules! numbers {
    ($column:expr, $values:ident => $body:expr, $($other:pat => $otherwise:expr),*) => {
        match $column {
            Column::Int8($values) => $body,
            Column::Int16($values) => $body,
            Column::UInt32($values) => $body,
            Column::UInt64($values) => $body,
            Column::Float($values) => $body,
            $($other => $otherwise),*
        }
    };
}

impl Column {
    /// An empty column for a feature's values.
    pub(super) fn new(storage: Storage) -> Self {
        match storage {
            Storage::Int8 => Self::Int8(Vec::new()),
            Storage::Int16 => Self::Int16(Vec::new()),
            Storage::Float => Self::Float(Vec::new()),
        }
    }

    /// Adds a value to a column of numbers.
    #[inline(always)]
    pub(super) fn push(&mut self, value: f64) {
        match self {
            // Nearly every column is of this kind. The sum has a whole number in its low bits, unchecked.
            Self::Int8(values) => values.push((value + 1.5 * (1u64 << 52) as f64).to_bits() as i8),
            other => other.push_wide(value),
        }
    }

    #[inline(never)]
    fn push_wide(&mut self, value: f64) {
        numbers!(self, values => values.push(value as _), _ => {});
    }

    pub(super) fn len(&self) -> usize {
        numbers!(self, values => values.len(),
            Column::Margin(values) => values.len(),
            Column::Text(values) => values.len())
    }

    #[allow(clippy::unnecessary_cast, reason = "one arm of the macro is f64 already")]
    pub(super) fn number(&self, row: usize) -> f64 {
        numbers!(self, values => values[row] as f64, _ => f64::NAN)
    }

    /// The first `rows` values, for polars.
    pub(super) fn series(&self, name: &str, rows: usize) -> Series {
        numbers!(self, values => Series::new(name.into(), &values[..rows]),
            Column::Margin(values) => Series::new(name.into(), &values[..rows]),
            Column::Text(values) => Series::new(name.into(), &values[..rows]))
    }

    fn bytes(&self, rows: std::ops::Range<usize>) -> Vec<u8> {
        numbers!(self,
            values => values[rows].iter().map(|value| value.to_le_bytes()).collect::<Vec<_>>().into_flattened(),
            Column::Margin(values) => values[rows].iter().map(|margin| margin.unwrap_or(i8::MIN) as u8).collect(),
            Column::Text(values) => (values[rows].join("\n") + "\n").into_bytes())
    }
}

/// Named columns of equal length.
#[derive(Debug, PartialEq)]
pub(super) struct Frame(pub(super) Vec<(String, Column)>);

impl Frame {
    pub(super) fn of_games(rules: Rules, first: usize, games: &[Record]) -> Self {
        Self(vec![
            ("game".into(), Column::UInt32((first as u32..).take(games.len()).collect())),
            ("moves".into(), Column::Text(games.iter().map(|game| rules.transcript(&game.moves)).collect())),
            ("result".into(), Column::Margin(games.iter().map(|game| game.result).collect())),
        ])
    }

    /// The reverse of [`Self::of_games`].
    pub(super) fn games(&self, rules: Rules) -> Result<Vec<Record>> {
        let (Column::Text(moves), Column::Margin(results)) = (self.column("moves")?, self.column("result")?) else {
            return Err(Error::new("these are not the games of a fliplab dataset"));
        };
        let game = |(text, &result): (&String, _)| Some(Record { moves: rules.parse_transcript(text)?, result });
        moves
            .iter()
            .zip(results)
            .map(game)
            .collect::<Option<_>>()
            .ok_or_else(|| Error::new(format!("the moves are not those of {rules}")))
    }

    pub(super) fn height(&self) -> usize {
        self.0.first().map_or(0, |(_, column)| column.len())
    }

    pub(super) fn to_polars(&self) -> Result<DataFrame> {
        let column = |(name, column): &(String, Column)| column.series(&inert(name), column.len()).into();
        DataFrame::new(self.height(), self.0.iter().map(column).collect()).map_err(Error::new)
    }

    /// The bytes that its values take.
    pub(super) fn size(&self) -> usize {
        self.0.iter().map(|(_, column)| column.bytes(0..column.len()).len()).sum()
    }

    pub(super) fn column(&self, name: &str) -> Result<&Column> {
        let found = self.0.iter().find(|(other, _)| other == name);
        found.map(|(_, column)| column).ok_or_else(|| Error::new(format!("there is no column `{name}`")))
    }

    /// Adds rows of the same columns.
    pub(super) fn append(&mut self, more: Self) {
        for ((_, column), (_, more)) in self.0.iter_mut().zip(more.0) {
            match (column, more) {
                (Column::Int8(values), Column::Int8(more)) => values.extend(more),
                (Column::Int16(values), Column::Int16(more)) => values.extend(more),
                (Column::UInt32(values), Column::UInt32(more)) => values.extend(more),
                (Column::UInt64(values), Column::UInt64(more)) => values.extend(more),
                (Column::Float(values), Column::Float(more)) => values.extend(more),
                _ => unreachable!("only rows are appended, and their columns are numbers of fixed types"),
            }
        }
    }

    /// Covers the names and the values, so it does not depend on how Parquet encodes them.
    pub(super) fn hash(&self) -> String {
        const BLOCK: usize = 1 << 14;
        let mut hasher = blake3::Hasher::new();
        for (name, column) in &self.0 {
            let mut values = blake3::Hasher::new();
            for start in (0..column.len()).step_by(BLOCK) {
                values.update(&column.bytes(start..column.len().min(start + BLOCK)));
            }
            hasher.update(name.as_bytes()).update(values.finalize().as_bytes());
        }
        hasher.finalize().to_hex()[..32].to_owned()
    }
}
