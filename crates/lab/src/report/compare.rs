//! Several runs side by side.

use std::iter::once;

use fliplab_core::disk;
use fliplab_learn::score::Metric;
use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value;

use super::differences::{differences, shown};
use super::numbers::{figure, score, share};
use super::table::{Cell, Table, Tone};
use super::views::{marked, opponents};
use crate::experiment::{Results, Summary};

/// The differing settings and the scores of several runs. Each inner list has an item per run.
#[derive(Serialize)]
pub struct RunComparison<'a> {
    reports: Vec<String>,
    settings: IndexMap<String, Vec<Value>>,
    results: Vec<ComparisonRow<'a>>,
}

#[derive(Serialize)]
struct ComparisonRow<'a> {
    experiment: &'a str,
    model: &'a str,
    runs: Vec<Option<&'a Summary>>,
}

impl<'a> RunComparison<'a> {
    pub fn new(runs: &'a [Results]) -> Self {
        // If every run has one experiment, they are matched whatever their names.
        let single = runs.iter().all(|run| run.experiments.len() == 1);
        let name = |experiment: &'a str| if single { "" } else { experiment };

        let mut results = IndexMap::new();
        for (index, run) in runs.iter().enumerate() {
            for summary in &run.summary {
                let (experiment, model) = (name(&summary.experiment), summary.model.as_str());
                let empty = ComparisonRow { experiment, model, runs: vec![None; runs.len()] };
                results.entry((experiment, model)).or_insert(empty).runs[index] = Some(summary);
            }
        }

        Self {
            reports: runs.iter().map(|run| disk::name_of(&run.report)).collect(),
            settings: differences(runs),
            results: results.into_values().collect(),
        }
    }

    pub fn text(&self) -> String {
        let (settings, scores) = self.tables();
        let settings =
            if settings.rows.is_empty() { "No setting differs.\n".into() } else { settings.text() };
        format!("{settings}\n{}", scores.text())
    }

    /// The settings that differ, and the scores.
    pub fn tables(&self) -> (Table, Table) {
        let table =
            |first: &str| Table::new(1, once(first).chain(self.reports.iter().map(String::as_str)));
        let (mut settings, mut scores) = (table("setting"), table("test score"));
        settings.names += self.reports.len();

        for (key, values) in &self.settings {
            settings.row(once(key.clone()).chain(values.iter().map(shown)));
        }

        for ComparisonRow { experiment, model, runs } in &self.results {
            let tests = runs.iter().map(|fit| fit.map(test_score).unwrap_or_default());
            scores.row(once(format!("{experiment} {model}").trim().into()).chain(tests));

            for opponent in opponents(runs.iter().flatten().copied()) {
                let played = runs.iter().map(|&fit| play_score(fit?, opponent));
                let played = played.map(Option::unwrap_or_default);
                let texts = once(format!("  vs {opponent}")).chain(played);
                scores.row(texts.map(|text| Cell(text, Tone::Faint)));
            }
        }

        (settings, scores)
    }
}

fn test_score(fit: &Summary) -> Cell {
    let kind = if fit.metric == Metric::Mae { "error " } else { "" };
    let margin = fit.test_low.zip(fit.test_high).map(|ends| margin(ends, fit.metric));
    let text = format!("{kind}{}{}", score(fit.test, fit.metric), margin.unwrap_or_default());
    Cell(marked(&text, &fit.leaks), fit.verdict.into())
}

fn play_score(fit: &Summary, opponent: &str) -> Option<String> {
    let standing = fit.against(opponent)?;
    Some(share(standing.score) + &margin((standing.low, standing.high), Metric::Accuracy))
}

fn margin((low, high): (f64, f64), metric: Metric) -> String {
    format!(" ± {}", figure((high - low) / 2.0, metric))
}
