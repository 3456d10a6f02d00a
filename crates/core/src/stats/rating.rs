//! Elo ratings.

use super::estimate::mean;

/// The rating difference that a score implies.
pub fn elo(score: f64) -> f64 {
    400.0 * (score / (1.0 - score)).log10()
}

/// Clamps a score so that its rating is finite: a clean sweep counts as if one game were drawn.
pub fn finite_score(score: f64, games: u64) -> f64 {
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
