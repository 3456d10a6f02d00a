//! Gives a table's cells their values: as numbers, and through expressions.

use std::collections::BTreeMap;

use serde_json::Value;

use super::cells::{Cell, Cells};
use super::spec::TableSpec;
use crate::error::{Result, ResultExt, bail};
use crate::feature::{Expression, Form, Formula};
use crate::text::{Numbers, folded};

pub(super) struct Reading {
    pub(super) cells: Cells,
    numbers: Numbers,
    /// The rows that no `skip` entry matches. Columns of values have only these.
    pub(super) kept: Vec<usize>,
}

/// A value for each row that is kept, unless it is missing.
pub(super) type Values = Vec<Option<f64>>;

impl Reading {
    pub(super) fn new(cells: Cells, spec: &TableSpec) -> Result<Self> {
        let mut reading = Self {
            numbers: cells.numbers(spec.decimal),
            kept: (0..cells.height()).collect(),
            cells,
        };

        for rule in spec.skip.iter().filter(|rule| !rule.is_empty()) {
            reading.skip(rule).key("skip").key("table")?;
        }
        Ok(reading)
    }

    /// Drops the rows that match every pair of a rule.
    fn skip(&mut self, rule: &BTreeMap<String, Value>) -> Result<()> {
        let pairs = rule.iter().map(|(name, value)| Ok((self.cells.column(name)?, value)));
        let pairs: Vec<(Vec<Cell>, &Value)> = pairs.collect::<Result<_>>()?;

        let matches =
            |row: usize| pairs.iter().all(|(cells, value)| self.equals(&cells[row], value));
        self.kept = self.kept.iter().copied().filter(|&row| !matches(row)).collect();
        Ok(())
    }

    fn equals(&self, cell: &Cell, value: &Value) -> bool {
        if let Value::String(word) = value {
            return folded(cell.text().unwrap_or_default()) == folded(word);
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
                Err(error) if Numbers::is_number(text) => {
                    return Err(error.help("`table.decimal` states the decimal mark"));
                }
                parsed => parsed?,
            },
        };

        // Adding 0 turns -0 into 0, so that equal rows have equal bits.
        Ok(Some(number + 0.0))
    }

    pub(super) fn column(&self, name: &str) -> Result<Values> {
        let cells = self.cells.column(name)?;
        let number = |&row: &usize| {
            let number = self.number(&cells[row]);
            number
                .map_err(|error| error.during(format!("column `{name}`")).at(self.cells.place(row)))
        };
        self.kept.iter().map(number).collect()
    }

    /// A column, or an expression over columns.
    pub(super) fn feature(&self, formula: &Formula) -> Result<Values> {
        let Form::Expression(expression, inputs) = &formula.form else {
            return self.column(&formula.name);
        };
        let inputs: Vec<Values> =
            inputs.iter().map(|input| self.feature(input)).collect::<Result<_>>()?;

        let value = |(index, &row): (usize, &usize)| {
            let inputs: Option<Vec<f64>> = inputs.iter().map(|input| input[index]).collect();
            match inputs.map(|inputs| expression.value(&inputs)) {
                Some(value) if value.is_nan() || value.abs() > 1e100 => {
                    Err(Expression::undefined(&formula.name).at(self.cells.place(row)))
                }
                value => Ok(value),
            }
        };
        self.kept.iter().enumerate().map(value).collect()
    }
}
