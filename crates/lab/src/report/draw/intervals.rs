//! Scores with their intervals, one below the other.

use fliplab_learn::score::{Ceiling, Metric};
use maud::html;

use super::axis::Axis;
use super::picture::{Picture, WIDTH, clipped, rounded, width_of};
use crate::report::numbers::{ceiling_range, figure, rounded_elo};
use crate::report::table::Cell;

/// The height of a score's row, and of a line of the legend.
const ROW: f64 = 18.0;
const LINE: f64 = 14.0;

/// The width of the text at the right: a score and its margin of error.
const SCORE: f64 = 90.0;

pub(crate) struct Bar {
    pub(crate) name: Cell,
    pub(crate) score: f64,
    pub(crate) low: f64,
    pub(crate) high: f64,
    pub(crate) published: Option<f64>,
}

pub(crate) struct IntervalPlot {
    /// `None` for ratings.
    metric: Option<Metric>,
    /// The name and the value of the line that the scores are drawn against.
    reference: (&'static str, f64),
    pub(crate) ceiling: Option<Ceiling>,
    pub(crate) rows: Vec<Bar>,
    /// How far the scale reaches below and above the reference.
    extent: (f64, f64),
}

impl IntervalPlot {
    pub(crate) fn new(metric: Metric, reference: (&'static str, f64)) -> Self {
        Self { metric: Some(metric), reference, ..Self::of_ratings() }
    }

    pub(crate) fn of_ratings() -> Self {
        let (reference, extent) = (("random", 0.0), (-1e-6, 1e-6));
        Self { metric: None, reference, ceiling: None, rows: Vec::new(), extent }
    }

    fn figure(&self, value: f64) -> String {
        self.metric.map_or_else(|| rounded_elo(value), |metric| figure(value, metric))
    }

    /// Gives the plots one scale, wide enough for all of their rows.
    pub(crate) fn share_scale(mut plots: Vec<&mut Self>) {
        let mut extent = (-1e-6_f64, 1e-6_f64);
        for Self { reference, ceiling, rows, .. } in plots.iter().map(|plot| &**plot) {
            let marks = |bar: &Bar| [bar.score, bar.low, bar.high].into_iter().chain(bar.published);
            let band = ceiling.iter().flat_map(|ceiling| [ceiling.low, ceiling.high]);
            for offset in rows.iter().flat_map(marks).chain(band).map(|mark| mark - reference.1) {
                extent = (extent.0.min(offset), extent.1.max(offset));
            }
        }
        plots.iter_mut().for_each(|plot| plot.extent = extent);
    }

    pub(crate) fn draw(&self) -> Picture {
        let Self { reference: (_, reference), extent: (low, high), .. } = *self;
        let names = Vec::from_iter(self.rows.iter().map(|bar| clipped(&bar.name.0, 18)));
        let left = 10.0 + names.iter().map(|name| width_of(name)).fold(0.0, f64::max);
        let axis = Axis::new(&[reference + low, reference + high], false);
        let x = |value: f64| axis.place(value, left, WIDTH - SCORE);
        // Where the ticks are close, every other one gets a number.
        let widest = axis.ticks.iter().map(|(_, text)| 4.0 + width_of(text)).fold(0.0, f64::max);
        let step = (widest * axis.ticks.len() as f64 / (WIDTH - SCORE - left)).ceil() as usize;

        let bottom = ROW * self.rows.len() as f64;
        let legend = self.legend();
        let legend_at = |line: usize| bottom + 32.0 + LINE * line as f64;

        let body = html! {
            @if let Some(Ceiling { low, high, .. }) = self.ceiling {
                rect.ceiling x=(x(low)) width=(rounded(x(high) - x(low)).max(1.0))
                    height=(bottom) {}
            }
            g.faint {
                @for (nth, (tick, text)) in axis.ticks.iter().enumerate() {
                    line.grid x1=(x(*tick)) x2=(x(*tick)) y1="0" y2=(bottom + 3.0) {}
                    @if nth % step.max(1) == 0 {
                        text x=(x(*tick)) y=(bottom + 14.0) text-anchor="middle" { (text) }
                    }
                }
                line.reference x1=(x(reference)) x2=(x(reference)) y1="0" y2=(bottom) {}
                @for (nth, line) in legend.iter().enumerate() { text y=(legend_at(nth)) { (line) } }
            }
            @for (nth, bar) in self.rows.iter().enumerate() {
                @let y = ROW * (nth as f64 + 0.5);
                g class=[bar.name.1.class()] {
                    title { (self.figure(bar.low)) " to " (self.figure(bar.high)) }
                    text y=(y + 3.5) { (names[nth]) }
                    line.whisker x1=(x(bar.low)) x2=(x(bar.high)) y1=(y) y2=(y) {}
                    circle.dot cx=(x(bar.score)) cy=(y) r="3.5" {}
                    @if let Some(published) = bar.published {
                        path.cross d={ "M" (x(published)) " " (y) "m-4-4l8 8m0-8l-8 8" } {}
                    }
                    text x=(WIDTH) y=(y + 3.5) text-anchor="end" {
                        (self.figure(bar.score)) " ±" (self.figure((bar.high - bar.low) / 2.0))
                    }
                }
            }
        };
        Picture { width: WIDTH, height: legend_at(legend.len() - 1) + 4.0, body }
    }

    /// What the marks mean, in two lines.
    fn legend(&self) -> [String; 2] {
        let Self { metric, reference: (name, reference), .. } = *self;
        let band = self.ceiling.zip(metric).map(|(ceiling, metric)| ceiling_range(ceiling, metric));
        let band = band.map(|ends| format!(" Shaded: ceiling {ends}."));
        let has_published = self.rows.iter().any(|bar| bar.published.is_some());
        let crosses = if has_published { " ×: the published score." } else { "" };
        [
            format!("Dashed: {name} {}.{}", self.figure(reference), band.unwrap_or_default()),
            format!("Bars: 95% intervals.{crosses}"),
        ]
    }
}
