//! `results.csv`: one line for each experiment, model and seed. The columns have the names and the
//! values that they have in `results.json`.

use indexmap::{IndexMap, IndexSet};
use polars::prelude::{Column, DataFrame, NamedFrom, Series};

use super::views::{assignments, opponents, plain};
use crate::disk;
use crate::error::{Error, Result};
use crate::experiment::{Entry, Results};
use crate::score::Metric;
use crate::text::inert;

/// A column, by its name, for each thing that is known of an entry.
struct Columns<'a> {
    entries: &'a [Entry],
    columns: IndexMap<String, Column>,
}

impl<'a> Columns<'a> {
    /// A name that is taken already keeps its column: a sweep over `seed` adds nothing.
    fn add<T>(&mut self, name: &str, value: impl Fn(&'a Entry) -> Option<T>)
    where
        Series: NamedFrom<Vec<Option<T>>, [Option<T>]>,
    {
        let values: Vec<Option<T>> = self.entries.iter().map(value).collect();
        self.columns
            .entry(name.to_owned())
            .or_insert(Series::new(inert(name).into(), values).into());
    }

    fn add_text(&mut self, name: &str, text: impl Fn(&'a Entry) -> Option<String>) {
        self.add(name, |entry| {
            text(entry).filter(|text| !text.is_empty()).map(|text| inert(&text))
        });
    }
}

pub(super) fn table(results: &Results) -> Result<DataFrame> {
    let mut table = Columns { entries: &results.results, columns: IndexMap::new() };
    add_scores(&mut table);

    if results.results.iter().any(|entry| entry.exact.is_some()) {
        table.add("lost_lines_first", |entry| Some(entry.exact.as_ref()?.lost_lines_first));
        table.add("lost_lines_second", |entry| Some(entry.exact.as_ref()?.lost_lines_second));
        table.add("score_against_random", |entry| Some(entry.exact.as_ref()?.score_against_random));
    }

    let swept: IndexSet<&String> =
        results.experiments.iter().flat_map(|each| each.sweep.keys()).collect();
    for key in swept {
        table.add_text(key, |entry| {
            let experiment = results.experiments.iter().find(|each| each.name == entry.experiment);
            experiment?.sweep.get(key).map(plain)
        });
    }

    for opponent in opponents(&results.summary) {
        add_match(&mut table, opponent);
    }
    table.add_text("fitted_by", |entry| entry.fitted_by.clone());
    if results.results.iter().any(|entry| entry.tuned.is_some()) {
        table.add_text("tuned", |entry| entry.tuned.as_ref().map(assignments));
    }
    if results.results.iter().any(|entry| entry.metric == Metric::Mae) {
        table.add("rmse", |entry| entry.rmse);
        table.add("r2", |entry| entry.r2);
    }

    DataFrame::new(results.results.len(), table.columns.into_values().collect()).map_err(Error::new)
}

fn add_scores(table: &mut Columns) {
    table.add_text("experiment", |entry| Some(entry.experiment.clone()));
    table.add_text("model", |entry| Some(entry.model.clone()));
    table.add("seed", |entry| Some(entry.seed));
    table.add_text("metric", |entry| Some(plain(&disk::json(&entry.metric))));

    table.add("train", |entry| entry.train);
    table.add("test", |entry| entry.test);
    table.add("test_low", |entry| entry.test_low);
    table.add("test_high", |entry| entry.test_high);
    table.add("train_rows", |entry| Some(entry.train_rows as u64));
    table.add("test_rows", |entry| Some(entry.test_rows as u64));

    table.add_text("verdict", |entry| Some(plain(&disk::json(&entry.verdict))));
    table.add("p_value", |entry| entry.p_value);
    table.add("detectable", |entry| entry.detectable);
    table.add("log_loss", |entry| entry.log_loss);
    table.add("top3", |entry| entry.top3);

    table.add_text("leaks", |entry| Some(entry.leaks.join(" ")));
    table.add_text("dataset", |entry| Some(entry.dataset.as_ref()?.display().to_string()));
    table.add_text("model_file", |entry| Some(entry.model_file.display().to_string()));
}

fn add_match<'a>(table: &mut Columns<'a>, opponent: &str) {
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
