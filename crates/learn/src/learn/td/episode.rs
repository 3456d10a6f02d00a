//! One game of self-play, and its TD(λ) targets.

use fliplab_core::error::Result;
use fliplab_core::game::othello::Othello;
use fliplab_core::game::{GameRules, Move, Moves, Position};
use fliplab_core::player::{Bitboards, Engine};
use fliplab_core::rng::Rng;

use super::params::Td;

/// The most random moves that open a game; the fewest is 2.
const OPENING: usize = 11;
/// The share of games with a longer opening, which leads to lopsided positions.
const LONG_OPENING_SHARE: f64 = 0.25;
const LONG_OPENING: usize = 35;
/// The share of positions that add a target after a random move, as a search meets bad moves too.
const OFF_POLICY_SHARE: f64 = 0.25;

/// A board, and the discs that it should be worth to its side to move.
#[derive(Clone, Copy)]
pub(super) struct TdTarget {
    pub(super) board: Bitboards,
    pub(super) target: f32,
}

struct EpisodeStep {
    position: Position,
    value: f64,
    /// Whether the move made was one of the best.
    is_greedy: bool,
}

/// Plays a game with `engine` on both sides.
pub(super) fn play(params: &Td, engine: &Engine, rng: &mut Rng) -> Result<Vec<TdTarget>> {
    let shallow = Engine { depth: 1, exact: 0, ..engine.clone() };
    let (mut position, mut steps, mut targets) = (opening(rng), Vec::new(), Vec::new());

    while !position.is_over() {
        if rng.unit() < OFF_POLICY_SHARE {
            let sibling = Othello.play(&position, random_move(position.legal, rng));
            if !sibling.is_over() {
                let (_, value) = shallow.best((&sibling).into(), sibling.legal)?;
                targets.push(TdTarget { board: (&sibling).into(), target: value as f32 });
            }
        }

        let (best, value) = engine.best((&position).into(), position.legal)?;
        let mv = random_move(if rng.unit() < params.epsilon { position.legal } else { best }, rng);
        steps.push(EpisodeStep { position, value, is_greedy: best.contains(mv) });
        position = Othello.play(&position, mv);
    }

    // Backwards, each value moves towards the next target, unless an exploring move came between.
    let mut for_black = f64::from(Othello.result(&position));
    for EpisodeStep { position, value, is_greedy } in steps.into_iter().rev() {
        let sign = f64::from(position.side.sign());
        let lambda = if is_greedy { params.lambda } else { 0.0 };
        let target = value + lambda * (sign * for_black - value);

        targets.push(TdTarget { board: (&position).into(), target: target as f32 });
        for_black = sign * target;
    }
    Ok(targets)
}

fn opening(rng: &mut Rng) -> Position {
    let longest = if rng.unit() < LONG_OPENING_SHARE { LONG_OPENING } else { OPENING };
    let mut position = Othello.start();
    for _ in 0..2 + rng.below(longest - 1) {
        if !position.is_over() {
            position = Othello.play(&position, random_move(position.legal, rng));
        }
    }
    position
}

fn random_move(moves: Moves, rng: &mut Rng) -> Move {
    moves.iter().nth(rng.below(moves.len())).unwrap_or_default()
}
