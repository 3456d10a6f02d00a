//! A section for each experiment: its data, and what each of its models shows.

use std::collections::HashSet;

use fliplab_core::feature::Definition;
use fliplab_core::player::SquareWeights;
use fliplab_core::text::{amount_beside, count, plural};
use fliplab_learn::dataset::RowSpec;
use fliplab_learn::model::{BASELINE, Plot};
use fliplab_learn::score::{Ceiling, Metric};
use indexmap::IndexSet;
use serde_json::Value;

use super::document::{Block, Figure, Section, Titled};
use super::numbers::{decimals, share};
use super::table::{Cell, Table, Tone};
use super::views::{ExperimentView, best, marked, plain};
use super::{classes, curves, mistakes};
use crate::experiment::{Entry, ExperimentInfo, Results, Summary};

/// The most rows shown of a model's table; `results.json` has them all.
const MAX_ROWS: usize = 40;

/// What the report has shown already, and need not repeat.
#[derive(Default)]
pub(super) struct Shown<'a> {
    pub(super) titles: HashSet<String>,
    /// The fits whose own plots have been drawn, by their identity.
    fits: HashSet<(&'a str, &'a str)>,
}

/// Whether a model has learned anything that is worth drawing. Among several experiments that is
/// so for a winner, and for the strongest fit of a model that surely wins in play.
fn is_worth_drawing(results: &Results, fit: &Summary) -> bool {
    let is_strongest = || {
        let same_model = results.learned().filter(|other| other.model == fit.model);
        let top = best(same_model, |other| other.strength().unwrap_or_default());
        top.is_some_and(|top| results.identity(top) == results.identity(fit))
            && results.wins_in_play(fit)
    };
    results.experiments.len() == 1 || fit.test.is_none() || results.wins(fit) || is_strongest()
}

pub(super) fn section<'a>(
    results: &'a Results,
    (experiment, fits): ExperimentView<'a>,
    shown: &mut Shown<'a>,
) -> Section {
    let entries = Vec::from_iter(fits.iter().filter_map(|fit| results.seeds_of(fit).next()));
    let is_single = results.experiments.len() == 1;

    let mut figures = Vec::new();
    let has_signal = fits.iter().any(|fit| results.differs_from_chance(fit));
    if has_signal {
        let by_turn = curves::by_turn(results, &Vec::from_iter(fits));
        figures.extend(by_turn.filter(|(title, _)| !shown.titles.contains(title)));
    }
    if has_signal || is_single {
        figures.extend(curves::reliability(&entries, (!is_single).then(|| fits[0].title().0)));
    }
    figures.extend(importance(&entries));
    let weights = feature_weights(experiment).into_iter();
    figures.extend(weights.filter(|(title, _)| shown.titles.insert(title.clone())));

    for (fit, entry) in fits.iter().zip(&entries).filter(|(fit, _)| fit.model != BASELINE) {
        let draws = is_worth_drawing(results, fit) && shown.fits.insert(results.identity(fit));
        let is_text = |plot: &Plot| matches!(plot, Plot::Table { .. } | Plot::Outline { .. });
        let plots = entry.plots.iter().filter(|plot| draws || is_text(plot));
        let plots = plots.map(|plot| classes::with_names(plot.clone(), experiment));
        let predicted = curves::predicted(entry).filter(|_| results.differs_from_chance(fit));
        let own = predicted.into_iter().chain(plots.filter_map(figure));
        let own = own.chain(confusion(entry, &classes::names(experiment)));

        let label = results.title_of(fit);
        let own = own.map(|(title, figure)| (format!("{label}: {title}"), figure));
        let own = own.chain(mistakes::figure(results, fit));
        figures.extend(own.filter(|(title, _)| !shown.titles.contains(title)));
    }

    // Figures of one kind have one size, so grouping them makes even rows.
    figures.sort_by_key(|(_, figure)| match figure {
        Figure::Table(table) => 1 + table.rows.len() / 8,
        Figure::Outline(_) => 2,
        Figure::Mistakes(_) => usize::MAX,
        _ => 0,
    });

    let about = experiment.settings.about.clone();
    let mut text = Vec::from_iter(about.filter(|about| Some(about) != results.about.as_ref()));
    if let Some(first) = entries.first() {
        text.push(describe_data(experiment, first));
        text.extend((fits[0].seeds > 1).then(|| format!("These are of seed {}.", first.seed)));
    }
    Section {
        title: format!("Inside {}", marked(&experiment.name, &experiment.leaks)),
        folded: results.experiments.len() > 3,
        blocks: vec![Block::Text(text.join(" ")), Block::Figures(figures)],
    }
}

