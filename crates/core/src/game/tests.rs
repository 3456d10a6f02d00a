//! One checker for every game, published counts, and a plain array Othello to compare with.

use std::collections::HashSet;

use super::othello::{self, FlipRanking};
use super::*;
use crate::rng::Rng;

const STONES: Rules = Rules::Stones(Stones { pile: 21, take: 3 });

pub(crate) fn random_game(rules: Rules, seed: u64) -> Line {
    Line::random(rules, &mut Rng::new(seed, 0))
}

pub(crate) fn line(rules: Rules, transcript: &str) -> Line {
    Line::replay(rules, &rules.parse_transcript::<Vec<_>>(transcript).unwrap()).unwrap()
}

/// Othello as a textbook has it: 1 for the mover, -1 for the opponent, 0 for an empty square.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Plain(pub(crate) [i8; 64]);

impl Plain {
    pub(crate) fn of(own: u64, opp: u64) -> Self {
        Self(std::array::from_fn(|i| (own >> i & 1) as i8 - (opp >> i & 1) as i8))
    }

    /// The squares seen from `square`, nearest first, in each direction.
    pub(crate) fn rays(square: usize) -> Vec<Vec<usize>> {
        let steps = [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, -1), (1, -1), (-1, 1)];
        let ray = |(dx, dy): (i32, i32)| {
            let places = (1..8).map(|n| (square as i32 % 8 + n * dx, square as i32 / 8 + n * dy));
            let on_board = places.filter(|(x, y)| (0..8).contains(x) && (0..8).contains(y));
            on_board.map(|(x, y)| (y * 8 + x) as usize).collect()
        };
        steps.map(ray).to_vec()
    }

    pub(crate) fn flips(&self, square: usize) -> Vec<usize> {
        let closed = |ray: Vec<usize>| {
            let run = ray.iter().take_while(|&&at| self.0[at] == -1).count();
            (self.0[square] == 0 && self.0[*ray.get(run)?] == 1).then(|| ray[..run].to_vec())
        };
        Self::rays(square).into_iter().filter_map(closed).flatten().collect()
    }

    /// The legal moves, most flips first.
    pub(crate) fn ranked(&self) -> Vec<usize> {
        let mut moves = Vec::from_iter((0..64).filter(|&square| !self.flips(square).is_empty()));
        moves.sort_by_cached_key(|&square| std::cmp::Reverse(self.flips(square).len()));
        moves
    }

    pub(crate) fn after(mut self, square: usize) -> Self {
        self.flips(square).into_iter().chain([square]).for_each(|at| self.0[at] = 1);
        self
    }

    pub(crate) fn swapped(self) -> Self {
        Self(self.0.map(|disc| -disc))
    }
}

/// Leaves at `depth`, where a pass is a ply and a finished game is one leaf.
fn perft(position: &Position, depth: usize) -> u64 {
    if depth == 0 || position.is_over() {
        return 1;
    }
    let leaves = |mv| {
        let next = Rules::Othello.play(position, mv);
        perft(&next, (depth - 1).saturating_sub(usize::from(next.side == position.side)))
    };
    position.legal.iter().map(leaves).sum()
}

#[test]
fn perft_matches_the_published_counts() {
    let counts: Vec<u64> = (1..=10).map(|depth| perft(&Rules::Othello.start(), depth)).collect();
    assert_eq!(counts, [4, 12, 56, 244, 1396, 8200, 55092, 390_216, 3_005_288, 24_571_284]);
}

#[test]
fn bitboards_agree_with_the_plain_array() {
    for seed in 0..60 {
        for position in random_game(Rules::Othello, seed).history().positions {
            let plain = Plain::of(position.own, position.opp);
            let ranking = FlipRanking::of(position);
            assert_eq!(ranking.iter().map(Move::index).collect::<Vec<_>>(), plain.ranked());
            for (rank, mv) in ranking.iter().enumerate() {
                let (next, expected) = (Rules::Othello.play(position, mv), plain.after(mv.index()));
                let (own, opp) = next.discs(position.side);
                assert_eq!(Plain::of(own, opp), expected);
                assert_eq!(ranking.rank(mv), rank);
                assert_eq!(ranking.flips(mv) as usize, plain.flips(mv.index()).len());
                let must_pass =
                    expected.swapped().ranked().is_empty() && !expected.ranked().is_empty();
                assert_eq!(next.side == position.side, must_pass);
            }
        }
    }
}

#[test]
fn every_game_passes_the_rules_checker() {
    let largest = Rules::Stones(Stones { pile: 127, take: 63 });
    for rules in [Rules::Othello, Rules::Tictactoe, STONES, largest] {
        for seed in 0..200 {
            let game = random_game(rules, seed);
            let history = game.history();
            assert_eq!(history.positions[0].side, Side::Black);
            assert!(history.turn() <= rules.max_moves() && history.result().is_some());
            assert_eq!(line(rules, &history.transcript()).history().positions, history.positions);
            assert!(history.positions.iter().all(|p| p.own & p.opp == 0
                && p.legal.iter().all(|mv| mv.index() < rules.action_count())));
            assert!(game.clone().try_push(Move(1)).is_err());
        }
    }
}

#[test]
fn tictactoe_has_its_known_games_and_positions() {
    fn walk(position: Position, results: &mut [u32; 3], seen: &mut HashSet<Position>) {
        seen.insert(position);
        if position.is_over() {
            results[(1 - Rules::Tictactoe.result(&position)) as usize] += 1;
        }
        for mv in position.legal.iter() {
            walk(Rules::Tictactoe.play(&position, mv), results, seen);
        }
    }

    let (mut results, mut seen) = ([0; 3], HashSet::new());
    walk(Rules::Tictactoe.start(), &mut results, &mut seen);
    assert_eq!(results, [131_184, 46_080, 77_904]);
    assert_eq!((results.iter().sum(), seen.len()), (255_168, 5478));
}

#[test]
fn games_end_with_the_right_result() {
    let result = |rules, transcript| line(rules, transcript).history().result();
    assert_eq!(result(Rules::Tictactoe, "a1b1c1a2b2c2b3a3c3"), Some(1), "a win on the ninth move");
    assert_eq!(result(STONES, "3 3 3 3 3 3 3"), Some(-1), "Black took the last stone");
    assert_eq!(result(Rules::Othello, "f5d6c5f6e7f4g5e6e3"), Some(64), "13 to 0 on the board");
}

#[test]
fn a_board_transforms_as_its_squares_do_and_classes_ignore_symmetry() {
    for grid in [Grid(3), Grid::OTHELLO] {
        for square in grid.squares() {
            for symmetry in 0..8 {
                let moved = grid.transform(square, symmetry);
                assert_eq!(grid.transform_all(square.bit(), symmetry), moved.bit());
                assert_eq!(grid.class(moved), grid.class(square));
            }
        }
    }

    let firsts: Vec<Move> = Rules::Othello.parse_transcript("a1b1c1d1b2c2d2c3d3d4").unwrap();
    assert!(firsts.into_iter().map(|square| Grid::OTHELLO.class(square)).eq(0..10));
}

#[test]
fn a_stable_disc_is_never_flipped() {
    for seed in 0..300 {
        let game = random_game(Rules::Othello, seed);
        let mut stable = 0;
        for position in game.history().positions {
            let (black, white) = position.discs(Side::Black);
            assert_eq!(stable & !black, 0);
            stable |= othello::stable_discs(black, white);
            assert_eq!(othello::stable_edges(black) & !stable, 0);
        }
    }
}
