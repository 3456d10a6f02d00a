//! A sweep as curves and heat maps. Each score is drawn over only the keys that change it.

use std::cmp::Reverse;
use std::collections::HashMap;

use fliplab_learn::model::{BASELINE, Series};
use fliplab_learn::score::{Ceiling, Metric};
use indexmap::{IndexMap, IndexSet};
use serde_json::{Map, Value};

use super::document::{Figure, Titled};
use super::draw::{Chart, HeatMap, Style};
use super::names::short_key;
use super::numbers::{metric_name, share};
use super::ranking::differ_significantly;
use super::table::{Cell, Tone};
use super::views::{ExperimentView, best, marked, plain, quoted, values};
use crate::config::CURVE_KEY;
use crate::experiment::{Results, Strength, Summary};

/// The points of one variant.
pub(super) struct Sweep<'a> {
    /// The variant's name, if the run has several.
    variant: Option<&'a str>,
    scores: Vec<SweepScore<'a>>,
    /// The ceiling of the last point, if all points have much the same.
    ceiling: Option<Ceiling>,
}

/// One kind of score of one model, at every point.
struct SweepScore<'a> {
    model: &'a str,
    /// Such as "test accuracy".
    measure: String,
    marks: Vec<Mark<'a>>,
    /// The keys that change the score, with their values. The two with most effect come first.
    axes: Vec<(&'a str, IndexSet<&'a Value>)>,
}

struct Mark<'a> {
    point: &'a Map<String, Value>,
    value: f64,
    interval: (f64, f64),
    /// The gain over the baseline, or the score in play. A leak ranks lowest.
    quality: f64,
    cell: Cell,
    /// Whether it is a test score that does not surely beat the baseline.
    may_be_luck: bool,
}

/// A fit's test score and its matches, each with its measure.
fn marks<'a>(
    &(point, fits): &ExperimentView<'a>,
    fit: &Summary,
    wins: bool,
) -> Vec<(String, Mark<'a>)> {
    let mark = |value: f64, quality: f64, interval: Option<(f64, f64)>, Cell(text, tone)| Mark {
        point: &point.sweep,
        value,
        interval: interval.unwrap_or((value, value)),
        quality: if tone == Tone::Leak { f64::NEG_INFINITY } else { quality },
        cell: Cell(marked(&text, &fit.leaks), tone),
        may_be_luck: false,
    };

    let test = fit.test.zip(fit.gain_over(fits[0].test)).map(|(test, gain)| {
        let name = format!("test {}", metric_name(fit.metric));
        let mark = mark(test, gain, fit.test_low.zip(fit.test_high), fit.marked_test());
        (name, Mark { may_be_luck: !wins, ..mark })
    });
    let matches = fit.play.iter().map(|Strength { opponent, standing, .. }| {
        let (score, interval) = (standing.score, Some((standing.low, standing.high)));
        (format!("score against {opponent}"), mark(score, score, interval, share(score).into()))
    });
    test.into_iter().chain(matches).collect()
}

/// The best of `marks`, unless they may all be equal.
fn sure_best<'a, 'b>(marks: impl Iterator<Item = &'a Mark<'b>>) -> Option<&'a Mark<'b>> {
    let marks = Vec::from_iter(marks.filter(|mark| mark.quality.is_finite()));
    let top = best(marks.iter().copied(), |mark| mark.quality)?;
    let differs = |other: &&Mark| {
        differ_significantly((top.value, top.interval), (other.value, other.interval))
    };
    (!top.may_be_luck && marks.iter().any(differs)).then_some(top)
}

/// The most that a `key` changes these marks while the other keys stay as they are.
fn effect(key: &str, marks: &[Mark]) -> f64 {
    let mut ranges = HashMap::new();
    for Mark { point, value, .. } in marks {
        let others = Vec::from_iter(point.iter().filter(|(other, _)| *other != key));
        let (low, high) = ranges.entry(others).or_insert((*value, *value));
        (*low, *high) = (value.min(*low), value.max(*high));
    }
    ranges.into_values().map(|(low, high)| high - low).fold(0.0, f64::max)
}

