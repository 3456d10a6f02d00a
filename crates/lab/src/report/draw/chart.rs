//! Line and scatter charts.

use fliplab_learn::model::Series;
use fliplab_learn::score::Ceiling;
use indexmap::IndexSet;
use maud::{Markup, html};

use super::axis::Axis;
use super::labels::{LINE, Obstacles, Point};
use super::picture::{Picture, WIDTH, clipped, rounded, width_of};

/// The series of this name is drawn with larger dots.
pub(crate) const CHOSEN: &str = "chosen";

/// The plot's edges. Long ticks push the left one away from the axis's name.
const LEFT: f64 = 54.0;
const RIGHT: f64 = 322.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = 190.0;

/// Where the legend begins.
const LEGEND: f64 = 242.0;

/// The numbers of series colours and of dashes in the style sheet.
const COLOURS: usize = 10;
const DASHES: usize = 4;

/// A chart of fewer points shows no more than the numbers do.
const MIN_POINTS: usize = 3;

const MAX_CROWDED_LABELS: usize = 2;
const MAX_LABELS: usize = 12;

pub(crate) struct Chart {
    x: String,
    y: String,
    series: Vec<Series>,
    /// The model of each series, which is its name unless [`Self::of_models`] says otherwise.
    owners: Vec<String>,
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
        let owners = series.iter().map(|series| series.name.clone()).collect();
        let chart = Self { x: x.into(), y: y.into(), series, owners, style, labels, ceiling };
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
    pub(crate) fn with_ceiling(self, ceiling: Option<Ceiling>) -> Self {
        Self { ceiling, ..self }
    }

    /// Names the model of each series.
    pub(crate) fn of_models(self, owners: Vec<String>) -> Self {
        Self { owners, ..self }
    }

    /// The CSS classes of each series. Each of `models` has one colour in every chart, and any
    /// further series of it is dashed. Other series get the colours that no model has.
    fn classes(&self, models: &IndexSet<&str>) -> Vec<String> {
        let mut unused = models.len().max(1)..;
        let class = |(nth, owner): (usize, &String)| {
            let colour = match models.get_index_of(owner.as_str()) {
                None if owner == "leak" => return "leak".to_owned(),
                known => known.or_else(|| unused.next()).unwrap_or_default(),
            };
            // Grey is the baseline's alone.
            let colour = if colour == 0 { 0 } else { 1 + (colour - 1) % (COLOURS - 1) };
            match self.owners[..nth].iter().filter(|other| *other == owner).count() {
                0 => format!("c{colour}"),
                earlier => format!("c{colour} dash{}", 1 + (earlier - 1) % DASHES),
            }
        };
        self.owners.iter().enumerate().map(class).collect()
    }

    pub(crate) fn draw(&self, models: &IndexSet<&str>) -> Picture {
        let colours = self.classes(models);
        let frame = self.frame();
        let (legend, height) = self.legend(&colours);

        let body = html! {
            (self.axes(&frame))
            @if let Some(Ceiling { low, high, .. }) = self.ceiling {
                @let (left, top) = (frame.left, frame.y(high));
                rect.ceiling x=(left) y=(top) width=(RIGHT - left)
                    height=(rounded(frame.y(low) - top).max(1.0)) {}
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

    /// All that is drawn of the series, for labels to keep clear of.
    fn obstacles(&self, frame: &Frame) -> Obstacles {
        let mut obstacles = Obstacles::new(frame.left, BOTTOM);
        for series in &self.series {
            let places = Vec::from_iter(series.points.iter().map(|&point| frame.at(point)));
            places.iter().for_each(|&place| obstacles.add_dot(place));
            for (&(x, _), &(low, high)) in places.iter().zip(&series.intervals) {
                obstacles.add_line((x, frame.y(low)), (x, frame.y(high)));
            }
            if self.style == Style::Lines {
                places.windows(2).for_each(|ends| obstacles.add_line(ends[0], ends[1]));
            }
        }
        obstacles
    }

    /// A label in a cluster of points is ambiguous, so only the first few may go there.
    fn placed_labels(&self, frame: &Frame) -> Vec<Markup> {
        let (mut obstacles, mut placed) = (self.obstacles(frame), Vec::new());
        for (point, text) in &self.labels {
            let at = frame.at(*point);
            let limit = if obstacles.dots_at(at) > 1 { MAX_CROWDED_LABELS } else { MAX_LABELS };
            if placed.len() < limit {
                placed.extend(obstacles.place(&clipped(text, 28), at));
            }
        }
        placed
    }

    /// The legend, and the y of its lower edge.
    fn legend(&self, colours: &[String]) -> (Markup, f64) {
        let key = |colour: &String| match self.style {
            Style::Lines => html! { g class=(colour) { polyline points="0,0 20,0" {} } },
            _ => html! { g class=(colour) { circle.dot cx="5" r="3.5" {} } },
        };
        let names = self.series.iter().map(|series| clipped(&series.name, 44));
        let band = html! { rect.ceiling y="-4" width="20" height="8" {} };
        let entries = colours.iter().map(key).zip(names);
        let entries = entries.chain(self.ceiling.map(|_| (band, "ceiling".to_owned())));

        let key_width = if self.style == Style::Lines { 24.0 } else { 12.0 };
        let (mut x, mut y, mut legend) = (0.0, LEGEND, Vec::new());
        for (key, name) in entries {
            let width = key_width + width_of(&name);
            if x > 0.0 && x + width > WIDTH {
                (x, y) = (0.0, y + LINE);
            }
            legend.push(html! {
                g transform={ "translate(" (x) " " (y - 3.5) ")" } { (key) }
                text x=(x + key_width) y=(y) { (name) }
            });
            x += width + 8.0;
        }
        (html! { @for entry in legend { (entry) } }, y + 5.0)
    }
}
