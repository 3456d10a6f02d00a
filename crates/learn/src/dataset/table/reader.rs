//! Parses a table's cells as numbers, and evaluates expressions over its columns.

use std::collections::BTreeMap;

use fliplab_core::error::{Error, Result, ResultExt, bail};
use fliplab_core::feature::{Definitions, DropReason, Dropped, Expression, Formula, FormulaKind};
use fliplab_core::text::{NumberParser, normalize};
use polars::prelude::Column;
use serde_json::Value;

use super::raw::{Cell, RawTable};
use super::spec::TableSpec;
use crate::dataset::breakdown::expression;

pub(super) struct TableReader {
    pub(super) table: RawTable,
    numbers: NumberParser,
    /// The rows that `skip` and `where` leave. Columns of values have only these.
    pub(super) kept: Vec<usize>,
    pub(super) dropped: Dropped,
}

/// A value for each row that is kept, unless it is missing.
pub(super) type ColumnValues = Vec<Option<f64>>;

impl TableReader {
    pub(super) fn new(table: RawTable, spec: &TableSpec) -> Result<Self> {
        let numbers = table.numbers(spec.decimal);
        let kept = (0..table.height()).collect();
        let mut reader = Self { table, numbers, kept, dropped: Dropped::default() };

        for rule in spec.skip.iter().filter(|rule| !rule.is_empty()) {
            reader.skip(rule).key("skip").key("table")?;
        }
        reader.dropped.add(DropReason::ByRule, reader.table.height() - reader.kept.len());
        Ok(reader)
    }

    /// Drops the rows that match every pair of a rule.
    fn skip(&mut self, rule: &BTreeMap<String, Value>) -> Result<()> {
        let pairs = rule.iter().map(|(name, value)| Ok((self.table.column(name)?, value)));
        let pairs: Vec<(Vec<Cell>, &Value)> = pairs.collect::<Result<_>>()?;

        let matches =
            |row: usize| pairs.iter().all(|(cells, value)| self.equals(&cells[row], value));
        self.kept = self.kept.iter().copied().filter(|&row| !matches(row)).collect();
        Ok(())
    }

    fn equals(&self, cell: &Cell, value: &Value) -> bool {
        if let Value::String(word) = value {
            return normalize(cell.text().unwrap_or_default()) == normalize(word);
        }
        let wanted = value.as_f64().or(value.as_bool().map(f64::from));
        self.number(cell).is_ok_and(|number| number.is_some() && number == wanted)
    }

    fn number(&self, cell: &Cell) -> Result<Option<f64>> {
        let number = match cell {
            Cell::Missing => return Ok(None),
            Cell::Number(number) if number.abs() <= 1e100 => *number,
            Cell::Number(number) => bail!("`{number}` is beyond the limit of 1e100"),
            Cell::Text(text) if text.eq_ignore_ascii_case("true") => 1.0,
            Cell::Text(text) if text.eq_ignore_ascii_case("false") => 0.0,
            Cell::Text(text) => match self.numbers.parse(text) {
                Err(error) if NumberParser::is_number(text) => {
                    return Err(error.help("`table.decimal` states the decimal mark"));
                }
                parsed => parsed?,
            },
        };

        // Adding 0 turns -0 into 0, so that equal rows have equal bits.
        Ok(Some(number + 0.0))
    }

    pub(super) fn column(&self, name: &str) -> Result<ColumnValues> {
        let cells = self.table.column(name)?;
        let number = |&row: &usize| {
            let in_column = |error: Error| error.context(format!("column `{name}`"));
            self.number(&cells[row]).map_err(|error| in_column(error).at(self.table.place(row)))
        };
        self.kept.iter().map(number).collect()
    }

    /// The values of a column, or of an expression, which must be defined in every row.
    pub(super) fn feature(&self, formula: &Formula) -> Result<ColumnValues> {
        let values = self.values(formula)?;
        let is_undefined = |value: f64| value.is_nan() || value.abs() > 1e100;
        if let Some(at) = values.iter().position(|value| value.is_some_and(is_undefined)) {
            return Err(Expression::undefined(&formula.name).at(self.table.place(self.kept[at])));
        }
        Ok(values)
    }

    fn values(&self, formula: &Formula) -> Result<ColumnValues> {
        let FormulaKind::Expression(expression, inputs) = &formula.kind else {
            return self.column(&formula.name);
        };
        if expression.inputs().any(|input| input.lag > 0) {
            bail!("`lag` needs the history of a game, and a `[table]` has none");
        }

        if expression.inputs().any(|input| input.candidate.is_some()) {
            bail!("`candidate` needs the position of a game, and a `[table]` has none");
        }

        let inputs: Vec<ColumnValues> =
            inputs.iter().map(|input| self.values(input)).collect::<Result<_>>()?;
        let value =
            |row: usize| expression.value(&Vec::from_iter(inputs.iter().map(|input| input[row])));
        Ok((0..self.kept.len()).map(value).collect())
    }

    /// The numbers or the words of a column, or the values of an expression, in some of the `rows`
    /// that are kept. The result is named `by`.
    pub(super) fn breakdown(&self, by: &str, own: &Definitions, rows: &[usize]) -> Result<Column> {
        let is_column = |name: &str| self.table.has(name);
        let numbers = match is_column(by) {
            true => self.column(by),
            false => expression(by)
                .and_then(|text| {
                    Formula::of_filter(&text, own, &Formula::over_columns(own, is_column))
                })
                .and_then(|formula| self.feature(&Formula { name: by.to_owned(), ..formula })),
        };
        match numbers {
            Ok(numbers) => {
                Ok(Column::new(by.into(), Vec::from_iter(rows.iter().map(|&at| numbers[at]))))
            }
            Err(_) if is_column(by) => {
                let cells = self.table.column(by)?;
                let words = rows.iter().map(|&at| cells[self.kept[at]].text());
                Ok(Column::new(by.into(), Vec::from_iter(words)))
            }
            Err(error) => Err(error),
        }
    }

    /// Drops the rows for which an expression is 0 or missing.
    pub(super) fn filter(&mut self, formula: &Formula) -> Result<()> {
        let values = self.feature(formula)?;
        for (row, value) in std::mem::take(&mut self.kept).into_iter().zip(values) {
            match value {
                None => self.dropped.add(DropReason::MissingValue, 1),
                Some(0.0) => self.dropped.add(DropReason::Filtered, 1),
                Some(_) => self.kept.push(row),
            }
        }

        if self.kept.is_empty() { Err(self.dropped.no_rows_error()) } else { Ok(()) }
    }
}
