//! The compact tables, with variants down and models across.

use fliplab_core::text::{amount, count};
use fliplab_learn::model::BASELINE;
use fliplab_learn::score::{Ceiling, Metric};
use indexmap::IndexSet;

use super::legend;
use super::numbers::{ceiling_range, decimals, score, share};
use super::ratings::rating_figure;
use super::table::{Cell, Table, Tone};
use super::views::opponents;
use crate::experiment::{Results, Summary};

/// The variants without a sweep. A single experiment gets no rows, as its ranking shows it all.
pub(super) fn table(results: &Results) -> Table {
    let variants = results.by_variant();
    let has_several = results.experiments.len() > 1;
    let unswept = variants.iter().filter(|points| has_several && points.len() == 1);
    let unswept = Vec::from_iter(unswept.map(|points| points[0].1));
    // An R² beside accuracies would only confuse. The listing of every score has it.
    let mut fits = Vec::from_iter(unswept.iter().copied().flatten());
    if fits.iter().any(|fit| fit.metric != Metric::R2 && fit.model != BASELINE) {
        fits.retain(|fit| fit.metric != Metric::R2);
    }

    let mut models = IndexSet::<_>::from_iter(fits.iter().map(|fit| fit.model.as_str()));
    let mut constant = Vec::from_iter(models.iter().filter_map(|model| constant(model, &unswept)));
    // At least one model keeps its column.
    constant.truncate(models.len().saturating_sub(1));
    models.retain(|model| constant.iter().all(|fit| fit.model != *model));

    let header = ["experiment", "±"].into_iter().chain(models.iter().copied()).chain(["ceiling"]);
    let mut table = Table::new(1, header);
    for fits in unswept {
        let mut lines = OverviewTable { table: &mut table, models: &models, fits };
        lines.add_scores(results.experiment(&fits[0].experiment).and_then(|info| info.ceiling));
        lines.add_matches();
    }

    if !constant.is_empty() {
        let all = Vec::from_iter(constant.into_iter().map(in_brief)).join("; ");
        table = table.noted(format!("The same in every experiment: {all}."));
    }
    let legend = legend::of_scores(results, &fits);
    table.trimmed().noted(legend).noted("±: the row's widest 95% interval.")
}

/// A model's fit, if its scores are the same in each of several `experiments`.
fn constant<'a>(model: &str, experiments: &[&'a [Summary]]) -> Option<&'a Summary> {
    let fits = experiments.iter().map(|fits| fits.iter().find(|fit| fit.model == model));
    let fits: Vec<&Summary> = fits.collect::<Option<_>>()?;
    let is_same = |fit: &&Summary| fit.outcome() == fits[0].outcome() && fit.published.is_none();
    (fits.len() > 1 && fits.iter().all(is_same)).then(|| fits[0])
}

fn in_brief(fit: &Summary) -> String {
    let test = fit.test.map(|_| fit.marked_test().0);
    let matches =
        fit.play.iter().map(|play| format!("{} vs {}", share(play.standing.score), play.opponent));
    format!("{} {}", fit.model, Vec::from_iter(test.into_iter().chain(matches)).join(", "))
}

/// Our scores above the published ones, with enough digits to see where they are equal.
pub(super) fn published(results: &Results) -> Table {
    let has_published = |fit: &&Summary| fit.published.is_some();
    let models = results.summary.iter().filter(has_published).map(|fit| fit.model.as_str());
    let models = IndexSet::from_iter(models);

    let mut table = Table::new(1, ["experiment", ""].into_iter().chain(models.iter().copied()));
    for fits in results.by_experiment().filter(|fits| fits.iter().any(|fit| has_published(&fit))) {
        let precise = |fit: &Summary, score: Option<f64>| {
            Some(decimals(score?, if fit.metric == Metric::R2 { 6 } else { 4 }))
        };
        let mut lines = OverviewTable { table: &mut table, models: &models, fits };
        let tests = lines.cells(|fit| Some(Cell(precise(fit, fit.test)?, fit.tone())));
        lines.table.row([fits[0].title(), Cell::default()].into_iter().chain(tests));

        lines.add("published", |fit| precise(fit, fit.published?.test));
        lines.add_faint("train", |fit| precise(fit, fit.train));
        lines.add_faint("published train", |fit| precise(fit, fit.published?.train));
    }
    table.trimmed().noted("Each experiment's first line has our test scores.")
}

