//! Tests every feature against a plain implementation on an array.

use super::measure::Scope;
use super::*;
use crate::game::tests::{Plain, line, random_game};
use crate::game::{GameName, Grid, History, Line, Move, Rules};

fn encoder(names: &[&str], definitions: &str) -> crate::Result<Encoder> {
    let names: Vec<String> = names.iter().map(|&name| name.into()).collect();
    let definitions = toml::from_str(definitions).unwrap();
    Encoder::new(&Catalog::default(), Rules::Othello, Label::Rank, 3, &names, None, &definitions)
}

fn row(encoder: &Encoder, game: History, turn: usize) -> Option<RowBuffer> {
    let mut buffer = RowBuffer::default();
    let (context, played) = (FeatureContext::default(), Some(game.played(turn)));
    let is_complete = encoder.encode(game.at(turn), &context.for_game(None), played, &mut buffer);
    is_complete.unwrap().then_some(buffer)
}

fn stable(board: &Plain) -> Vec<usize> {
    let mut stable = Vec::new();
    loop {
        let safe = |square: usize| {
            Plain::rays(square).chunks(2).all(|line| {
                let full = line.concat().iter().all(|&at| board.0[at] != 0);
                full || line.iter().any(|ray| ray.first().is_none_or(|next| stable.contains(next)))
            })
        };
        let grown: Vec<usize> =
            (0..64).filter(|&square| board.0[square] == 1 && safe(square)).collect();
        if grown == stable {
            return stable;
        }
        stable = grown;
    }
}

fn of_position(name: &str, board: Plain) -> Vec<f64> {
    let sum = |value: &dyn Fn(usize) -> usize| {
        (0..64).filter(|&at| board.0[at] == 1).map(value).sum::<usize>() as f64
    };
    let value = |name: &str| of_position(name, board)[0];
    let corner = |at| [0, 7, 56, 63].contains(&at);
    let touches = |at, disc| {
        Plain::rays(at).iter().filter_map(|ray| ray.first()).any(|&next| board.0[next] == disc)
    };

    vec![match name {
        "squares" => return board.0.map(f64::from).to_vec(),
        "own_discs" => sum(&|_| 1),
        "own_weight" => sum(&|at| match at {
            _ if corner(at) => 10,
            _ if at % 8 == at / 8 || at % 8 + at / 8 == 7 => 5,
            _ => 1,
        }),
        "own_mobility" => board.ranked().len() as f64,
        "own_frontier" => sum(&|at| touches(at, 0).into()),
        "own_potential_mobility" => {
            (0..64).filter(|&at| board.0[at] == 0 && touches(at, -1)).count() as f64
        }
        "empties" => 64.0 - value("own_discs") - value("opp_discs"),
        "own_corners" => sum(&|at| corner(at).into()),
        "own_stable" => stable(&board).len() as f64,
        "score" => value("own_discs") - value("opp_discs"),
        "custom_score" => value("own_weight") - value("opp_weight"),
        "parity" => (board.0.iter().filter(|&&disc| disc == 0).count() % 2) as f64,
        _ => {
            let base = name.strip_prefix("opp_").expect(name);
            of_position(&format!("own_{base}"), board.swapped())[0]
        }
    }]
}

fn plain(name: &str, game: History, turn: usize) -> Option<Vec<f64>> {
    let board = |turn: usize| Plain::of(game.positions[turn].own, game.positions[turn].opp);
    let candidate =
        |rank| Some(of_position("score", board(turn).after(*board(turn).ranked().get(rank)?)));
    let earlier = || turn.checked_sub(name[name.len() - 1..].parse().unwrap());

    match name {
        "turn" => Some(vec![turn as f64]),
        // Self-play has no tags.
        "year" | "own_rating" | "opp_rating" => None,
        "colour" => {
            let passes = (1..=turn).filter(|&at| game.at(at).follows_pass()).count();
            Some(vec![[1.0, -1.0][(turn + passes) % 2]])
        }
        "flips" => {
            let [before, after] =
                ["opp_discs", "opp_discs_after"].map(|name| plain(name, game, turn));
            Some(vec![before?[0] - after?[0]])
        }
        "move_square" => Some(vec![game.moves[turn].index() as f64]),
        "move_class" => {
            let quarter = [[0, 1, 2, 3], [1, 4, 5, 6], [2, 5, 7, 8], [3, 6, 8, 9]];
            let at = game.moves[turn].index();
            let [x, y] = [at % 8, at / 8].map(|n| n.min(7 - n));
            Some(vec![quarter[y][x].into()])
        }
        "best_score" => candidate(0),
        "second_score" => candidate(1),
        "third_score" => candidate(2),
        "score_lag1" | "score_lag2" => {
            Some(earlier().map_or(vec![0.0], |then| of_position("score", board(then))))
        }
        "rank_lag1" | "rank_lag2" | "rank_lag3" => {
            let then = earlier()?;
            let ranked = board(then).ranked();
            let rank = ranked.iter().position(|&square| square == game.moves[then].index())?;
            (ranked.len() >= 3).then(|| vec![rank as f64])
        }
        "candidate_squares" => {
            let one_hot = |&at: &usize| {
                let [x, y] = [at % 8, at / 8].map(|n| n.min(7 - n));
                [0, 1, 2, 3, 9, 10, 11, 18, 19, 27]
                    .map(|first| f64::from(first == x.min(y) * 8 + x.max(y)))
            };
            Some(board(turn).ranked().get(..3)?.iter().flat_map(one_hot).collect())
        }
        _ => Some(match name.strip_suffix("_after") {
            Some(name) => of_position(name, board(turn).after(game.moves[turn].index())),
            None => of_position(name, board(turn)),
        }),
    }
}

