//! The test score by the values of a tag or an expression: tables, plots and the verdict in words.

use fliplab_core::text::{count, plural};
use fliplab_learn::model::BASELINE;
use fliplab_learn::score::{GroupScore, Metric, Verdict};
use serde_json::Value;

use super::document::{Figure, Titled};
use super::draw::{Bar, IntervalPlot};
use super::numbers::{figure, interval, metric_name, p_value, title};
use super::ranking::{featured, ranked};
use super::table::{Cell, Table, Tone};
use super::views::{best, plain, quoted};
use crate::experiment::{Entry, Results, Summary};

pub(super) const NOTE: &str = "Each group is tested against all the others together, game by \
    game, allowing for the number of groups. Where the baseline differs too, the decisions may \
    simply be easier. With several seeds these are the first one's.";

/// One entry of `breakdown`, for the best fit of an experiment.
pub(super) struct BreakdownView<'a> {
    results: &'a Results,
    fit: &'a Summary,
    entry: &'a Entry,
    /// Never empty.
    groups: &'a [GroupScore],
}

impl<'a> BreakdownView<'a> {
    /// Those of each variant, from the best variant. A run without a model has its baseline's.
    pub(super) fn all(results: &'a Results) -> Vec<Self> {
        let mut fits = Vec::from_iter(ranked(results).into_iter().map(|row| row.fit));
        fits.extend(results.summary.iter().filter(|fit| fit.model == BASELINE));
        let mut experiments = Vec::from_iter(featured(results).iter().map(|view| &view.0.name));

        let mut views = Vec::new();
        for fit in fits {
            let entry = results.seeds_of(fit).next().filter(|entry| !entry.breakdown.is_empty());
            let Some(entry) = entry.filter(|_| experiments.contains(&&fit.experiment)) else {
                continue;
            };
            experiments.retain(|&name| *name != fit.experiment);
            let of_each = entry.breakdown.chunk_by(|a, b| a.by == b.by);
            views.extend(of_each.map(|groups| Self { results, fit, entry, groups }));
        }
        views
    }

    /// Those of the best fit alone.
    pub(super) fn leading(results: &'a Results) -> Vec<Self> {
        let mut all = Self::all(results);
        let leader = all.first().map(|view| view.fit);
        all.retain(|view| leader.is_some_and(|fit| std::ptr::eq(fit, view.fit)));
        all
    }

    fn by(&self) -> &str {
        &self.groups[0].by
    }

    pub(super) fn title(&self) -> String {
        format!("{} by {}: {}", title(self.fit.metric), self.by(), self.results.title_of(self.fit))
    }

    /// A row for each group, with the scores of the experiment's other models at the right.
    pub(super) fn table(&self) -> Table {
        let Self { results, entry, groups, .. } = *self;
        let is_rival = |other: &&Entry| {
            (&other.experiment, other.seed) == (&entry.experiment, entry.seed)
                && other.model != entry.model
                && !other.breakdown.is_empty()
        };
        let rivals = Vec::from_iter(results.results.iter().filter(is_rival).take(4));

        let has_games =
            results.experiment(&entry.experiment).is_some_and(|info| info.games.is_some());
        let header = [
            self.by(),
            if has_games { "games" } else { "units" },
            &entry.model,
            "95% interval",
            "vs the rest",
        ];
        let others = rivals
            .iter()
            .map(|other| if other.model == BASELINE { "baseline" } else { &other.model });
        let mut table = Table::new(1, header.into_iter().chain(others));

        for group in groups {
            let of_rival = |other: &&Entry| {
                let same =
                    other.breakdown.iter().find(|it| it.by == group.by && it.value == group.value);
                Cell(same.map(|it| figure(it.test, other.metric)).unwrap_or_default(), Tone::Faint)
            };
            let cells = [
                name(group).into(),
                count(group.games).into(),
                Cell(figure(group.test, entry.metric), group.verdict.into()),
                Cell(interval(group.test_low, group.test_high, entry.metric), Tone::Faint),
                against_the_rest(group.verdict, entry.metric),
            ];
            table.row(cells.into_iter().chain(rivals.iter().map(of_rival)));
        }
        table
    }

    /// `None` if fewer than two groups have an interval.
    pub(super) fn plot(&self) -> Option<Titled> {
        let bar = |group: &GroupScore| {
            let name = Cell(name(group), group.verdict.into());
            let (low, high) = group.test_low.zip(group.test_high)?;
            Some(Bar { name, score: group.test, low, high, published: None })
        };
        let mut plot = IntervalPlot::new(self.entry.metric, ("all", self.entry.test?));
        plot.rows.extend(self.groups.iter().filter_map(bar));
        IntervalPlot::share_scale(vec![&mut plot]);
        (plot.rows.len() > 1).then(|| (self.title(), Figure::Intervals(plot)))
    }

    /// Whether the groups differ.
    pub(super) fn sentence(&self) -> String {
        let Self { results, fit, groups, .. } = *self;
        let (by, metric) = (quoted(self.by()), fit.metric);
        let subject = format!("The {} of {}", metric_name(metric), results.name_of(fit));
        let Some(p) = groups.iter().filter_map(|group| group.p_value).reduce(f64::min) else {
            return format!("All test rows have the same {by}, so there is nothing to compare.");
        };
        let p = match p_value(Some(p)) {
            below if below.starts_with('<') => format!("p < {}", &below[1..]),
            exact => format!("p = {exact}"),
        };

        let extreme = |wanted: Verdict, sign: f64| {
            let differing = groups.iter().filter(|group| group.verdict == Some(wanted));
            let group = best(differing, |group| sign * metric.sign() * group.test)?;
            Some(format!("{} for {}", figure(group.test, metric), quoted(&name(group))))
        };
        let (better, worse) =
            if metric == Metric::Mae { ("lower", "higher") } else { ("higher", "lower") };
        let detail = match (extreme(Verdict::Below, -1.0), extreme(Verdict::Above, 1.0)) {
            (Some(worst), Some(best)) => format!("it goes from {worst} to {best}"),
            (Some(worst), None) => format!("it is {worse} than the rest at {worst}"),
            (None, Some(best)) => format!("it is {better} than the rest at {best}"),
            (None, None) => {
                let groups = plural(groups.len(), "group");
                return format!(
                    "{subject} shows no clear difference among the {groups} of {by} ({p})."
                );
            }
        };
        format!("{subject} differs by {by} ({p}): {detail}.")
    }
}

fn name(group: &GroupScore) -> String {
    if group.value == Value::Null { "(unknown)".to_owned() } else { plain(&group.value) }
}

/// The usual words of a verdict would be read as a comparison with the baseline.
fn against_the_rest(verdict: Option<Verdict>, metric: Metric) -> Cell {
    let word = match verdict {
        None => "",
        Some(Verdict::Chance) => "similar",
        Some(sure) if (sure == Verdict::Above) == (metric.sign() > 0.0) => "higher",
        Some(_) => "lower",
    };
    Cell(word.into(), verdict.into())
}
