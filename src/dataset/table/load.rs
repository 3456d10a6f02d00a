//! A user's own table, as rows to learn from.

use std::collections::BTreeMap;

use serde_json::Value;

use super::cells::{Cell, Cells};
use super::spec::TableSpec;
use crate::dataset::data::{Data, number_groups};
use crate::dataset::extract::Dropped;
use crate::dataset::rows::{Interner, Rows};
use crate::dataset::settings::RowSpec;
use crate::error::{Error, Result, ResultExt, bail};
use crate::feature::{Catalog, Definition, Definitions, Expression, Skip};
use crate::game::Move;
use crate::text::{Numbers, folded};

/// The classes in order, the numbers that they stand for, and each row's class.
type Labels = (Vec<String>, Vec<f64>, Vec<Option<usize>>);

struct Reading<'a> {
    cells: Cells,
    numbers: Numbers,
    own: &'a Definitions,
    /// The rows that no `skip` entry matches.
    kept: Vec<usize>,
}

impl TableSpec {
    pub(crate) fn load(&self, rows: &RowSpec, own: &Definitions, catalog: &Catalog) -> Result<Data> {
        let rules = self.rules()?;
        // A feature such as `squares` stands for its columns, unless the table has one of that name.
        let spread = |name: &String| match catalog.resolve(name, &Definitions::new(), rules) {
            Ok((feature, _)) if !feature.is_sparse() => feature.columns(rules, rows.candidates.min(32)),
            _ => vec![name.clone()],
        };
        let wanted: Vec<String> = rows.features.iter().flat_map(spread).chain([rows.label.clone()]).collect();
        let cells = Cells::read(self, &wanted)?;
        let columns =
            rows.features.iter().flat_map(|name| if cells.has(name) { vec![name.clone()] } else { spread(name) });
        let columns: Vec<String> = columns.collect();
        let mut reading =
            Reading { numbers: cells.numbers(self.decimal), kept: (0..cells.height()).collect(), cells, own };
        for rule in &self.skip {
            reading.skip(rule).key("skip").key("table")?;
        }
        let values: Vec<Vec<Option<f64>>> =
            columns.iter().map(|name| reading.feature(name, &mut Vec::new())).collect::<Result<_>>()?;
        let (mut classes, mut numbers, mut labels) = reading.labels(&rows.label)?;
        if rows.label == "square"
            && !numbers.is_empty()
            && numbers.iter().all(|&n| n.fract() == 0.0 && (0.0..rules.slots() as f64).contains(&n))
        {
            labels.iter_mut().flatten().for_each(|class| *class = numbers[*class] as usize);
            (classes, numbers) =
                (0..rules.slots()).map(|slot| (rules.move_name(Move(slot as u8)), slot as f64)).unzip();
        }
        let group = self.group.as_ref().map(|name| reading.cells.column(name)).transpose()?;
        let mut dropped = Dropped::default();
        dropped.add(Skip::ByRule, reading.cells.height() - reading.kept.len());
        let (mut interner, mut cases, mut groups) = (Interner::default(), Vec::new(), Vec::new());
        for (index, &row) in reading.kept.iter().enumerate() {
            let whole = values.iter().all(|column| column[index].is_some())
                && group.as_ref().is_none_or(|cells| cells[row] != Cell::Missing);
            let Some(class) = labels[index].filter(|_| whole) else {
                dropped.add(Skip::MissingValue, 1);
                continue;
            };
            let known = interner.len();
            let case = interner.number(values.iter().filter_map(|column| column[index]).chain([class as f64]));
            if rows.distinct && (case as usize) < known {
                dropped.add(Skip::Repeated, 1);
                continue;
            }
            cases.push(case);
            groups.push(match group.as_ref().map(|cells| &cells[row]) {
                Some(Cell::Text(word)) => folded(word),
                Some(Cell::Number(number)) => number.to_string(),
                _ => row.to_string(),
            });
        }
        if cases.is_empty() {
            return Err(Error::new("the table has no complete row to learn from").at(self.file.display()));
        }
        let rows = Some(Rows::of_table(&interner, columns.len(), cases));
        Ok(Data { rows, groups: number_groups(groups), columns, classes, numbers, dropped, ..Data::default() })
    }
}

