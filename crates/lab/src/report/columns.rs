//! The results as one table, and as `results.csv`: a line for each experiment, model and seed. The
//! columns have the names and the values that they have in `results.json`.

use fliplab_core::disk;
use fliplab_core::error::{Error, Result};
use fliplab_core::text::escape_formula;
use fliplab_learn::score::Metric;
use polars::prelude::{Column, DataFrame};
use serde::Serialize;
use serde_json::{Map, Value};

use super::views::{assignments, opponents, plain};
use crate::experiment::{Entry, Results};

/// A table under construction, with a row for each entry.
struct ResultColumns<'a> {
    entries: &'a [Entry],
    columns: Map<String, Value>,
}

impl<'a> ResultColumns<'a> {
    /// The first column of a name wins, so a sweep over `seed` adds nothing.
    fn add<T: Serialize>(&mut self, name: &str, value: impl Fn(&'a Entry) -> T) {
        let values = self.entries.iter().map(|entry| disk::json(&value(entry)));
        self.columns.entry(name).or_insert_with(|| values.collect());
    }
}

/// How a table holds users' text.
#[derive(Clone, Copy)]
pub(super) enum Escaping {
    AsIs,
    /// Escaped, so that no spreadsheet runs it as a formula.
    ForCsv,
}

/// A data frame of `columns`, each a list of values. It has the narrowest type that holds them all.
pub(super) fn frame(columns: Map<String, Value>, escaping: Escaping) -> Result<DataFrame> {
    let written = |value: &str| match escaping {
        Escaping::AsIs => value.to_owned(),
        Escaping::ForCsv => escape_formula(value),
    };
    let column = |(name, values): (String, Value)| {
        let (name, values) = (written(&name).into(), values.as_array().into_iter().flatten());
        let all = |is: fn(&Value) -> bool| values.clone().all(|value| is(value) || value.is_null());
        if all(Value::is_i64) && !all(Value::is_null) {
            Column::new(name, Vec::from_iter(values.map(Value::as_i64)))
        } else if all(Value::is_number) {
            Column::new(name, Vec::from_iter(values.map(Value::as_f64)))
        } else if all(Value::is_boolean) {
            Column::new(name, Vec::from_iter(values.map(Value::as_bool)))
        } else {
            let text = |value| Some(written(&plain(value))).filter(|text| !text.is_empty());
            Column::new(name, Vec::from_iter(values.map(text)))
        }
    };
    let columns = Vec::from_iter(columns.into_iter().map(column));
    DataFrame::new(columns.first().map_or(0, Column::len), columns).map_err(Error::new)
}

impl Results {
    /// The columns of `results.csv`, each a list with a value for every entry.
    #[doc(hidden)]
    pub fn columns(&self) -> Map<String, Value> {
        let mut table = ResultColumns { entries: &self.results, columns: Map::new() };
        add_scores(&mut table);

        if self.results.iter().any(|entry| entry.exact.is_some()) {
            table.add("lost_lines_first", |entry| Some(entry.exact.as_ref()?.lost_lines_first));
            table.add("lost_lines_second", |entry| Some(entry.exact.as_ref()?.lost_lines_second));
            table.add("score_against_random", |entry| {
                Some(entry.exact.as_ref()?.score_against_random)
            });
        }

        for key in self.experiments.iter().flat_map(|experiment| experiment.sweep.keys()) {
            table.add(key, |entry| {
                let value = self.experiment(&entry.experiment)?.sweep.get(key)?;
                Some(if value.is_number() { value.clone() } else { plain(value).into() })
            });
        }

        for opponent in opponents(&self.summary) {
            add_match(&mut table, opponent);
        }
        table.add("fitted_by", |entry| &entry.fitted_by);
        if self.results.iter().any(|entry| entry.tuned.is_some()) {
            table.add("tuned", |entry| entry.tuned.as_ref().map(assignments));
        }
        if self.results.iter().any(|entry| entry.metric == Metric::Mae) {
            table.add("rmse", |entry| entry.rmse);
            table.add("r2", |entry| entry.r2);
        }
        table.add("brier", |entry| entry.brier);
        if self.results.iter().any(|entry| entry.rating.is_some()) {
            table.add("rating", |entry| Some(entry.rating.as_ref()?.rating));
            table.add("rating_low", |entry| entry.rating.as_ref()?.low);
            table.add("rating_high", |entry| entry.rating.as_ref()?.high);
        }

        table.columns
    }
}

fn add_scores(table: &mut ResultColumns) {
    table.add("experiment", |entry| &entry.experiment);
    table.add("model", |entry| &entry.model);
    table.add("seed", |entry| entry.seed);
    table.add("metric", |entry| entry.metric);

    table.add("train", |entry| entry.train);
    table.add("test", |entry| entry.test);
    table.add("test_low", |entry| entry.test_low);
    table.add("test_high", |entry| entry.test_high);
    table.add("train_rows", |entry| entry.train_rows);
    table.add("test_rows", |entry| entry.test_rows);

    table.add("verdict", |entry| entry.verdict);
    table.add("p_value", |entry| entry.p_value);
    table.add("detectable", |entry| entry.detectable);
    table.add("log_loss", |entry| entry.log_loss);
    table.add("top3", |entry| entry.top3);

    table.add("leaks", |entry| entry.leaks.join(" "));
    table.add("dataset", |entry| Some(entry.dataset.as_ref()?.display().to_string()));
    table.add("model_file", |entry| entry.model_file.display().to_string());
}

fn add_match<'a>(table: &mut ResultColumns<'a>, opponent: &str) {
    let name = |field: &str| format!("{field}_vs_{opponent}");
    let standing = |entry: &'a Entry| {
        entry.play.iter().find(|play| play.opponent == opponent).map(|play| &play.standing)
    };

    table.add(&name("games"), |entry| Some(standing(entry)?.games));
    table.add(&name("score"), |entry| Some(standing(entry)?.score));
    table.add(&name("low"), |entry| Some(standing(entry)?.low));
    table.add(&name("high"), |entry| Some(standing(entry)?.high));
    table.add(&name("elo"), |entry| Some(standing(entry)?.elo));
}
