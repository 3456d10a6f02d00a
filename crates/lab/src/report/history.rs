//! The history of runs: the date and subject of each, its best model, and what had changed.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::SystemTime;

use chrono::{DateTime, Local};
use fliplab_core::disk;
use fliplab_core::error::truncated;
use fliplab_core::text::{elide_middle, wrap};
use fliplab_learn::score::Metric;
use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::Value;

use super::differences::{differences, shown};
use super::numbers::{figure, metric_name, share};
use super::ranking::{Ranked, leaders};
use super::table::{Cell, Table, Tone, WIDTH};
use crate::experiment::Results;

/// The most changes of a run that the terminal shows.
const MAX_CHANGES: usize = 3;

/// One report in the lab's folder. It serialises as an item of `fliplab compare --json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PastRun {
    /// The report's folder, relative to the lab's.
    pub report: PathBuf,
    /// The name of its config.
    pub name: String,
    /// The number of its variants and sweep points.
    pub experiments: usize,
    /// The number of its entries.
    pub fits: usize,
    /// When its results were last written.
    date: DateTime<Local>,
    #[doc(hidden)]
    pub about: Option<String>,
    #[doc(hidden)]
    pub best: Option<Best>,
    /// Whether any of its experiments leaks.
    leaks: bool,
    /// The last run of the same name before it.
    #[doc(hidden)]
    pub previous: Option<PathBuf>,
    /// The settings that differ from that run's: then, and now.
    changes: IndexMap<String, Vec<Value>>,
}

/// The top fit of a run's ranking.
#[derive(Clone, Debug, Serialize)]
pub struct Best {
    experiment: String,
    model: String,
    metric: Metric,
    test: Option<f64>,
    beats_baseline: bool,
    /// Its mean score in play.
    play: Option<f64>,
    /// Its name in a table.
    #[serde(skip)]
    pub label: String,
}

impl PastRun {
    fn new(date: SystemTime, run: &Results, previous: Option<&Results>) -> Self {
        let best = |&Ranked { fit, wins, .. }: &Ranked| Best {
            experiment: fit.experiment.clone(),
            model: fit.model.clone(),
            metric: fit.metric,
            test: fit.test,
            beats_baseline: wins,
            play: fit.strength(),
            label: run.label_of(fit),
        };
        Self {
            report: run.report.clone(),
            name: run.name.clone(),
            experiments: run.experiments.len(),
            fits: run.summary.iter().map(|fit| fit.seeds).sum(),
            date: date.into(),
            about: run.about.clone(),
            best: leaders(run, 1).iter().find(|ranked| ranked.is_measured()).map(best),
            leaks: run.experiments.iter().any(|experiment| !experiment.leaks.is_empty()),
            previous: previous.map(|before| before.report.clone()),
            changes: previous.map(|before| changes(before, run)).unwrap_or_default(),
        }
    }

    #[doc(hidden)]
    pub fn date(&self) -> String {
        self.date.format("%Y-%m-%d %H:%M").to_string()
    }

    /// The best model's test score, or else its score in play.
    #[doc(hidden)]
    pub fn score(&self) -> Cell {
        match self.best {
            Some(Best { test: Some(test), metric, beats_baseline, .. }) => {
                let kind = if metric == Metric::Accuracy { "" } else { metric_name(metric) };
                let mark = if beats_baseline { "▲" } else { "" };
                let tone = if beats_baseline { Tone::Above } else { Tone::Plain };
                Cell(format!("{kind} {mark}{}", figure(test, metric)).trim().into(), tone)
            }
            Some(Best { play: Some(play), .. }) => format!("mean play {}", share(play)).into(),
            None if self.leaks => Cell("leak".into(), Tone::Leak),
            _ => Cell::default(),
        }
    }

    /// The changes in words. An added or removed model is one change, not one for each key.
    #[doc(hidden)]
    pub fn changes(&self) -> Vec<String> {
        let whole_model = |(key, values): (&String, &Vec<Value>)| {
            let (model, place) = key.strip_prefix("models.")?.split_once(".kind")?;
            let verb = ["added", "removed"][values.iter().position(Value::is_null)?];
            Some((format!("models.{model}."), format!("{verb} {model}{place}")))
        };
        let (models, mut words): (Vec<_>, Vec<_>) =
            self.changes.iter().filter_map(whole_model).unzip();

        for (key, values) in &self.changes {
            if !models.iter().any(|model| key.starts_with(model)) {
                words.push(format!("{key} {}", change(&values[0], &values[1])));
            }
        }
        words.extend((self.previous.is_some() && words.is_empty()).then(|| "no setting".into()));
        words
    }

    /// The sort key: lower is better, and scores of one metric stay together.
    fn score_order(&self) -> (usize, f64) {
        match self.best {
            Some(Best { test: Some(test), metric, .. }) => (metric as usize, -metric.sign() * test),
            Some(Best { play: Some(play), .. }) => (usize::MAX - 1, -play),
            _ => (usize::MAX, 0.0),
        }
    }

