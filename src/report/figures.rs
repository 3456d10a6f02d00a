//! How scores, intervals and ratings are written.

use super::table::Cell;
use crate::arena::Standing;
use crate::score::{Metric, Verdict};

/// A share of 1 without its leading zero: `.347`.
pub(crate) fn share(value: f64) -> String {
    decimals(value, 3)
}

pub(super) fn decimals(value: f64, places: usize) -> String {
    let digits = format!("{:.places$}", value.abs());
    let sign = if value < 0.0 && digits.contains(|c| ('1'..='9').contains(&c)) { "-" } else { "" };
    format!("{sign}{}", digits.strip_prefix('0').unwrap_or(&digits))
}

/// An R² is often tiny, so it gets a place more.
pub(super) fn score(value: Option<f64>, metric: Metric) -> String {
    value.map(|value| decimals(value, if metric == Metric::R2 { 4 } else { 3 })).unwrap_or_default()
}

pub(crate) fn range(low: Option<f64>, high: Option<f64>) -> String {
    low.zip(high)
        .map(|(low, high)| format!("{} to {}", share(low), share(high)))
        .unwrap_or_default()
}

/// A difference in rating, with its sign.
pub(crate) fn elo(difference: f64) -> String {
    format!("{:+}", difference.round() as i64)
}

/// The Elo of a match. A clean sweep has only a bound.
pub(crate) fn rating(standing: &Standing) -> String {
    match (standing.score, standing.elo_low, standing.elo_high) {
        (1.0, Some(low), _) => format!("at least {} Elo", elo(low)),
        (0.0, _, Some(high)) => format!("at most {} Elo", elo(high)),
        _ => format!("{} Elo", elo(standing.elo)),
    }
}

pub(super) fn verdict(verdict: Option<Verdict>) -> Cell {
    Cell(crate::disk::json(&verdict).as_str().unwrap_or_default().to_owned(), verdict.into())
}

pub(super) fn p_value(p: Option<f64>) -> String {
    p.map(|p| if p < 0.001 { "<.001".to_owned() } else { share(p) }).unwrap_or_default()
}
