//! Several runs side by side.

use std::iter::once;

use fliplab_core::error::Result;
use fliplab_core::text::{count, elide_middle, plural, wrap};
use fliplab_learn::model::BASELINE;
use fliplab_learn::score::{Metric, Verdict};
use serde::Serialize;

use super::differences::{Difference, differences};
use super::matching::{MatchedFits, matched_fits};
use super::numbers::{figure, interval, score, share, signed_figure};
use super::ratings::rating_in_full;
use super::settings::{
    SettingDifferences, differing_settings, list_changes, setting_text, worth_showing,
};
use super::stored::StoredRun;
use super::table::{Cell, Table, Tone, WIDTH};
use super::views::{best, marked, opponents, quoted};
use crate::experiment::Summary;

/// The differing settings and the scores of several runs. Each inner list has an item per run.
#[derive(Serialize)]
pub struct RunComparison<'a> {
    reports: Vec<String>,
    settings: SettingDifferences,
    results: Vec<MatchedFits<'a>>,
    pub(super) differences: Vec<Difference>,
}

impl<'a> RunComparison<'a> {
    pub fn new(runs: &'a [StoredRun]) -> Result<Self> {
        let results = matched_fits(runs);
        Ok(Self {
            reports: runs.iter().map(StoredRun::name).collect(),
            settings: differing_settings(runs.iter().map(|run| &run.results)),
            differences: differences(runs, &results)?,
            results,
        })
    }

    pub fn text(&self) -> String {
        let (settings, scores) = (self.settings_table(), self.scores_table());
        let settings =
            if settings.rows.is_empty() { "No setting differs.\n".into() } else { settings.text() };
        let differences = Some(self.differences_table()).filter(|table| !table.rows.is_empty());

        let answer = self.answer().map(|answer| wrap(&answer, WIDTH));
        let tables = [settings, scores.text()].into_iter().chain(differences.map(|it| it.text()));
        Vec::from_iter(answer.into_iter().chain(tables)).join("\n")
    }

    /// What the differences come to, if there are several runs. Names stand between backticks.
    pub fn answer(&self) -> Option<String> {
        let first = quoted(self.reports.first().filter(|_| self.reports.len() > 1)?);
        if self.differences.is_empty() {
            return Some(format!(
                "No model of {first} has a test score of its kind in another run."
            ));
        }

        let leaks = match self.differences.iter().any(|it| it.leaks) {
            true => " Scores with a leak are left out.",
            false => "",
        };
        let sure = self.differences.iter().filter(|it| it.verdict != Verdict::Chance && !it.leaks);
        let Some(top) = best(sure.clone(), |it| it.metric.sign() * it.difference) else {
            return Some(format!("No test score surely differs from that in {first}.{leaks}"));
        };
        let Difference { model, report, metric, difference, low, high, .. } = top;
        let more = match sure.count() {
            1 => String::new(),
            all => format!(" In all, {} differ.", plural(all, "score")),
        };
        Some(format!(
            "{} is {} in {} than {}in {first}{}: {} ({}).{more}{leaks}",
            quoted(model),
            if top.verdict == Verdict::Above { "better" } else { "worse" },
            quoted(report),
            top.first_model.as_deref().map(|name| quoted(name) + " ").unwrap_or_default(),
            self.place_of(top).map(|name| format!(", on {}", quoted(name))).unwrap_or_default(),
            signed_figure(*difference, *metric),
            interval(*low, *high, *metric),
        ))
    }

    /// The experiment of a difference, if the runs have several.
    fn place_of<'b>(&self, difference: &'b Difference) -> Option<&'b str> {
        Some(&*difference.experiment).filter(|_| !self.results[0].experiment.is_empty())
    }

    fn by_run(&self, corner: &str) -> Table {
        Table::new(1, once(corner).chain(self.reports.iter().map(String::as_str)))
    }

    /// The settings that differ. A list that is much like the first run's is shown as its changes.
    pub fn settings_table(&self) -> Table {
        let mut table = self.by_run("setting").wrapped();
        table.names += self.reports.len();

        let mut has_changes = false;
        for (key, values) in worth_showing(&self.settings) {
            let cells = values.iter().map(|value| {
                let changes = list_changes(&values[0], value);
                has_changes |= changes.is_some();
                changes.unwrap_or_else(|| setting_text(value))
            });
            table.row(once(key.clone()).chain(cells));
        }
        let note = "+ and − mark what came and went since the first run.";
        if has_changes { table.noted(note) } else { table }
    }

    pub fn scores_table(&self) -> Table {
        let mut table = self.by_run("test score");
        for MatchedFits { experiment, model, runs } in &self.results {
            let tests = runs.iter().map(|fit| fit.map(test_score).unwrap_or_default());
            table.row(once(format!("{experiment} {model}").trim().into()).chain(tests));

            for opponent in opponents(runs.iter().flatten().copied()) {
                let played = runs.iter().map(|&fit| play_score(fit?, opponent));
                let played = played.map(Option::unwrap_or_default);
                let texts = once(format!("  vs {opponent}")).chain(played);
                table.row(texts.map(|text| Cell(text, Tone::Faint)));
            }

            let ratings = Vec::from_iter(runs.iter().map(|&fit| fit?.rating.as_ref()));
            if ratings.iter().any(Option::is_some) {
                let ratings = ratings.iter().map(|it| it.map(rating_in_full).unwrap_or_default());
                table.row(once("  rating".into()).chain(ratings).map(|it| Cell(it, Tone::Faint)));
            }
        }
        table.noted("± is half the 95% interval.")
    }

    /// The differences that are not 0. Those of a baseline are shown only if they are sure.
    pub fn differences_table(&self) -> Table {
        let header = ["run", "model", "difference", "95% interval", "verdict", "paired"];
        let mut table = Table::new(2, header);
        let is_shown = |it: &&Difference| {
            it.difference != 0.0 && (it.model != BASELINE || it.verdict != Verdict::Chance)
        };
        for it in self.differences.iter().filter(is_shown) {
            let place = self.place_of(it).unwrap_or_default();
            let model = format!("{place} {}{}", it.model, it.against());
            let names = [elide_middle(&it.report, 32).into(), model.trim().into()];
            let paired = Cell::from(if it.paired { "yes" } else { "no" });
            table.row(names.into_iter().chain(it.cells()).chain([paired]));
        }

        let tests = count(self.differences.iter().filter(|it| it.difference != 0.0).count());
        table.noted(format!(
            "Each is the test score minus that in the first run, paired game by game where the \
             test games are shared. Verdicts allow for luck among all that changed, baselines \
             included: {tests}."
        ))
    }
}

fn test_score(fit: &Summary) -> Cell {
    let kind = if fit.metric == Metric::Mae { "error " } else { "" };
    let margin = fit.test_low.zip(fit.test_high).map(|ends| margin(ends, fit.metric));
    let text = format!("{kind}{}{}", score(fit.test, fit.metric), margin.unwrap_or_default());
    Cell(marked(&text, &fit.leaks), fit.tone())
}

fn play_score(fit: &Summary, opponent: &str) -> Option<String> {
    let standing = fit.against(opponent)?;
    Some(share(standing.score) + &margin((standing.low, standing.high), Metric::Accuracy))
}

fn margin((low, high): (f64, f64), metric: Metric) -> String {
    format!(" ± {}", figure((high - low) / 2.0, metric))
}
