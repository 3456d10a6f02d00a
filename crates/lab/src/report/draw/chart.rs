//! Line and scatter charts.

use fliplab_learn::model::Series;
use fliplab_learn::score::Ceiling;
use indexmap::IndexSet;
use maud::{Markup, html};

use super::axis::Axis;
use super::picture::{Picture, WIDTH, clipped, rounded, width_of};

/// The series of this name is drawn with larger dots.
pub(crate) const CHOSEN: &str = "chosen";

/// The plot's edges. Long ticks push the left one away from the axis's name.
const LEFT: f64 = 54.0;
const RIGHT: f64 = 322.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = 190.0;

/// Where the legend begins, and the height of a line of text.
const LEGEND: f64 = 242.0;
const LINE: f64 = 15.0;

/// The number of series colours in the style sheet.
const COLOURS: usize = 10;

/// A chart of fewer points shows no more than the numbers do.
const MIN_POINTS: usize = 3;

const MAX_CROWDED_LABELS: usize = 2;
const MAX_LABELS: usize = 12;

pub(crate) struct Chart {
    x: String,
    y: String,
    series: Vec<Series>,
    style: Style,
    labels: Vec<(Point, String)>,
    ceiling: Option<Ceiling>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Style {
    Lines,
    Dots,
    /// Dots, with the line on which x equals y.
    Diagonal,
}

type Point = (f64, f64);

/// Maps values to pixels.
struct Frame {
    x_axis: Axis,
    y_axis: Axis,
    left: f64,
}

impl Frame {
    fn x(&self, value: f64) -> f64 {
        self.x_axis.place(value, self.left, RIGHT)
    }

    fn y(&self, value: f64) -> f64 {
        self.y_axis.place(value, BOTTOM, TOP)
    }

    fn at(&self, (x, y): Point) -> Point {
        (self.x(x), self.y(y))
    }
}

/// The left, top, right and bottom of something that a label must not cover.
struct Area([f64; 4]);

impl Area {
    fn dot((x, y): Point) -> Self {
        Self([x - 3.0, y - 3.0, x + 3.0, y + 3.0])
    }

    fn overlaps(&self, Self(other): &Self) -> bool {
        let [left, top, right, bottom] = self.0;
        left < other[2] && other[0] < right && top < other[3] && other[1] < bottom
    }
}

impl Chart {
    /// `None` if there are too few distinct points, or if no axis could keep them apart.
    pub(crate) fn new(x: &str, y: &str, series: Vec<Series>, style: Style) -> Option<Self> {
        let distinct = |series: &[Series]| {
            let points = series.iter().flat_map(|series| &series.points);
            IndexSet::<_>::from_iter(points.map(|(x, y)| (x.to_bits(), y.to_bits()))).len()
        };
        let points = match style {
            Style::Lines => series.chunks(1).map(distinct).max()?,
            _ => distinct(&series),
        };

        let (labels, ceiling) = Default::default();
        let chart = Self { x: x.into(), y: y.into(), series, style, labels, ceiling };
        (points >= MIN_POINTS && !chart.needs_log_of_zero()).then_some(chart)
    }

    /// Whether a sparse curve needs a logarithmic x axis, but has a point at 0.
    fn needs_log_of_zero(&self) -> bool {
        let xs = || self.points().map(|(x, _)| x);
        let smallest = xs().filter(|&x| x > 0.0).fold(f64::MAX, f64::min);
        let is_wide = xs().fold(0.0, f64::max) >= 100.0 * smallest;
        self.style == Style::Lines && self.is_sparse() && xs().any(|x| x == 0.0) && is_wide
    }

    /// All labels become tooltips. The first few are also written beside their points, if they fit.
    pub(crate) fn labelled(self, labels: Vec<(Point, String)>) -> Self {
        Self { labels, ..self }
    }

    /// Draws any `ceiling` as a band across the chart.
    pub(crate) fn below(self, ceiling: Option<Ceiling>) -> Self {
        Self { ceiling, ..self }
    }

    /// A series that is named after one of `models` has that model's colour in every chart.
    pub(crate) fn draw(&self, models: &IndexSet<&str>) -> Picture {
        let colour = |(nth, series): (usize, &Series)| match models.get_index_of(&*series.name) {
            None if series.name == "leak" => "leak".to_owned(),
            found => format!("c{}", found.unwrap_or(nth + 1) % COLOURS),
        };
        let colours = Vec::from_iter(self.series.iter().enumerate().map(colour));
        let frame = self.frame();
        let (legend, height) = self.legend(&colours);

        let body = html! {
            (self.axes(&frame))
            @if let Some(Ceiling { low, high, .. }) = self.ceiling {
                @let (left, top) = (frame.left, frame.y(high));
                rect.ceiling x=(left) y=(top) width=(RIGHT - left)
                    height=(rounded(frame.y(low) - top).max(1.0)) {}
                text.faint x=(left + 4.0) y=(rounded(top + 11.0)) { "ceiling" }
            }
            @for (series, colour) in self.series.iter().zip(&colours) {
                g class=(colour) { (self.marks(series, &frame)) }
            }
            @for label in self.placed_labels(&frame) { (label) }
            (legend)
        };
        Picture { width: WIDTH, height, body }
    }

    fn points(&self) -> impl Iterator<Item = Point> {
        self.series.iter().flat_map(|series| series.points.iter().copied())
    }

    fn longest(&self) -> usize {
        self.series.iter().map(|series| series.points.len()).max().unwrap_or(0)
    }

    fn is_sparse(&self) -> bool {
        self.longest() <= 16
    }

