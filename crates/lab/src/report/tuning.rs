//! What tuning chose, and how its trials did.

use std::cmp::Reverse;

use fliplab_learn::model::Series;
use fliplab_learn::score::Metric;
use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use super::document::{Figure, Titled};
use super::draw::{CHOSEN, Chart, HeatMap, Style};
use super::numbers::share;
use super::table::{Cell, Table, Tone};
use super::views::{ExperimentView, assignments, plain, values};
use crate::config::TuningGoal;
use crate::experiment::{Entry, Results, Summary, Trial};

pub(super) const NOTE: &str = "Each choice was made on the training set alone. The model was then \
    fitted on all of that, and tested once. A choice's own score is the best of many, and flatters \
    it.";

/// A tuned parameter, and the values that were tried for it.
type Axis<'a> = (&'a String, IndexSet<&'a Value>);

/// A fit that was tuned.
struct TuningView<'a> {
    summary: &'a Summary,
    /// One for each seed.
    entries: Vec<&'a Entry>,
    goal: TuningGoal,
}

fn tunings<'a>(results: &'a Results, points: &[ExperimentView<'a>]) -> Vec<TuningView<'a>> {
    let mut all = Vec::new();
    for (experiment, summaries) in points {
        let goal = experiment.settings.tuning.unwrap_or_default().by;
        for summary in *summaries {
            let entries = results.seeds_of(summary).filter(|entry| entry.tuned.is_some());
            let entries = Vec::from_iter(entries);
            all.extend((!entries.is_empty()).then_some(TuningView { summary, entries, goal }));
        }
    }
    all
}

fn choice(entry: &Entry) -> Option<&Trial> {
    entry.trials.iter().find(|trial| Some(&trial.parameters) == entry.tuned.as_ref())
}

impl TuningView<'_> {
    fn measure(&self) -> &'static str {
        match (self.goal, self.summary.metric) {
            (TuningGoal::Play, _) => "score in play",
            (TuningGoal::LogLoss, _) => "held-out log loss",
            (TuningGoal::Score, Metric::R2) => "held-out R²",
            (TuningGoal::Score, Metric::Accuracy) => "held-out accuracy",
            (TuningGoal::Score, _) => "held-out error",
        }
    }

    /// The most common choice, and the score that it had in the first seed to make it.
    fn usual_choice(&self) -> Option<(String, f64)> {
        let times =
            |entry: &Entry| self.entries.iter().filter(|other| other.tuned == entry.tuned).count();
        let entry = self.entries.iter().min_by_key(|entry| Reverse(times(entry)))?;
        let Trial { parameters, score, .. } = choice(entry)?;

        let mut text = assignments(parameters);
        if self.entries.len() > 1 {
            text += &format!(" ({} of {} seeds)", times(entry), self.entries.len());
        }
        Some((text, (*score)?))
    }

    /// A curve if one numeric key was tuned. Otherwise a heat map of the two keys with the most
    /// values, with the best trial in each cell.
    fn figure(&self) -> Option<Figure> {
        let (trials, chosen) = (&self.entries[0].trials, choice(self.entries[0])?);
        let tried = || trials.iter().map(|trial| &trial.parameters);
        let keys = chosen.parameters.keys();
        let mut axes = Vec::from_iter(keys.map(|key| (key, values(tried(), key))));
        axes.sort_by_key(|(_, values)| Reverse(values.len()));
        axes.retain(|(_, values)| values.len() > 1);

        let (across, xs) = axes.first()?;
        let down = axes.get(1);
        if down.is_none()
            && xs.iter().all(|value| value.is_number())
            && let Some(curve) = self.curve(across, trials, chosen)
        {
            return Some(Figure::Chart(curve));
        }

        let place = |trial: &Trial| {
            let at = |(key, values): &Axis| values.get_index_of(&trial.parameters[*key]);
            Some((down.map_or(Some(0), at)?, at(&axes[0])?))
        };
        let is_loss = matches!(
            (self.goal, self.summary.metric),
            (TuningGoal::LogLoss, _) | (TuningGoal::Score, Metric::Mae)
        );
        let better = if is_loss { f64::min } else { f64::max };
        let mut cells = IndexMap::new();
        for (place, score) in trials.iter().filter_map(|trial| place(trial).zip(trial.score)) {
            cells.entry(place).and_modify(|best| *best = better(*best, score)).or_insert(score);
        }

        let axis = |(key, all): &Axis| ((*key).clone(), all.iter().copied().map(plain).collect());
        let cells = cells.into_iter().map(|(at, score)| (at, (score, share(score).into())));
        let others = if axes.len() > 2 { ", at the other keys' best" } else { "" };
        Some(Figure::HeatMap(HeatMap {
            across: axis(&axes[0]),
            down: down.map_or((String::new(), vec![String::new()]), axis),
            cells: cells.collect(),
            best: place(chosen),
            measure: format!("{}{others}", self.measure()),
        }))
    }

    fn curve(&self, key: &str, trials: &[Trial], chosen: &Trial) -> Option<Chart> {
        let point = |trial: &Trial| trial.parameters[key].as_f64().zip(trial.score);
        let mut points = Vec::from_iter(trials.iter().filter_map(point));
        points.sort_by(|a, b| a.0.total_cmp(&b.0));

        let best = point(chosen)?;
        let series = vec![Series::new("trials", points), Series::new(CHOSEN, [best])];
        let label = format!("{}: {}", plain(&chosen.parameters[key]), share(best.1));
        Some(Chart::new(key, self.measure(), series, Style::Lines)?.labelled(vec![(best, label)]))
    }
}

pub(super) fn choices(results: &Results) -> Table {
    let tunings = tunings(results, &Vec::from_iter(results.points()));
    let measures: IndexSet<&str> = tunings.iter().map(TuningView::measure).collect();
    let header = ["tuned in", "model", "chosen", "trials"];
    let mut table = Table::new(3, header.into_iter().chain(measures.iter().copied()));

    for tuning in &tunings {
        let Some((choice, score)) = tuning.usual_choice() else { continue };
        let names = [tuning.summary.title(), tuning.summary.model.clone().into(), choice.into()];
        let figure = |&name: &&str| if name == tuning.measure() { share(score) } else { "".into() };

        let trials = tuning.entries[0].trials.len().to_string();
        let figures = [trials].into_iter().chain(measures.iter().map(figure));
        table.row(names.into_iter().chain(figures.map(|text| Cell(text, Tone::Faint))));
    }
    table
}

/// The trials of each fit at these `points`, in its first seed.
pub(super) fn figures<'a>(results: &'a Results, points: &[ExperimentView<'a>]) -> Vec<Titled> {
    let figure = |tuning: &TuningView| {
        let seed = (tuning.summary.seeds > 1).then(|| format!(", seed {}", tuning.entries[0].seed));
        let title = results.title_of(tuning.summary) + &seed.unwrap_or_default();
        Some((format!("Tuning {title}"), tuning.figure()?))
    };
    tunings(results, points).iter().filter_map(figure).collect()
}
