//! What `confirm` found: the scores of a run's models on new games.

use std::path::PathBuf;

use fliplab_core::disk;
use fliplab_core::text::{plural, wrap};
use fliplab_learn::model::BASELINE;
use serde::Serialize;

use super::numbers::{interval, metric_name, score};
use super::ranking::Ranked;
use super::table::{Cell, Table, Tone, WIDTH};
use super::views::{best, list};
use crate::experiment::{Entry, Results, Summary, Winner};

/// The fields are those of a run, with the new test scores.
#[derive(Serialize)]
pub struct Confirmation {
    pub(crate) report: PathBuf,
    /// The fresh games of each seed, unless files took their place.
    pub(crate) games: Option<usize>,
    pub(crate) results: Vec<Entry>,
    pub(crate) summary: Vec<Summary>,
    pub(crate) winners: Vec<Winner>,
    /// The models that could not be opened, and why.
    pub failures: Vec<String>,
    #[serde(skip)]
    pub(crate) run: Results,
}

impl Confirmation {
    pub fn text(&self) -> String {
        let title = wrap(&disk::name_of(&self.report), WIDTH);
        [title, wrap(&self.answer(), WIDTH), self.table().text()].join("\n")
    }

    fn rows(&self) -> impl Iterator<Item = Ranked<'_>> {
        let experiments = self.summary.chunk_by(|a, b| a.experiment == b.experiment);
        experiments.flat_map(|fits| {
            let wins = |fit| self.winners.contains(&Winner::of(fit));
            fits.iter().map(move |fit| Ranked { fit, baseline: fits[0].test, wins: wins(fit) })
        })
    }

    fn in_the_run(&self, fit: &Summary) -> Option<&Summary> {
        self.run
            .summary
            .iter()
            .find(|old| old.experiment == fit.experiment && old.model == fit.model)
    }

    /// Names the confirmed winner that was best in the original run. Picking the best of the new
    /// scores would bias that score upwards.
    pub fn answer(&self) -> String {
        let games = self.games.map_or("these files".into(), |games| plural(games, "fresh game"));
        let name = |row: &Ranked| self.run.name_of(self.in_the_run(row.fit).unwrap_or(row.fit));
        let old_gain = |row: &Ranked| {
            let old = self.in_the_run(row.fit)?;
            old.gain_over(self.run.baseline(&old.experiment))
        };

        let (won, lost): (Vec<_>, Vec<_>) = self.rows().partition(|row| row.wins);
        let mut text = match best(won.iter(), |row| old_gain(row).unwrap_or_default()) {
            None if self.summary.iter().all(|fit| fit.leaks.is_empty()) => {
                format!("On {games} no model beats the baseline.")
            }
            None => format!("On {games} no model without a leak beats the baseline."),
            Some(row @ Ranked { fit, baseline, .. }) => format!(
                "On {games} {} beats the baseline: {} {}{} ({}) against {}.",
                name(row),
                metric_name(fit.metric),
                score(fit.test, fit.metric),
                self.run.unit_of(fit),
                interval(fit.test_low, fit.test_high, fit.metric),
                score(*baseline, fit.metric),
            ),
        };

        let had_won = |row: &Ranked| self.run.wins(row.fit);
        let fallen = Vec::from_iter(lost.into_iter().filter(had_won));
        if !fallen.is_empty() {
            text += &format!(" Of the run's winners, not confirmed: {}.", list(&fallen, name));
        }
        text
    }

    pub fn table(&self) -> Table {
        let header = ["experiment", "model", "test", "95% interval", "verdict", "in the run"];
        let skipped = usize::from(self.run.experiments.len() == 1);
        let mut table = Table::new(2 - skipped, header.into_iter().skip(skipped));

        let is_shown = |row: &Ranked| row.fit.model == BASELINE || row.fit.verdict.is_some();
        for row @ Ranked { fit, .. } in self.rows().filter(is_shown) {
            let old = self.in_the_run(fit).and_then(|old| old.test);
            let cells = [
                fit.title(),
                fit.model.clone().into(),
                fit.marked_test(),
                Cell(interval(fit.test_low, fit.test_high, fit.metric), Tone::Faint),
                row.verdict(),
                Cell(score(old, fit.metric), Tone::Faint),
            ];
            table.row(cells.into_iter().skip(skipped));
        }
        table.trimmed()
    }
}
