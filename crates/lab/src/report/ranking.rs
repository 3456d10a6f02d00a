//! The fits of a report, from the best.

use std::collections::HashSet;

use fliplab_core::text::{amount, count};
use fliplab_learn::model::BASELINE;
use fliplab_learn::score::{Metric, Verdict};
use indexmap::{IndexMap, IndexSet};

use super::legend;
use super::numbers::{interval, metric_name, score, share, verdict};
use super::table::{Cell, Table, Tone};
use super::views::{ExperimentView, opponents};
use crate::experiment::{Results, Summary};

/// The length of a ranking of several experiments, in the terminal and on a page.
pub(super) const TERMINAL_ROWS: usize = 5;
pub(super) const PAGE_ROWS: usize = 10;

/// The most opponents that a ranking of several experiments shows.
const MAX_OPPONENTS: usize = 2;

#[derive(Clone, Copy)]
pub(super) struct Ranked<'a> {
    pub(super) fit: &'a Summary,
    pub(super) baseline: Option<f64>,
    /// Whether it beats the baseline, corrected for all the fits of the report.
    pub(super) wins: bool,
}

impl Ranked<'_> {
    pub(super) fn gain(&self) -> Option<f64> {
        self.fit.gain_over(self.baseline)
    }

    /// Whether there is anything to rank it by.
    pub(super) fn is_measured(&self) -> bool {
        self.fit.test.is_some() || !self.fit.play.is_empty()
    }

    /// Compared lexicographically; higher is better.
    fn sort_key(&self) -> [f64; 5] {
        let kind = match (self.gain(), self.fit.metric) {
            (None, _) => 0.0,
            (_, Metric::R2) => 1.0,
            (_, Metric::Accuracy) => 3.0,
            _ => 2.0,
        };
        let [is_leak_free, wins] = [self.fit.leaks.is_empty(), self.wins].map(f64::from);
        let [gain, strength] = [self.gain(), self.fit.strength()].map(Option::unwrap_or_default);
        [is_leak_free, wins, kind, gain, strength]
    }

    fn verdict(&self) -> Cell {
        match self.fit.verdict {
            _ if !self.fit.leaks.is_empty() => Cell("leak".into(), Tone::Leak),
            _ if self.fit.model == BASELINE => Cell("baseline".into(), Tone::Faint),
            Some(Verdict::Above) if !self.wins => "may be luck".into(),
            other => verdict(other, self.fit.metric),
        }
    }
}

/// The competing fits, from the best. Those that leak come last.
pub(super) fn ranked(results: &Results) -> Vec<Ranked<'_>> {
    let winners = results.winners.iter().map(|winner| (&winner.experiment, &winner.model));
    let winners = HashSet::<_>::from_iter(winners);
    let wins = |fit: &Summary| winners.contains(&(&fit.experiment, &fit.model));

    let (mut ranking, early) = (Vec::new(), results.early_points());
    for fits in results.by_experiment().filter(|fits| !early.contains(&*fits[0].experiment)) {
        let learned = fits.iter().filter(|fit| fit.model != BASELINE);
        ranking.extend(learned.map(|fit| Ranked { fit, baseline: fits[0].test, wins: wins(fit) }));
    }
    ranking.sort_by(|a, b| {
        let orders = b.sort_key().into_iter().zip(a.sort_key()).map(|(b, a)| b.total_cmp(&a));
        orders.fold(std::cmp::Ordering::Equal, std::cmp::Ordering::then)
    });
    ranking
}

/// The experiments that get figures of their own: each variant, at the best point of any sweep.
pub(super) fn featured(results: &Results) -> Vec<ExperimentView<'_>> {
    let order = IndexSet::<_>::from_iter(ranked(results).iter().map(|row| &row.fit.experiment));
    let place = |(info, _): &ExperimentView| order.get_index_of(&info.name).unwrap_or(usize::MAX);
    let variants = results.by_variant().into_iter();
    variants.filter_map(|points| points.into_iter().min_by_key(place)).collect()
}

/// The top fits without a leak. A model with the same scores in several experiments counts once.
pub(super) fn leaders(results: &Results, places: usize) -> Vec<Ranked<'_>> {
    let mut distinct = IndexMap::new();
    for row in ranked(results).into_iter().filter(|row| row.fit.leaks.is_empty()) {
        distinct.entry(row.fit.outcome()).or_insert(row);
    }
    distinct.into_values().take(places).collect()
}

