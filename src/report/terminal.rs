//! The compact table, experiments down and models across, and the finding in words.

use std::path::Path;

use indexmap::IndexSet;

use super::figures::{elo, score, share};
use super::findings::findings;
use super::table::{Cell, Table, Tone, WIDTH};
use super::views::{list, opponents};
use super::{listings, tuning};
use crate::experiment::{Results, Summary};
use crate::score::{Metric, Verdict};
use crate::text::{amount, count, printable, wrap};

/// The errors by turn of more fits than this are left to the report.
const MOST_BY_TURN: usize = 12;

impl Results {
    /// What `fliplab run` prints, where `dir` is the lab's folder.
    pub fn to_text(&self, dir: impl AsRef<Path>) -> String {
        let title = self
            .about
            .as_ref()
            .map_or(self.name.clone(), |about| format!("{}: {}", self.name, about.trim()));

        let path = dir.as_ref().join(&self.report).join("report.html");
        let findings: String =
            findings(self).iter().map(|sentence| wrap(sentence, WIDTH)).collect();
        let by_turn =
            Some(listings::errors_by_turn(self)).filter(|table| table.rows.len() <= MOST_BY_TURN);
        let more = by_turn
            .into_iter()
            .chain([tuning::choices(self)])
            .filter(|table| !table.rows.is_empty());
        let more: String = more.map(|table| table.text() + "\n").collect();
        format!(
            "{}\n{}\n{}\n{more}{findings}Report: {}\n",
            wrap(&title, WIDTH),
            overview(self).text(),
            wrap(&legend(self), WIDTH),
            printable(&path.display().to_string())
        )
    }
}

pub(super) fn overview(results: &Results) -> Table {
    let models = results.models();
    let mut table = Table::new(1, ["experiment", "±"].into_iter().chain(models.iter().copied()));
    for summaries in results.by_experiment() {
        let mut lines = Lines { table: &mut table, models: &models, summaries };
        // The published scores give way to the matches, so that the table stays short.
        lines.add_scores(results.matches().next().is_none());
        lines.add_matches(results.experiments.len() == 1);
    }
    table.trimmed()
}

/// Adds one experiment's lines: its test scores, and below them whatever else has a figure.
struct Lines<'a> {
    table: &'a mut Table,
    models: &'a IndexSet<&'a str>,
    summaries: &'a [Summary],
}

impl Lines<'_> {
    fn add_scores(&mut self, with_published: bool) {
        let metric = self.summaries[0].metric;
        let margin = self.widest(metric, |summary| summary.test_low.zip(summary.test_high));
        let tests = self.cells(|summary| Some(test(summary)));
        self.table.row([self.summaries[0].title(), margin].into_iter().chain(tests));

        self.add_faint("train", |summary| Some(score(summary.train, summary.metric)));
        if metric == Metric::Mae {
            self.add_faint("test RMSE", |summary| summary.rmse.map(amount));
            self.add_faint("test R²", |summary| summary.r2.map(share));
        }
        self.add_faint("top 3", |summary| summary.top3.map(share));
        if with_published {
            self.add_faint("published test", |summary| {
                Some(score(summary.published?.test, summary.metric))
            });
        }
    }

    fn add_matches(&mut self, with_elo: bool) {
        for opponent in opponents(self.summaries) {
            let margin = self.widest(Metric::Accuracy, |summary| {
                summary.against(opponent).map(|standing| (standing.low, standing.high))
            });
            self.add(&format!("vs {opponent}"), margin, |summary| {
                Some(share(summary.against(opponent)?.score).into())
            });
            if with_elo {
                self.add_faint("  Elo", |summary| Some(elo(summary.against(opponent)?.elo)));
            }
        }

        self.add("lines lost, first", Cell::default(), |summary| {
            Some(count(summary.exact.as_ref()?.lost_lines_first).into())
        });
        self.add("lines lost, second", Cell::default(), |summary| {
            Some(count(summary.exact.as_ref()?.lost_lines_second).into())
        });
    }

    fn add_faint(&mut self, name: &str, figure: impl Fn(&Summary) -> Option<String>) {
        self.add(name, Cell::default(), |summary| Some(Cell(figure(summary)?, Tone::Faint)));
    }

    fn add(&mut self, name: &str, margin: Cell, figure: impl Fn(&Summary) -> Option<Cell>) {
        let cells = self.cells(figure);
        if cells.iter().any(|cell| !cell.0.is_empty()) {
            self.table
                .row([Cell(format!("  {name}"), Tone::Faint), margin].into_iter().chain(cells));
        }
    }

    /// A cell for each model of the report, empty where this experiment has no such figure.
    fn cells(&self, figure: impl Fn(&Summary) -> Option<Cell>) -> Vec<Cell> {
        let cell =
            |model: &&str| figure(self.summaries.iter().find(|summary| summary.model == *model)?);
        self.models.iter().map(|model| cell(model).unwrap_or_default()).collect()
    }

    /// Half of the widest of the models' intervals.
    fn widest(&self, metric: Metric, interval: impl Fn(&Summary) -> Option<(f64, f64)>) -> Cell {
        let halves =
            self.summaries.iter().filter_map(interval).map(|(low, high)| (high - low) / 2.0);
        Cell(score(halves.reduce(f64::max), metric), Tone::Faint)
    }
}

/// The test score, with the mark of its verdict.
fn test(summary: &Summary) -> Cell {
    let mark = match summary.verdict {
        Some(Verdict::Above) => "▲",
        Some(Verdict::Below) => "▼",
        _ => "",
    };
    Cell(mark.to_owned() + &score(summary.test, summary.metric), summary.tone())
}

pub(super) fn legend(results: &Results) -> String {
    let regressions: IndexSet<&str> = results
        .summary
        .iter()
        .filter(|summary| summary.metric == Metric::R2)
        .map(|summary| summary.model.as_str())
        .collect();

    let r2 = if regressions.is_empty() {
        String::new()
    } else {
        format!(" (R² for {})", Vec::from_iter(regressions).join(", "))
    };

    let any = |has: fn(&Summary) -> bool| results.summary.iter().any(has);
    let mut legend = if let Some(errors) = errors(results) {
        format!("{errors}{r2}; ▲ better and ▼ worse than the baseline.")
    } else if any(|summary| summary.verdict.is_some()) {
        format!("Test accuracy{r2}; ▲ above and ▼ below the baseline.")
    } else if any(|summary| summary.test.is_some() && summary.metric == Metric::R2) {
        "Test R².".to_owned()
    } else {
        "Nothing was held out for testing.".to_owned()
    };

    if any(|summary| !summary.play.is_empty()) {
        legend += " vs: the score in play.";
    }
    if any(|summary| summary.test_low.is_some() || !summary.play.is_empty()) {
        legend += " ±: the row's widest 95% interval.";
    }
    if let Some(seeds @ 2..) = results.summary.iter().map(|summary| summary.seeds).max() {
        legend += &format!(" Means of {seeds} seeds.");
    }
    legend
}

/// What the scores are, if any of those that were tested is an error.
fn errors(results: &Results) -> Option<String> {
    let errors =
        results.summary.iter().filter(|own| own.metric == Metric::Mae && own.test.is_some());
    let experiments = IndexSet::<_>::from_iter(errors.map(|summary| &summary.experiment));
    let unit = results.unit(experiments.first()?);
    let error = format!("mean absolute error{}{unit}", if unit.is_empty() { "" } else { " in" });

    Some(match results.has(Metric::Accuracy) {
        true => format!("Test accuracy, but for {} the {error}", list(experiments)),
        false => format!("The test rows' {error}"),
    })
}