impl<'a> SweepScore<'a> {
    fn new(
        model: &'a str,
        measure: String,
        marks: Vec<Mark<'a>>,
        points: &[ExperimentView<'a>],
    ) -> Self {
        let mut axes = Vec::new();
        for key in marks[0].point.keys() {
            let all = values(points.iter().map(|(point, _)| &point.sweep), key);
            let is_partial = values(marks.iter().map(|mark| mark.point), key).len() < all.len();
            let effect = effect(key, &marks);
            if is_partial || effect > 0.0 {
                axes.push((effect, (key.as_str(), all)));
            }
        }
        axes.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut axes = Vec::from_iter(axes.into_iter().map(|(_, axis)| axis));

        // Of the two that are drawn, the longer goes down the page.
        let drawn = axes.len().min(2);
        axes[..drawn].sort_by_key(|(_, values)| Reverse(values.len()));
        Self { model, measure, marks, axes }
    }

    /// Where a mark lies along one of the axes.
    fn place(&self, mark: &Mark, axis: usize) -> Option<usize> {
        let (key, values) = self.axes.get(axis)?;
        values.get_index_of(mark.point.get(*key)?)
    }

    fn labels(&self, axis: usize) -> Vec<String> {
        self.axes[axis].1.iter().copied().map(plain).collect()
    }

    /// The curve over `key`, if all of its values are numbers.
    fn series(&self, key: &str) -> Option<Series> {
        let x = |mark: &Mark| mark.point.get(key)?.as_f64();
        let placed = self.marks.iter().map(|mark| Some((x(mark)?, mark.value, mark.interval)));
        let mut placed: Vec<_> = placed.collect::<Option<_>>()?;
        placed.sort_by(|a, b| a.0.total_cmp(&b.0));
        placed.dedup();

        let is_flat = self.axes.is_empty();
        Some(Series {
            intervals: placed.iter().filter(|_| !is_flat).map(|&(.., ends)| ends).collect(),
            ..Series::new(self.model, placed.iter().map(|&(x, y, _)| (x, y)))
        })
    }
}

impl<'a> Sweep<'a> {
    pub(super) fn all(results: &'a Results) -> Vec<Self> {
        let variants = results.by_variant();
        let swept = variants.iter().filter(|points| points.len() > 1);
        swept.map(|points| Self::new(results, points, variants.len() > 1)).collect()
    }

