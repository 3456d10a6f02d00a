//! Reads a table's label column, and decides whether it holds classes or a quantity.

use std::collections::BTreeMap;

use fliplab_core::error::{Error, Result, bail, excerpt};
use fliplab_core::feature::{Classes, Label, LabelSpec, Target};
use fliplab_core::game::Rules;
use fliplab_core::text::{NumberParser, count, is_spreadsheet_error, normalize};

use super::reader::{ColumnValues, TableReader};
use crate::dataset::settings::LabelKind;

/// A classifier takes no more classes than this.
const MAX_CLASSES: usize = 100;

/// Up to this many distinct numbers are taken for classes, or twice as many if they could be codes.
const FEW_CLASSES: usize = 10;

/// A label column as its sorted distinct values, and each row's index among them.
pub(super) struct LabelLevels {
    classes: Classes,
    of_row: Vec<Option<usize>>,
}

impl LabelLevels {
    /// A cell such as `5%` counts as a number, unless the config says that the label is a class.
    pub(super) fn read(
        reader: &TableReader,
        label: &LabelSpec,
        rules: Rules,
        is_categorical: bool,
    ) -> Result<Self> {
        let cells = reader.table.column(label.name())?;
        let words: Vec<Option<&str>> = reader.kept.iter().map(|&row| cells[row].text()).collect();
        if let Some(at) = words.iter().position(|word| word.is_some_and(is_spreadsheet_error)) {
            let (name, cell) = (label.name(), words[at].unwrap_or_default());
            let cause = format!("column `{name}`: `{}` is a spreadsheet's error", excerpt(cell));
            return Err(Error::new(cause).at(reader.table.place(reader.kept[at])));
        }

        // A few words among numbers are typing errors, and are reported as such.
        let non_numbers = words.iter().flatten().filter(|word| !NumberParser::is_number(word));
        let non_numbers = non_numbers.filter(|word| is_categorical || !is_formatted_number(word));
        if 10 * non_numbers.count() > words.len() {
            return Ok(Self::of_words(&words));
        }

        let values = reader.column(label.name())?;
        let is_square = |number: &f64| {
            number.fract() == 0.0 && (0.0..rules.action_count() as f64).contains(number)
        };
        if label.is(Label::Square) && values.iter().flatten().all(is_square) {
            let of_row = values.iter().map(|value| value.map(|square| square as usize)).collect();
            return Ok(Self { classes: Classes::moves_of(rules), of_row });
        }
        Ok(Self::of_numbers(&values))
    }

    /// A class is named by the first spelling of its word.
    fn of_words(words: &[Option<&str>]) -> Self {
        let spellings: BTreeMap<String, &str> =
            words.iter().flatten().rev().map(|&word| (normalize(word), word)).collect();
        let keys: Vec<&String> = spellings.keys().collect();
        let level = |word: &str| keys.binary_search(&&normalize(word)).ok();
        let of_row = words.iter().map(|word| word.and_then(level)).collect();
        let names = spellings.values().map(|&word| word.to_owned()).collect();
        Self { classes: Classes { names, numbers: None }, of_row }
    }

    fn of_numbers(values: &[Option<f64>]) -> Self {
        let mut numbers: Vec<f64> = values.iter().flatten().copied().collect();
        numbers.sort_by(f64::total_cmp);
        numbers.dedup();

        let level = |value: f64| numbers.partition_point(|&number| number < value);
        Self {
            of_row: values.iter().map(|value| value.map(level)).collect(),
            classes: Classes::named(numbers.iter().map(f64::to_string).collect()),
        }
    }

    /// `kind` is `rows.target`.
    pub(super) fn target(&self, label: &LabelSpec, kind: Option<LabelKind>) -> Result<Target> {
        let values = self.classes.names.len();
        match kind.map_or_else(|| self.infer_kind(label), Ok)? {
            LabelKind::Number => Ok(Target::Number),
            LabelKind::Class if values <= MAX_CLASSES => Ok(Target::Class(self.classes.clone())),
            LabelKind::Class => {
                let what = if self.classes.numbers.is_some() { "values" } else { "words" };
                let values = count(values);
                bail!(
                    "the label has {values} different {what}, past the limit of {MAX_CLASSES} \
                     classes"
                )
            }
        }
    }

    /// The kind that the values clearly have. If they are ambiguous, the error asks the user.
    fn infer_kind(&self, label: &LabelSpec) -> Result<LabelKind> {
        let Some(numbers) = &self.classes.numbers else { return Ok(LabelKind::Class) };
        // A code is a whole number, and may be -1 for "none".
        let may_be_codes = numbers.iter().all(|number| number.fract() == 0.0 && *number >= -1.0);
        match numbers.len() {
            ..=FEW_CLASSES => Ok(LabelKind::Class),
            values if !may_be_codes || values > MAX_CLASSES => Ok(LabelKind::Number),
            values if values <= 2 * FEW_CLASSES || label.is(Label::Square) => Ok(LabelKind::Class),
            values => {
                let name = label.name();
                let cause =
                    format!("the {values} values of `{name}` could be classes or a quantity");
                Err(Error::new(cause).help("set `rows.target` to \"class\" or to \"number\""))
            }
        }
    }

    /// The [label](fliplab_core::feature::Answer::label) of each row. `target` may be a saved
    /// model's, with classes that this table lacks.
    pub(super) fn labels(&self, target: &Target) -> Result<ColumnValues> {
        let of_level: Vec<f64> = match (target, &self.classes.numbers) {
            (Target::Number, Some(numbers)) => numbers.clone(),
            (Target::Number, None) => {
                bail!("the label's values are words, and a regression needs numbers")
            }
            _ => {
                let known = target.class_names();
                let class = |name: &String| {
                    let found = known.iter().position(|class| normalize(class) == normalize(name));
                    Ok(found.ok_or_else(|| Error::unknown("class", name, &known))? as f64)
                };
                self.classes.names.iter().map(class).collect::<Result<_>>()?
            }
        };
        Ok(self.of_row.iter().map(|level| level.map(|level| of_level[level])).collect())
    }
}

/// Whether a cell is a number that a format has dressed up, such as `(2.6)`, `5%` or `$3`.
fn is_formatted_number(cell: &str) -> bool {
    NumberParser::is_number(cell.replace(['(', ')', '%', '$', '€', '£', '¥'], "").trim())
}
