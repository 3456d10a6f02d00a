//! Learners on small cases whose answers are known, and the ways that linfa goes wrong.

use std::sync::Arc;

use serde_json::{Value, json};

use super::*;
use crate::arena::SelfPlay;
use crate::dataset::{Extractor, Interner, RowSpec};
use crate::feature::{Catalog, Definitions};
use crate::game::{Line, Rules};
use crate::player::{Picker, Player};

fn context(registry: &Registry) -> Context<'_> {
    Context { rules: Rules::Othello, allow_exec: false, roster: registry }
}

fn fit(settings: Value, rows: &RowSpec, data: &Data, samples: Option<&Samples>) -> Fitted {
    let task = Task::new(Rules::Othello, rows).on(data);
    let (registry, split) = (Registry::default(), Split::whole(data.groups.len(), Role::Train));
    let progress = &Progress::default();
    let training =
        Training { task: &task, data, split: &split, samples, seed: 1, context: context(&registry), progress };
    registry.spec("model", &settings).unwrap().fit(training).unwrap()
}

/// Fits rows of values that end in their class.
fn fit_rows(settings: Value, rows: &[&[f64]]) -> Fitted {
    let (mut interner, width) = (Interner::default(), rows[0].len() - 1);
    let order = rows.iter().map(|row| interner.number(row.iter().copied())).collect();
    let numbers: Vec<f64> = (0..=rows.iter().map(|row| row[width] as u8).max().unwrap()).map(f64::from).collect();
    let samples = Samples::new(interner.cases(width), order, numbers.len());
    let data = Data { classes: numbers.iter().map(f64::to_string).collect(), numbers, ..Data::default() };
    fit(settings, &RowSpec::default(), &data, Some(&samples))
}

fn scores(fitted: &Fitted, values: &[f64]) -> Vec<f64> {
    let Model::Scorer(scorer) = &fitted.model else { panic!("not a scorer") };
    fitted.score_distinct(&**scorer, [values].into_iter())
}

fn predict(fitted: &Fitted, values: &[f64]) -> usize {
    let scores = scores(fitted, values);
    (0..scores.len()).rev().max_by(|&a, &b| scores[a].total_cmp(&scores[b])).unwrap()
}

fn top3_games(count: usize, label: &str, features: &[&str]) -> (RowSpec, Data, Samples) {
    let rows = RowSpec {
        label: label.into(),
        features: features.iter().map(|&name| name.into()).collect(),
        ..RowSpec::default()
    };
    let question = rows.question(&Catalog::default(), Rules::Othello, &Definitions::new()).unwrap();
    let extractor = Extractor::new(Arc::new(question), &rows, context(&Registry::default())).unwrap();
    let games =
        SelfPlay::of(Arc::new(Picker::Top(3)), Rules::Othello, 1).part(0, count, &Progress::default()).unwrap().0;
    let data = Data::of_games(games, &extractor, true).unwrap();
    let samples = Samples::of(&data, &Split::whole(count, Role::Train)).unwrap();
    (rows, data, samples)
}

#[test]
fn the_tree_splits_below_its_root_where_values_tie() {
    let rows: [&[f64]; 4] = [&[1.0, 0.0, 0.0], &[1.0, 1.0, 1.0], &[0.0, 0.0, 2.0], &[0.0, 1.0, 2.0]];
    for criterion in ["gini", "entropy"] {
        let tree = fit_rows(json!({ "kind": "tree", "criterion": criterion }), &rows);
        assert_eq!(rows.map(|row| predict(&tree, &row[..2])), [0, 1, 2, 2]);
    }
}

