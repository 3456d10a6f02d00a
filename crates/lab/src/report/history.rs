//! The history of runs: filtered, sorted and listed.

use std::cmp::Ordering;

use fliplab_core::disk;
use fliplab_core::error::truncated;
use fliplab_core::text::{elide_middle, wrap};
use indexmap::IndexSet;
use serde::Serialize;

use super::digest::RunDigest;
use super::past_run::{HistoryCorrections, PastRun};
use super::stored::StoredRun;
use super::table::{Cell, Table, Tone, WIDTH};

/// The most changes of a run that the terminal shows.
const MAX_CHANGES: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum HistoryOrder {
    /// From the oldest
    Date,
    Name,
    /// Winners first, each kind of score from the best
    Score,
}

impl HistoryOrder {
    fn compare(self, a: &PastRun, b: &PastRun) -> Ordering {
        let order = match self {
            Self::Date => None,
            Self::Name => Some(a.name.cmp(&b.name)),
            Self::Score => a.score_order().partial_cmp(&b.score_order()),
        };
        order.unwrap_or(Ordering::Equal).then(a.date.cmp(&b.date))
    }

    pub fn sort(self, runs: &mut Vec<StoredRun>) {
        let listed = |run: StoredRun| {
            let (report, digest) = (run.folder.clone(), RunDigest::new(&run.results));
            (PastRun::new(report, run.date, digest, None, &HistoryCorrections::default()), run)
        };
        let mut listed = Vec::from_iter(runs.drain(..).map(listed));
        listed.sort_by(|a, b| self.compare(&a.0, &b.0));
        runs.extend(listed.into_iter().map(|(_, run)| run));
    }
}

#[derive(Serialize)]
pub struct PastRuns {
    pub reports: Vec<PastRun>,
}

impl PastRuns {
    pub const LEGEND: &str = "▲ beats the baseline, allowing for all the fits here that met the \
        same test games. A change is since the last run of that name.";

    /// Keeps the runs that have each word of the `filter`.
    pub fn filter(&mut self, filter: &str) {
        let filter = filter.to_lowercase();
        self.reports.retain(|run| {
            let words = run.search_text();
            filter.split_whitespace().all(|word| words.contains(word))
        });
    }

    pub fn sort(&mut self, order: HistoryOrder) {
        self.reports.sort_by(|a, b| order.compare(a, b));
    }

    /// A table of the runs, followed by each distinct `about` text.
    pub fn text(&self) -> String {
        let start = |run: &PastRun| {
            let model = truncated(run.best_model().unwrap_or("-"), 14);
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

            let changes = changes.iter().map(|change| Cell::from(shortened(change, columns)));
            let mut lines =
                run.failure_note().map(|it| Cell(it, Tone::Below)).into_iter().chain(changes);
            table.row(start.into_iter().chain(lines.next()));
            lines.for_each(|line| table.row(vec![Cell::default(); 4].into_iter().chain([line])));
        }

        let texts = self.reports.iter().filter_map(|run| Some((&run.name, run.about.as_ref()?)));
        let paragraph = |(name, about)| wrap(&format!("{name}: {about}"), WIDTH);
        let footer: String = IndexSet::<_>::from_iter(texts).into_iter().map(paragraph).collect();

        let table = table.noted(Self::LEGEND).text();
        if footer.is_empty() { table } else { format!("{table}\n{footer}") }
    }
}

/// Fits a change into `columns` columns, first by dropping the leading parts of its dotted key,
/// and then the old value.
fn shortened(mut change: &str, columns: usize) -> String {
    while change.chars().count() > columns
        && let Some((step, rest)) = change.split_once('.')
        && !step.contains(' ')
    {
        change = rest;
    }
    match change.split_once(' ').zip(change.split_once(" → ")) {
        Some(((key, _), (_, now))) if change.chars().count() > columns => {
            truncated(&format!("{key} → {now}"), columns)
        }
        _ => truncated(change, columns),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_change_keeps_its_new_value() {
        let change = "rows.features own_corners, opp_corners, own_stable → squares";
        assert_eq!(shortened(change, 30), "features → squares");
    }
}
