//! Several runs side by side.

use std::iter::once;

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;
use serde_json::Value;

use super::figures::{score, share};
use super::table::{Cell, Table, Tone};
use super::views::{marked, opponents, plain};
use crate::config::Config;
use crate::disk;
use crate::error::excerpt;
use crate::experiment::{Results, Summary};

/// Every list has one item for each run.
#[derive(Serialize)]
pub(crate) struct SideBySide<'a> {
    reports: Vec<String>,
    /// Only those that differ.
    settings: IndexMap<String, Vec<Value>>,
    results: Vec<Line<'a>>,
}

#[derive(Serialize)]
struct Line<'a> {
    experiment: &'a str,
    model: &'a str,
    runs: Vec<Option<&'a Summary>>,
}

/// Settings by their dotted keys.
type Flat = IndexMap<String, Value>;

fn flatten(value: &Value, key: &str, into: &mut Flat) {
    match value {
        Value::Object(table) => {
            for (name, item) in table {
                flatten(
                    item,
                    &if key.is_empty() { name.clone() } else { format!("{key}.{name}") },
                    into,
                );
            }
        }
        Value::Null => {}
        _ => {
            into.insert(key.to_owned(), value.clone());
        }
    }
}

/// The settings that can shape a result.
fn flat(settings: &Config) -> Flat {
    let mut flat = Flat::new();
    flatten(&disk::json(settings), "", &mut flat);
    flat.retain(|key, _| {
        !matches!(key.split('.').next(), Some("name" | "about" | "fetch" | "published"))
    });
    flat
}

/// The settings of a run's first experiment, with all the values of each key that is swept.
fn first_with_its_sweep(run: &Results) -> Option<Flat> {
    let first = run.experiments.first()?;
    let mut settings = flat(&first.settings);
    for key in first.sweep.keys() {
        let values: IndexSet<&Value> =
            run.experiments.iter().filter_map(|other| other.sweep.get(key)).collect();
        settings.insert(key.clone(), values.into_iter().cloned().collect());
    }
    Some(settings)
}

/// The keys whose values differ between the runs, given each experiment's settings in the runs that
/// have it. A key that differs alike in all shared experiments is listed once.
fn differences(settings: &IndexMap<&str, Vec<Option<Flat>>>) -> IndexMap<String, Vec<Value>> {
    let mut by_key = IndexMap::<&String, IndexMap<&str, Vec<Value>>>::new();
    for (experiment, flats) in settings {
        for key in flats.iter().flatten().flat_map(Flat::keys).collect::<IndexSet<_>>() {
            let present: Vec<Option<&Value>> =
                flats.iter().flatten().map(|flat| flat.get(key)).collect();
            if present.iter().any(|value| *value != present[0]) {
                let values =
                    flats.iter().map(|flat| flat.as_ref().and_then(|flat| flat.get(key).cloned()));
                by_key
                    .entry(key)
                    .or_default()
                    .insert(experiment, values.map(Option::unwrap_or_default).collect());
            }
        }
    }

    let shared = settings.values().filter(|flats| flats.iter().flatten().count() > 1).count();
    let mut lines = IndexMap::new();
    for (key, by_experiment) in by_key {
        if by_experiment.values().filter(|values| **values == by_experiment[0]).count() == shared {
            lines.insert(key.clone(), by_experiment[0].clone());
        } else {
            lines.extend(
                by_experiment
                    .into_iter()
                    .map(|(name, values)| (format!("{key} in {name}"), values)),
            );
        }
    }
    lines
}

impl<'a> SideBySide<'a> {
    pub(crate) fn new(runs: &'a [Results]) -> Self {
        // Runs of one experiment each line up, whatever their names.
        let single = runs.iter().all(|run| run.experiments.len() == 1);
        let name = |experiment: &'a str| if single { "" } else { experiment };
        let mut settings = IndexMap::<&str, Vec<Option<Flat>>>::new();

        let mut results = IndexMap::<_, Vec<_>>::new();
        for (index, run) in runs.iter().enumerate() {
            for experiment in &run.experiments {
                let flats =
                    settings.entry(name(&experiment.name)).or_insert(vec![None; runs.len()]);
                flats[index] = Some(flat(&experiment.settings));
            }
            for summary in &run.summary {
                let line = results.entry((name(&summary.experiment), summary.model.as_str()));
                line.or_insert(vec![None; runs.len()])[index] = Some(summary);
            }
        }

        // Where no experiment is in two runs, their first experiments stand for them.
        if settings.values().all(|flats| flats.iter().flatten().count() < 2) {
            settings = IndexMap::from([("", runs.iter().map(first_with_its_sweep).collect())]);
        }

        Self {
            reports: runs.iter().map(|run| disk::name_of(&run.report)).collect(),
            settings: differences(&settings),
            results: results
                .into_iter()
                .map(|((experiment, model), runs)| Line { experiment, model, runs })
                .collect(),
        }
    }

    pub(crate) fn text(&self) -> String {
        let table =
            |first: &str| Table::new(1, once(first).chain(self.reports.iter().map(String::as_str)));
        let (mut settings, mut scores) = (table("setting"), table("test score"));
        settings.names += self.reports.len();

        for (key, values) in &self.settings {
            let shown =
                |value: &Value| if value.is_null() { "-".into() } else { excerpt(&plain(value)) };
            settings.row(once(key.clone()).chain(values.iter().map(shown)));
        }

        let margin = |(low, high): (f64, f64)| format!(" ± {}", share((high - low) / 2.0));
        for Line { experiment, model, runs } in &self.results {
            let test = |summary: &Summary| {
                let margin =
                    summary.test_low.zip(summary.test_high).map(margin).unwrap_or_default();
                Cell(
                    marked(&(score(summary.test, summary.metric) + &margin), &summary.leaks),
                    summary.verdict.into(),
                )
            };
            let cells = runs.iter().map(|summary| summary.map(test).unwrap_or_default());
            scores.row(once(format!("{experiment} {model}").trim().into()).chain(cells));
            for opponent in opponents(runs.iter().flatten().copied()) {
                let cells = runs.iter().map(|summary| {
                    match summary.and_then(|summary| summary.against(opponent)) {
                        Some(standing) => {
                            share(standing.score) + &margin((standing.low, standing.high))
                        }
                        None => String::new(),
                    }
                });
                scores.row(
                    once(format!("  vs {opponent}"))
                        .chain(cells)
                        .map(|text| Cell(text, Tone::Faint)),
                );
            }
        }

        let settings = if settings.rows.is_empty() {
            "No setting differs.\n".to_owned()
        } else {
            settings.text()
        };
        format!("{settings}\n{}", scores.text())
    }
}
