//! Expected values come from the solver, from walks of whole game trees, and from the rules.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::{Guide, Mcts};
use crate::arena::ExactScore;
use crate::error::{ErrorKind, Result};
use crate::game::tests::random_game;
use crate::game::{History, Line, Move, Moves, Rules, Stones};
use crate::player::{Evaluation, Evaluator, Player};
use crate::progress::{Cancel, Progress};

fn player(rules: Rules, name: &str) -> Arc<dyn Player> {
    crate::player(rules, name, &Progress::default()).unwrap()
}

fn best(player: &dyn Player, game: History) -> Moves {
    player.choose(game, game.position().legal).unwrap().best
}

/// Random games of Othello, each cut off after `turn` moves.
fn games_at(turn: usize, count: u64) -> Vec<Line> {
    let games = (0..count).map(|seed| random_game(Rules::Othello, seed));
    games
        .filter(|line| line.history().turn() > turn)
        .map(|it| it.history().at(turn).into())
        .collect()
}

#[test]
fn it_loses_no_game_of_tictactoe_whatever_the_opponent_does() {
    let search = player(Rules::Tictactoe, "mcts:3000");
    let exact = ExactScore::of(&*search, Rules::Tictactoe).unwrap().unwrap();
    assert_eq!((exact.lost_lines_first, exact.lost_lines_second), (0, 0));
}

#[test]
fn it_leaves_one_more_than_a_multiple_of_four_stones() {
    for pile in (2..=12).filter(|pile| pile % 4 != 1) {
        let rules = Rules::Stones(Stones { pile, take: 3 });
        let take = best(&*player(rules, "mcts:2000"), Line::new(rules).history());
        assert_eq!(take, Move::new((pile - 1) % 4).into(), "{pile}");
    }
}

#[test]
fn it_finds_the_winning_move_of_solved_endgames_and_values_each_move_exactly() {
    let search = player(Rules::Othello, "mcts:20000");
    let solver = player(Rules::Othello, "engine:1");
    let (mut with_a_trap, mut with_a_pass) = (0, 0);
    for line in games_at(52, 100) {
        let game = line.history();
        let [found, exact] = [&search, &solver].map(|player| player.move_values(game).unwrap());
        let points = |mv| {
            let margin = exact.value_of(mv).unwrap();
            if margin == 0.0 { 0.5 } else { f64::from(margin > 0.0) }
        };

        let (legal, chosen) = (game.position().legal, best(&*search, game));
        let optimal = legal.best_by(points);
        assert_eq!(chosen.0 & optimal.0, chosen.0, "{}", game.transcript());
        assert!(found.is_exact && legal.iter().all(|mv| found.value_of(mv) == Some(points(mv))));

        with_a_trap += usize::from(optimal != legal);
        with_a_pass += game.children().filter(|child| child.history().follows_pass()).count();
    }
    assert!(with_a_trap >= 20 && with_a_pass > 0);
}

#[test]
fn a_game_is_searched_alike_alone_and_among_others_on_any_threads() {
    let search = player(Rules::Othello, "mcts:50,temperature=1");
    let lines = [games_at(10, 50), games_at(55, 50)].concat();
    let games = Vec::from_iter(lines.iter().map(Line::history));
    let alone = |&game: &History| search.choose(game, game.position().legal).unwrap();
    let alone = format!("{:?}", Vec::from_iter(games.iter().map(alone)));

    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert_eq!(format!("{:?}", pool.install(|| search.choose_all(&games)).unwrap()), alone);
    }
}

#[test]
fn it_keeps_to_the_allowed_moves() {
    let search = player(Rules::Othello, "mcts:30,temperature=1");
    for line in games_at(20, 20) {
        let allowed: Moves = line.position().legal.iter().step_by(2).collect();
        let choice = search.choose(line.history(), allowed).unwrap();
        let total: f64 = allowed.iter().map(|mv| choice.probability(mv)).sum();
        assert!((total - 1.0).abs() < 1e-9 && choice.best.0 & !allowed.0 == 0);
    }
}

/// Prefers the later squares, values everything alike, and counts its calls and their positions.
#[derive(Default)]
struct Counting([AtomicUsize; 2]);

impl Evaluator for Counting {
    fn value(&self, _: History) -> Result<f64> {
        Ok(0.0)
    }

    fn evaluate(&self, games: &[History]) -> Result<Vec<Evaluation>> {
        self.0[0].fetch_add(1, Ordering::Relaxed);
        self.0[1].fetch_add(games.len(), Ordering::Relaxed);
        let logits = |game: &History| game.position().legal.iter().map(|mv| mv.0.into()).collect();
        Ok(games.iter().map(|game| Evaluation { logits: logits(game), value: 0.0 }).collect())
    }

    fn is_slow_to_call(&self) -> bool {
        true
    }
}

#[test]
fn each_simulation_is_one_call_for_all_games_and_the_prior_decides_among_equal_values() {
    let lines = games_at(20, 200);
    let games = Vec::from_iter(lines.iter().map(Line::history));
    for simulations in [1, 7, 64] {
        let (counting, cancel) = (Arc::new(Counting::default()), Cancel::new());
        let guide = Guide { eval: counting.clone(), prior: None };
        let search = Mcts::new(Rules::Othello, guide, simulations, 0.0, cancel.clone()).unwrap();

        for (game, choice) in games.iter().zip(search.choose_all(&games).unwrap()) {
            assert_eq!(choice.best.first(), game.position().legal.iter().last());
        }
        let counts = counting.0.each_ref().map(|count| count.load(Ordering::Relaxed));
        assert_eq!(counts, [simulations + 1, (simulations + 1) * games.len()]);

        cancel.cancel();
        assert_eq!(search.choose_all(&games).unwrap_err().kind(), ErrorKind::Cancelled);
    }
}