#[test]
fn logistic_regression_ends_at_the_optimum_where_linfa_alone_hangs() {
    let (rows, data, samples) = top3_games(500, "rank", &["second_score", "own_discs_after", "own_discs", "score"]);
    let model = fit(json!({ "kind": "logistic" }), &rows, &data, Some(&samples));
    // The gradient of the penalised loss, from the model's scores alone.
    let (origin, mut right) = (scores(&model, &[0.0; 4]), 0);
    let weight =
        |column, class: usize| scores(&model, &[0, 1, 2, 3].map(|at| f64::from(at == column)))[class] - origin[class];
    let mut gradient = [0, 1, 2].map(|class| [0, 1, 2, 3, 4].map(|column| weight(column, class)));
    for (values, truth, count) in samples.rows() {
        let mut chances = scores(&model, values);
        softmax(&mut chances);
        for (class, slopes) in gradient.iter_mut().enumerate() {
            let error = count as f64 * (chances[class] - f64::from(class == truth));
            slopes.iter_mut().zip(values.iter().chain(&[1.0])).for_each(|(slope, value)| *slope += error * value);
        }
        right += count * usize::from(predict(&model, values) == truth);
    }
    assert!(gradient.as_flattened().iter().all(|slope| slope.abs() < 1e-3), "{gradient:?}");
    assert!((0.67..0.73).contains(&(right as f64 / samples.order.len() as f64)));
}

#[test]
fn logistic_regression_is_not_held_up_by_classes_without_rows() {
    let (rows, data, samples) = top3_games(10, "square", &["squares"]);
    let model = fit(json!({ "kind": "logistic", "max_iter": 30 }), &rows, &data, Some(&samples));
    // With a free intercept, the optimum expects each class as often as it occurs.
    let mut expected = vec![0.0; 64];
    for (values, _, count) in samples.rows() {
        let mut chances = scores(&model, values);
        softmax(&mut chances);
        expected.iter_mut().zip(chances).for_each(|(sum, chance)| *sum += count as f64 * chance);
    }
    assert!(expected.iter().zip(samples.class_counts()).all(|(a, b)| (a - b).abs() < 1e-4), "{expected:?}");
}

#[test]
fn least_squares_stays_small_on_collinear_features_and_ridge_shrinks_as_by_hand() {
    let line = fit_rows(json!({ "kind": "linear" }), &[&[0.0, 0.0, 0.0], &[1.0, 1.0, 1.0], &[2.0, 2.0, 2.0]]);
    assert!((scores(&line, &[4.0, 4.0])[0] - 4.0).abs() < 1e-6 && scores(&line, &[1.0, 0.0])[0].abs() < 1.0);
    // The slope is Sxy / (Sxx + alpha) = 2 / 3, through the point (1, 1).
    let ridge = fit_rows(json!({ "kind": "ridge" }), &[&[0.0, 0.0], &[1.0, 1.0], &[2.0, 2.0]]);
    assert!((scores(&ridge, &[4.0])[0] - 3.0).abs() < 1e-9);
}

#[test]
fn the_svc_finds_the_optimum_of_two_points() {
    // w²/2 + 2(1 - w)² is least at w = 4/5.
    let svc = fit_rows(json!({ "kind": "svc" }), &[&[-1.0, 0.0], &[1.0, 1.0]]);
    assert!((scores(&svc, &[1.0])[1] - 0.8).abs() < 1e-9);
}

#[test]
fn sgd_learns_the_share_of_wins_or_with_a_margin_the_mean_sigmoid_of_the_leads() {
    let (rows, mut data, _) = top3_games(300, "outcome", &["turn"]);
    // Only the first move, with Black ahead by 8 in two games of three and behind by 24 in the third.
    for (number, game) in data.games.iter_mut().enumerate() {
        game.moves.truncate(1);
        game.result = Some(if number % 3 == 0 { -24 } else { 8 });
    }
    let soft = (2.0 * 0.7311 + 0.0474) / 3.0;
    for (margin, adagrad, expected) in [(0, false, 2.0 / 3.0), (8, false, soft), (8, true, soft)] {
        let settings = json!({ "kind": "sgd", "epochs": 50, "rate": 0.05, "margin": margin, "adagrad": adagrad });
        let mut chances = scores(&fit(settings, &rows, &data, None), &[0.0]);
        softmax(&mut chances);
        assert!((chances[1] - expected).abs() < 0.01, "{chances:?} with a margin of {margin}");
    }
}

