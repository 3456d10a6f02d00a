//! Elo ratings.

use super::estimate::{Estimate, mean};

/// The rating difference that a score implies.
pub fn elo(score: f64) -> f64 {
    400.0 * (score / (1.0 - score)).log10()
}

/// The score that a rating `difference` implies.
pub(crate) fn expected_score(difference: f64) -> f64 {
    1.0 / (1.0 + libm::exp10(-difference / 400.0))
}

/// Clamps a score so that its rating is finite: a clean sweep counts as if one game were drawn.
pub(crate) fn finite_score(score: f64, games: u64) -> f64 {
    let margin = 0.5 / games as f64;
    score.clamp(margin, 1.0 - margin)
}

/// Bradley–Terry ratings with mean 0, where `scores[a][b]` is a's score in `games` games against b.
pub fn bradley_terry(scores: &[Vec<f64>], games: u64) -> Vec<f64> {
    let mut strength = vec![1.0; scores.len()];
    for _ in 0..20_000 {
        for a in 0..scores.len() {
            let others = || (0..scores.len()).filter(move |&b| b != a);
            let won: f64 = others().map(|b| finite_score(scores[a][b], games)).sum();
            strength[a] = won / others().map(|b| 1.0 / (strength[a] + strength[b])).sum::<f64>();
        }
    }

    let ratings: Vec<f64> = strength.iter().map(|s: &f64| 400.0 * s.log10()).collect();
    ratings.iter().map(|rating| rating - mean(&ratings)).collect()
}

/// The low and the high ends of the 95% intervals of those `ratings`, by the delta method.
/// `errors[a][b]` is the standard error of a's score against b.
pub fn bradley_terry_intervals(ratings: &[f64], errors: &[Vec<f64>]) -> (Vec<f64>, Vec<f64>) {
    let count = ratings.len();
    let pairs = || (0..count).flat_map(|a| (0..a).map(move |b| (a, b)));

    // How each player's total score changes with each rating. A constant in every cell fixes the
    // mean rating, and cancels in the differences below.
    let mut slopes = vec![vec![1e-3; count]; count];
    for (a, b) in pairs() {
        let score = expected_score(ratings[a] - ratings[b]);
        let slope = score * (1.0 - score) * std::f64::consts::LN_10 / 400.0;
        for (one, other) in [(a, b), (b, a)] {
            slopes[one][one] += slope;
            slopes[one][other] -= slope;
        }
    }

    let error = |effects: Vec<f64>| {
        pairs().map(|(a, b)| ((effects[a] - effects[b]) * errors[a][b]).powi(2)).sum::<f64>().sqrt()
    };
    let each = ratings.iter().zip(inverse(slopes));
    each.filter_map(|(&rating, effects)| Estimate::normal(rating, error(effects)).interval())
        .unzip()
}

/// Inverts a positive definite matrix, by Gauss and Jordan.
fn inverse(mut matrix: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
    for at in 0..matrix.len() {
        let pivot = std::mem::replace(&mut matrix[at][at], 1.0);
        let scaled = Vec::from_iter(matrix[at].iter().map(|cell| cell / pivot));
        for row in &mut matrix {
            let factor = std::mem::take(&mut row[at]);
            row.iter_mut().zip(&scaled).for_each(|(cell, other)| *cell -= factor * other);
        }
        matrix[at] = scaled;
    }
    matrix
}
