//! Several runs side by side.

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;
use serde_json::Value;

use super::csv::plain;
use super::marked;
use super::table::{Cell, Table, Tone, score, share};
use crate::disk;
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

fn flatten(value: &Value, key: &str, into: &mut IndexMap<String, Value>) {
    match value {
        Value::Object(table) => table.iter().for_each(|(name, item)| {
            flatten(item, &if key.is_empty() { name.clone() } else { format!("{key}.{name}") }, into)
        }),
        Value::Null => {}
        _ => drop(into.insert(key.to_owned(), value.clone())),
    }
}

impl<'a> SideBySide<'a> {
    pub(crate) fn new(runs: &'a [Results]) -> Self {
        // Runs of one experiment each line up, whatever their names.
        let single = runs.iter().all(|run| run.experiments.len() == 1);
        let name = |experiment: &'a str| if single { "" } else { experiment };
        let mut settings = IndexMap::<&str, Vec<Option<IndexMap<String, Value>>>>::new();
        let mut results = IndexMap::<_, Vec<_>>::new();
        for (index, run) in runs.iter().enumerate() {
            for experiment in &run.experiments {
                let flat = settings.entry(name(&experiment.name)).or_insert(vec![None; runs.len()])[index]
                    .insert(IndexMap::new());
                flatten(&experiment.settings, "", flat);
                flat.retain(|key, _| {
                    !["name", "about", "fetch", "published"].contains(&key.split('.').next().unwrap_or_default())
                });
            }
            for summary in &run.summary {
                results.entry((name(&summary.experiment), summary.model.as_str())).or_insert(vec![None; runs.len()])
                    [index] = Some(summary);
            }
        }
        // Where no experiment is in two runs, their first experiments are compared.
        if settings.values().all(|flats| flats.iter().flatten().count() < 2) {
            let firsts = (0..runs.len()).map(|run| settings.values().find_map(|flats| flats[run].clone())).collect();
            settings = IndexMap::from([("", firsts)]);
        }
        let mut differences = IndexMap::<String, IndexMap<&str, Vec<Value>>>::new();
        for (experiment, flats) in &settings {
            for key in flats.iter().flatten().flat_map(IndexMap::keys).collect::<IndexSet<_>>() {
                let values: Vec<Option<Value>> =
                    flats.iter().map(|flat| Some(flat.as_ref()?.get(key).cloned().unwrap_or_default())).collect();
                if values.iter().flatten().any(|value| Some(value) != values.iter().flatten().next()) {
                    differences
                        .entry(key.clone())
                        .or_default()
                        .insert(experiment, values.into_iter().map(Option::unwrap_or_default).collect());
                }
            }
        }
        let shared = settings.values().filter(|flats| flats.iter().flatten().count() > 1).count();
        let lines = |(key, by_experiment): (String, IndexMap<&str, Vec<Value>>)| match by_experiment
            .values()
            .filter(|values| **values == by_experiment[0])
            .count()
        {
            alike if alike == shared => vec![(key, by_experiment[0].clone())],
            _ => by_experiment
                .into_iter()
                .map(|(experiment, values)| (format!("{key} in {experiment}"), values))
                .collect(),
        };
        Self {
            reports: runs.iter().map(|run| disk::name_of(&run.report)).collect(),
            settings: differences.into_iter().flat_map(lines).collect(),
            results: results.into_iter().map(|((experiment, model), runs)| Line { experiment, model, runs }).collect(),
        }
    }

    pub(crate) fn text(&self) -> String {
        let table = |first: &str| Table::new(1, [first.to_owned()].into_iter().chain(self.reports.iter().cloned()));
        let (mut settings, mut scores) = (table("setting"), table("test score"));
        settings.names += self.reports.len();
        for (key, values) in &self.settings {
            settings.row(
                [key.clone()].into_iter().chain(
                    values
                        .iter()
                        .map(|value| if value.is_null() { "-".into() } else { crate::error::excerpt(&plain(value)) }),
                ),
            );
        }
        for Line { experiment, model, runs } in &self.results {
            let test = |summary: &Summary| {
                let margin = summary
                    .test_low
                    .zip(summary.test_high)
                    .map(|(low, high)| format!(" ± {}", share((high - low) / 2.0)));
                Cell(
                    marked(&(score(summary.test, summary.metric) + &margin.unwrap_or_default()), &summary.leaks),
                    summary.verdict.into(),
                )
            };
            scores.row(
                [format!("{experiment} {model}").trim().into()]
                    .into_iter()
                    .chain(runs.iter().map(|summary| summary.map(test).unwrap_or_default())),
            );
            for opponent in runs
                .iter()
                .flatten()
                .flat_map(|summary| &summary.play)
                .map(|play| &play.opponent)
                .collect::<IndexSet<_>>()
            {
                let standing = |summary: &Option<&'a Summary>| {
                    Some(&(*summary)?.play.iter().find(|play| play.opponent == *opponent)?.standing)
                };
                let cells = runs.iter().map(standing).map(|found| {
                    found
                        .map(|found| format!("{} ± {}", share(found.score), share((found.high - found.low) / 2.0)))
                        .unwrap_or_default()
                });
                scores.row([format!("  vs {opponent}")].into_iter().chain(cells).map(|text| Cell(text, Tone::Faint)));
            }
        }
        format!(
            "{}\n{}",
            if settings.rows.is_empty() { "No setting differs.\n".to_owned() } else { settings.text() },
            scores.text()
        )
    }
}
