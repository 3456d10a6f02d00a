//! The plots that compare models.

use std::collections::HashSet;

use fliplab_core::arena::{Rating, Standing};
use fliplab_learn::model::{BASELINE, Series};
use fliplab_learn::score::{Metric, Verdict};
use indexmap::IndexMap;

use super::document::{Figure, Titled};
use super::draw::{Bar, Chart, IntervalPlot, Style};
use super::numbers::{metric_name, title};
use super::ranking::ranked;
use super::table::Cell;
use super::views::{ExperimentView, opponents};
use crate::experiment::{Results, Summary};

/// The most dots that get a label. The tooltips of the rest name only the model.
const MAX_NAMED: usize = 100;

/// A panel of test scores for each of the `points` that has this `metric`.
pub(super) fn scores(points: &[ExperimentView], metric: Metric) -> Vec<Titled> {
    let row = |fit: &Summary| {
        Some(Bar {
            name: Cell(fit.model.clone(), fit.tone()),
            score: fit.test?,
            low: fit.test_low?,
            high: fit.test_high?,
            published: fit.published.and_then(|theirs| theirs.test),
        })
    };
    let panel = |&(info, fits): &ExperimentView| {
        let baseline = fits[0].test.filter(|_| fits[0].metric == metric)?;
        let mut panel = IntervalPlot::new(metric, ("baseline", baseline));
        panel.rows.extend(fits.iter().filter_map(row));
        panel.ceiling = info.ceiling;
        Some((format!("Test {} in {}", metric_name(metric), fits[0].title().0), panel))
    };
    on_one_scale(points.iter().filter_map(panel).collect())
}

/// A panel for each opponent at each of the `points` where a model, not seen before, surely wins or
/// loses a match.
pub(super) fn strength(results: &Results, points: &[ExperimentView]) -> Vec<Titled> {
    let mut seen = HashSet::new();
    let shown = points.iter().filter(|&&(_, fits)| {
        let new = Vec::from_iter(fits[1..].iter().filter(|fit| seen.insert(results.identity(fit))));
        new.into_iter().any(|fit| results.has_significant_match(fit))
    });

    let mut panels = IndexMap::new();
    for fit in shown.flat_map(|point| point.1) {
        for play in &fit.play {
            let title = format!("Score against {} in {}", play.opponent, fit.title().0);
            let panel =
                panels.entry(title).or_insert(IntervalPlot::new(Metric::Accuracy, ("even", 0.5)));

            let Standing { score, low, high, .. } = play.standing;
            let verdict = match (low > 0.5, high < 0.5) {
                (true, _) => Verdict::Above,
                (_, true) => Verdict::Below,
                _ => Verdict::Chance,
            };
            let name = Cell(fit.model.clone(), Some(verdict).into());
            panel.rows.push(Bar { name, score, low, high, published: None });
        }
    }
    on_one_scale(panels)
}

/// A panel of ratings for each of the `points` that has them. One that is only a bound has no bar.
pub(super) fn ratings(points: &[ExperimentView]) -> Vec<Titled> {
    let row = |fit: &Summary| {
        let &Rating { rating, low, high, .. } = fit.rating.as_ref()?;
        let name = fit.model.clone().into();
        Some(Bar { name, score: rating, low: low?, high: high?, published: None })
    };
    let panel = |(_, fits): &ExperimentView| {
        let mut panel = IntervalPlot::of_ratings();
        panel.rows.extend(fits.iter().filter_map(row));
        (format!("Elo in {}", fits[0].title().0), panel)
    };
    on_one_scale(points.iter().map(panel).collect())
}

/// Drops the panels of fewer than three rows or bands, which show no more than the numbers do.
fn on_one_scale(mut panels: IndexMap<String, IntervalPlot>) -> Vec<Titled> {
    panels.retain(|_, panel| panel.rows.len() + usize::from(panel.ceiling.is_some()) > 2);
    IntervalPlot::share_scale(panels.values_mut().collect());
    panels.into_iter().map(|(title, panel)| (title, Figure::Intervals(panel))).collect()
}

/// A dot for each fit of one metric. The best are labelled first.
pub(super) struct Scatter<'a> {
    pub(super) results: &'a Results,
    pub(super) points: &'a [ExperimentView<'a>],
    pub(super) metric: Metric,
}

impl Scatter<'_> {
    fn plot(
        &self,
        [x, y]: [&str; 2],
        style: Style,
        place: impl Fn(&Summary) -> Option<(f64, f64)>,
    ) -> Option<Figure> {
        let Self { results, points, metric } = *self;
        let fits = || points.iter().flat_map(|point| point.1);
        let place = |fit: &Summary| place(fit).filter(|_| fit.metric == metric);

        let mut models = IndexMap::<&str, Vec<_>>::new();
        for (fit, at) in fits().filter_map(|fit| Some((fit, place(fit)?))) {
            let name: &str = if fit.leaks.is_empty() { &fit.model } else { "leak" };
            models.entry(name).or_default().push(at);
        }
        let series = models.into_iter().map(|(model, points)| Series::new(model, points)).collect();
        let chart = Chart::new(x, y, series, style)?;

        let ranking = ranked(results).into_iter().map(|ranked| ranked.fit);
        let drawn = ranking.filter(|fit| points.iter().any(|point| point.0.name == fit.experiment));
        let in_order = drawn.chain(fits().filter(|fit| fit.model == BASELINE));
        let label = |fit: &Summary| Some((place(fit)?, results.label_of(fit)));
        let labels = in_order.filter_map(label).take(MAX_NAMED).collect();
        Some(Figure::Chart(chart.labelled(labels)))
    }

    /// The test score against the score in play with each opponent, if any test score is more than
    /// luck, and against the training score, if any model overfits.
    pub(super) fn against_test(&self) -> Vec<Titled> {
        let name = metric_name(self.metric);
        let [train, test] = ["train", "test"].map(|role| format!("{role} {name}"));

        let strength = |opponent: &str| {
            let place = |fit: &Summary| Some((fit.test?, fit.against(opponent)?.score));
            let plot = self.plot([&test, "score in play"], Style::Dots, place)?;
            Some((format!("{} against strength, playing {opponent}", title(self.metric)), plot))
        };
        let overfit = self.plot([&train, &test], Style::Diagonal, |fit| fit.train.zip(fit.test));
        let overfit = overfit.filter(|_| self.results.learned().any(|fit| fit.overfits));
        let overfit = overfit.map(|plot| (format!("Train against test {name}"), plot));

        let has_winner = !self.results.winners.is_empty();
        let opponents = opponents(&self.results.summary).into_iter().filter(|_| has_winner);
        opponents.filter_map(strength).chain(overfit).collect()
    }
}
