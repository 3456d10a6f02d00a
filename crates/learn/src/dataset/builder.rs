//! Collects rows column by column, in the narrowest types, until they become a data frame.

use fliplab_core::error::{Error, Result};
use fliplab_core::feature::{Answer, ColumnType, Encoder, Label, Target};
use polars::prelude::{
    ChunkedArray, Column, DataFrame, Float64Type, Int8Type, Int16Type, IntoColumn,
    PolarsNumericType, UInt32Type, UInt64Type,
};

use super::example::Example;
use super::matrix::as_byte;
use super::part::TIES;

/// The values of one feature.
pub(super) enum ColumnBuilder {
    Int8(Vec<i8>),
    Int16(Vec<i16>),
    Float(Vec<f64>),
}

impl ColumnBuilder {
    pub(super) fn new(storage: ColumnType) -> Self {
        match storage {
            ColumnType::Int8 => Self::Int8(Vec::new()),
            ColumnType::Int16 => Self::Int16(Vec::new()),
            ColumnType::Float => Self::Float(Vec::new()),
        }
    }

    #[inline(always)]
    pub(super) fn push(&mut self, value: f64) {
        match self {
            // Nearly every column has this type.
            Self::Int8(values) => values.push(as_byte(value)),
            wide => wide.push_wide(value),
        }
    }

    #[inline(never)]
    fn push_wide(&mut self, value: f64) {
        match self {
            Self::Int8(values) => values.push(value as i8),
            Self::Int16(values) => values.push(value as i16),
            Self::Float(values) => values.push(value),
        }
    }

    fn append(&mut self, more: Self) {
        match (self, more) {
            (Self::Int8(values), Self::Int8(more)) => values.extend(more),
            (Self::Int16(values), Self::Int16(more)) => values.extend(more),
            (Self::Float(values), Self::Float(more)) => values.extend(more),
            _ => unreachable!("builders of one encoder have the same types"),
        }
    }

    pub(super) fn finish(self, name: &str) -> Column {
        match self {
            Self::Int8(values) => column::<Int8Type>(name, values),
            Self::Int16(values) => column::<Int16Type>(name, values),
            Self::Float(values) => column::<Float64Type>(name, values),
        }
    }
}

fn column<T: PolarsNumericType>(name: &str, values: Vec<T::Native>) -> Column {
    ChunkedArray::<T>::from_vec(name.into(), values).into_column()
}

pub(super) struct PartBuilder<'a> {
    encoder: &'a Encoder,
    games: Vec<u32>,
    turns: Vec<i8>,
    /// Each column with its index in a row. The feature `turn` is left out: `turns` holds it.
    features: Vec<(usize, ColumnBuilder)>,
    /// For the label `move`, the move of each row.
    squares: Vec<i8>,
    /// For the label `square`, the legal moves.
    legal: Vec<u64>,
    /// With a teacher, its equally good answers.
    ties: Option<Vec<u64>>,
    /// The label goes into `classes` or `numbers`, depending on the target.
    classes: Vec<i8>,
    numbers: ColumnBuilder,
}

impl<'a> PartBuilder<'a> {
    pub(super) fn new(encoder: &'a Encoder, has_ties: bool) -> Self {
        let stored = encoder.columns.iter().enumerate().filter(|(_, (name, _))| name != "turn");

        Self {
            encoder,
            games: Vec::new(),
            turns: Vec::new(),
            features: stored.map(|(at, (_, storage))| (at, ColumnBuilder::new(*storage))).collect(),
            squares: Vec::new(),
            legal: Vec::new(),
            ties: has_ties.then(Vec::new),
            classes: Vec::new(),
            numbers: ColumnBuilder::new(encoder.label.column_type()),
        }
    }

    #[inline(always)]
    pub(super) fn push(&mut self, example: &Example) {
        for row in 0..example.row_count() {
            let values = example.row(row).values;
            self.features.iter_mut().for_each(|(at, column)| column.push(values[*at]));
            self.games.push(example.game as u32);
            self.turns.push(example.turn as i8);
        }

        if let Some(ties) = &mut self.ties {
            ties.resize(self.games.len(), example.ties.0);
        }

        match example.answer {
            Answer::Class { class, legal } => {
                self.classes.push(class as i8);
                if let Some(legal) = legal {
                    self.legal.push(legal.0);
                }
            }
            Answer::Choice { played, among } => {
                self.classes.extend((0..among.len()).map(|row| i8::from(row == played)));
                self.squares.extend(among.iter().map(|mv| mv.index() as i8));
            }
            Answer::Number(number) => self.numbers.push(number),
        }
    }

    pub(super) fn append(&mut self, more: Self) {
        self.games.extend(more.games);
        self.turns.extend(more.turns);
        self.squares.extend(more.squares);
        self.legal.extend(more.legal);
        if let Some((ties, more)) = self.ties.as_mut().zip(more.ties) {
            ties.extend(more);
        }
        self.classes.extend(more.classes);
        self.numbers.append(more.numbers);
        for ((_, values), (_, more)) in self.features.iter_mut().zip(more.features) {
            values.append(more);
        }
    }

    pub(super) fn finish(self) -> Result<DataFrame> {
        let (encoder, height) = (self.encoder, self.games.len());
        let mut columns =
            vec![column::<UInt32Type>("game", self.games), column::<Int8Type>("turn", self.turns)];
        for (at, values) in self.features {
            columns.push(values.finish(&encoder.columns[at].0));
        }

        match encoder.label {
            Label::Move => columns.push(column::<Int8Type>("square", self.squares)),
            Label::Square => columns.push(column::<UInt64Type>("legal", self.legal)),
            _ => {}
        }
        columns.push(match encoder.target() {
            Target::Number => self.numbers.finish(encoder.label.name()),
            _ => column::<Int8Type>(encoder.label.name(), self.classes),
        });
        columns.extend(self.ties.map(|ties| column::<UInt64Type>(TIES, ties)));
        DataFrame::new(height, columns).map_err(Error::new)
    }
}
