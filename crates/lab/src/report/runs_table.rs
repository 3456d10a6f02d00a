//! Many runs as one table, with their settings.

use std::io::Write;
use std::path::Path;

use chrono::{DateTime, Local, SecondsFormat};
use fliplab_core::error::{Error, Result};
use fliplab_learn::dataset::{write_csv, write_parquet};
use indexmap::{IndexMap, IndexSet};
use serde_json::{Map, Value};

use super::columns::{self, Escaping};
use super::compare::RunComparison;
use super::differences::Difference;
use super::numbers::{interval, score};
use super::settings::{FlatSettings, differs_by_absence, flat_settings, setting_text};
use super::stored::StoredRun;
use super::table::{Cell, Table};
use super::views::plain;
use super::{latex, markdown};

/// A kind of file that the table can be.
#[derive(Clone, Copy)]
pub enum TableFormat {
    Csv,
    Parquet,
    Markdown,
    Latex,
}

impl TableFormat {
    /// By the extension of a `file`.
    pub fn of(file: &Path) -> Result<Self> {
        let extension = file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        Ok(match extension.as_str() {
            "csv" => Self::Csv,
            "parquet" => Self::Parquet,
            "md" => Self::Markdown,
            "tex" => Self::Latex,
            _ => {
                let error = Error::new("a table of runs is a `.csv`, `.parquet`, `.md` or `.tex`");
                return Err(error.at(file.display()));
            }
        })
    }
}

pub struct RunsTable<'a> {
    runs: &'a [StoredRun],
    /// For each run, the settings of each of its experiments.
    settings: Vec<IndexMap<&'a str, FlatSettings>>,
}

impl<'a> RunsTable<'a> {
    pub fn new(runs: &'a [StoredRun]) -> Self {
        let settings = |run: &'a StoredRun| {
            run.results.experiments.iter().map(|it| (it.name.as_str(), flat_settings(it))).collect()
        };
        Self { runs, settings: runs.iter().map(settings).collect() }
    }

    fn all_settings(&self) -> impl Iterator<Item = &FlatSettings> {
        self.settings.iter().flat_map(IndexMap::values)
    }

    fn keys(&self) -> IndexSet<&str> {
        self.all_settings().flat_map(|flat| flat.keys().map(String::as_str)).collect()
    }

    fn differing_keys(&self) -> IndexSet<&str> {
        let values =
            |key: &str| IndexSet::<_>::from_iter(self.all_settings().map(|it| it.get(key)));
        self.keys().into_iter().filter(|key| values(key).len() > 1).collect()
    }

    fn setting(&self, run: usize, experiment: &str, key: &str) -> &Value {
        self.settings[run].get(experiment).and_then(|flat| flat.get(key)).unwrap_or(&Value::Null)
    }

    /// A row for each entry: its run, the columns of `results.csv`, and every setting.
    pub fn columns(&self) -> Map<String, Value> {
        self.columns_with(&self.keys())
    }

    fn columns_with(&self, keys: &IndexSet<&str>) -> Map<String, Value> {
        let (mut all, mut height) = (IndexMap::<String, Vec<Value>>::new(), 0);
        for (nth, run @ StoredRun { date, results, .. }) in self.runs.iter().enumerate() {
            let date = DateTime::<Local>::from(*date).to_rfc3339_opts(SecondsFormat::Secs, false);
            let for_all = |text: String| Value::from(vec![text; results.results.len()]);
            let names = [("report", run.name()), ("name", results.name.clone()), ("date", date)];

            let mut own = Map::from_iter(names.map(|(name, text)| (name.into(), for_all(text))));
            own.extend(results.columns());
            for &key in keys {
                let value = |experiment| match self.setting(nth, experiment, key) {
                    list @ Value::Array(_) => plain(list).into(),
                    other => other.clone(),
                };
                let values = results.results.iter().map(|entry| value(&entry.experiment));
                own.entry(key).or_insert_with(|| values.collect());
            }

            for (name, values) in own {
                let column = all.entry(name).or_default();
                column.resize(height, Value::Null);
                column.extend(values.as_array().into_iter().flatten().cloned());
            }
            height += results.results.len();
        }

        all.values_mut().for_each(|column| column.resize(height, Value::Null));
        all.into_iter().map(|(name, values)| (name, values.into())).collect()
    }

    /// A table for readers: a row for each model, over its seeds, with its difference.
    fn for_reading(&self) -> Result<Table> {
        let differences = RunComparison::new(self.runs)?.differences;
        let has_several = self.runs.iter().any(|run| run.results.experiments.len() > 1);
        let values_of = |key: &str| -> Vec<Value> {
            self.all_settings().map(|flat| flat.get(key).cloned().unwrap_or_default()).collect()
        };
        // The column of models shows which ones a run has.
        let mut keys = self.differing_keys();
        keys.retain(|key| !differs_by_absence(key, values_of));

        let names = ["run"].into_iter().chain(has_several.then_some("experiment"));
        let names = Vec::from_iter(names.chain(keys.iter().copied()).chain(["model"]));
        let model_column = names.len() - 1;
        let figures = ["train", "test", "95% interval", "difference", "its interval", "verdict"];
        let mut table = Table::new(names.len(), names.into_iter().chain(figures));

        for (nth, run) in self.runs.iter().enumerate() {
            for fit in &run.results.summary {
                let mut row = vec![Cell::from(run.name())];
                row.extend(has_several.then(|| fit.experiment.clone().into()));
                row.extend(
                    keys.iter()
                        .map(|key| setting_text(self.setting(nth, &fit.experiment, key)).into()),
                );
                row.extend([
                    fit.marked_model(),
                    score(fit.train, fit.metric).into(),
                    score(fit.test, fit.metric).into(),
                    interval(fit.test_low, fit.test_high, fit.metric).into(),
                ]);

                // If only the first run has a sweep, a fit differs from each of its points.
                let place = (nth, &fit.experiment, &fit.model);
                let is_own = |it: &&Difference| (it.run, &it.later_experiment, &it.model) == place;
                let own = Vec::from_iter(differences.iter().filter(is_own));
                if own.is_empty() {
                    table.row(row.clone());
                }
                for difference in own {
                    let mut row = row.clone();
                    if has_several && difference.experiment != fit.experiment {
                        row[1] = format!("against {}", difference.experiment).into();
                    }
                    row[model_column].0 += &difference.against();
                    table.row(row.into_iter().chain(difference.cells()));
                }
            }
        }
        Ok(table.trimmed().noted("A difference is the test score minus that in the first run."))
    }

    /// Writes the table with the settings that differ, and returns its number of rows.
    pub fn write(&self, out: &mut dyn Write, format: TableFormat) -> Result<usize> {
        let frame = |escaping| columns::frame(self.columns_with(&self.differing_keys()), escaping);
        let entries = self.runs.iter().map(|run| run.results.results.len()).sum();
        let render = match format {
            TableFormat::Csv => return write_csv(out, [frame(Escaping::ForCsv)]).map(|()| entries),
            TableFormat::Parquet => {
                return write_parquet(out, frame(Escaping::AsIs)?).map(|()| entries);
            }
            TableFormat::Markdown => markdown::table,
            TableFormat::Latex => latex::table,
        };
        let table = self.for_reading()?;
        writeln!(out, "{}", render(&table))?;
        Ok(table.rows.len())
    }
}
