//! The report as sections of text, tables and figures, which Markdown and HTML both render.

use indexmap::{IndexMap, IndexSet};

use super::table::{Cell, Table, Tone, decimals, p_value, range, score, share, verdict};
use super::{details, marked, terminal};
use crate::experiment::{Results, Summary, Verdict};
use crate::learn::{BASELINE, Metric, Series};
use crate::text::count;

pub(super) struct Section {
    pub(super) title: String,
    /// Whether a page shows only its title until it is opened.
    pub(super) folded: bool,
    pub(super) blocks: Vec<Block>,
}

pub(super) enum Block {
    Text(String),
    Command(String),
    Table(Table),
    /// Scores with their intervals. The text says what the line that they are drawn against is.
    Intervals(&'static str, Vec<Panel>),
    /// Figures with their titles.
    Figures(Vec<(String, Figure)>),
}

pub(super) enum Figure {
    Chart(Chart),
    Table(Table),
    Board(Vec<f64>),
    Outline(Vec<String>),
}

pub(super) struct Chart {
    pub(super) x: String,
    pub(super) y: String,
    pub(super) series: Vec<Series>,
    pub(super) style: Style,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    Lines,
    Dots,
    /// Dots, with the line on which x equals y.
    Diagonal,
}

pub(super) struct Panel {
    pub(super) title: Cell,
    pub(super) reference: f64,
    /// A name, its score, and the ends of the interval.
    pub(super) rows: Vec<(Cell, [f64; 3])>,
}

pub(super) fn sections(results: &Results) -> Vec<Section> {
    let section = |title: &str, folded, blocks: Vec<Option<Block>>| {
        let blocks: Vec<Block> = blocks.into_iter().flatten().collect();
        blocks.iter().any(|block| !matches!(block, Block::Text(_))).then(|| Section {
            title: title.to_owned(),
            folded,
            blocks,
        })
    };
    let (large, text) = (results.summary.len() > 12, |text: &str| Some(Block::Text(text.to_owned())));
    let table = |table: Table| (!table.rows.is_empty()).then(|| Block::Table(table.trimmed()));
    let figures = |figures: Vec<_>| (!figures.is_empty()).then_some(Block::Figures(figures));
    let paired = "Differences in test accuracy, paired by game or by seed, and Holm-corrected within each family.";
    let head = [
        section(
            "Accuracy",
            false,
            vec![accuracy_plot(results), table(terminal::overview(results)), text(&terminal::legend(results))],
        ),
        section("At a glance", false, vec![figures(sweeps(results).into_iter().chain(scatters(results)).collect())]),
        section("Playing strength", false, vec![strength_plot(results), table(exact(results))]),
        section(
            "Every score",
            large,
            vec![
                table(scores(results)),
                text(
                    "A verdict of chance comes with the gain that the run could see: one that it would find four times in five.",
                ),
            ],
        ),
        section("Every match", large, vec![table(matches(results))]),
        section("Beside the published scores", large, vec![table(published(results))]),
        section("Paired comparisons", results.comparisons.len() > 12, vec![text(paired), table(comparisons(results))]),
    ];
    let failures = (!results.failures.is_empty()).then(|| Section {
        title: "Failures".into(),
        folded: false,
        blocks: results.failures.iter().cloned().map(Block::Text).collect(),
    });
    let again = vec![
        text(&format!("Made by fliplab {}. The folder's config.toml has every setting.", results.version)),
        Some(Block::Command(format!("fliplab run {}/config.toml", results.report.display()))),
    ];
    head.into_iter()
        .chain([failures])
        .flatten()
        .chain(details::sections(results))
        .chain(section("Run it again", false, again))
        .collect()
}

fn name(summary: &Summary) -> Cell {
    Cell(marked(&summary.experiment, &summary.leaks), if summary.leaks.is_empty() { Tone::Plain } else { Tone::Leak })
}

fn accuracy_plot(results: &Results) -> Option<Block> {
    let panel = |summaries: &[Summary]| {
        let tone = |summary: &Summary| if summary.leaks.is_empty() { summary.verdict.into() } else { Tone::Leak };
        let row = |summary: &Summary| {
            Some((Cell(summary.model.clone(), tone(summary)), [summary.test?, summary.test_low?, summary.test_high?]))
        };
        let rows: Vec<_> = summaries.iter().filter_map(row).collect();
        Some(Panel {
            title: name(&summaries[0]),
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

fn strength_plot(results: &Results) -> Option<Block> {
    let mut panels = IndexMap::<_, Panel>::new();
    for (summary, play) in
        results.summary.iter().flat_map(|summary| summary.play.iter().map(move |play| (summary, play)))
    {
        let title = format!("{} against {}", summary.experiment, play.opponent);
        let panel =
            panels.entry(title.clone()).or_insert(Panel { title: title.into(), reference: 0.5, rows: Vec::new() });
        let standing = &play.standing;
        let verdict =
            (standing.low > 0.5).then_some(Verdict::Above).or((standing.high < 0.5).then_some(Verdict::Below));
        panel.rows.push((Cell(summary.model.clone(), verdict.into()), [standing.score, standing.low, standing.high]));
    }
    (!panels.is_empty()).then(|| Block::Intervals("Score over both colours with its 95% interval, not corrected for the number of matches. The upright line is an even match.", panels.into_values().collect()))
}

/// A curve for each swept number, with the other keys held still.
fn sweeps(results: &Results) -> Vec<(String, Figure)> {
    let mut charts = IndexMap::<(String, &String, String), IndexMap<&str, Vec<[f64; 4]>>>::new();
    for (experiment, summaries) in results.experiments.iter().zip(results.by_experiment()) {
        for (key, x) in experiment.sweep.iter().filter_map(|(key, value)| Some((key, value.as_f64()?))) {
            let held = experiment
                .sweep
                .iter()
                .filter(|(other, _)| *other != key)
                .map(|(key, value)| format!("{key}={}", super::csv::plain(value)));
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
        (
            title,
            Figure::Chart(Chart {
                x: key.clone(),
                y,
                series: models.into_iter().map(series).collect(),
                style: Style::Lines,
            }),
        )
    };
    charts.into_iter().map(chart).collect()
}

fn scatters(results: &Results) -> Vec<(String, Figure)> {
    let scatter = |title: &str, x: &str, y: &str, style, point: &dyn Fn(&Summary) -> Option<(f64, f64)>| {
        let mut models = IndexMap::<&str, Vec<_>>::new();
        for summary in results.summary.iter().filter(|summary| summary.metric == Metric::Accuracy) {
            point(summary).into_iter().for_each(|point| {
                models.entry(if summary.leaks.is_empty() { &summary.model } else { "leak" }).or_default().push(point)
            });
        }
        let series: Vec<Series> = models.into_iter().map(|(model, points)| Series::new(model, points)).collect();
        (!series.is_empty())
            .then(|| (title.to_owned(), Figure::Chart(Chart { x: x.into(), y: y.into(), series, style })))
    };
    let opponents: IndexSet<&str> =
        results.summary.iter().flat_map(|summary| &summary.play).map(|play| play.opponent.as_str()).collect();
    let strength = |opponent: &str| {
        let point = |summary: &Summary| {
            Some((summary.test?, summary.play.iter().find(|play| play.opponent == opponent)?.standing.score))
        };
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
    overfit.into_iter().chain(opponents.into_iter().filter_map(strength)).collect()
}

fn scores(results: &Results) -> Table {
    let mut table = Table::new(
        2,
        [
            "experiment",
            "model",
            "metric",
            "train",
            "test",
            "95% interval",
            "verdict",
            "p",
            "could see",
            "top 3",
            "log loss",
        ],
    );
    for summary in &results.summary {
        let Summary { metric, .. } = *summary;
        let figures = [
            if metric == Metric::R2 { "R²" } else { "accuracy" }.to_owned(),
            score(summary.train, metric),
            score(summary.test, metric),
            range(summary.test_low, summary.test_high),
        ];
        let verdict =
            if summary.model == BASELINE { Cell("baseline".into(), Tone::Faint) } else { verdict(summary.verdict) };
        let could_see = summary.detectable.filter(|_| summary.verdict == Some(Verdict::Chance));
        let more = [could_see, summary.top3, summary.log_loss].map(|figure| figure.map(share).unwrap_or_default());
        let head = [name(summary), summary.model.clone().into()].into_iter().chain(figures.map(Cell::from));
        table.row(head.chain([verdict, p_value(summary.p_value).into()]).chain(more.map(Cell::from)));
    }
    table
}

fn matches(results: &Results) -> Table {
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
    for (summary, play) in
        results.summary.iter().flat_map(|summary| summary.play.iter().map(move |play| (summary, play)))
    {
        let standing = &play.standing;
        let counts = [standing.games, standing.distinct, standing.wins, standing.draws, standing.losses].map(count);
        let figures =
            [share(standing.score), range(Some(standing.low), Some(standing.high)), format!("{:+.0}", standing.elo)];
        table.row(
            [&summary.experiment, &summary.model, &play.opponent]
                .map(String::clone)
                .into_iter()
                .chain(counts)
                .chain(figures),
        );
    }
    table
}

fn exact(results: &Results) -> Table {
    let mut table = Table::new(
        2,
        ["experiment", "model", "lines lost as first", "lines lost as second", "exact score against random"],
    );
    for (summary, exact) in results.summary.iter().filter_map(|summary| Some((summary, summary.exact.as_ref()?))) {
        table.row([
            summary.experiment.clone(),
            summary.model.clone(),
            count(exact.lost_lines_first),
            count(exact.lost_lines_second),
            decimals(exact.score_against_random, 4),
        ]);
    }
    table
}

fn published(results: &Results) -> Table {
    let mut table = Table::new(2, ["experiment", "model", "train", "published train", "test", "published test"]);
    for (summary, published) in results.summary.iter().filter_map(|summary| Some((summary, summary.published?))) {
        let figures = [summary.train, published.train, summary.test, published.test];
        let figures = figures.map(|figure| {
            figure
                .map(|figure| decimals(figure, if summary.metric == Metric::R2 { 6 } else { 4 }))
                .unwrap_or_default()
                .into()
        });
        table.row([name(summary), summary.model.clone().into()].into_iter().chain(figures));
    }
    table
}

fn comparisons(results: &Results) -> Table {
    let mut table = Table::new(3, ["in", "this", "minus this", "difference", "95% interval", "p", "verdict"]);
    let leaks = |name: &str| {
        results
            .experiments
            .iter()
            .find(|experiment| experiment.name == name)
            .map(|experiment| marked(name, &experiment.leaks))
            .unwrap_or_default()
    };
    let mut comparisons: Vec<_> = results.comparisons.iter().collect();
    comparisons.sort_by_key(|comparison| comparison.verdict == Verdict::Chance);
    for pair in comparisons {
        let names = match pair.experiment == pair.other_experiment {
            true => [leaks(&pair.experiment), pair.model.clone(), pair.other_model.clone()],
            false => [pair.model.clone(), leaks(&pair.experiment), leaks(&pair.other_experiment)],
        };
        let figures = [share(pair.difference), range(pair.low, pair.high), p_value(Some(pair.p_value))];
        table.row(names.into_iter().chain(figures).map(Cell::from).chain([verdict(Some(pair.verdict))]));
    }
    table
}