    fn frame(&self) -> Frame {
        let (mut xs, mut ys): (Vec<f64>, Vec<f64>) = self.points().unzip();
        let intervals = self.series.iter().flat_map(|series| &series.intervals);
        ys.extend(intervals.flat_map(|&(low, high)| [low, high]));
        ys.extend(self.ceiling.iter().flat_map(|ceiling| [ceiling.low, ceiling.high]));
        if self.style == Style::Diagonal {
            xs.append(&mut ys);
            ys.clone_from(&xs);
        }

        let x_axis = Axis::new(&xs, self.style == Style::Lines && self.is_sparse());
        let y_axis = Axis::new(&ys, false);
        let left = y_axis.ticks.iter().map(|(_, text)| 22.0 + width_of(text)).fold(LEFT, f64::max);
        Frame { x_axis, y_axis, left }
    }

    fn axes(&self, frame: &Frame) -> Markup {
        let left = frame.left;
        html! {
            g.faint {
                @for (tick, text) in &frame.y_axis.ticks {
                    @let y = frame.y(*tick);
                    line.grid x1=(left) x2=(RIGHT) y1=(y) y2=(y) {}
                    text x=(left - 5.0) y=(rounded(y + 3.5)) text-anchor="end" { (text) }
                }
                @for (tick, text) in &frame.x_axis.ticks {
                    @let x = frame.x(*tick);
                    line.grid x1=(x) x2=(x) y1=(TOP) y2=(BOTTOM) {}
                    text x=(x) y=(BOTTOM + 16.0) text-anchor="middle" { (text) }
                }
                text x=((left + RIGHT) / 2.0) y="223" text-anchor="middle" {
                    (clipped(&self.x, 40))
                }
                text transform="translate(11 104) rotate(-90)" text-anchor="middle" {
                    (clipped(&self.y, 30))
                }
                @if self.style == Style::Diagonal {
                    line.reference x1=(left) y1=(BOTTOM) x2=(RIGHT) y2=(TOP) {}
                }
            }
        }
    }

    fn marks(&self, series: &Series, frame: &Frame) -> Markup {
        let is_line = self.style == Style::Lines;
        let places = || series.points.iter().map(|&point| frame.at(point));
        let radius = if series.name == CHOSEN { 6 } else { 3 };
        let tooltip = |point: &Point| {
            let label = self.labels.iter().find(|(at, _)| at == point && !is_line);
            let name = label.map_or(&series.name, |(_, text)| text);
            format!("{}: {:.4}, {:.4}", clipped(name, 200), point.0, point.1)
        };

        html! {
            @for ((x, _), &(low, high)) in places().zip(&series.intervals) {
                line.whisker x1=(x) x2=(x) y1=(frame.y(low)) y2=(frame.y(high)) {}
            }
            @if is_line {
                polyline points={ @for (x, y) in places() { (x) "," (y) " " } } {}
            }
            @if !is_line && self.longest() > 100 {
                @for (x, y) in places() { circle.cloud cx=(x) cy=(y) r="1.8" {} }
            } @else if !is_line || self.is_sparse() {
                @for ((x, y), point) in places().zip(&series.points) {
                    circle.dot cx=(x) cy=(y) r=(radius) { title { (tooltip(point)) } }
                }
            }
        }
    }

    /// A label in a cluster of points is ambiguous, so only the first few may go there.
    fn placed_labels(&self, frame: &Frame) -> Vec<Markup> {
        let mut taken = Vec::from_iter(self.points().map(|point| Area::dot(frame.at(point))));
        let mut placed = Vec::new();
        for (point, text) in &self.labels {
            let at = frame.at(*point);
            let overlaps = taken.iter().filter(|other| other.overlaps(&Area::dot(at))).count();
            let limit = if overlaps > 1 { MAX_CROWDED_LABELS } else { MAX_LABELS };
            if placed.len() < limit
                && let Some((area, label)) = place_label(&clipped(text, 28), at, frame.left, &taken)
            {
                taken.push(area);
                placed.push(label);
            }
        }
        placed
    }

    /// The legend, and the y of its lower edge.
    fn legend(&self, colours: &[String]) -> (Markup, f64) {
        let (mut x, mut y, mut entries) = (0.0, LEGEND, Vec::new());
        for series in &self.series {
            let name = clipped(&series.name, 44);
            let width = 12.0 + width_of(&name);
            if x > 0.0 && x + width > WIDTH {
                (x, y) = (0.0, y + LINE);
            }
            entries.push((x, y, name));
            x += width + 8.0;
        }

        let legend = html! {
            @for ((x, y, name), colour) in entries.iter().zip(colours) {
                g class=(colour) { circle.dot cx=(x + 5.0) cy=(y - 3.5) r="3.5" {} }
                text x=(x + 12.0) y=(y) { (name) }
            }
        };
        (legend, y + 5.0)
    }
}

/// Finds the first spot around a point that is right of the axis at `edge`, and covers nothing.
fn place_label(text: &str, (x, y): Point, edge: f64, taken: &[Area]) -> Option<(Area, Markup)> {
    let width = width_of(text);
    let anchors = [("start", x + 7.0, 0.0), ("end", x - 7.0, 1.0), ("middle", x, 0.5)];
    for top in [y - LINE / 2.0, y - LINE - 4.0, y + 4.0] {
        for (anchor, at, share) in anchors {
            let left = at - share * width;
            let area = Area([left, top, left + width, top + LINE]);

            let is_inside = left > edge && left + width < WIDTH && top > 0.0 && top + LINE < BOTTOM;
            if is_inside && !taken.iter().any(|other| other.overlaps(&area)) {
                let (x, y) = (rounded(at), rounded(top + 11.0));
                let label = html! { text x=(x) y=(y) text-anchor=(anchor) { (text) } };
                return Some((area, label));
            }
        }
    }
    None
}