/// What the experiment predicts, and from how much data.
fn describe_data(experiment: &ExperimentInfo, entry: &Entry) -> String {
    let RowSpec { label, features, filter, .. } = &experiment.settings.rows;
    let from = (!features.is_empty()).then(|| format!(" from {}", features.join(", ")));
    let filter = filter.as_ref().map(|filter| format!(", where {filter}")).unwrap_or_default();
    let mut text = format!("Predicts {}{}{filter}.", label.name(), from.unwrap_or_default());

    let duplicates = plural(experiment.duplicates, "duplicate");
    if let Some((games, played)) = experiment.games.zip(experiment.played) {
        let of =
            if played > games { format!(", kept of {}", count(played)) } else { String::new() };
        text += &format!(" {}{of}, with {duplicates}.", plural(games, "game"));
    }
    if let Some(positions) = experiment.positions {
        text += &format!(" {}, with {duplicates}.", plural(positions, "position"));
    }
    if experiment.skipped_games > 0 {
        text += &format!(" Skipped: {}.", plural(experiment.skipped_games, "invalid game"));
    }

    if let Some(Ceiling { decisions, playouts, .. }) = experiment.ceiling {
        let (decisions, playouts) = (plural(decisions, "decision"), plural(playouts, "playout"));
        text += &format!(" The ceiling is of {decisions}, with {playouts} a move.");
    }

    let train = plural(entry.train_rows, "training row");
    text += &format!(" {train} and {}.", plural(entry.test_rows, "test row"));

    let reasons = experiment.dropped.0.iter();
    let dropped = Vec::from_iter(reasons.map(|(why, rows)| format!("{} {why}", count(rows))));
    if !dropped.is_empty() {
        text += &format!(" Dropped: {}.", dropped.join(", "));
    }
    text
}

fn importance(entries: &[&Entry]) -> Option<Titled> {
    let entries = Vec::from_iter(entries.iter().filter(|entry| !entry.importance.is_empty()));
    let measured = entries.iter().flat_map(|entry| &entry.importance);
    let features: IndexSet<&str> = measured.map(|item| item.feature.as_str()).collect();

    let models = entries.iter().map(|entry| entry.model.as_str());
    let mut table = Table::new(1, ["feature"].into_iter().chain(models));
    for &feature in features.iter().take(MAX_ROWS) {
        let cells = entries.iter().map(|entry| importance_of(feature, entry).unwrap_or_default());
        table.row([feature.into()].into_iter().chain(cells));
    }

    let cost = if entries.first()?.metric == Metric::Mae { "error added" } else { "score lost" };
    Some((format!("Importance: the test {cost} when a feature is shuffled"), Figure::Table(table)))
}

fn importance_of(feature: &str, entry: &Entry) -> Option<Cell> {
    let found = entry.importance.iter().find(|item| item.feature == feature)?;
    let shown = |value: f64| match (entry.metric, entry.test) {
        (Metric::Mae, Some(error)) => amount_beside(value, error),
        _ => share(value),
    };

    let margin = found.interval.map(|(low, high)| format!(" ±{}", shown((high - low) / 2.0)));
    let is_sure = found.interval.is_some_and(|(low, _)| low > 0.0);
    let tone = if is_sure { Tone::Above } else { Tone::Plain };
    Some(Cell(shown(found.drop) + &margin.unwrap_or_default(), tone))
}

fn feature_weights(experiment: &ExperimentInfo) -> Vec<Titled> {
    let board = |(name, definition): (&String, &Definition)| {
        let numbers = match definition {
            Definition::Weights(numbers) => numbers.clone(),
            Definition::WeightRows(rows) => rows.concat(),
            _ => return None,
        };
        let grid = experiment.settings.games.as_ref()?.rules().ok()?.grid()?;
        let weights = SquareWeights::new(grid, &numbers).ok()?;
        Some((format!("Feature {name}"), Figure::Weights(weights.0)))
    };
    experiment.settings.features.iter().filter_map(board).collect()
}

fn confusion(entry: &Entry, classes: &[String]) -> Option<Titled> {
    let mut table =
        Table::new(1, ["true \\ predicted"].into_iter().chain(classes.iter().map(String::as_str)));
    for (class, counts) in classes.iter().zip(&entry.confusion) {
        table.row([class.clone()].into_iter().chain(counts.iter().map(count)));
    }
    (!table.rows.is_empty()).then(|| ("Confusion".into(), Figure::Table(table)))
}

fn figure(plot: Plot) -> Option<Titled> {
    Some(match plot {
        Plot::Curve { .. } => curves::curve(&plot)?,
        Plot::Board { title, values } => (title, Figure::Weights(values)),
        Plot::Outline { title, lines } => (title, Figure::Outline(lines)),
        Plot::Table { mut title, header, rows } => {
            let cell = |value: &Value| match value.as_f64() {
                Some(_) if value.is_u64() => count(value),
                Some(number) if number != 0.0 && !(1e-3..1e6).contains(&number.abs()) => {
                    format!("{number:.1e}")
                }
                Some(number) => decimals(number, if number.abs() < 1.0 { 4 } else { 2 }),
                None => plain(value),
            };
            let mut table = Table::new(1, header);
            for row in rows.iter().take(MAX_ROWS) {
                table.row(row.iter().map(cell));
            }
            if rows.len() > MAX_ROWS {
                title += &format!(" ({MAX_ROWS} of {}; results.json has all)", rows.len());
            }
            (title, Figure::Table(table))
        }
    })
}
