//! The report's tables of every score, match and comparison.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use fliplab_core::arena::Standing;
use fliplab_core::text::count;
use fliplab_learn::model::BASELINE;
use fliplab_learn::score::{Metric, Verdict};

use super::numbers::{decimals, elo, interval, metric_name, p_value, range, score, share, verdict};
use super::table::{Cell, Table, Tone};
use super::views::{ExperimentView, marked};
use crate::experiment::{Results, Strength, Summary};

pub(super) fn scores(results: &Results) -> Table {
    let header = [
        &["experiment", "model"][..],
        &["metric", "train", "test", "95% interval", "published"],
        &["verdict", "p"],
        &["could see", "RMSE", "R²", "top 3", "log loss", "Brier"],
    ];
    let mut table = Table::new(2, header.concat());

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
            score(summary.brier, Metric::Accuracy),
        ];

        let names = [summary.title(), summary.model.clone().into()];
        let cells = names.into_iter().chain(figures.map(Cell::from));
        let tested = [verdict, p_value(summary.p_value).into()];
        table.row(cells.chain(tested).chain(more.map(Cell::from)));
    }
    table
}

/// The test error of each regression at `points`, in bins of ten turns and over all seeds.
pub(super) fn errors_by_turn(results: &Results, points: &[ExperimentView]) -> Table {
    const TURNS: usize = 10;
    let binned = |summary: &Summary| {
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
    let fits = Vec::from_iter(fits.map(|summary| (summary, binned(summary))));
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
    let names = ["experiment", "model", "opponent"];
    let counts = ["games", "distinct", "won", "drawn", "lost"];
    let figures = ["score", "95% interval", "Elo"];
    let mut table = Table::new(3, names.into_iter().chain(counts).chain(figures));

    for summary in &results.summary {
        for Strength { opponent, standing, .. } in &summary.play {
            let Standing { games, distinct, wins, draws, losses, score, low, high, .. } = *standing;
            let names = [summary.title().0, summary.model.clone(), opponent.clone()];
            let counts = [games, distinct, wins, draws, losses].map(count);
            let figures = [share(score), range(Some(low), Some(high)), elo(standing.elo)];
            table.row(names.into_iter().chain(counts).chain(figures));
        }
    }
    table
}

pub(super) fn exact(results: &Results) -> Table {
    let figures = ["lines lost as first", "lines lost as second", "exact score against random"];
    let mut table = Table::new(2, ["experiment", "model"].into_iter().chain(figures));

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
        let Some(exact) = &summary.exact else { continue };
        let Some(lost) = &exact.lost_line else { continue };
        let side = if lost.as_first { "first player" } else { "second player" };
        table.row([summary.title().0, summary.model.clone(), side.into(), lost.moves.clone()]);
    }
    table
}

pub(super) fn comparisons(results: &Results) -> Table {
    let mut table =
        Table::new(3, ["in", "this", "minus this", "difference", "95% interval", "p", "verdict"]);
    let title = |name: &str| {
        results.experiment(name).map(|info| marked(name, &info.leaks)).unwrap_or_default()
    };

    let mut comparisons: Vec<_> = results.comparisons.iter().collect();
    comparisons.sort_by_key(|comparison| comparison.verdict == Verdict::Chance);
    for pair in comparisons {
        let names = if pair.experiment == pair.other_experiment {
            [title(&pair.experiment), pair.model.clone(), pair.other_model.clone()]
        } else {
            [pair.model.clone(), title(&pair.experiment), title(&pair.other_experiment)]
        };
        let mut fits = results.summary.iter();
        let fit = fits.find(|fit| fit.experiment == pair.experiment && fit.model == pair.model);
        let metric = fit.map(|fit| fit.metric).unwrap_or_default();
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
