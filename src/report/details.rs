//! A section for each experiment: its data, and what each of its models shows.

use indexmap::IndexSet;
use serde_json::Value;

use super::document::{Block, Chart, Figure, Section, Style};
use super::figures::{decimals, metric_name, share, title};
use super::table::{Cell, Table, Tone};
use super::views::{marked, plain};
use crate::dataset::RowSpec;
use crate::experiment::{Entry, Overview, Results};
use crate::feature::Definition;
use crate::model::{BASELINE, Exhibit, Series};
use crate::player::SquareWeights;
use crate::score::Metric;
use crate::text::{amount_beside, count, plural};

/// The page shows this many rows of a model's table; `results.json` has them all.
const MOST_ROWS: usize = 40;

pub(super) fn sections(results: &Results) -> Vec<Section> {
    let section = |experiment: &Overview| {
        let all: Vec<&Entry> =
            results.results.iter().filter(|entry| entry.experiment == experiment.name).collect();
        let entries: Vec<&Entry> =
            all.iter().copied().filter(|entry| entry.seed == all[0].seed).collect();
        let mut figures: Vec<_> =
            [by_turn(&entries, results.unit(&experiment.name)), importance(&entries)]
                .into_iter()
                .flatten()
                .chain(own_weights(experiment))
                .collect();
        for entry in entries.iter().filter(|entry| entry.model != BASELINE) {
            let own = predicted(entry).into_iter().chain(entry.exhibits.iter().map(figure));
            let own = own.chain(confusion(entry, &experiment.classes));
            figures
                .extend(own.map(|(title, figure)| (format!("{}: {title}", entry.model), figure)));
        }
        // Figures of a kind are of a size, and so make even rows.
        figures.sort_by_key(|(_, figure)| match figure {
            Figure::Chart(_) | Figure::HeatMap(_) | Figure::Board(_) => 0,
            Figure::Table(table) => 1 + table.rows.len() / 8,
            Figure::Outline(_) => 2,
        });
        let about =
            experiment.settings.about.clone().filter(|about| Some(about) != results.about.as_ref());
        let seed = (all.len() > entries.len())
            .then(|| format!("This section shows seed {}.", all[0].seed));
        let text = about
            .into_iter()
            .chain([data(experiment, all[0])])
            .chain(seed)
            .collect::<Vec<_>>()
            .join(" ");
        let title = format!("Inside {}", marked(&experiment.name, &experiment.leaks));
        Section {
            title,
            folded: results.experiments.len() > 3,
            blocks: vec![Block::Text(text), Block::Figures(figures)],
        }
    };
    results.experiments.iter().map(section).collect()
}

fn data(experiment: &Overview, entry: &Entry) -> String {
    let RowSpec { label, features, filter, .. } = &experiment.settings.rows;
    let mut text = format!("Predicts {}", label.name());
    let filter = filter.as_ref().map(|filter| format!(", where {filter}")).unwrap_or_default();
    text += &if features.is_empty() {
        format!("{filter}.")
    } else {
        format!(" from {}{filter}.", features.join(", "))
    };

    if let Some((games, played)) = experiment.games.zip(experiment.played) {
        let of =
            if played > games { format!(", kept of {}", count(played)) } else { String::new() };
        text += &format!(
            " {}{of}, with {}.",
            plural(games, "game"),
            plural(experiment.duplicates, "duplicate")
        );
    }

    if let Some(positions) = experiment.positions {
        text += &format!(
            " {}, with {}.",
            plural(positions, "position"),
            plural(experiment.duplicates, "duplicate")
        );
    }
    if experiment.skipped_games > 0 {
        text += &format!(" Skipped: {}.", plural(experiment.skipped_games, "invalid game"));
    }
    let dropped: Vec<String> =
        experiment.dropped.0.iter().map(|(why, rows)| format!("{} {why}", count(rows))).collect();

    let dropped = if dropped.is_empty() {
        String::new()
    } else {
        format!(" Dropped: {}.", dropped.join(", "))
    };

    text + &format!(
        " {} and {}.{dropped}",
        plural(entry.train_rows, "training row"),
        plural(entry.test_rows, "test row")
    )
}

fn by_turn(entries: &[&Entry], unit: &str) -> Option<(String, Figure)> {
    // A turn that few games reach would only add noise.
    let fewest =
        entries.iter().flat_map(|entry| &entry.by_turn).map(|turn| turn.2 / 5).max()?.max(10);
    let points = |entry: &Entry| {
        entry
            .by_turn
            .iter()
            .filter(|turn| turn.2 >= fewest)
            .map(|&(turn, score, _)| (turn as f64, score))
            .collect::<Vec<_>>()
    };

    let series: Vec<Series> = entries
        .iter()
        .map(|entry| Series::new(&entry.model, points(entry)))
        .filter(|series| series.points.len() > 1)
        .collect();

    let metric = entries.first()?.metric;
    let y = match (metric, unit) {
        (Metric::Mae, unit) if !unit.is_empty() => format!("test error, in{unit}"),
        _ => format!("test {}", metric_name(metric)),
    };
    let chart = Chart { x: "turn".into(), y, series, style: Style::Lines };
    (!chart.series.is_empty()).then(|| (format!("{} by turn", title(metric)), Figure::Chart(chart)))
}