#[test]
fn every_dense_feature_agrees_with_its_plain_version() {
    let games: Vec<Line> = (0..8).map(|seed| random_game(Rules::Othello, seed)).collect();
    assert!(games.iter().any(|game| (0..60).any(|turn| game.history().at(turn).follows_pass())));
    let is_tested = |feature: &&Feature| !feature.is_sparse() && feature.scope != Scope::Stones;
    for feature in Catalog::default().features().iter().filter(is_tested) {
        let twin = (feature.reads == Reads::Position).then(|| format!("{}_after", feature.name));
        for name in twin.iter().chain([&feature.name]) {
            let encoder = encoder(&[name], "").unwrap();
            for game in games.iter().map(Line::history) {
                for turn in 0..game.turn() {
                    let values = row(&encoder, game, turn).map(|buffer| buffer.values);
                    assert_eq!(values, plain(name, game, turn), "{name} at {turn}");
                }
            }
        }
    }
}

#[test]
fn the_stones_taken_are_counted_before_and_after_the_move() {
    let rules = Rules::new(GameName::Stones, None, None).unwrap();
    let names = ["taken", "taken_after"].map(String::from);
    let (catalog, definitions) = (Catalog::default(), Definitions::new());
    let encoder =
        Encoder::new(&catalog, rules, Label::Move, 3, &names, None, &definitions).unwrap();
    let game = Line::replay(rules, &[2, 3].map(Move)).unwrap();
    assert_eq!(row(&encoder, game.history(), 1).unwrap().values, [2.0, 5.0]);
}

#[test]
fn own_features_are_measured_and_inherit_a_leak() {
    let own = "lead = 'own_discs - opp_discs'\ngain = 'lead_after - lead'\n\
        centre = [0, 0, 0, 0, 0, 0, 0, 0, 2, 7]";
    let encoder = encoder(&["lead", "gain", "centre"], own).unwrap();

    // White is to move with d4 against d5, e4, e5 and f5, and flips one disc.
    let game = line(Rules::Othello, "f5d6");
    assert_eq!(row(&encoder, game.history(), 1).unwrap().values, [-3.0, 3.0, -16.0]);
    assert_eq!(encoder.leaks(), ["gain"]);
}

#[test]
fn squares_have_names_and_lag_looks_at_an_earlier_decision() {
    let own = "risk = 'if(d6 == 0 and e5 == -1 and not f5_after, 1, 2 * d4_after)'
               last = 'lag(flips + 10 * own_discs, 1)'";
    let encoder = encoder(&["risk", "last", "d4"], own).unwrap();
    let game = line(Rules::Othello, "f5d6c3");
    let values = |turn| row(&encoder, game.history(), turn).map(|buffer| buffer.values);

    // Black had two discs and White one, each flipped one, and c3 takes d4.
    let expected = [None, Some(vec![2.0, 21.0, 1.0]), Some(vec![2.0, 11.0, -1.0])];
    assert_eq!([0, 1, 2].map(values), expected);
    assert_eq!(encoder.leaks(), ["risk"]);
}

#[test]
fn a_candidate_is_measured_as_if_it_were_played_and_is_no_leak() {
    let own = "board = 'candidate(2, squares_after)'
               gain = 'candidate(3, score_after - score + 100 * lag(flips, 1))'
               earlier = 'lag(candidate(1, opp_mobility_after), 1)'";
    let encoder = encoder(&["board", "gain", "earlier"], own).unwrap();
    assert!(encoder.leaks().is_empty() && encoder.column_names()[1] == "board_b1_after");

    let game = random_game(Rules::Othello, 3);
    let game = game.history();
    let board = |turn: usize| Plain::of(game.positions[turn].own, game.positions[turn].opp);
    let after = |name, turn, nth: usize| {
        Some(of_position(name, board(turn).after(*board(turn).ranked().get(nth)?)))
    };
    for turn in 1..game.turn() {
        let expected = || {
            let gain = after("score", turn, 2)?[0] - of_position("score", board(turn))[0];
            let gain = gain + 100.0 * plain("flips", game, turn - 1)?[0];
            Some(
                [after("squares", turn, 1)?, vec![gain], after("opp_mobility", turn - 1, 0)?]
                    .concat(),
            )
        };
        assert_eq!(row(&encoder, game, turn).map(|buffer| buffer.values), expected(), "{turn}");
    }
}

