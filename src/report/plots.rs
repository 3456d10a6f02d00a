//! The report's plots that span all experiments.

use indexmap::IndexMap;

use super::document::{Block, Chart, Figure, Panel, Style};
use super::table::Cell;
use super::views::{marked, opponents, plain};
use crate::experiment::{Results, Summary};
use crate::model::Series;
use crate::score::{Metric, Verdict};

pub(super) fn accuracy(results: &Results) -> Option<Block> {
    let panel = |summaries: &[Summary]| {
        let row = |summary: &Summary| {
            Some((Cell(summary.model.clone(), summary.tone()), [summary.test?, summary.test_low?, summary.test_high?]))
        };
        let rows: Vec<_> = summaries.iter().filter_map(row).collect();
        Some(Panel {
            title: summaries[0].title(),
            reference: results.baseline(&summaries[0].experiment).filter(|_| !rows.is_empty())?,
            rows,
        })
    };
    let panels: Vec<Panel> = results.by_experiment().filter_map(panel).collect();
    (!panels.is_empty()).then_some(Block::Intervals(
        "Test accuracy with its 95% interval. The upright line is the baseline, and all panels have one scale.",
        panels,
    ))
}

pub(super) fn strength(results: &Results) -> Option<Block> {
    let mut panels = IndexMap::<_, Panel>::new();
    for (summary, play) in results.matches() {
        let title = format!("{} against {}", summary.experiment, play.opponent);
        let panel =
            panels.entry(title.clone()).or_insert(Panel { title: title.into(), reference: 0.5, rows: Vec::new() });
        let standing = &play.standing;
        let verdict =
            (standing.low > 0.5).then_some(Verdict::Above).or((standing.high < 0.5).then_some(Verdict::Below));
        panel.rows.push((Cell(summary.model.clone(), verdict.into()), [standing.score, standing.low, standing.high]));
    }
    let note = "Score over both colours with its 95% interval, not corrected for the number of matches. \
                The upright line is an even match.";
    (!panels.is_empty()).then(|| Block::Intervals(note, panels.into_values().collect()))
}

/// A curve for each swept number, with the other keys held still.
pub(super) fn sweeps(results: &Results) -> Vec<(String, Figure)> {
    let mut charts = IndexMap::<(String, &String, String), IndexMap<&str, Vec<[f64; 4]>>>::new();
    for (experiment, summaries) in results.experiments.iter().zip(results.by_experiment()) {
        for (key, x) in experiment.sweep.iter().filter_map(|(key, value)| Some((key, value.as_f64()?))) {
            let held = experiment
                .sweep
                .iter()
                .filter(|(other, _)| *other != key)
                .map(|(key, value)| format!("{key}={}", plain(value)));
            let title = marked(
                &experiment.variant.iter().cloned().chain(held).collect::<Vec<_>>().join(" "),
                &experiment.leaks,
            );
            for summary in summaries {
                let y = if summary.metric == Metric::R2 { "test R²" } else { "test accuracy" };
                let test = summary.test.map(|test| {
                    (y.to_owned(), [x, test, summary.test_low.unwrap_or(test), summary.test_high.unwrap_or(test)])
                });
                let play = summary.play.iter().map(|play| {
                    (
                        format!("score against {}", play.opponent),
                        [x, play.standing.score, play.standing.low, play.standing.high],
                    )
                });
                for (y, point) in test.into_iter().chain(play) {
                    charts.entry((title.clone(), key, y)).or_default().entry(&summary.model).or_default().push(point);
                }
            }
        }
    }
    let series = |(model, mut points): (&str, Vec<[f64; 4]>)| {
        points.sort_by(|a, b| a[0].total_cmp(&b[0]));
        Series {
            intervals: points.iter().map(|point| (point[2], point[3])).collect(),
            ..Series::new(model, points.iter().map(|point| (point[0], point[1])))
        }
    };
    let chart = |((title, key, y), models): ((String, &String, String), IndexMap<_, _>)| {
        let title = if title.is_empty() { format!("Sweep over {key}") } else { title };
        let series = models.into_iter().map(series).collect();
        (title, Figure::Chart(Chart { x: key.clone(), y, series, style: Style::Lines }))
    };
    charts.into_iter().map(chart).collect()
}

pub(super) fn scatters(results: &Results) -> Vec<(String, Figure)> {
    let scatter = |title: &str, x: &str, y: &str, style, point: &dyn Fn(&Summary) -> Option<(f64, f64)>| {
        let mut models = IndexMap::<&str, Vec<_>>::new();
        for summary in results.summary.iter().filter(|summary| summary.metric == Metric::Accuracy) {
            if let Some(point) = point(summary) {
                models.entry(if summary.leaks.is_empty() { &summary.model } else { "leak" }).or_default().push(point);
            }
        }
        let series: Vec<Series> = models.into_iter().map(|(model, points)| Series::new(model, points)).collect();
        (!series.is_empty())
            .then(|| (title.to_owned(), Figure::Chart(Chart { x: x.into(), y: y.into(), series, style })))
    };
    let strength = |opponent: &str| {
        let point = |summary: &Summary| Some((summary.test?, summary.against(opponent)?.score));
        scatter(
            &format!("Accuracy against strength, playing {opponent}"),
            "test accuracy",
            "score in play",
            Style::Dots,
            &point,
        )
    };
    let overfit = scatter("Train against test", "train accuracy", "test accuracy", Style::Diagonal, &|summary| {
        summary.train.zip(summary.test)
    });
    overfit.into_iter().chain(opponents(&results.summary).into_iter().filter_map(strength)).collect()
}
