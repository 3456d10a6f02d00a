//! One game of self-play, and what its positions teach.

use super::params::Td;
use crate::error::Result;
use crate::game::othello::Othello;
use crate::game::{Game, Move, Moves, Position};
use crate::player::{Board, Searcher};
use crate::rng::Rng;

/// A game opens with 2 to so many random moves.
const OPENING: usize = 11;
/// This share of the games has a longer opening, which shows it lopsided positions.
const WILD_SHARE: f64 = 0.25;
const WILD_OPENING: usize = 35;
/// This share of the positions also teaches about a random move, as a search must know bad ones.
const SIDE_SHARE: f64 = 0.25;

/// A board, and the discs that it should be worth to its side to move.
#[derive(Clone, Copy)]
pub(super) struct Lesson {
    pub(super) board: Board,
    pub(super) target: f32,
}

struct Step {
    position: Position,
    value: f64,
    /// Whether the move made was one of the best.
    is_greedy: bool,
}

/// Plays a game with `searcher` on both sides.
pub(super) fn of_game(params: &Td, searcher: &Searcher, rng: &mut Rng) -> Result<Vec<Lesson>> {
    let glance = Searcher { depth: 1, exact: 0, ..searcher.clone() };
    let (mut position, mut steps, mut lessons) = (opening(rng), Vec::new(), Vec::new());

    while !position.is_over() {
        if rng.unit() < SIDE_SHARE {
            let aside = Othello.play(&position, any(position.legal, rng));
            if !aside.is_over() {
                let (_, value) = glance.best((&aside).into(), aside.legal)?;
                lessons.push(Lesson { board: (&aside).into(), target: value as f32 });
            }
        }

        let (best, value) = searcher.best((&position).into(), position.legal)?;
        let mv = any(if rng.unit() < params.epsilon { position.legal } else { best }, rng);
        steps.push(Step { position, value, is_greedy: best.contains(mv) });
        position = Othello.play(&position, mv);
    }

    // From the end, each value moves towards what followed it, unless a random move came between.
    let mut for_black = f64::from(Othello.result(&position));
    for Step { position, value, is_greedy } in steps.into_iter().rev() {
        let sign = f64::from(position.side.sign());
        let trust = if is_greedy { params.lambda } else { 0.0 };
        let target = value + trust * (sign * for_black - value);

        lessons.push(Lesson { board: (&position).into(), target: target as f32 });
        for_black = sign * target;
    }
    Ok(lessons)
}

fn opening(rng: &mut Rng) -> Position {
    let longest = if rng.unit() < WILD_SHARE { WILD_OPENING } else { OPENING };
    let mut position = Othello.start();
    for _ in 0..2 + rng.below(longest - 1) {
        if !position.is_over() {
            position = Othello.play(&position, any(position.legal, rng));
        }
    }
    position
}

fn any(moves: Moves, rng: &mut Rng) -> Move {
    moves.iter().nth(rng.below(moves.len())).unwrap_or_default()
}
