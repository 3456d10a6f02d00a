//! Ranks the moves of a decision by a model that compares two of them at a time.

use super::output::softmax;

/// Keeps each comparison short of certainty, so that one outlier cannot outweigh all the others.
const MIN_UNCERTAINTY: f64 = 0.01;

/// All ordered pairs of `count` moves.
pub(super) fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    let all = (0..count).flat_map(move |first| (0..count).map(move |second| (first, second)));
    all.filter(|(first, second)| first != second)
}

/// The probability that the first move is preferred, from a pair's two logits.
pub(super) fn chance_of_first(scores: &[f64]) -> f64 {
    let mut chances = [scores[0], scores[1]];
    softmax(&mut chances);
    chances[1]
}

/// Each move's log-probability, given the `chances` that the first move wins each of the [`pairs`].
pub(super) fn rank(count: usize, chances: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut wins = vec![0.0; count * count];
    for ((first, second), chance) in pairs(count).zip(chances) {
        wins[first * count + second] = chance;
    }

    // If moves are played in proportion to weights, the odds of a pair are the ratio of its two
    // weights. The odds against a move, summed over all moves, are then one over its probability.
    let odds_against = |mv: usize, other: usize| {
        let difference = wins[mv * count + other] - wins[other * count + mv];
        let margin = difference * (1.0 - MIN_UNCERTAINTY);
        (1.0 - margin) / (1.0 + margin)
    };
    let all_odds = |mv: usize| (0..count).map(|other| odds_against(mv, other)).sum::<f64>();
    (0..count).map(|mv| -all_odds(mv).ln()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pairs_won_in_proportion_to_weights_give_each_move_its_share_and_equals_the_same() {
        let weights = [1.0, 2.0, 5.0, 2.0];
        let logs = rank(4, pairs(4).map(|(a, b)| weights[a] / (weights[a] + weights[b])));

        assert_eq!(logs[1], logs[3]);
        for (log, share) in logs.iter().zip([0.1, 0.2, 0.5, 0.2]) {
            assert!((log.exp() - share).abs() < 0.01, "{logs:?}");
        }
    }
}
