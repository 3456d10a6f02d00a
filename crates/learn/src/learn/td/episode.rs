//! One game of self-play, and what its positions teach.

use fliplab_core::error::Result;
use fliplab_core::game::othello::Othello;
use fliplab_core::game::{GameRules, Move, Moves, Position};
use fliplab_core::player::{Bitboards, Engine};
use fliplab_core::rng::Rng;

use super::params::Td;

/// A game opens with 2 to so many random moves.
const OPENING: usize = 11;
/// This share of the games has a longer opening, which shows it lopsided positions.
const LONG_OPENING_SHARE: f64 = 0.25;
const LONG_OPENING: usize = 35;
/// This share of the positions also teaches about a random move, as a search must know bad ones.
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
    let glance = Engine { depth: 1, exact: 0, ..engine.clone() };
    let (mut position, mut steps, mut targets) = (opening(rng), Vec::new(), Vec::new());

    while !position.is_over() {
        if rng.unit() < OFF_POLICY_SHARE {
            let aside = Othello.play(&position, random_move(position.legal, rng));
            if !aside.is_over() {
                let (_, value) = glance.best((&aside).into(), aside.legal)?;
                targets.push(TdTarget { board: (&aside).into(), target: value as f32 });
            }
        }

        let (best, value) = engine.best((&position).into(), position.legal)?;
        let mv = random_move(if rng.unit() < params.epsilon { position.legal } else { best }, rng);
        steps.push(EpisodeStep { position, value, is_greedy: best.contains(mv) });
        position = Othello.play(&position, mv);
    }

    // From the end, each value moves towards what followed it, unless a random move came between.
    let mut for_black = f64::from(Othello.result(&position));
    for EpisodeStep { position, value, is_greedy } in steps.into_iter().rev() {
        let sign = f64::from(position.side.sign());
        let trust = if is_greedy { params.lambda } else { 0.0 };
        let target = value + trust * (sign * for_black - value);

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
