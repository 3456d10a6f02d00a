//! Ranks the moves of a decision by a model that compares two of them at a time.

use crate::dataset::{Interner, Pairing};

/// No duel counts as surer than this, so that one wild answer cannot outweigh all the others.
const DOUBT: f64 = 0.01;

/// So many values of earlier pairs are kept, with the model's answers.
const MOST_REMEMBERED: usize = 1 << 20;

/// One model's duels. Small whole numbers make the same pairs again and again, and it is asked
/// about each only once.
#[derive(Default)]
pub(crate) struct Duels {
    known: Interner,
    chances: Vec<f64>,
}

impl Duels {
    /// The log of each move's chance to be played. `ask` gives the chance of a pair's first move.
    pub(super) fn rank(
        &mut self,
        moves: &[&[f64]],
        pairing: Pairing,
        ask: impl Fn(&[f64]) -> f64,
    ) -> Vec<f64> {
        let count = moves.len();
        let (mut wins, mut row) = (vec![0.0; count * count], Vec::new());
        for (at, win) in wins.iter_mut().enumerate().filter(|(at, _)| at / count != at % count) {
            *win = self.chance(pairing.row(moves[at / count], moves[at % count], &mut row), &ask);
        }

        // If each move is played in proportion to some weight, the odds of a duel are the ratio
        // of two weights, and a move's odds against all moves add up to one over its chance.
        let odds_against = |own: usize, other: usize| {
            let lead = (wins[own * count + other] - wins[other * count + own]) * (1.0 - DOUBT);
            (1.0 - lead) / (1.0 + lead)
        };
        let all_odds = |own: usize| (0..count).map(|other| odds_against(own, other)).sum::<f64>();
        (0..count).map(|own| -all_odds(own).ln()).collect()
    }

    fn chance(&mut self, row: &[f64], ask: impl Fn(&[f64]) -> f64) -> f64 {
        if self.chances.len() * row.len() > MOST_REMEMBERED {
            *self = Self::default();
        }
        let number = self.known.point(row) as usize;
        if number == self.chances.len() {
            self.chances.push(ask(row));
        }
        self.chances[number]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn duels_won_in_proportion_to_weights_give_each_move_its_share_and_equals_the_same() {
        // A pair's row is the difference and the first one's weight.
        let ask = |row: &[f64]| row[1] / (2.0 * row[1] - row[0]);
        let logs =
            Duels::default().rank(&[&[1.0], &[2.0], &[5.0], &[2.0]], Pairing::WithValues, ask);

        assert_eq!(logs[1], logs[3]);
        for (log, share) in logs.iter().zip([0.1, 0.2, 0.5, 0.2]) {
            assert!((log.exp() - share).abs() < 0.01, "{logs:?}");
        }
    }
}
