//! What a player answers: the chance of each move. The caller's random draw picks one.

use super::evaluator::PerMove;
use super::move_values::{MoveValues, Unit};
use crate::error::{Error, ErrorKind, Result};
use crate::game::{Move, Moves};
use crate::rng;

/// A player's choice. Unless the player explores, that is a random one of `best`.
#[derive(Clone, Debug)]
pub struct Choice {
    /// The moves that the player rates highest.
    pub best: Moves,
    /// Equal to `best`, unless an outside engine chose a move that was not allowed.
    #[doc(hidden)]
    pub wanted: Moves,
    /// With the probability `epsilon`, any of `allowed` is played.
    allowed: Moves,
    epsilon: f64,
    pub(crate) search: Option<Box<SearchResult>>,
}

/// What a tree search found at its root.
#[derive(Clone, Debug)]
pub(crate) struct SearchResult {
    pub(crate) moves: Moves,
    /// A probability for each of `moves`.
    pub(crate) policy: PerMove,
    /// The expected result for the side to move, from -1 to 1.
    pub(crate) value: f32,
    /// Above 0, the move is drawn from the policy raised to the power of 1 / `temperature`.
    pub(crate) temperature: f32,
}

impl SearchResult {
    /// Each move with its chance of being drawn.
    fn chances(&self) -> impl Iterator<Item = (Move, f64)> {
        let max = self.policy.iter().copied().fold(0.0, f32::max);
        let weight =
            move |&share: &f32| f64::from(libm::powf(share / max, self.temperature.recip()));
        let total: f64 = self.policy.iter().map(weight).sum();
        self.moves.iter().zip(self.policy.iter().map(move |share| weight(share) / total))
    }

    fn sample(&self, draw: u64) -> Option<Move> {
        let mut rest = (draw >> 32) as f64 / 2f64.powi(32);
        self.chances().find_map(|(mv, chance)| {
            rest -= chance;
            (rest < 0.0).then_some(mv)
        })
    }
}

impl From<Moves> for Choice {
    fn from(best: Moves) -> Self {
        Self { best, wanted: best, allowed: best, epsilon: 0.0, search: None }
    }
}

impl Choice {
    /// The choice of an outside engine, which cannot be restricted to the `allowed` moves. If `mv`
    /// is not among them, all of them count as best.
    pub(super) fn of_engine(mv: Move, allowed: Moves) -> Self {
        let best = if allowed.contains(mv) { mv.into() } else { allowed };
        Self { wanted: mv.into(), ..best.into() }
    }

    pub(super) fn of_search(best: Moves, search: SearchResult) -> Self {
        Self { search: Some(Box::new(search)), ..best.into() }
    }

    /// Turns an engine's resignation into a choice without a move, so that other games go on.
    pub(crate) fn if_resigned(error: Error) -> Result<Self> {
        if error.kind() == ErrorKind::Resigned { Ok(Moves(0).into()) } else { Err(error) }
    }

    pub(crate) fn resigns(&self) -> bool {
        self.best.is_empty()
    }

    /// The same choice, but with the probability `epsilon` any of the `allowed` moves.
    pub(super) fn or_random(self, epsilon: f64, allowed: Moves) -> Self {
        Self { allowed, epsilon: self.epsilon + epsilon - self.epsilon * epsilon, ..self }
    }

    fn exploring_search(&self) -> Option<&SearchResult> {
        self.search.as_deref().filter(|search| search.temperature > 0.0)
    }

    /// Picks a move with a random `draw`: its low 32 bits decide on exploring, the rest which move.
    #[inline]
    pub fn pick(&self, draw: u64) -> Move {
        let any_of = |moves: Moves| moves.iter().nth(rng::scale(draw, moves.len()));
        let picked = if f64::from(draw as u32) < self.epsilon * 2f64.powi(32) {
            any_of(self.allowed)
        } else {
            self.exploring_search().and_then(|search| search.sample(draw)).or(any_of(self.best))
        };
        picked.unwrap_or_default()
    }

    /// The probability that [`Self::pick`] returns `mv`.
    pub fn probability(&self, mv: Move) -> f64 {
        let share = |moves: Moves| f64::from(moves.contains(mv)) / moves.len() as f64;
        let intended = self.exploring_search().map_or(share(self.best), |search| {
            search.chances().find(|&(drawn, _)| drawn == mv).map_or(0.0, |(_, chance)| chance)
        });
        (1.0 - self.epsilon) * intended + self.epsilon * share(self.allowed)
    }

    /// Each legal move's probability, as the move values of a player that has no others.
    #[doc(hidden)]
    pub fn probabilities(&self, legal: Moves) -> MoveValues {
        MoveValues::new(Unit::Probability, legal, legal.iter().map(|mv| self.probability(mv)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_temperature_of_a_half_squares_the_policy_and_draws_follow_the_probabilities() {
        let (moves, policy) = (Moves(0b10101), PerMove::from_slice(&[0.5, 0.25, 0.25]));
        let search = SearchResult { moves, policy, value: 0.0, temperature: 0.5 };
        let choice = Choice::of_search(Moves(1), search).or_random(0.25, moves);

        // The squares are as 4 : 1 : 1, and a quarter of the moves are random.
        let mut rng = rng::Rng::new(1, 0);
        let picks = Vec::from_iter((0..20_000).map(|_| choice.pick(rng.draw())));
        for (mv, expected) in moves.iter().zip([7.0 / 12.0, 5.0 / 24.0, 5.0 / 24.0]) {
            let share = picks.iter().filter(|&&pick| pick == mv).count() as f64 / 20_000.0;
            assert!((choice.probability(mv) - expected).abs() < 1e-6);
            assert!((share - expected).abs() < 0.012);
        }
    }
}