fn predicted(entry: &Entry) -> Option<(String, Figure)> {
    let series = vec![Series::new(&entry.model, entry.predicted.iter().copied())];
    let chart = Chart { x: "true".into(), y: "predicted".into(), series, style: Style::Diagonal };
    let title = format!("Predicted against true, on {}", plural(entry.predicted.len(), "test row"));
    (!entry.predicted.is_empty()).then_some((title, Figure::Chart(chart)))
}

fn importance(entries: &[&Entry]) -> Option<(String, Figure)> {
    let entries: Vec<&Entry> =
        entries.iter().copied().filter(|entry| !entry.importance.is_empty()).collect();
    let features: IndexSet<&str> = entries
        .iter()
        .flat_map(|entry| &entry.importance)
        .map(|importance| importance.feature.as_str())
        .collect();

    let mut table = Table::new(
        1,
        ["feature"].into_iter().chain(entries.iter().map(|entry| entry.model.as_str())),
    );

    for &feature in features.iter().take(MOST_ROWS) {
        let cell = |entry: &&Entry| {
            let Some(found) =
                entry.importance.iter().find(|importance| importance.feature == feature)
            else {
                return Cell::default();
            };
            let shown = |value: f64| match (entry.metric, entry.test) {
                (Metric::Mae, Some(error)) => amount_beside(value, error),
                _ => share(value),
            };
            let margin =
                found.interval.map(|(low, high)| format!(" ±{}", shown((high - low) / 2.0)));
            Cell(
                shown(found.drop) + &margin.unwrap_or_default(),
                if found.interval.is_some_and(|(low, _)| low > 0.0) {
                    Tone::Above
                } else {
                    Tone::Plain
                },
            )
        };
        table.row([feature.into()].into_iter().chain(entries.iter().map(cell)));
    }

    let cost = if entries.first()?.metric == Metric::Mae { "error added" } else { "score lost" };
    Some((format!("Importance: the test {cost} when a feature is shuffled"), Figure::Table(table)))
}

fn own_weights(experiment: &Overview) -> Vec<(String, Figure)> {
    let board = |(name, definition): (&String, &Definition)| {
        let numbers = match definition {
            Definition::Weights(numbers) => numbers.clone(),
            Definition::WeightRows(rows) => rows.concat(),
            _ => return None,
        };
        let grid = experiment.settings.games.as_ref()?.rules().ok()?.grid()?;
        Some((format!("Feature {name}"), Figure::Board(SquareWeights::new(grid, &numbers).ok()?.0)))
    };
    experiment.settings.features.iter().filter_map(board).collect()
}

fn confusion(entry: &Entry, classes: &[String]) -> Option<(String, Figure)> {
    let mut table =
        Table::new(1, ["true \\ predicted"].into_iter().chain(classes.iter().map(String::as_str)));
    for (class, counts) in classes.iter().zip(&entry.confusion) {
        table.row([class.clone()].into_iter().chain(counts.iter().map(count)));
    }
    (!table.rows.is_empty()).then(|| ("Confusion".into(), Figure::Table(table)))
}

fn figure(exhibit: &Exhibit) -> (String, Figure) {
    match exhibit.clone() {
        Exhibit::Curve { title, x, y, series } => {
            (title, Figure::Chart(Chart { x, y, series, style: Style::Lines }))
        }
        Exhibit::Board { title, values } => (title, Figure::Board(values)),
        Exhibit::Outline { title, lines } => (title, Figure::Outline(lines)),
        Exhibit::Table { mut title, header, rows } => {
            let cell = |value: &Value| match value.as_f64() {
                Some(_) if value.is_u64() => count(value),
                Some(number) if number != 0.0 && !(1e-3..1e6).contains(&number.abs()) => {
                    format!("{number:.1e}")
                }
                Some(number) => decimals(number, if number.abs() < 1.0 { 4 } else { 2 }),
                None => plain(value),
            };
            let mut table = Table::new(1, header);
            for row in rows.iter().take(MOST_ROWS) {
                table.row(row.iter().map(cell));
            }
            if rows.len() > MOST_ROWS {
                title += &format!(" ({MOST_ROWS} of {}; results.json has all)", rows.len());
            }
            (title, Figure::Table(table))
        }
    }
}
