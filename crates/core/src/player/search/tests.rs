//! Tests the fast paths against plain ones, on every instruction set that this processor has.

use std::sync::{Arc, LazyLock};

use super::bitboards::Bitboards;
use super::cpu::Portable;
use super::evaluation::{DISC, EvalTables, PatternWeights};
use super::root::{Engine, first_best, solve, solve_on};
use crate::error::ErrorKind;
use crate::game::tests::random_game;
use crate::game::{Grid, Move, NTuple, Position, Rules, Term, TermIndexer};
use crate::progress::Cancel;
use crate::rng::Rng;

/// Whole multiples of the search's unit, so that no sum is rounded. The patterns have one, two and
/// eight symmetries on the same squares, and need more than one block.
static WEIGHTS: LazyLock<PatternWeights> = LazyLock::new(|| {
    let tuples = ["a1b1c2", "a2b2g2h2", "d4e4e5d5", "a1", "b1c3", "c1d3", "d1b4", "e2a3", "a1b3"];
    let pattern = |text| Term::Pattern(NTuple(Rules::Othello.parse_transcript(text).unwrap()));
    let terms =
        [vec![Term::DiscCounts], tuples.map(pattern).into(), vec![Term::Mobilities]].concat();

    let (size, mut rng) = (1 + terms.iter().map(Term::size).sum::<usize>(), Rng::new(1, 0));
    let mut phase = |_| (0..size).map(|_| (rng.below(129) as f32 - 64.0) / DISC as f32).collect();
    PatternWeights { phases: (0..7).map(&mut phase).collect(), terms, turns: 60 }
});

static TABLES: LazyLock<Arc<EvalTables>> = LazyLock::new(|| Arc::new(EvalTables::new(&WEIGHTS)));

fn plain_value(position: &Position) -> f64 {
    static INDEXER: LazyLock<TermIndexer> =
        LazyLock::new(|| TermIndexer::new(Grid::OTHELLO, &WEIGHTS.terms));
    let weights = &WEIGHTS.phases[WEIGHTS.phase_of(Bitboards::from(position).turn())];

    let mut indicators = Vec::new();
    INDEXER.find(position.own, position.opp, &mut indicators);
    (weights[0] + indicators.iter().map(|&at| weights[1 + at as usize]).sum::<f32>()).into()
}

/// The value of a move for its side, by minimax without pruning.
fn minimax(before: &Position, mv: Move, depth: usize) -> f64 {
    let position = Rules::Othello.play(before, mv);
    let value = match depth - 1 {
        _ if position.is_over() => (Rules::Othello.result(&position) * position.side.sign()).into(),
        0 => plain_value(&position),
        depth => {
            position.legal.iter().map(|mv| minimax(&position, mv, depth)).fold(-99.0, f64::max)
        }
    };
    value * f64::from(before.side.sign() * position.side.sign())
}

/// The unfinished positions of `games` random games.
fn positions(games: u64) -> impl Iterator<Item = Position> {
    let of_game = |seed| random_game(Rules::Othello, seed).history().positions.to_vec();
    (0..games).flat_map(of_game).filter(|position| !position.is_over())
}

fn with_empties(empties: usize, games: u64) -> impl Iterator<Item = Position> {
    positions(games).filter(move |position| Bitboards::from(position).empties() == empties)
}

fn engine(depth: usize, exact: usize) -> Engine {
    Engine { tables: TABLES.clone(), depth, exact, cancel: Cancel::new() }
}

#[track_caller]
fn assert_as_minimax(engine: &Engine, position: &Position, depth: usize) {
    let (board, legal) = (position.into(), position.legal);
    let expected = Vec::from_iter(legal.iter().map(|mv| minimax(position, mv, depth)));
    assert_eq!(engine.values(board, legal).unwrap(), expected, "{position:?}");

    let top = expected.iter().copied().fold(f64::MIN, f64::max);
    let best = legal.iter().zip(&expected).filter(|&(_, &value)| value == top).map(|(mv, _)| mv);
    assert_eq!(engine.best(board, legal).unwrap(), (best.collect(), top), "{position:?}");
}

#[test]
#[cfg(target_arch = "x86_64")]
fn vector_code_gives_the_moves_flips_and_values_of_portable_code() {
    use super::cpu::Cpu;
    use crate::game::Moves;

    let avx2 = super::x86::Avx2::detect().expect("this test needs a processor with AVX2");
    let boards = positions(200).map(|position| Bitboards::from(&position));

    for board in boards.flat_map(|board| [board, board.passed()]) {
        let legal = Portable.legal(board);
        assert_eq!(avx2.legal(board), legal);
        assert_eq!(TABLES.value(avx2, board, legal), TABLES.value(Portable, board, legal));
        for mv in Moves(board.empty_squares()).iter() {
            assert_eq!(avx2.flips(board, mv), Portable.flips(board, mv), "{board:?} {mv:?}");
        }
    }
}

#[test]
fn the_search_has_the_values_and_the_best_moves_of_plain_minimax() {
    for (depth, games, step) in [(1, 20, 1), (2, 10, 1), (3, 5, 1), (4, 5, 7)] {
        for position in positions(games).step_by(step) {
            assert_as_minimax(&engine(depth, 0), &position, depth);
        }
    }

    // These are deep enough for the transposition table.
    for position in with_empties(12, 6).chain(with_empties(58, 3)) {
        assert_as_minimax(&engine(7, 0), &position, 7);
    }
}

#[test]
fn the_solver_has_the_scores_of_plain_minimax() {
    for (empties, games) in (1..=8).map(|empties| (empties, 150)).chain([(9, 30), (10, 6)]) {
        for position in with_empties(empties, games) {
            assert_as_minimax(&engine(1, 10), &position, empties);

            let (board, legal) = ((&position).into(), position.legal);
            let (mv, score) = first_best(board, legal, &Cancel::new()).unwrap().unwrap();
            let (best, value) = engine(1, 10).best(board, legal).unwrap();
            assert!(best.contains(mv) && value == f64::from(score), "{position:?}");
        }
    }
}

#[test]
fn a_solution_is_a_legal_line_that_ends_with_its_score_whatever_guides_it() {
    let mut passes = 0;
    for position in with_empties(15, 30) {
        let (board, cancel) = ((&position).into(), Cancel::new());
        let solution = solve(board, &TABLES, &cancel, &drop).unwrap();
        let portable = solve_on(Portable, board, &TABLES, &cancel, &drop).unwrap();
        assert_eq!((&solution.line, solution.nodes), (&portable.line, portable.nodes));
        assert_eq!(first_best(board, position.legal, &cancel).unwrap().unwrap().1, solution.score);

        let play = |at: Position, &mv: &Move| {
            assert!(at.legal.contains(mv));
            Rules::Othello.play(&at, mv)
        };
        let end = solution.line.iter().flatten().fold(position, play);
        assert!(end.is_over());
        assert_eq!(Rules::Othello.result(&end) * position.side.sign(), solution.score);
        passes += solution.line.iter().filter(|mv| mv.is_none()).count();
    }
    assert!(passes > 5, "the lines must have passes");
}

#[test]
fn a_long_solve_ends_when_it_is_cancelled() {
    let (position, cancel) = (with_empties(30, 1).next().unwrap(), Cancel::new());
    let stopped = solve((&position).into(), &TABLES, &cancel, &|_| cancel.cancel());
    assert!(stopped.is_err_and(|error| error.kind() == ErrorKind::Cancelled));
}
