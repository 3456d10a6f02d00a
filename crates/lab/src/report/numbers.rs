//! How scores, intervals and ratings are written.

use fliplab_core::arena::Standing;
use fliplab_core::text::{amount, signed_digits};
use fliplab_learn::score::{Ceiling, Metric, Verdict};

use super::table::Cell;

/// A share of 1 without its leading zero: `.347`.
pub fn share(value: f64) -> String {
    decimals(value, 3)
}

pub(super) fn decimals(value: f64, places: usize) -> String {
    let (sign, digits) = signed_digits(value, places);
    format!("{sign}{}", digits.strip_prefix('0').unwrap_or(&digits))
}

/// A value with its sign.
pub fn signed(value: f64, places: usize) -> String {
    let (sign, digits) = signed_digits(value, places);
    let is_zero = !digits.contains(|digit| ('1'..='9').contains(&digit));
    // A bare 0 on a board would look like a disc.
    let sign = match sign {
        _ if is_zero => "±",
        "" => "+",
        minus => minus,
    };
    format!("{sign}{digits}")
}

/// A score, or a difference of scores. An R² is often tiny, so it gets a place more.
pub fn figure(value: f64, metric: Metric) -> String {
    match metric {
        Metric::Accuracy => share(value),
        Metric::R2 => decimals(value, 4),
        _ => amount(value),
    }
}

/// A difference of scores, with its sign.
pub(super) fn signed_figure(difference: f64, metric: Metric) -> String {
    format!("{}{}", if difference > 0.0 { "+" } else { "" }, figure(difference, metric))
}

pub(super) fn score(value: Option<f64>, metric: Metric) -> String {
    value.map(|value| figure(value, metric)).unwrap_or_default()
}

/// An interval of shares.
pub fn range(low: Option<f64>, high: Option<f64>) -> String {
    interval(low, high, Metric::Accuracy)
}

pub fn interval(low: Option<f64>, high: Option<f64>, metric: Metric) -> String {
    let both = |(low, high)| format!("{} to {}", figure(low, metric), figure(high, metric));
    low.zip(high).map(both).unwrap_or_default()
}

/// A ceiling's two ends in short form, such as `.358–.368`.
pub(super) fn ceiling_range(ceiling: Ceiling, metric: Metric) -> String {
    format!("{}–{}", figure(ceiling.low, metric), figure(ceiling.high, metric))
}

pub(super) fn metric_name(metric: Metric) -> &'static str {
    match metric {
        Metric::Accuracy => "accuracy",
        Metric::R2 => "R²",
        _ => "error",
    }
}

/// The metric's name, capitalised.
pub(super) fn title(metric: Metric) -> String {
    let (first, rest) = metric_name(metric).split_at(1);
    first.to_uppercase() + rest
}

pub(super) fn rounded_elo(rating: f64) -> String {
    (rating.round() as i64).to_string()
}

/// A difference in rating, with its sign.
pub fn elo(difference: f64) -> String {
    format!("{:+}", difference.round() as i64)
}

/// The Elo of a match. A clean sweep has only a bound.
pub fn rating(standing: &Standing) -> String {
    match (standing.score, standing.elo_low, standing.elo_high) {
        (1.0, Some(low), _) => format!("at least {} Elo", elo(low)),
        (0.0, _, Some(high)) => format!("at most {} Elo", elo(high)),
        _ => format!("{} Elo", elo(standing.elo)),
    }
}

/// The verdict as a word. An error that is `Above` the baseline is lower, so it reads "better".
pub(super) fn verdict(verdict: Option<Verdict>, metric: Metric) -> Cell {
    let word = match (verdict, metric) {
        (None, _) => "",
        (Some(Verdict::Above), Metric::Mae) => "better",
        (Some(Verdict::Below), Metric::Mae) => "worse",
        (Some(Verdict::Above), _) => "above",
        (Some(Verdict::Below), _) => "below",
        (Some(_), _) => "chance",
    };
    Cell(word.to_owned(), verdict.into())
}

pub(super) fn p_value(p: Option<f64>) -> String {
    p.map(|p| if p < 0.001 { "<.001".to_owned() } else { share(p) }).unwrap_or_default()
}
