//! Places a chart's labels beside their points, clear of all else.

use maud::{Markup, html};

use super::picture::{WIDTH, rounded, width_of};

/// The height of a line of text.
pub(super) const LINE: f64 = 15.0;

pub(super) type Point = (f64, f64);

/// The left, top, right and bottom of a dot or a label.
struct Area([f64; 4]);

impl Area {
    fn dot((x, y): Point) -> Self {
        Self([x - 3.0, y - 3.0, x + 3.0, y + 3.0])
    }

    fn overlaps(&self, Self(other): &Self) -> bool {
        let [left, top, right, bottom] = self.0;
        left < other[2] && other[0] < right && top < other[3] && other[1] < bottom
    }

    /// A line crosses the area if its bounds overlap it, and there are corners on both its sides.
    fn is_crossed_by(&self, ((x1, y1), (x2, y2)): (Point, Point)) -> bool {
        let [left, top, right, bottom] = self.0;
        let corners = [(left, top), (right, top), (left, bottom), (right, bottom)];
        let sides = corners.map(|(x, y)| (x2 - x1) * (y - y1) > (y2 - y1) * (x - x1));
        self.overlaps(&Self([x1.min(x2), y1.min(y2), x1.max(x2), y1.max(y2)]))
            && sides.contains(&true)
            && sides.contains(&false)
    }
}

/// What a label must not cover.
pub(super) struct Obstacles {
    /// Where the two axes lie.
    left: f64,
    bottom: f64,
    areas: Vec<Area>,
    lines: Vec<(Point, Point)>,
}

impl Obstacles {
    pub(super) fn new(left: f64, bottom: f64) -> Self {
        Self { left, bottom, areas: Vec::new(), lines: Vec::new() }
    }

    pub(super) fn add_dot(&mut self, at: Point) {
        self.areas.push(Area::dot(at));
    }

    pub(super) fn add_line(&mut self, from: Point, to: Point) {
        self.lines.push((from, to));
    }

    /// The number of dots that touch a dot at this place.
    pub(super) fn dots_at(&self, at: Point) -> usize {
        self.areas.iter().filter(|other| other.overlaps(&Area::dot(at))).count()
    }

    fn is_free(&self, area: &Area) -> bool {
        let [left, top, right, bottom] = area.0;
        let is_inside = left > self.left && right < WIDTH && top > 0.0 && bottom < self.bottom;
        is_inside
            && !self.areas.iter().any(|other| other.overlaps(area))
            && !self.lines.iter().any(|&line| area.is_crossed_by(line))
    }

    /// A label in the first free spot around a point, if there is one. Later labels avoid it.
    pub(super) fn place(&mut self, text: &str, (x, y): Point) -> Option<Markup> {
        let width = width_of(text);
        let anchors = [("start", x + 7.0, 0.0), ("end", x - 7.0, 1.0), ("middle", x, 0.5)];
        for top in [y - LINE / 2.0, y - LINE - 4.0, y + 4.0] {
            for (anchor, at, share) in anchors {
                let left = at - share * width;
                let area = Area([left, top, left + width, top + LINE]);
                if self.is_free(&area) {
                    self.areas.push(area);
                    let (x, y) = (rounded(at), rounded(top + 11.0));
                    return Some(html! { text x=(x) y=(y) text-anchor=(anchor) { (text) } });
                }
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_leaves_the_curve_through_its_point_alone() {
        let placed = |line: Option<(Point, Point)>| {
            let mut obstacles = Obstacles::new(0.0, 200.0);
            line.into_iter().for_each(|(from, to)| obstacles.add_line(from, to));
            obstacles.place("peak", (100.0, 100.0)).unwrap().into_string()
        };
        assert!(placed(None).contains(r#"x="107" y="103.5""#), "beside its point");
        let level = ((0.0, 100.0), (300.0, 100.0));
        assert!(placed(Some(level)).contains(r#"x="107" y="92""#), "above the line");
        let falling = ((100.0, 100.0), (140.0, 120.0));
        assert!(placed(Some(falling)).contains(r#"x="93" y="103.5""#), "on the other side");
    }
}
