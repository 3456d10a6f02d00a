//! Ranks the moves of a decision by a model that compares two of them at a time.

use super::output::softmax;

/// No duel counts as surer than this, so that one wild answer cannot outweigh all the others.
const MIN_UNCERTAINTY: f64 = 0.01;

/// Each of so many moves with each other one, both ways round.
pub(super) fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    let all = (0..count).flat_map(move |first| (0..count).map(move |second| (first, second)));
    all.filter(|(first, second)| first != second)
}

/// From the two scores of a pair.
pub(super) fn chance_of_first(scores: &[f64]) -> f64 {
    let mut chances = [scores[0], scores[1]];
    softmax(&mut chances);
    chances[1]
}

/// The log of each move's chance to be played, from the `chances` of the first move of each of
/// their [`pairs`].
pub(super) fn rank(count: usize, chances: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut wins = vec![0.0; count * count];
    for ((first, second), chance) in pairs(count).zip(chances) {
        wins[first * count + second] = chance;
    }

    // If each move is played in proportion to some weight, the odds of a duel are the ratio
    // of two weights, and a move's odds against all moves add up to one over its chance.
    let odds_against = |own: usize, other: usize| {
        let lead =
            (wins[own * count + other] - wins[other * count + own]) * (1.0 - MIN_UNCERTAINTY);
        (1.0 - lead) / (1.0 + lead)
    };
    let all_odds = |own: usize| (0..count).map(|other| odds_against(own, other)).sum::<f64>();
    (0..count).map(|own| -all_odds(own).ln()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn duels_won_in_proportion_to_weights_give_each_move_its_share_and_equals_the_same() {
        let weights = [1.0, 2.0, 5.0, 2.0];
        let logs = rank(4, pairs(4).map(|(a, b)| weights[a] / (weights[a] + weights[b])));

        assert_eq!(logs[1], logs[3]);
        for (log, share) in logs.iter().zip([0.1, 0.2, 0.5, 0.2]) {
            assert!((log.exp() - share).abs() < 0.01, "{logs:?}");
        }
    }
}