    /// The text that a filter searches, in lower case.
    #[doc(hidden)]
    pub fn words(&self) -> String {
        let mut words = vec![self.date(), self.name.clone(), disk::name_of(&self.report)];
        words.extend(self.about.iter().chain(self.best.iter().map(|best| &best.label)).cloned());
        words.extend(self.changes());
        words.join(" ").to_lowercase()
    }
}

/// Describes a changed value. For similar lists it names only the added and removed items.
fn change(then: &Value, now: &Value) -> String {
    let in_full = format!("{} → {}", shown(then), shown(now));
    let Some((then, now)) = then.as_array().zip(now.as_array()) else { return in_full };

    let added = now.iter().filter(|item| !then.contains(item));
    let removed = then.iter().filter(|item| !now.contains(item));
    let mut steps = Vec::from_iter(added.map(|item| format!("+{}", shown(item))));
    steps.extend(removed.map(|item| format!("−{}", shown(item))));
    if (1..now.len().max(then.len())).contains(&steps.len()) { steps.join(" ") } else { in_full }
}

fn changes(before: &Results, after: &Results) -> IndexMap<String, Vec<Value>> {
    let variants = |run: &Results| {
        let names = run.experiments.iter().filter_map(|experiment| experiment.variant.as_deref());
        Value::from_iter(IndexSet::<_>::from_iter(names))
    };

    let mut changes = differences([before, after]);
    if variants(before) != variants(after) {
        changes.insert("variants".into(), vec![variants(before), variants(after)]);
    }
    changes
}

#[derive(Clone, Copy, PartialEq)]
pub enum HistoryOrder {
    /// From the oldest
    Date,
    Name,
    /// From the best, and accuracies before errors
    Score,
}

#[derive(Serialize)]
pub struct PastRuns {
    pub reports: Vec<PastRun>,
}

impl PastRuns {
    /// `runs` must be sorted from the oldest.
    pub(crate) fn new(runs: &[(SystemTime, Results)]) -> Self {
        let mut last = HashMap::new();
        let previous = Vec::from_iter(runs.iter().map(|(_, run)| last.insert(&run.name, run)));
        let pairs = runs.par_iter().zip(previous);
        let reports = pairs.map(|((date, run), before)| PastRun::new(*date, run, before));
        Self { reports: reports.collect() }
    }

    /// Keeps the runs that have each word of the `filter`.
    pub fn filter(&mut self, filter: &str) {
        let filter = filter.to_lowercase();
        self.reports.retain(|run| {
            let words = run.words();
            filter.split_whitespace().all(|word| words.contains(word))
        });
    }

    pub fn sort(&mut self, order: HistoryOrder) {
        self.reports.sort_by(|a, b| match order {
            HistoryOrder::Date => a.date.cmp(&b.date),
            HistoryOrder::Name => a.name.cmp(&b.name),
            HistoryOrder::Score => {
                a.score_order().partial_cmp(&b.score_order()).unwrap_or(a.date.cmp(&b.date))
            }
        });
    }

    /// A table of the runs, followed by each distinct `about` text.
    pub fn text(&self) -> String {
        let start = |run: &PastRun| {
            let model = run.best.as_ref().map_or(String::new(), |best| truncated(&best.model, 14));
            let name = elide_middle(&disk::name_of(&run.report), 32);
            [Cell(run.date(), Tone::Faint), name.into(), model.into(), run.score()]
        };
        let starts = Vec::from_iter(self.reports.iter().map(start));
        let widest = |column: usize| starts.iter().map(|row| row[column].0.chars().count()).max();
        let used: usize = (0..4).filter_map(widest).map(|width| width.max(5) + 2).sum();
        let columns = WIDTH.saturating_sub(used + 1).max(20);

        let mut table = Table::new(5, ["date", "run", "best", "score", "changed"]);
        for (run, start) in self.reports.iter().zip(starts) {
            let mut changes = run.changes();
            if changes.len() > MAX_CHANGES {
                let more = changes.split_off(MAX_CHANGES - 1).len();
                changes.push(format!("and {more} more"));
            }

            let mut lines = changes.iter().map(|change| Cell::from(shortened(change, columns)));
            table.row(start.into_iter().chain(lines.next()));
            lines.for_each(|line| table.row(vec![Cell::default(); 4].into_iter().chain([line])));
        }

        let texts = self.reports.iter().filter_map(|run| Some((&run.name, run.about.as_ref()?)));
        let paragraph = |(name, about)| wrap(&format!("{name}: {about}"), WIDTH);
        let footer: String = IndexSet::<_>::from_iter(texts).into_iter().map(paragraph).collect();

        let legend = "▲ beats the baseline. A change is since the last run of that name.";
        let table = table.noted(legend).text();
        if footer.is_empty() { table } else { format!("{table}\n{footer}") }
    }
}

/// Fits a change into `columns` columns, first by dropping the leading parts of its dotted key.
fn shortened(mut change: &str, columns: usize) -> String {
    while change.chars().count() > columns
        && let Some((step, rest)) = change.split_once('.')
        && !step.contains(' ')
    {
        change = rest;
    }
    truncated(change, columns)
}
