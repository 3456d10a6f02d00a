//! Ratings on the ladder, as a table and as a curve.

use fliplab_core::arena::{LADDER_VERSION, RUNGS, Rating};
use fliplab_core::text::count;
use fliplab_learn::model::Series;
use indexmap::IndexSet;
use serde::Serialize;

use super::draw::{Chart, Style};
use super::numbers::rounded_elo;
use super::table::{Cell, Table, Tone};

/// The rung that is named beside every rating, to give the scale.
const LANDMARK: usize = 6;

/// Some players' ratings. It serialises to the same JSON as `fliplab rate --json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Ratings {
    /// In the order in which the players were given.
    pub ratings: Vec<Rating>,
}

/// A rating, or its bound if it is beyond the ladder's reach.
pub(super) fn rating_figure(rating: &Rating) -> String {
    match (rating.low, rating.high) {
        (Some(low), None) => format!("at least {}", rounded_elo(low)),
        (None, Some(high)) => format!("at most {}", rounded_elo(high)),
        _ => rounded_elo(rating.rating),
    }
}

/// Empty for a rating that is only a bound.
pub(super) fn rating_interval(rating: &Rating) -> String {
    let both = |(low, high)| format!("{} to {}", rounded_elo(low), rounded_elo(high));
    rating.low.zip(rating.high).map(both).unwrap_or_default()
}

/// A rating with its unit and its interval.
pub(super) fn rating_in_full(rating: &Rating) -> String {
    match rating_interval(rating) {
        none if none.is_empty() => format!("{} Elo", rating_figure(rating)),
        interval => format!("{} Elo ({interval})", rating_figure(rating)),
    }
}

/// A sentence that gives the scale of ratings.
pub(super) fn scale_note() -> String {
    let (landmark, rating) = RUNGS[LANDMARK];
    format!("On ladder {LADDER_VERSION}, random has 0 and {landmark} has {rating}.")
}

impl Ratings {
    /// What `fliplab rate` prints.
    pub fn to_text(&self) -> String {
        if let [only] = &self.ratings[..] {
            let (rating, games) = (rating_in_full(only), count(only.games));
            let (player, scale) = (&only.player, scale_note());
            return format!("{player} rates {rating}, from {games} games.\n{scale}\n");
        }

        let mut table = Table::new(1, ["player", "rating", "95% interval", "games"]).wrapped();
        for rating in &self.ratings {
            let faint =
                [rating_interval(rating), count(rating.games)].map(|it| Cell(it, Tone::Faint));
            let plain = [rating.player.clone(), rating_figure(rating)].map(Cell::from);
            table.row(plain.into_iter().chain(faint));
        }
        format!("{}\n{}\n", table.text(), scale_note())
    }

    /// The ratings as a curve in an SVG file, or `None` for fewer than three. The x axis has a
    /// player's `steps` of training if they are given, and otherwise its place in the list.
    #[doc(hidden)]
    pub fn to_svg(&self, steps: Option<&[f64]>) -> Option<String> {
        let places = Vec::from_iter((1..=self.ratings.len()).map(|place| place as f64));
        let chart = steps.and_then(|steps| self.curve("step", steps));
        let chart = chart.or_else(|| self.curve("player", &places))?;
        let title = format!("Rating on ladder {LADDER_VERSION}, where random has 0");
        Some(chart.draw(&IndexSet::new()).file(&title))
    }

    fn curve(&self, axis: &str, xs: &[f64]) -> Option<Chart> {
        let mut points = Vec::from_iter(xs.iter().copied().zip(&self.ratings));
        points.sort_by(|a, b| a.0.total_cmp(&b.0));

        let (mut series, mut labels) = (Series::new("rating", []), Vec::new());
        for (x, Rating { player, rating, low, high, .. }) in points {
            series.points.push((x, *rating));
            series.intervals.push((low.unwrap_or(*rating), high.unwrap_or(*rating)));
            labels.extend((*player != x.to_string()).then(|| ((x, *rating), player.clone())));
        }
        Some(Chart::new(axis, "Elo", vec![series], Style::Lines)?.labelled(labels))
    }
}