/// Adds one experiment's rows: its test scores, and below them each other measure that it has.
struct OverviewTable<'a> {
    table: &'a mut Table,
    models: &'a IndexSet<&'a str>,
    fits: &'a [Summary],
}

impl OverviewTable<'_> {
    fn add_scores(&mut self, ceiling: Option<Ceiling>) {
        let metric = self.fits[0].metric;
        let margin = self.widest(metric, |fit| fit.test_low.zip(fit.test_high));
        let tests = self.cells(|fit| Some(fit.marked_test()));
        let ceiling = ceiling.map(|ceiling| Cell(ceiling_range(ceiling, metric), Tone::Faint));
        self.table.row([self.fits[0].title(), margin].into_iter().chain(tests).chain(ceiling));

        self.add("published", |fit| Some(score(fit.published?.test, fit.metric)));
        self.add_faint("train", |fit| Some(score(fit.train, fit.metric)));
        if metric == Metric::Mae {
            self.add_faint("test RMSE", |fit| fit.rmse.map(amount));
            self.add_faint("test R²", |fit| fit.r2.map(share));
        }
        self.add_faint("top 3", |fit| fit.top3.map(share));
    }

    fn add_matches(&mut self) {
        for opponent in opponents(self.fits) {
            let margin = self.widest(Metric::Accuracy, |fit| {
                fit.against(opponent).map(|standing| (standing.low, standing.high))
            });
            self.add_row(&format!("vs {opponent}"), margin, |fit| {
                Some(share(fit.against(opponent)?.score).into())
            });
        }

        self.add("rating", |fit| fit.rating.as_ref().map(rating_figure));
        self.add("lines lost, first", |fit| Some(count(fit.exact.as_ref()?.lost_lines_first)));
        self.add("lines lost, second", |fit| Some(count(fit.exact.as_ref()?.lost_lines_second)));
    }

    fn add(&mut self, name: &str, figure: impl Fn(&Summary) -> Option<String>) {
        self.add_row(name, Cell::default(), |fit| Some(figure(fit)?.into()));
    }

    fn add_faint(&mut self, name: &str, figure: impl Fn(&Summary) -> Option<String>) {
        self.add_row(name, Cell::default(), |fit| Some(Cell(figure(fit)?, Tone::Faint)));
    }

    fn add_row(&mut self, name: &str, margin: Cell, figure: impl Fn(&Summary) -> Option<Cell>) {
        let cells = self.cells(figure);
        if cells.iter().any(|cell| !cell.0.is_empty()) {
            let name = Cell(format!("  {name}"), Tone::Faint);
            self.table.row([name, margin].into_iter().chain(cells));
        }
    }

    /// A cell for each model of the table, empty where this experiment has no such figure.
    fn cells(&self, figure: impl Fn(&Summary) -> Option<Cell>) -> Vec<Cell> {
        let cell = |model: &&str| figure(self.fits.iter().find(|fit| fit.model == *model)?);
        self.models.iter().map(|model| cell(model).unwrap_or_default()).collect()
    }

    /// Half of the widest of the models' intervals.
    fn widest(&self, metric: Metric, interval: impl Fn(&Summary) -> Option<(f64, f64)>) -> Cell {
        let halves = self.fits.iter().filter_map(interval).map(|(low, high)| (high - low) / 2.0);
        Cell(score(halves.reduce(f64::max), metric), Tone::Faint)
    }
}