/// The full ranking of a single experiment, or the top `places` fits of several.
pub(super) fn table(results: &Results, places: usize) -> Table {
    let is_single = results.experiments.len() == 1;
    let mut rows = if is_single { ranked(results) } else { leaders(results, places) };
    let baseline = results.summary.first().filter(|_| is_single);
    rows.extend(baseline.map(|fit| Ranked { fit, baseline: None, wins: false }));

    let mut columns = RankingTable { rows: &rows, all: Vec::new() };
    columns.add("model", |row| Some(row.fit.model.clone()));
    if !is_single {
        columns.add("experiment", |row| {
            let place = results.experiment_of(row.fit);
            Some(if place.is_empty() { Cell("any".into(), Tone::Faint) } else { place.into() })
        });
    }
    let names = columns.all.len();
    columns.add_scores(is_single);
    columns.add_matches(is_single);

    let header = columns.all.iter().map(|(name, _)| name.as_str());
    let mut table = Table::new(1 + names, ["#"].into_iter().chain(header)).wrapped();
    for (nth, row) in rows.iter().enumerate() {
        let is_placed = row.fit.leaks.is_empty() && row.fit.model != BASELINE && row.is_measured();
        let place = Cell(if is_placed { count(nth + 1) } else { "-".into() }, Tone::Faint);
        let cells = columns.all.iter().map(|(_, column)| column[nth].clone());
        table.row([place].into_iter().chain(cells));
    }

    let fits = Vec::from_iter(rows.iter().map(|row| row.fit));
    let legend = legend::of_ranking(results, &fits, rows.iter().any(|row| row.wins));
    if is_single { table.trimmed() } else { table.condensed() }.noted(legend)
}

/// The table, column by column.
struct RankingTable<'a> {
    rows: &'a [Ranked<'a>],
    all: Vec<(String, Vec<Cell>)>,
}

impl RankingTable<'_> {
    fn add<C: Into<Cell>>(&mut self, name: &str, cell: impl Fn(&Ranked) -> Option<C>) {
        let cells = self.rows.iter().map(|row| cell(row).map(Into::into).unwrap_or_default());
        self.all.push((name.to_owned(), cells.collect()));
    }

    fn add_faint(&mut self, name: &str, text: impl Fn(&Summary) -> Option<String>) {
        self.add(name, |row| Some(Cell(text(row.fit)?, Tone::Faint)));
    }

    fn add_scores(&mut self, in_full: bool) {
        let first = self.rows.first().map(|row| row.fit.metric);
        self.add("test", |Ranked { fit, .. }| {
            let Cell(text, tone) = fit.test.map(|_| fit.marked_test())?;
            let is_other = Some(fit.metric) != first;
            let text = if is_other { format!("{} {text}", metric_name(fit.metric)) } else { text };
            Some(Cell(text, tone))
        });
        self.add_faint("95% interval", |fit| {
            Some(interval(fit.test_low, fit.test_high, fit.metric))
        });
        if !in_full {
            self.add("baseline", |row| {
                Some(score(row.baseline, row.fit.metric)).filter(|_| row.fit.metric != Metric::R2)
            });
        }
        self.add("verdict", |row| Some(row.verdict()));

        if in_full || self.rows.iter().all(|row| row.fit.test.is_none()) {
            self.add_faint("train", |fit| Some(score(fit.train, fit.metric)));
        }
        if in_full {
            self.add_faint("published", |fit| Some(score(fit.published?.test, fit.metric)));
            let is_mae = |fit: &Summary| fit.metric == Metric::Mae;
            self.add_faint("RMSE", |fit| fit.rmse.filter(|_| is_mae(fit)).map(amount));
            self.add_faint("R²", |fit| fit.r2.filter(|_| is_mae(fit)).map(share));
            // With three moves or fewer, top-3 accuracy is always 1.
            let is_informative = self.rows.iter().any(|row| row.fit.top3 != Some(1.0));
            self.add_faint("top 3", |fit| fit.top3.filter(|_| is_informative).map(share));
        }
    }

    fn add_matches(&mut self, in_full: bool) {
        let opponents = opponents(self.rows.iter().map(|row| row.fit)).into_iter();
        for opponent in opponents.take(if in_full { usize::MAX } else { MAX_OPPONENTS }) {
            self.add(&format!("vs {opponent}"), |row| {
                let standing = row.fit.against(opponent)?;
                let score = share(standing.score);
                let margin = share((standing.high - standing.low) / 2.0);
                Some(if in_full { format!("{score} ±{margin}") } else { score })
            });
        }

        self.add("lines lost", |row| {
            let exact = row.fit.exact.as_ref()?;
            Some([exact.lost_lines_first, exact.lost_lines_second].map(count).join(" + "))
        });
    }
}
