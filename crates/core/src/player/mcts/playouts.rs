//! Evaluates a position by one game of random moves from it.

use crate::error::Result;
use crate::game::{History, Rules};
use crate::kernel::{BATCH, GameBatch, Kernel};
use crate::player::evaluator::{Evaluation, Evaluator};
use crate::rng::{self, Rng};

pub(crate) struct Playouts(Kernel);

impl Playouts {
    pub(crate) fn new() -> Result<Self> {
        Kernel::chosen().map(Self)
    }

    fn in_lanes(&self, games: &[History]) -> impl Iterator<Item = Evaluation> {
        let start = |lane: usize| {
            let game = games[lane.min(games.len() - 1)];
            (game.position(), rng_for(game))
        };
        let mut batch = GameBatch::of_random_playouts(std::array::from_fn(start));
        (self.0.play)(&mut batch);
        (0..games.len()).map(move |lane| f64::from(batch.margin(lane).signum()).into())
    }
}

/// Random numbers that follow from the position and the last few moves. A search therefore always
/// gives the same answer, in any batch.
pub(super) fn rng_for(game: History) -> Rng {
    let recent = game.moves.iter().rev().take(8).fold(0, |word, mv| word << 8 | u64::from(mv.0));
    Rng::new(game.position().own, game.position().opp ^ rng::mix(recent))
}

impl Evaluator for Playouts {
    /// Plays the same game as a lane of the kernel, so a pass uses up a random number too.
    fn value(&self, history: History) -> Result<f64> {
        let (mut position, mut rng) = (*history.position(), rng_for(history));
        while let Some(mv) = position.legal.iter().nth(rng::scale(rng.draw(), position.legal.len()))
        {
            let mover = position.side;
            position = history.rules.play(&position, mv);
            if position.side == mover {
                rng.draw();
            }
        }
        Ok(f64::from(history.rules.result(&position).signum() * history.position().side.sign()))
    }

    fn evaluate(&self, games: &[History]) -> Result<Vec<Evaluation>> {
        // Fewer playouts than this are quicker one at a time than in the lanes of a whole batch.
        let least = if self.0.lanes >= 4 { 6 } else { 16 };
        let mut evaluations = Vec::with_capacity(games.len());
        for games in games.chunks(BATCH) {
            if games[0].rules == Rules::Othello && games.len() >= least {
                evaluations.extend(self.in_lanes(games));
            } else {
                for &game in games {
                    evaluations.push(self.value(game)?.into());
                }
            }
        }
        Ok(evaluations)
    }

    fn expected_result(&self, value: f64) -> f64 {
        value
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::tests::random_game;

    #[test]
    fn every_kernel_gives_the_results_of_playouts_one_at_a_time() {
        let lines = Vec::from_iter((0..20).map(|seed| random_game(Rules::Othello, seed)));
        let games = lines.iter().map(|line| line.history());
        let games = Vec::from_iter(games.flat_map(|it| (0..it.turn()).map(move |at| it.at(at))));
        for playouts in Kernel::available().into_iter().map(Playouts) {
            for games in games.chunks(BATCH - 3) {
                for (&game, evaluation) in games.iter().zip(playouts.in_lanes(games)) {
                    assert_eq!(evaluation.value, playouts.value(game).unwrap());
                }
            }
        }
    }
}