impl Reading<'_> {
    /// Adding 0 turns -0 into 0, so that equal rows have equal bits.
    fn number(&self, cell: &Cell) -> Result<Option<f64>> {
        match cell {
            Cell::Missing => Ok(None),
            Cell::Number(number) if number.abs() <= 1e100 => Ok(Some(number + 0.0)),
            Cell::Number(number) => bail!("`{number}` is beyond the limit of 1e100"),
            Cell::Text(text) if text.eq_ignore_ascii_case("true") => Ok(Some(1.0)),
            Cell::Text(text) if text.eq_ignore_ascii_case("false") => Ok(Some(0.0)),
            Cell::Text(text) => match self.numbers.parse(text) {
                Ok(number) => Ok(Some(number + 0.0)),
                Err(error) if Numbers::is_number(text) => Err(error.help("`table.decimal` states the decimal mark")),
                Err(error) => Err(error),
            },
        }
    }

    fn skip(&mut self, rule: &BTreeMap<String, Value>) -> Result<()> {
        let pairs: Vec<(Vec<Cell>, &Value)> =
            rule.iter().map(|(name, value)| Ok((self.cells.column(name)?, value))).collect::<Result<_>>()?;
        let equal = |cell: &Cell, value: &Value| match value {
            Value::String(word) => folded(cell.text().unwrap_or_default()) == folded(word),
            _ => self
                .number(cell)
                .is_ok_and(|number| number.is_some() && number == value.as_f64().or(value.as_bool().map(f64::from))),
        };
        let matches = |row: usize| !pairs.is_empty() && pairs.iter().all(|(cells, value)| equal(&cells[row], value));
        self.kept = self.kept.iter().copied().filter(|&row| !matches(row)).collect();
        Ok(())
    }

    fn column(&self, name: &str) -> Result<Vec<Option<f64>>> {
        let cells = self.cells.column(name)?;
        let number = |&row: &usize| {
            self.number(&cells[row]).map_err(|error| error.during(format!("column `{name}`")).at(self.cells.place(row)))
        };
        self.kept.iter().map(number).collect()
    }

    /// A column, or an expression over columns. `trail` holds every expression that has been opened.
    fn feature(&self, name: &str, trail: &mut Vec<String>) -> Result<Vec<Option<f64>>> {
        let Some(Definition::Expression(text)) = self.own.get(name).filter(|_| !self.cells.has(name)) else {
            return self.column(name);
        };
        trail.push(name.to_owned());
        if trail.len() > 200 {
            let cause = format!("feature `{name}` is defined by itself, or through too many others");
            return Err(Error::new(cause).under(["features", name]));
        }
        let expression = Expression::parse(text).key(name).key("features")?;
        let inputs: Vec<Vec<Option<f64>>> =
            expression.inputs().iter().map(|input| self.feature(input, trail)).collect::<Result<_>>()?;
        let value = |index: usize| {
            let inputs: Option<Vec<f64>> = inputs.iter().map(|input| input[index]).collect();
            match inputs.map(|inputs| expression.value(&inputs)) {
                Some(value) if value.is_nan() || value.abs() > 1e100 => {
                    Err(Expression::undefined(name).at(self.cells.place(self.kept[index])))
                }
                value => Ok(value),
            }
        };
        (0..self.kept.len()).map(value).collect()
    }

    fn labels(&self, name: &str) -> Result<Labels> {
        let cells = self.cells.column(name)?;
        let words: Vec<Option<&str>> = self.kept.iter().map(|&row| cells[row].text()).collect();
        // A few words among numbers are typing errors, and are reported as such.
        if 10 * words.iter().flatten().filter(|word| !Numbers::is_number(word)).count() > words.len() {
            let classes: BTreeMap<String, &str> =
                words.iter().flatten().rev().map(|&word| (folded(word), word)).collect();
            let keys: Vec<&String> = classes.keys().collect();
            let labels = words.iter().map(|word| keys.binary_search(&&folded((*word)?)).ok()).collect();
            return Ok((classes.values().map(|&word| word.to_owned()).collect(), Vec::new(), labels));
        }
        let values = self.column(name)?;
        let mut numbers: Vec<f64> = values.iter().flatten().copied().collect();
        numbers.sort_by(f64::total_cmp);
        numbers.dedup();
        let labels = values
            .iter()
            .map(|value| numbers.binary_search_by(|number| number.total_cmp(&value.unwrap_or(f64::NAN))).ok())
            .collect();
        Ok((numbers.iter().map(f64::to_string).collect(), numbers, labels))
    }
}
