//! `rows.per_game`: a seeded sample of each game's decisions.

use fliplab_core::game::Move;
use fliplab_core::rng;
use smallvec::SmallVec;

#[derive(Clone, Copy)]
pub(super) struct Sampling {
    pub(super) per_game: usize,
    pub(super) seed: u64,
    /// The turns before it are random openings, which give no row.
    pub(super) first_turn: usize,
}

impl Sampling {
    /// A bit for each turn that is drawn from the `eligible` ones. The draw depends on the game's
    /// `moves` and not on its number, so it stays when other games go, and a larger sample includes
    /// a smaller one.
    pub(super) fn draw(self, moves: &[Move], eligible: impl IntoIterator<Item = usize>) -> u128 {
        let seed = rng::derive(self.seed, "per_game");
        let of_game = moves.iter().fold(seed, |hash, mv| rng::mix(hash ^ (mv.index() as u64 + 1)));

        let turns = eligible.into_iter().filter(|&turn| turn >= self.first_turn);
        let mut turns = SmallVec::<[usize; 64]>::from_iter(turns);
        turns.sort_by_cached_key(|&turn| rng::mix(of_game ^ rng::mix(turn as u64 + 1)));
        turns.iter().take(self.per_game).fold(0, |bits, turn| bits | 1 << turn)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_eligible_turn_is_as_likely_and_a_larger_sample_extends_a_smaller() {
        let mut counts = [0; 12];
        for seed in 0..8000 {
            let draw = |per_game| Sampling { per_game, seed, first_turn: 4 }.draw(&[], 0..12);
            assert_eq!((draw(1) & !draw(3), draw(3).count_ones(), draw(99)), (0, 3, 0xff0));
            counts[draw(1).trailing_zeros() as usize] += 1;
        }
        // Each count is binomial, with a mean of 1,000 and a standard deviation of 30.
        assert!(counts[4..].iter().all(|count| (880..1120).contains(count)), "{counts:?}");
    }
}
