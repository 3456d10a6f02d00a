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

/// The places that a terminal shows of several experiments, and those that a page does.
pub(super) const FEW: usize = 5;
pub(super) const MORE: usize = 10;

/// Of several experiments it shows the matches against so many opponents.
const OPPONENTS: usize = 2;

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

    /// More is better, and the earlier figure decides.
    fn merit(&self) -> [f64; 5] {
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

    /// Where it stands to the baseline.
    fn standing(&self) -> Cell {
        match self.fit.verdict {
            _ if !self.fit.leaks.is_empty() => Cell("leak".into(), Tone::Leak),
            _ if self.fit.model == BASELINE => Cell("baseline".into(), Tone::Faint),
            Some(Verdict::Above) if !self.wins => "may be luck".into(),
            other => verdict(other, self.fit.metric),
        }
    }
}

/// The fits that compete. Those that leak come last.
pub(super) fn ranked(results: &Results) -> Vec<Ranked<'_>> {
    let winners = results.winners.iter().map(|winner| (&winner.experiment, &winner.model));
    let winners = HashSet::<_>::from_iter(winners);
    let wins = |fit: &Summary| winners.contains(&(&fit.experiment, &fit.model));

    let (mut ranking, early) = (Vec::new(), results.early_points());
    for own in results.by_experiment().filter(|own| !early.contains(&*own[0].experiment)) {
        let learned = own.iter().filter(|fit| fit.model != BASELINE);
        ranking.extend(learned.map(|fit| Ranked { fit, baseline: own[0].test, wins: wins(fit) }));
    }
    ranking.sort_by(|a, b| {
        let orders = b.merit().into_iter().zip(a.merit()).map(|(b, a)| b.total_cmp(&a));
        orders.fold(std::cmp::Ordering::Equal, std::cmp::Ordering::then)
    });
    ranking
}

/// The experiments that get figures of their own: each variant, at the best point of any sweep.
pub(super) fn featured(results: &Results) -> Vec<ExperimentView<'_>> {
    let order = IndexSet::<_>::from_iter(ranked(results).iter().map(|own| &own.fit.experiment));
    let place = |(own, _): &ExperimentView| order.get_index_of(&own.name).unwrap_or(usize::MAX);
    let variants = results.by_variant().into_iter();
    variants.filter_map(|points| points.into_iter().min_by_key(place)).collect()
}

/// The first fits without a leak. One that does just the same elsewhere is there once.
pub(super) fn leaders(results: &Results, places: usize) -> Vec<Ranked<'_>> {
    let mut distinct = IndexMap::new();
    for own in ranked(results).into_iter().filter(|own| own.fit.leaks.is_empty()) {
        distinct.entry(own.fit.outcome()).or_insert(own);
    }
    distinct.into_values().take(places).collect()
}

/// All figures of a single experiment, or the first `places` of several.
pub(super) fn table(results: &Results, places: usize) -> Table {
    let is_single = results.experiments.len() == 1;
    let mut rows = if is_single { ranked(results) } else { leaders(results, places) };
    let baseline = results.summary.first().filter(|_| is_single);
    rows.extend(baseline.map(|fit| Ranked { fit, baseline: None, wins: false }));

    let mut columns = RankingTable { rows: &rows, all: Vec::new() };
    columns.add("model", |own| Some(own.fit.model.clone()));
    if !is_single {
        columns.add("experiment", |own| {
            let place = results.experiment_of(own.fit);
            Some(if place.is_empty() { Cell("any".into(), Tone::Faint) } else { place.into() })
        });
    }
    let names = columns.all.len();
    columns.add_scores(is_single);
    columns.add_matches(is_single);

    let mut table = Table::new(1 + names, ["#"].into_iter().chain(columns.names())).wrapped();
    for (nth, own) in rows.iter().enumerate() {
        let is_placed = own.fit.leaks.is_empty() && own.fit.model != BASELINE && own.is_measured();
        let place = Cell(if is_placed { count(nth + 1) } else { "-".into() }, Tone::Faint);
        table.row([place].into_iter().chain(columns.all.iter().map(|(_, own)| own[nth].clone())));
    }

    let fits = Vec::from_iter(rows.iter().map(|own| own.fit));
    let legend = legend::of_ranking(results, &fits, rows.iter().any(|own| own.wins));
    if is_single { table.trimmed() } else { table.condensed() }.noted(legend)
}

/// The table, column by column.
struct RankingTable<'a> {
    rows: &'a [Ranked<'a>],
    all: Vec<(String, Vec<Cell>)>,
}

impl RankingTable<'_> {
    fn names(&self) -> impl Iterator<Item = &str> {
        self.all.iter().map(|(name, _)| name.as_str())
    }

    fn add<C: Into<Cell>>(&mut self, name: &str, cell: impl Fn(&Ranked) -> Option<C>) {
        let cells = self.rows.iter().map(|own| cell(own).map(Into::into).unwrap_or_default());
        self.all.push((name.to_owned(), cells.collect()));
    }

    fn add_faint(&mut self, name: &str, text: impl Fn(&Summary) -> Option<String>) {
        self.add(name, |own| Some(Cell(text(own.fit)?, Tone::Faint)));
    }

    fn add_scores(&mut self, in_full: bool) {
        let first = self.rows.first().map(|own| own.fit.metric);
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
            self.add("baseline", |own| {
                Some(score(own.baseline, own.fit.metric)).filter(|_| own.fit.metric != Metric::R2)
            });
        }
        self.add("verdict", |own| Some(own.standing()));

        if in_full || self.rows.iter().all(|own| own.fit.test.is_none()) {
            self.add_faint("train", |fit| Some(score(fit.train, fit.metric)));
        }
        if in_full {
            self.add_faint("published", |fit| Some(score(fit.published?.test, fit.metric)));
            self.add_faint("RMSE", |fit| {
                fit.rmse.filter(|_| fit.metric == Metric::Mae).map(amount)
            });
            self.add_faint("R²", |fit| fit.r2.filter(|_| fit.metric == Metric::Mae).map(share));
            // Among three moves or fewer it says nothing.
            let is_telling = self.rows.iter().any(|own| own.fit.top3 != Some(1.0));
            self.add_faint("top 3", |fit| fit.top3.filter(|_| is_telling).map(share));
        }
    }

    fn add_matches(&mut self, in_full: bool) {
        let opponents = opponents(self.rows.iter().map(|own| own.fit)).into_iter();
        for opponent in opponents.take(if in_full { usize::MAX } else { OPPONENTS }) {
            self.add(&format!("vs {opponent}"), |own| {
                let standing = own.fit.against(opponent)?;
                let score = share(standing.score);
                let margin = share((standing.high - standing.low) / 2.0);
                Some(if in_full { format!("{score} ±{margin}") } else { score })
            });
        }

        self.add("lines lost", |own| {
            let exact = own.fit.exact.as_ref()?;
            Some([exact.lost_lines_first, exact.lost_lines_second].map(count).join(" + "))
        });
    }
}