#[test]
fn the_neighbours_are_those_of_a_plain_search() {
    let (rows, data, samples) = top3_games(30, "rank", &["turn", "own_mobility", "score"]);
    let model = fit(json!({ "kind": "knn", "k": 10 }), &rows, &data, Some(&samples));
    for (query, ..) in samples.rows().step_by(5) {
        let mut cases: Vec<usize> = samples.order.iter().map(|&case| case as usize).collect();
        cases
            .sort_by_key(|&case| samples.row(case).iter().zip(query).map(|(a, b)| (a - b).powi(2) as u64).sum::<u64>());
        let votes = [0, 1, 2].map(|class| cases[..10].iter().filter(|&&case| samples.classes[case] == class).count());
        assert_eq!(
            scores(&model, query).iter().map(|log| (10.0 * log.exp()).round() as usize).collect::<Vec<_>>(),
            votes
        );
    }
}

#[test]
fn every_kind_of_model_predicts_and_plays_as_before_once_saved_and_loaded() {
    let (rows, data, samples) = top3_games(20, "rank", &["turn", "score", "candidate_squares"]);
    let (folder, registry) = (tempfile::tempdir().unwrap(), Registry::default());
    for kind in &registry.kinds {
        let mut settings = json!({ "kind": kind.name, "standardize": true });
        for key in
            ["steps", "generations", "n_estimators"].into_iter().filter(|key| (kind.defaults)().get(key).is_some())
        {
            settings[key] = 3.into();
        }
        let (model, path) = (fit(settings, &rows, &data, Some(&samples)), folder.path().join(kind.name));
        model.save(&path).unwrap();
        let [before, after] = [model, Fitted::load(&path, &registry).unwrap()].map(|model| {
            let [_, tally] = model.tally(&data, &Split::whole(20, Role::Test), true).unwrap();
            let player = Arc::new(model).player(&registry.catalog, context(&registry)).unwrap();
            let games = SelfPlay::of(player, Rules::Othello, 1).part(0, 2, &Progress::default()).unwrap();
            (tally.predictions.clone(), tally.score().log_loss, games)
        });
        assert!(before == after && !before.0.is_empty(), "{}", kind.name);
    }
}

#[test]
fn a_model_sees_in_play_the_rows_that_the_dataset_has() {
    static SEEN: std::sync::Mutex<Vec<Vec<f64>>> = std::sync::Mutex::new(Vec::new());
    struct Spy;
    impl Scorer for Spy {
        fn score(&self, row: Row, _: &mut [f64]) {
            SEEN.lock().unwrap().push(row.values.to_vec());
        }
    }
    let registry = Registry::default();
    for (label, last) in [("rank", "candidate_squares"), ("move", "squares_after")] {
        let (rows, data, samples) = top3_games(10, label, &["turn", "score_lag2", "rank_lag1", "own_stable", last]);
        let mut model = fit(json!({ "kind": "majority" }), &rows, &data, Some(&samples));
        model.model = Spy.into();
        let (player, stored) =
            (Arc::new(model).player(&registry.catalog, context(&registry)).unwrap(), data.rows.unwrap());
        for (number, game) in data.games.iter().enumerate() {
            let line = Line::replay(Rules::Othello, &game.moves).unwrap();
            for (answer, cases) in stored.decisions(number).filter(|(_, cases)| label == "rank" || cases.len() > 1) {
                let history = line.history().at(answer.turn.into());
                player.choose(history, history.position().legal).unwrap();
                let expected: Vec<_> = cases.iter().map(|&case| stored.values.row(case as usize).to_vec()).collect();
                assert_eq!(std::mem::take(&mut *SEEN.lock().unwrap()), expected);
            }
        }
    }
}

#[test]
fn a_book_that_lost_a_line_leaves_it() {
    let (registry, search) = (Registry::default(), PlayerSpec::parse("search:1,exact=0").unwrap());
    let mut book = Book::new(&search, &registry, context(&registry)).unwrap();
    let opponent = PlayerSpec::parse("search:4,exact=8").unwrap().build(context(&registry)).unwrap();
    let play = |book: &Book| {
        let mut line = Line::new(Rules::Othello);
        crate::arena::play_out(&mut line, [&*opponent, book as &dyn Player], &mut crate::rng::Rng::new(1, 0)).unwrap();
        Record::from(line.history())
    };
    let lost = play(&book);
    assert!(lost.result > Some(0) && play(&book) == lost, "the book must lose, and in the same way each time");
    book.learn(Rules::Othello, std::slice::from_ref(&lost), 3).unwrap();
    assert_ne!(play(&book).moves, lost.moves);
}
