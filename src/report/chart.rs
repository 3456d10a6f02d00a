//! Line and scatter charts, as inline SVG.

use maud::{Markup, html};

use super::document::{CHOSEN, Chart, Style};
use crate::error::shortened;

/// The plot's edges within a picture of 340 by 230.
const LEFT: f64 = 54.0;
const RIGHT: f64 = 322.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = 190.0;

/// As many as the style sheet has.
const COLOURS: usize = 10;

struct Axis {
    low: f64,
    high: f64,
    logarithmic: bool,
    ticks: Vec<(f64, String)>,
}

impl Axis {
    fn new(values: &[f64], may_be_logarithmic: bool) -> Self {
        let (low, high) = (
            values.iter().copied().fold(f64::MAX, f64::min),
            values.iter().copied().fold(f64::MIN, f64::max),
        );

        if may_be_logarithmic && low > 0.0 && high / low >= 100.0 {
            let (low, high) = (low.log10().floor(), high.log10().ceil());
            let powers = (low as i32..=high as i32).step_by(((high - low) / 5.0).ceil() as usize);
            return Self {
                low,
                high,
                logarithmic: true,
                ticks: powers
                    .map(|power| 10f64.powi(power))
                    .map(|tick| (tick, label(tick, tick)))
                    .collect(),
            };
        }

        let margin = if high - low < 1e-9 * (1.0 + high.abs()) {
            0.05 * (1.0 + high.abs())
        } else {
            0.04 * (high - low)
        };

        let (low, high) = (low - margin, high + margin);
        let unit = 10f64.powf(((high - low) / 6.0).log10().floor());
        let step = [1.0, 2.0, 5.0]
            .map(|factor| factor * unit)
            .into_iter()
            .find(|step| (high - low) / step <= 6.0)
            .unwrap_or(10.0 * unit);

        let ticks = (0..7)
            .map(|n| ((low / step).ceil() + f64::from(n)) * step)
            .take_while(|&tick| tick <= high);
        Self {
            low,
            high,
            logarithmic: false,
            ticks: ticks.map(|tick| (tick, label(tick + 0.0, step))).collect(),
        }
    }

    fn place(&self, value: f64, from: f64, to: f64) -> f64 {
        let value = if self.logarithmic { value.log10() } else { value };
        ((from + (to - from) * (value - self.low) / (self.high - self.low)) * 10.0).round() / 10.0
    }
}

/// A tick with as many digits as its `step` calls for.
fn label(tick: f64, step: f64) -> String {
    let (unit, letter) = [(1e6, "M"), (1e3, "k")]
        .into_iter()
        .find(|(unit, _)| tick.abs() >= *unit && step >= unit / 10.0)
        .unwrap_or((1.0, ""));
    let places = (-(step / unit).log10() - 1e-9).ceil().max(0.0) as usize;
    Some(format!("{:.places$}{letter}", tick / unit))
        .filter(|text| text.len() <= 7)
        .unwrap_or_else(|| format!("{tick:.0e}"))
}

/// A series that is named after one of `models` has that model's colour in every chart.
pub(super) fn chart(chart: &Chart, title: &str, models: &[&str]) -> Markup {
    let (xs, mut ys): (Vec<f64>, Vec<f64>) =
        chart.series.iter().flat_map(|series| series.points.iter().copied()).unzip();
    ys.extend(
        chart
            .series
            .iter()
            .flat_map(|series| &series.intervals)
            .flat_map(|&(low, high)| [low, high]),
    );

    let few = chart.series.iter().all(|series| series.points.len() <= 16);
    let is_cloud =
        chart.style != Style::Lines && chart.series.iter().any(|own| own.points.len() > 100);
    let has_dots = few || chart.style != Style::Lines;
    let (across, up) = match chart.style {
        Style::Diagonal => {
            (Axis::new(&[&xs[..], &ys].concat(), false), Axis::new(&[&xs[..], &ys].concat(), false))
        }
        style => (Axis::new(&xs, few && style == Style::Lines), Axis::new(&ys, false)),
    };

    // Long ticks push the plot away from the axis's name.
    let longest = up.ticks.iter().map(|(_, text)| text.len()).max().unwrap_or(0);
    let left = LEFT.max(22.0 + 6.5 * longest as f64);
    let (x, y) = (|value| across.place(value, left, RIGHT), |value| up.place(value, BOTTOM, TOP));
    let colour = |index: usize, name: &str| match models.iter().position(|model| *model == name) {
        None if name == "leak" => "leak".to_owned(),
        found => format!("c{}", found.unwrap_or(index + 1) % COLOURS),
    };

    html! {
        svg viewBox="0 0 340 230" role="img" aria-label=(title) {
            @for (tick, text) in &up.ticks {
                line.grid x1=(left) x2=(RIGHT) y1=(y(*tick)) y2=(y(*tick)) {}
                text x=(left - 5.0) y=(y(*tick) + 3.5) text-anchor="end" { (text) }
            }
            @for (tick, text) in &across.ticks {
                line.grid x1=(x(*tick)) x2=(x(*tick)) y1=(TOP) y2=(BOTTOM) {}
                text x=(x(*tick)) y=(BOTTOM + 15.0) text-anchor="middle" { (text) }
            }
            text x=((left + RIGHT) / 2.0) y="223" text-anchor="middle" { (shortened(&chart.x, 40)) }
            text transform="translate(11 104) rotate(-90)" text-anchor="middle" {
                (shortened(&chart.y, 30))
            }
            @if chart.style == Style::Diagonal {
                line.diagonal x1=(left) y1=(BOTTOM) x2=(RIGHT) y2=(TOP) {}
            }
            @for (index, series) in chart.series.iter().enumerate() {
                g class=(colour(index, &series.name)) {
                    @for (&(at, _), &(low, high)) in series.points.iter().zip(&series.intervals) {
                        line.whisker x1=(x(at)) x2=(x(at)) y1=(y(low)) y2=(y(high)) {}
                    }
                    @if chart.style == Style::Lines {
                        polyline points={
                            @for point in &series.points { (x(point.0)) "," (y(point.1)) " " }
                        } {}
                    }
                    @for point in series.points.iter().filter(|_| is_cloud) {
                        circle.cloud cx=(x(point.0)) cy=(y(point.1)) r="1.8" {}
                    }
                    @for point in series.points.iter().filter(|_| has_dots && !is_cloud) {
                        circle cx=(x(point.0)) cy=(y(point.1)) r=(if series.name == CHOSEN { 6 } else { 3 }) {
                            title { (format!("{}: {:.4}, {:.4}", series.name, point.0, point.1)) }
                        }
                    }
                }
            }
        }
        ul.legend {
            @for (index, series) in chart.series.iter().enumerate() {
                li { i class=(colour(index, &series.name)) {} (series.name) }
            }
        }
    }
}
