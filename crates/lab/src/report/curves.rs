//! Charts of one fit or a few: over the course of learning, and over the course of a game.

use fliplab_core::text::plural;
use fliplab_learn::model::{BASELINE, Plot, Series};
use fliplab_learn::score::Metric;
use indexmap::IndexSet;

use super::document::{Figure, Titled};
use super::draw::{Chart, Style};
use super::numbers::{metric_name, title};
use super::views::marked;
use crate::experiment::{Entry, Results, Summary};

/// The x axes that mark a learning curve of self-play.
const PLAY_AXES: [&str; 3] = ["generation", "round", "games"];

pub(super) fn curve(plot: &Plot) -> Option<Titled> {
    let Plot::Curve { title, x, y, series } = plot else { return None };
    Some((title.clone(), Figure::Chart(Chart::new(x, y, series.clone(), Style::Lines)?)))
}

/// One named curve as an SVG file; `None` if it has too few points.
pub fn curve_svg(
    title: &str,
    [x, y]: [&str; 2],
    name: &str,
    points: Vec<(f64, f64)>,
) -> Option<String> {
    let chart = Chart::new(x, y, vec![Series::new(name, points)], Style::Lines)?;
    Some(chart.draw(&IndexSet::new()).file(title))
}

/// The learning curves of a fit that learns by play, in its first seed.
pub(super) fn learning(results: &Results, fit: &Summary) -> Vec<Titled> {
    let is_of_play = |plot: &&Plot| match plot {
        Plot::Curve { x, .. } => PLAY_AXES.contains(&x.as_str()),
        _ => false,
    };
    let plots = results.seeds_of(fit).take(1).flat_map(|entry| &entry.plots);
    let named = |(title, figure)| (format!("{}: {title}", results.title_of(fit)), figure);
    plots.filter(is_of_play).filter_map(curve).map(named).collect()
}

/// The test score at each turn, in the first seed. Only `fits` with the first's metric are drawn.
pub(super) fn by_turn(results: &Results, fits: &[&Summary]) -> Option<Titled> {
    let Summary { metric, ref experiment, ref leaks, .. } = **fits.first()?;
    let is_one_experiment = fits.iter().all(|fit| fit.experiment == *experiment);

    let series = |fit: &&Summary| {
        let turns = &results.seeds_of(fit).next()?.by_turn;
        // A turn that few games reach would only add noise.
        let min_rows = turns.iter().map(|&(.., rows)| rows / 5).max()?.max(10);
        let common = turns.iter().filter(|&&(.., rows)| rows >= min_rows);

        let is_plain = is_one_experiment || fit.model == BASELINE;
        let name = if is_plain { fit.model.clone() } else { results.label_of(fit) };
        let points = common.map(|&(turn, score, _)| (turn as f64, score));
        Some((Series::new(&name, points), fit.model.clone()))
    };
    let (series, models) =
        fits.iter().filter(|fit| fit.metric == metric).filter_map(series).unzip();

    let y = match (metric, results.unit(experiment)) {
        (Metric::Mae, unit) if !unit.is_empty() => format!("test error, in{unit}"),
        _ => format!("test {}", metric_name(metric)),
    };
    let is_named = is_one_experiment && results.experiments.len() > 1;
    let place = if is_named { format!(" in {experiment}") } else { String::new() };
    let chart = Chart::new("turn", &y, series, Style::Lines)?.of_models(models);
    Some((marked(&format!("{} by turn{place}", title(metric)), leaks), Figure::Chart(chart)))
}

pub(super) fn predicted(entry: &Entry) -> Option<Titled> {
    let series = vec![Series::new(&entry.model, entry.predicted.iter().copied())];
    let chart = Chart::new("true", "predicted", series, Style::Diagonal)?;
    let title = format!("Predicted against true, on {}", plural(entry.predicted.len(), "test row"));
    Some((title, Figure::Chart(chart)))
}

/// How often each model's answers are right, against the probability that it gives them.
pub(super) fn reliability(entries: &[&Entry], experiment: Option<String>) -> Option<Titled> {
    let series = |entry: &&Entry| {
        let bins = entry.reliability.iter().map(|bin| (bin.probability, bin.accuracy));
        (bins.len() > 1).then(|| Series::new(&entry.model, bins))
    };
    let series = entries.iter().filter_map(series).collect();
    let chart = Chart::new("probability of the answer", "share right", series, Style::Diagonal)?;
    let place = experiment.map(|name| format!(" in {name}")).unwrap_or_default();
    Some((format!("Reliability of the probabilities{place}"), Figure::Chart(chart)))
}