    fn new(results: &Results, points: &[ExperimentView<'a>], is_named: bool) -> Self {
        let mut all = IndexMap::<_, Vec<Mark>>::new();
        for point in points {
            for fit in point.1 {
                for (measure, mark) in marks(point, fit, results.wins(fit)) {
                    all.entry((fit.model.as_str(), measure)).or_default().push(mark);
                }
            }
        }

        let score = |((model, measure), marks)| SweepScore::new(model, measure, marks, points);
        let variant = points[0].0.variant.as_deref().filter(|_| is_named);
        let overlaps_all = |ceiling: &Ceiling| {
            let overlaps = |other: Ceiling| other.low <= ceiling.high && ceiling.low <= other.high;
            points.iter().all(|(point, _)| point.ceiling.is_some_and(overlaps))
        };
        let ceiling = points[points.len() - 1].0.ceiling.filter(overlaps_all);
        Self { variant, scores: all.into_iter().map(score).collect(), ceiling }
    }

    /// The scores that no key changes, in a sentence.
    pub(super) fn constants(&self) -> Option<String> {
        let mut models = IndexMap::<&str, Vec<String>>::new();
        let unchanged = self.scores.iter().filter(|score| score.axes.is_empty());
        for SweepScore { model, measure, marks, .. } in unchanged {
            models.entry(model).or_default().push(format!("{measure} {}", marks[0].cell.0));
        }
        let each =
            models.iter().map(|(model, all)| format!("{}, {}", quoted(model), all.join(", ")));
        let all = Some(Vec::from_iter(each).join("; ")).filter(|all| !all.is_empty())?;

        let of = self.variant.map(|name| format!(" of {}", quoted(name))).unwrap_or_default();
        Some(format!("The same at every point{of}: {all}."))
    }

    /// Groups the scores into figures: those over the same single key share one, and the rest get
    /// one each. Figures of only the baseline are kept if there are no others.
    fn groups(&self) -> Vec<(String, Vec<&SweepScore<'a>>)> {
        let mut groups = IndexMap::<String, Vec<&SweepScore>>::new();
        for score in &self.scores {
            let SweepScore { model, measure, axes, .. } = score;
            let title = match &axes[..] {
                [] => continue,
                [(key, _)] => format!("{measure} by {key}"),
                [_, _] => format!("{model}: {measure}"),
                _ => format!("{model}: {measure}, at the other keys' best"),
            };
            let variant = self.variant.map(|name| format!("{name}: ")).unwrap_or_default();
            groups.entry(variant + &title).or_default().push(score);
        }

        let is_learned =
            |scores: &Vec<&SweepScore>| scores.iter().any(|score| score.model != BASELINE);
        if groups.values().any(is_learned) {
            groups.retain(|_, scores| is_learned(scores));
        }
        groups.into_iter().collect()
    }

    pub(super) fn maps(&self) -> Vec<(String, HeatMap)> {
        self.groups().into_iter().map(|(title, scores)| (title, heat_map(&scores))).collect()
    }

    pub(super) fn figures(&self) -> Vec<Titled> {
        let figure = |scores: &[&SweepScore]| {
            self.curves(scores).map_or_else(|| Figure::HeatMap(heat_map(scores)), Figure::Chart)
        };
        self.groups().into_iter().map(|(title, scores)| (title, figure(&scores))).collect()
    }

    /// Curves over one numeric key, beside any flat baseline. `None` for a leak, which curves hide.
    fn curves(&self, scores: &[&SweepScore]) -> Option<Chart> {
        let SweepScore { measure, axes, .. } = scores[0];
        let [(key, _)] = axes[..] else { return None };
        if scores.iter().flat_map(|score| &score.marks).any(|mark| mark.cell.1 == Tone::Leak) {
            return None;
        }

        let is_reference = |score: &&SweepScore| {
            score.model == BASELINE && score.axes.is_empty() && score.measure == *measure
        };
        let drawn = self.scores.iter().filter(is_reference).chain(scores.iter().copied());
        let series = drawn.map(|score| score.series(key)).collect::<Option<_>>()?;

        let peak = |score: &&SweepScore| {
            let top = sure_best(score.marks.iter())?;
            let x = top.point.get(key).filter(|_| score.model != BASELINE && key != CURVE_KEY)?;
            Some(((x.as_f64()?, top.value), format!("{}: {}", plain(x), top.cell.0)))
        };
        let labels = scores.iter().filter_map(peak).collect();
        let is_tested =
            scores[0].measure.starts_with("test") && !measure.ends_with(metric_name(Metric::R2));
        let chart = Chart::new(key, measure, series, Style::Lines)?.labelled(labels);
        Some(chart.with_ceiling(self.ceiling.filter(|_| is_tested)))
    }
}

/// Scores over one key get a column each. A score over more keys is drawn over the two with most
/// effect, with its best value in each cell.
fn heat_map(scores: &[&SweepScore]) -> HeatMap {
    let first = scores[0];
    let is_surface = first.axes.len() > 1;

    let mut marks = IndexMap::<(usize, usize), &Mark>::new();
    for (nth, score) in scores.iter().enumerate() {
        for mark in &score.marks {
            let column = if is_surface { first.place(mark, 1) } else { Some(nth) };
            let Some(place) = first.place(mark, 0).zip(column) else { continue };
            let best = marks.entry(place).or_insert(mark);
            if mark.quality > best.quality {
                *best = mark;
            }
        }
    }

    let axis =
        |nth: usize| (short_key(first.axes[nth].0, first.model).to_owned(), first.labels(nth));
    let models = (String::new(), scores.iter().map(|score| score.model.to_owned()).collect());
    let is_curve = first.axes.iter().any(|(key, _)| *key == CURVE_KEY);
    let top = sure_best(marks.values().copied()).filter(|_| !is_curve);
    let is_top = |(_, mark): &(_, &&Mark)| top.is_some_and(|top| std::ptr::eq(top, **mark));
    HeatMap {
        across: if is_surface { axis(1) } else { models },
        down: axis(0),
        best: marks.iter().find(is_top).map(|(place, _)| *place),
        cells: marks.iter().map(|(&at, mark)| (at, (mark.quality, mark.cell.clone()))).collect(),
        measure: first.measure.clone(),
    }
}
