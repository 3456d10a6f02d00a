//! The report's tables of every score, match and comparison.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use fliplab_core::text::count;
use fliplab_learn::model::BASELINE;
use fliplab_learn::score::{Metric, Verdict};

use super::numbers::{decimals, elo, interval, metric_name, p_value, range, score, share, verdict};
use super::table::{Cell, Table, Tone};
use super::views::{ExperimentView, marked};
use crate::experiment::{Results, Summary};

pub(super) fn scores(results: &Results) -> Table {
    let mut table = Table::new(
        2,
        [
            "experiment",
            "model",
            "metric",
            "train",
            "test",
            "95% interval",
            "published",
            "verdict",
            "p",
            "could see",
            "RMSE",
            "R²",
            "top 3",
            "log loss",
        ],
    );

    for summary in &results.summary {
        let Summary { metric, .. } = *summary;
        let figures = [
            metric_name(metric).to_owned(),
            score(summary.train, metric),
            score(summary.test, metric),
            interval(summary.test_low, summary.test_high, metric),
            score(summary.published.and_then(|theirs| theirs.test), metric),
        ];
        let verdict = if summary.model == BASELINE {
            Cell("baseline".into(), Tone::Faint)
        } else {
            verdict(summary.verdict, metric)
        };
        let could_see = summary.detectable.filter(|_| summary.verdict == Some(Verdict::Chance));
        let more = [
            score(could_see, metric),
            score(summary.rmse, Metric::Mae),
            score(summary.r2.filter(|_| metric == Metric::Mae), Metric::R2),
            score(summary.top3, Metric::Accuracy),
            score(summary.log_loss, Metric::Accuracy),
        ];

        let names = [summary.title(), summary.model.clone().into()];
        let cells = names.into_iter().chain(figures.map(Cell::from));
        let judged = [verdict, p_value(summary.p_value).into()];
        table.row(cells.chain(judged).chain(more.map(Cell::from)));
    }
    table
}

/// The test error in each ten turns, over all seeds, of each fit of a number at these `points`.
pub(super) fn errors_by_turn(results: &Results, points: &[ExperimentView]) -> Table {
    const TURNS: usize = 10;
    let stretches = |summary: &Summary| {
        let mut sums = BTreeMap::<usize, (f64, f64)>::new();
        for &(turn, error, rows) in results.seeds_of(summary).flat_map(|entry| &entry.by_turn) {
            let (errors, all_rows) = sums.entry(turn / TURNS * TURNS).or_default();
            (*errors, *all_rows) = (*errors + error * rows as f64, *all_rows + rows as f64);
        }
        sums
    };

    let fits = points.iter().flat_map(|point| point.1).filter(|fit| fit.metric == Metric::Mae);
    // The baseline of one variant is often that of the next.
    let mut seen = HashSet::new();
    let fits = fits.filter(|fit| seen.insert(fit.outcome()));
    let fits = Vec::from_iter(fits.map(|summary| (summary, stretches(summary))));
    let firsts = BTreeSet::from_iter(fits.iter().flat_map(|(_, sums)| sums.keys()));
    let header = firsts.iter().map(|&first| format!("{first}-{}", first + TURNS - 1));

    let mut table =
        Table::new(2, ["error by turn".into(), "model".into()].into_iter().chain(header));
    for (summary, sums) in fits.iter().filter(|(_, sums)| sums.len() > 1) {
        let error = |first: &&usize| {
            score(sums.get(first).map(|(errors, rows)| errors / rows), Metric::Mae).into()
        };
        let names = [summary.title(), summary.model.clone().into()];
        table.row(names.into_iter().chain(firsts.iter().map(error)));
    }
    table
}

pub(super) fn matches(results: &Results) -> Table {
    let mut table = Table::new(
        3,
        [
            "experiment",
            "model",
            "opponent",
            "games",
            "distinct",
            "won",
            "drawn",
            "lost",
            "score",
            "95% interval",
            "Elo",
        ],
    );

    for (summary, play) in results.matches() {
        let standing = &play.standing;
        let counts =
            [standing.games, standing.distinct, standing.wins, standing.draws, standing.losses]
                .map(count);
        let figures = [
            share(standing.score),
            range(Some(standing.low), Some(standing.high)),
            elo(standing.elo),
        ];
        let names = [summary.title().0, summary.model.clone(), play.opponent.clone()];
        table.row(names.into_iter().chain(counts).chain(figures));
    }
    table
}

pub(super) fn exact(results: &Results) -> Table {
    let mut table = Table::new(
        2,
        [
            "experiment",
            "model",
            "lines lost as first",
            "lines lost as second",
            "exact score against random",
        ],
    );

    for summary in &results.summary {
        let Some(exact) = &summary.exact else { continue };
        table.row([
            summary.title().0,
            summary.model.clone(),
            count(exact.lost_lines_first),
            count(exact.lost_lines_second),
            decimals(exact.score_against_random, 4),
        ]);
    }
    table
}

pub(super) fn lost_lines(results: &Results) -> Table {
    let mut table = Table::new(4, ["experiment", "model", "as", "moves"]);
    for summary in results.learned() {
        let Some(lost) = summary.exact.as_ref().and_then(|exact| exact.lost_line.as_ref()) else {
            continue;
        };
        let side = if lost.as_first { "first player" } else { "second player" };
        table.row([summary.title().0, summary.model.clone(), side.into(), lost.moves.clone()]);
    }
    table
}

pub(super) fn comparisons(results: &Results) -> Table {
    let mut table =
        Table::new(3, ["in", "this", "minus this", "difference", "95% interval", "p", "verdict"]);
    let title = |name: &str| {
        results.experiment(name).map(|own| marked(name, &own.leaks)).unwrap_or_default()
    };

    let mut comparisons: Vec<_> = results.comparisons.iter().collect();
    comparisons.sort_by_key(|comparison| comparison.verdict == Verdict::Chance);
    for pair in comparisons {
        let names = if pair.experiment == pair.other_experiment {
            [title(&pair.experiment), pair.model.clone(), pair.other_model.clone()]
        } else {
            [pair.model.clone(), title(&pair.experiment), title(&pair.other_experiment)]
        };
        let is_own = |own: &&Summary| own.experiment == pair.experiment && own.model == pair.model;
        let metric = results.summary.iter().find(is_own).map(|own| own.metric).unwrap_or_default();
        let figures = [
            score(Some(pair.difference), metric),
            interval(pair.low, pair.high, metric),
            p_value(Some(pair.p_value)),
        ];
        let cells = names.into_iter().chain(figures).map(Cell::from);
        table.row(cells.chain([verdict(Some(pair.verdict), metric)]));
    }
    table
}