#[test]
fn a_config_may_keep_its_own_feature_of_a_name_that_is_now_built_in() {
    let own = "flips = '7'\nempties = 'turn'";
    Catalog::default().check(&toml::from_str(own).unwrap(), Rules::Othello).unwrap();

    let encoder = encoder(&["flips", "empties"], own).unwrap();
    let game = line(Rules::Othello, "f5d6");
    assert_eq!(row(&encoder, game.history(), 1).unwrap().values, [7.0, 1.0]);
    assert!(encoder.leaks().is_empty());
}

#[test]
fn a_cycle_is_named() {
    let error = encoder(&["a"], "a = 'b + 1'\nb = 'a * 2'").err().unwrap();
    assert_eq!(error.cause(), "feature `a` is defined by itself: a → b → a");
}

#[test]
fn a_pattern_reads_its_squares_in_base_three_under_every_symmetry() {
    let encoder = encoder(&["corner"], "corner = ['a1', 'b1', 'c2']").unwrap();
    let game = random_game(Rules::Othello, 1);
    for turn in 0..60 {
        let position = game.history().positions[turn];
        let digit =
            |at: usize| u32::from(Plain::of(position.own, position.opp).0[at].rem_euclid(3) as u8);
        let along_rows = [[0, 1, 10], [7, 6, 13], [56, 57, 50], [63, 62, 53]];
        let along_columns = [[0, 8, 17], [56, 48, 41], [7, 15, 22], [63, 55, 46]];
        let state = |[a, b, c]: [usize; 3]| digit(a) + 3 * digit(b) + 9 * digit(c);
        let expected = [along_rows.map(state), along_columns.map(state)].concat();
        assert_eq!(row(&encoder, game.history(), turn).unwrap().indicators, expected);
    }
}

#[test]
fn a_symmetric_game_switches_on_the_same_indicators() {
    let encoder = encoder(&["patterns_after", "position", "mobilities"], "").unwrap();
    let game = random_game(Rules::Othello, 2);
    let moves: Vec<_> =
        game.history().moves.iter().map(|&mv| Grid::OTHELLO.transform(mv, 4)).collect();
    let symmetric = Line::replay(Rules::Othello, &moves).unwrap();

    for turn in 0..60 {
        let [mut a, mut b] =
            [&game, &symmetric].map(|game| row(&encoder, game.history(), turn).unwrap().indicators);
        a.sort();
        b.sort();
        assert_eq!(a, b);
        assert!(a.iter().all(|&indicator| (indicator as usize) < encoder.indicators));
    }
}

#[test]
fn move_pair_names_the_square_with_each_of_the_two_moves_before_it() {
    let (encoder, game) = (encoder(&["move_pair"], "").unwrap(), line(Rules::Othello, "f5d6c3"));
    // f5 is square 37, d6 43 and c3 18. A move that was never made counts as 64.
    let pairs = [[(64, 37), (64, 37)], [(37, 43), (64, 43)], [(43, 18), (37, 18)]];

    for (turn, [last, before]) in pairs.into_iter().enumerate() {
        let expected = [last.0 * 64 + last.1, 65 * 64 + before.0 * 64 + before.1];
        assert_eq!(row(&encoder, game.history(), turn).unwrap().indicators, expected);
    }
}

#[test]
fn move_shape_reads_the_neighbours_and_flips_of_a_square_in_its_canonical_orientation() {
    let encoder = encoder(&["move_shape"], "").unwrap();
    let in_base_three =
        |class, digits: [u32; 8]| digits.iter().fold(class, |sum, digit| 3 * sum + digit);

    // Each first move maps to d3, of class 8. Its neighbours are c2 d2 e2, c3 e3, c4 d4 e4, where
    // d4 is the opponent's and is flipped, and e4 is the mover's.
    let discs = in_base_three(8, [0, 0, 0, 0, 0, 0, 2, 1]);
    let flips = 10 * 6561 + in_base_three(8, [1, 1, 1, 1, 1, 1, 2, 0]);
    for first in ["d3", "c4", "f5", "e6"] {
        let game = line(Rules::Othello, first);
        assert_eq!(row(&encoder, game.history(), 0).unwrap().indicators, [discs, flips], "{first}");
    }
}
