//! The ranking as a table.

use fliplab_core::text::{amount, count};
use fliplab_learn::score::Metric;

use super::legend;
use super::numbers::{interval, metric_name, score, share};
use super::ranking::{Ranked, leaders, places, ranked};
use super::ratings::rating_figure;
use super::table::{Cell, Table, Tone};
use super::views::opponents;
use crate::experiment::{Results, Summary};

/// The most opponents that a ranking of several experiments shows.
const MAX_OPPONENTS: usize = 2;

/// All the fits of a single experiment. Of several, at most `length` of those that have a place.
/// Fits without a place, or with the same, are in the order of the config.
pub(super) fn table(results: &Results, length: usize) -> Table {
    let is_single = results.experiments.len() == 1;
    let rows = if is_single { ranked(results) } else { leaders(results, length) };
    let mut rows = Vec::from_iter(places(results, &rows).into_iter().zip(rows));
    rows.retain(|(place, _)| is_single || place.is_some());
    let in_config = |row: &Ranked| results.summary.element_offset(row.fit);
    rows.sort_by_key(|(place, row)| (place.unwrap_or(usize::MAX), in_config(row)));

    let baseline = results.summary.first().filter(|_| is_single);
    rows.extend(baseline.map(|fit| (None, Ranked { fit, baseline: None, wins: false })));
    let (places, rows): (Vec<_>, Vec<_>) = rows.into_iter().unzip();

    let mut columns = RankingTable { rows: &rows, all: Vec::new() };
    if places.iter().any(|&place| place > Some(1)) {
        let cell = |place: &Option<usize>| Cell(place.map_or("-".into(), count), Tone::Faint);
        columns.all.push(("#".into(), places.iter().map(cell).collect()));
    }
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
    let mut table = Table::new(names, header).wrapped();
    for nth in 0..rows.len() {
        table.row(columns.all.iter().map(|(_, column)| column[nth].clone()));
    }
    if let Some((ceiling, fit)) =
        results.experiments.first().and_then(|it| it.ceiling).zip(baseline)
    {
        let ends = interval(Some(ceiling.low), Some(ceiling.high), fit.metric);
        let cells = ["ceiling".into(), score(Some(ceiling.middle()), fit.metric), ends];
        let cells = vec![String::new(); names - 1].into_iter().chain(cells);
        table.row(cells.map(|text| Cell(text, Tone::Faint)));
    }

    let fits = Vec::from_iter(rows.iter().map(|row| row.fit));
    let placed = Vec::from_iter(places.into_iter().flatten());
    let has_ties = placed.last() > Some(&1) && placed.windows(2).any(|two| two[0] == two[1]);
    let legend = legend::of_ranking(results, &fits, has_ties);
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

        self.add("rating", |row| {
            let rating = row.fit.rating.as_ref()?;
            let margin = rating.low.and(rating.high).filter(|_| in_full);
            let margin = margin.map(|_| format!(" ±{:.0}", rating.margin()));
            Some(rating_figure(rating) + &margin.unwrap_or_default())
        });
        self.add("lines lost", |row| {
            let exact = row.fit.exact.as_ref()?;
            Some([exact.lost_lines_first, exact.lost_lines_second].map(count).join(" + "))
        });
    }
}
