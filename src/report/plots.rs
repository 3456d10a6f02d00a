//! The report's plots that span all experiments.

use indexmap::IndexMap;

use super::document::{Block, Chart, Figure, Panel, Style};
use super::figures::{metric_name, title};
use super::table::Cell;
use super::views::{marked, opponents, plain};
use crate::experiment::{Overview, Results, Strength, Summary};
use crate::model::Series;
use crate::score::{Metric, Verdict};

/// The experiments that have this `metric`, on one scale.
pub(super) fn scores(results: &Results, metric: Metric) -> Option<Block> {
    let panel = |summaries: &[Summary]| {
        let row = |summary: &Summary| {
            Some((
                Cell(summary.model.clone(), summary.tone()),
                [summary.test?, summary.test_low?, summary.test_high?],
            ))
        };
        let rows: Vec<_> = summaries.iter().filter_map(row).collect();
        Some(Panel {
            title: summaries[0].title(),
            metric,
            reference: results.baseline(&summaries[0].experiment).filter(|_| !rows.is_empty())?,
            rows,
        })
    };
    let panels: Vec<Panel> =
        results.by_experiment().filter(|own| own[0].metric == metric).filter_map(panel).collect();

    let note = match metric {
        Metric::Mae => {
            "The mean absolute test error with its 95% interval; left is better. The upright \
         line is the baseline, and all panels have one scale."
        }
        _ => {
            "Test accuracy with its 95% interval. The upright line is the baseline, and all panels \
         have one scale."
        }
    };
    (!panels.is_empty()).then_some(Block::Intervals(note, panels))
}

pub(super) fn strength(results: &Results) -> Option<Block> {
    let mut panels = IndexMap::<_, Panel>::new();
    for (summary, play) in results.matches() {
        let title = format!("{} against {}", summary.title().0, play.opponent);
        let panel = panels.entry(title.clone()).or_insert(Panel {
            title: title.into(),
            metric: Metric::Accuracy,
            reference: 0.5,
            rows: Vec::new(),
        });
        let standing = &play.standing;
        let verdict = (standing.low > 0.5)
            .then_some(Verdict::Above)
            .or((standing.high < 0.5).then_some(Verdict::Below));
        panel.rows.push((
            Cell(summary.model.clone(), verdict.into()),
            [standing.score, standing.low, standing.high],
        ));
    }

    let note = "Score over both colours with its 95% interval, not corrected for the number of \
        matches. \
                The upright line is an even match.";
    (!panels.is_empty()).then(|| Block::Intervals(note, panels.into_values().collect()))
}

/// One point of a sweep's curve: the swept number, the score, and the ends of its interval.
type Mark = [f64; 4];

/// A curve for each swept number, with the other keys held still.
pub(super) fn sweeps(results: &Results) -> Vec<(String, Figure)> {
    // The marks of each model, by the chart's title and its two axes.
    let mut charts = IndexMap::<[String; 3], IndexMap<&str, Vec<Mark>>>::new();
    for (experiment, summaries) in results.experiments.iter().zip(results.by_experiment()) {
        for (key, x) in
            experiment.sweep.iter().filter_map(|(key, value)| Some((key, value.as_f64()?)))
        {
            for summary in summaries {
                for (y, mark) in marks(summary, x) {
                    let chart =
                        charts.entry([sweep_title(experiment, key), key.clone(), y]).or_default();
                    chart.entry(&summary.model).or_default().push(mark);
                }
            }
        }
    }

    let chart = |([title, x, y], models): ([String; 3], IndexMap<_, _>)| {
        let series = models.into_iter().map(|(model, marks)| curve(model, marks)).collect();
        (title, Figure::Chart(Chart { x, y, series, style: Style::Lines }))
    };
    charts.into_iter().map(chart).collect()
}

/// Names the variant, and the values of the keys other than the `swept` one.
fn sweep_title(experiment: &Overview, swept: &str) -> String {
    let held = experiment.sweep.iter().filter(|(key, _)| *key != swept);
    let held = held.map(|(key, value)| format!("{key}={}", plain(value)));

    let names = Vec::from_iter(experiment.variant.iter().cloned().chain(held));
    let title = marked(&names.join(" "), &experiment.leaks);
    if title.is_empty() { format!("Sweep over {swept}") } else { title }
}

/// A model's test score and its matches at `x`, each with the name of its axis.
fn marks(summary: &Summary, x: f64) -> Vec<(String, Mark)> {
    let test = summary.test.map(|test| {
        let (low, high) = summary.test_low.zip(summary.test_high).unwrap_or((test, test));
        (format!("test {}", metric_name(summary.metric)), [x, test, low, high])
    });

    let play = summary.play.iter().map(|Strength { opponent, standing, .. }| {
        (format!("score against {opponent}"), [x, standing.score, standing.low, standing.high])
    });
    test.into_iter().chain(play).collect()
}

fn curve(model: &str, mut marks: Vec<Mark>) -> Series {
    marks.sort_by(|a, b| a[0].total_cmp(&b[0]));
    Series {
        intervals: marks.iter().map(|&[.., low, high]| (low, high)).collect(),
        ..Series::new(model, marks.iter().map(|&[x, y, ..]| (x, y)))
    }
}

pub(super) fn scatters(results: &Results, metric: Metric) -> Vec<(String, Figure)> {
    let [train, test] = ["train", "test"].map(|role| format!("{role} {}", metric_name(metric)));
    let scatter =
        |title: &str, x: &str, y: &str, style, point: &dyn Fn(&Summary) -> Option<(f64, f64)>| {
            let mut models = IndexMap::<&str, Vec<_>>::new();
            for summary in results.summary.iter().filter(|summary| summary.metric == metric) {
                if let Some(point) = point(summary) {
                    models
                        .entry(if summary.leaks.is_empty() { &summary.model } else { "leak" })
                        .or_default()
                        .push(point);
                }
            }
            let series: Vec<Series> =
                models.into_iter().map(|(model, points)| Series::new(model, points)).collect();
            (!series.is_empty()).then(|| {
                (title.to_owned(), Figure::Chart(Chart { x: x.into(), y: y.into(), series, style }))
            })
        };

    let strength = |opponent: &str| {
        let point = |summary: &Summary| Some((summary.test?, summary.against(opponent)?.score));
        scatter(
            &format!("{} against strength, playing {opponent}", title(metric)),
            &test,
            "score in play",
            Style::Dots,
            &point,
        )
    };

    let overfit = scatter("Train against test", &train, &test, Style::Diagonal, &|summary| {
        summary.train.zip(summary.test)
    });

    overfit
        .into_iter()
        .chain(opponents(&results.summary).into_iter().filter_map(strength))
        .collect()
}
