//! Learners on small cases whose answers are known, and the ways that linfa goes wrong.

use std::sync::{Arc, LazyLock, Mutex};

use fliplab_core::arena::SelfPlay;
use fliplab_core::feature::{Catalog, Definitions, Row};
use fliplab_core::game::{Line, Rules};
use fliplab_core::player::{BuiltIn, Context, SimplePlayer};
use fliplab_core::progress::Progress;
use fliplab_core::record::GameRecord;
use fliplab_core::rng::Rng;
use fliplab_core::settings::parse_settings;
use ndarray::Array2;
use serde::Serialize;
use serde_json::{Value, json};

use super::built_in;
use crate::dataset::{Data, Example, Extractor, Fold, Role, RowSpec, Samples, Split, WHOLE_GAME};
use crate::model::{FittedModel, ModelGrid, PredictionCache, RowModel, Task, Training, softmax};
use crate::score::{ScoredRows, tally};

static CATALOG: LazyLock<Catalog> = LazyLock::new(Catalog::default);
static PROGRESS: LazyLock<Progress> = LazyLock::new(Progress::default);

fn context() -> Context<'static> {
    Context { rules: Rules::Othello, allow_exec: false, registry: &BuiltIn, progress: &PROGRESS }
}

/// Data, all of which is trained on.
struct Problem {
    task: Task,
    data: Data,
    fold: Fold,
}

impl Problem {
    fn new(data: Data, rows: &RowSpec) -> Self {
        let encoder = rows.encoder(&CATALOG, Rules::Othello, &Definitions::new()).unwrap();
        let fold = Fold::new(Split::uniform(data.len(), Role::Train));
        Self { task: Task::of_games(&encoder, rows).with_data(&data), data, fold }
    }

    /// Rows of values that end in their class.
    fn of_rows(rows: &[impl AsRef<[f64]>]) -> Self {
        Self::new(Data::of_rows(rows), &RowSpec::default())
    }

    fn of_games(games: Vec<GameRecord>, label: &str, features: &[&str]) -> Self {
        let rows: RowSpec =
            parse_settings(&json!({ "label": label, "features": features })).unwrap();
        let encoder = rows.encoder(&CATALOG, Rules::Othello, &Definitions::new()).unwrap();
        let extractor = Extractor::new(Arc::new(encoder), &rows, context()).unwrap();
        Self::new(Data::of_games(games, &extractor, true).unwrap(), &rows)
    }

    fn samples(&self) -> &Samples {
        self.fold.samples(&self.data)
    }

    fn fit(&self, settings: Value) -> FittedModel {
        let Self { task, data, fold } = self;
        let grid = ModelGrid::new("model", &parse_settings(&settings).unwrap(), &built_in());
        let training = Training { task, data, fold, seed: 1, context: context(), checkpoint: None };
        grid.unwrap().first.fit(training).unwrap()
    }
}

fn top3_games(count: usize) -> Vec<GameRecord> {
    let self_play = SelfPlay::of(Arc::new(SimplePlayer::Top(3)), Rules::Othello, 1);
    self_play.part(0, count, &PROGRESS).unwrap().0
}

fn fit_rows(settings: Value, rows: &[impl AsRef<[f64]>]) -> FittedModel {
    Problem::of_rows(rows).fit(settings)
}

fn scores_at(fitted: &FittedModel, values: &[f64], turn: usize) -> Vec<f64> {
    let (row, mut scores) = (Row { values, indicators: &[], turn }, Vec::new());
    fitted.score(&mut PredictionCache::default(), [row], &mut scores).unwrap();
    scores
}

fn scores(fitted: &FittedModel, values: &[f64]) -> Vec<f64> {
    scores_at(fitted, values, 0)
}

fn predict(fitted: &FittedModel, values: &[f64]) -> usize {
    let scores = scores(fitted, values);
    (0..scores.len()).rev().max_by(|&a, &b| scores[a].total_cmp(&scores[b])).unwrap()
}

#[test]
fn the_tree_splits_below_its_root_where_values_tie() {
    let rows = [[1.0, 0.0, 0.0], [1.0, 1.0, 1.0], [0.0, 0.0, 2.0], [0.0, 1.0, 2.0]];
    for criterion in ["gini", "entropy"] {
        let tree = fit_rows(json!({ "kind": "tree", "criterion": criterion }), &rows);
        assert_eq!(rows.map(|row| predict(&tree, &row[..2])), [0, 1, 2, 2]);
    }
}

/// The largest gradient component of scikit-learn's objective, from a model's scores alone. It is
/// per row, and relative to each column's largest magnitude.
fn steepest_slope(model: &FittedModel, samples: &Samples, c: f64) -> f64 {
    let (columns, classes) = (samples.columns(), samples.classes());
    let origin = scores(model, &vec![0.0; columns]);
    let unit = |column: usize| Vec::from_iter((0..columns).map(|at| f64::from(at == column)));
    let alpha = if classes == 2 { 2.0 } else { 1.0 } / c;

    let mut gradient = Array2::from_shape_fn((columns + 1, classes), |(column, class)| {
        alpha * (scores(model, &unit(column))[class] - origin[class])
    });
    for (values, truth, count) in samples.rows() {
        let mut errors = scores(model, values);
        softmax(&mut errors);
        errors[truth] -= 1.0;
        for ((column, class), slope) in gradient.indexed_iter_mut() {
            *slope += count as f64 * errors[class] * values.get(column).unwrap_or(&1.0);
        }
    }

    let size = |column: usize| {
        let values = samples.rows().filter_map(|(values, ..)| values.get(column));
        values.fold(1.0, |max, value| value.abs().max(max))
    };
    let slopes = gradient.indexed_iter().map(|((column, _), slope)| slope.abs() / size(column));
    slopes.fold(0.0, f64::max) / samples.order.len() as f64
}

#[test]
fn linfa_fits_a_weak_signal_and_newton_the_strong_one_on_which_linfa_hangs() {
    for (features, fitted_by, accuracy) in [
        (&["turn", "own_discs_after", "opp_discs_after"][..], "linfa-logistic", 0.38..0.42),
        (&["second_score", "own_discs_after", "own_discs", "score"], "fliplab", 0.67..0.73),
    ] {
        let problem = Problem::of_games(top3_games(400), "rank", features);
        let (model, samples) = (problem.fit(json!({ "kind": "logistic" })), problem.samples());
        assert_eq!(model.fitted_by.as_deref(), Some(fitted_by));
        assert!(steepest_slope(&model, samples, 1.0) < 1e-7);

        let right = samples.rows().filter(|&(values, truth, _)| predict(&model, values) == truth);
        let right: usize = right.map(|(.., count)| count).sum();
        assert!(accuracy.contains(&(right as f64 / samples.order.len() as f64)), "{right}");
    }
}

#[test]
fn linfa_is_not_given_classes_that_one_column_separates() {
    let rows = Vec::from_iter((0..40).map(|nth| vec![f64::from(nth % 2); 2]));
    let model = fit_rows(json!({ "kind": "logistic" }), &rows);
    assert_eq!(model.fitted_by.as_deref(), Some("fliplab"));
}

/// Rows with signals from none to perfect, on scales far apart, with outliers and rare indicators.
fn awkward_rows(rng: &mut Rng) -> Vec<Vec<f64>> {
    let (count, width, classes) = ([6, 40, 400][rng.below(3)], 1 + rng.below(4), 2 + rng.below(3));
    let column = |_| {
        let signal = [0.0, 0.0, 0.3, 1.0, 20.0][rng.below(5)];
        (signal, [0.01, 1.0, 1.0, 100.0][rng.below(4)], [1.0, 1.0, 0.05][rng.below(3)])
    };
    let columns: Vec<(f64, f64, f64)> = (0..width).map(column).collect();

    let row = |nth: usize| {
        let class = if nth < classes { nth } else { rng.below(classes) } as f64;
        let value = |&(signal, scale, density): &(f64, f64, f64)| {
            let outlier = if rng.unit() < 0.002 { 50.0 } else { 1.0 };
            let is_present = rng.unit() < density;
            f64::from(is_present) * (signal * class + rng.normal()).round() * scale * outlier
        };
        columns.iter().map(value).chain([class]).collect()
    };
    (0..count).map(row).collect()
}

#[test]
fn logistic_regression_ends_at_the_optimum_whoever_fits_it() {
    let mut by_linfa = 0;
    for seed in 0..300 {
        let mut rng = Rng::new(seed, 0);
        let problem = Problem::of_rows(&awkward_rows(&mut rng));
        let c = [0.01, 1.0, 1e4][rng.below(3)];

        let model = problem.fit(json!({ "kind": "logistic", "C": c }));

        let slope = steepest_slope(&model, problem.samples(), c);
        assert!(slope < 1e-5, "{slope} with the seed {seed}");
        by_linfa += usize::from(model.fitted_by.as_deref() == Some("linfa-logistic"));
    }
    assert!((50..250).contains(&by_linfa), "both solvers must have their share: {by_linfa}");
}

#[test]
fn logistic_regression_is_not_held_up_by_classes_without_rows() {
    let problem = Problem::of_games(top3_games(10), "square", &["squares"]);
    let model = problem.fit(json!({ "kind": "logistic", "max_iter": 30 }));
    // With a free intercept, the optimum expects each class as often as it occurs.
    let mut expected = vec![0.0; 64];

    for (values, _, count) in problem.samples().rows() {
        let mut chances = scores(&model, values);
        softmax(&mut chances);
        expected.iter_mut().zip(chances).for_each(|(sum, chance)| *sum += count as f64 * chance);
    }

    let counts = problem.samples().class_counts();
    assert!(expected.iter().zip(counts).all(|(a, b)| (a - b).abs() < 1e-4), "{expected:?}");
}

#[test]
fn least_squares_stays_small_on_collinear_features_and_ridge_shrinks_as_by_hand() {
    let rows = [[0.0, 0.0, 0.0], [1.0, 1.0, 1.0], [2.0, 2.0, 2.0]];
    let line = fit_rows(json!({ "kind": "linear" }), &rows);

    assert!((scores(&line, &[4.0, 4.0])[0] - 4.0).abs() < 1e-6);
    assert!(scores(&line, &[1.0, 0.0])[0].abs() < 1.0);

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
fn sgd_learns_the_share_of_wins_or_with_a_margin_the_mean_sigmoid_of_the_results() {
    let mut games = top3_games(300);
    // Only the first move, with Black ahead by 8 in two games of three and behind by 24 in the
    // third.
    for (number, game) in games.iter_mut().enumerate() {
        game.moves.truncate(1);
        game.result = Some(if number % 3 == 0 { -24 } else { 8 });
    }
    let problem = Problem::of_games(games, "outcome", &["turn"]);

    let soft = (2.0 * 0.7311 + 0.0474) / 3.0;
    for (margin, adagrad, expected) in [(0, false, 2.0 / 3.0), (8, false, soft), (8, true, soft)] {
        let settings = json!({
            "kind": "sgd", "epochs": 50, "rate": 0.05, "margin": margin, "adagrad": adagrad
        });
        let mut chances = scores(&problem.fit(settings), &[0.0]);
        softmax(&mut chances);
        assert!((chances[1] - expected).abs() < 0.01, "{chances:?} with a margin of {margin}");
    }
}

#[test]
fn sgd_has_as_many_phases_as_were_asked_for() {
    let problem = Problem::of_games(top3_games(50), "outcome", &["score"]);
    for phases in [1, 7, 31, 45, 59, 60] {
        let model = problem.fit(json!({ "kind": "sgd", "phases": phases }));
        let mut answers = Vec::from_iter((0..60).map(|turn| scores_at(&model, &[1.0], turn)));
        answers.dedup();
        assert_eq!(answers.len(), phases);
    }
}

#[test]
fn a_forest_counts_a_row_once_however_often_it_was_drawn() {
    // A bootstrap sample of 50 rows has about 32 different ones, too few for two leaves of 22.
    let rows = Vec::from_iter((0..50).map(|row| [f64::from(row), f64::from(row >= 25)]));
    let problem = Problem::of_rows(&rows);
    let splits = |min_leaf: usize| {
        let settings =
            json!({ "kind": "forest", "min_samples_leaf": min_leaf, "max_features": "sqrt" });
        let forest = problem.fit(settings);
        scores(&forest, &[0.0]) != scores(&forest, &[49.0])
    };
    assert_eq!([10, 22].map(splits), [true, false]);
}

#[test]
fn an_alias_sets_the_parameter_that_it_stands_for() {
    for kind in &built_in() {
        for &(alias, canonical) in kind.aliases {
            // A key that the learner does not know is refused, and so is one that it gets twice.
            let value = &kind.defaults[canonical];
            assert!((kind.parse)(&json!({ alias: value })).is_ok(), "{alias}");
            assert!((kind.parse)(&json!({ alias: value, canonical: value })).is_err(), "{alias}");
        }
    }
}

#[test]
fn the_neighbours_are_those_of_a_plain_search() {
    let problem = Problem::of_games(top3_games(30), "rank", &["turn", "own_mobility", "score"]);
    let model = problem.fit(json!({ "kind": "knn", "k": 10 }));
    let samples = problem.samples();
    for (query, ..) in samples.rows().step_by(5) {
        let mut cases = Vec::from_iter(samples.order.iter().map(|&case| case as usize));
        cases.sort_by_key(|&case| {
            let row = samples.values.row(case);
            row.iter().zip(query).map(|(a, b)| (a - b).powi(2) as u64).sum::<u64>()
        });

        let votes =
            |class| cases[..10].iter().filter(|&&case| samples.class(case) == class).count();
        let found =
            scores(&model, query).into_iter().map(|log| (10.0 * log.exp()).round() as usize);
        assert_eq!(Vec::from_iter(found), [0, 1, 2].map(votes));
    }
}

#[test]
fn the_matrix_product_loses_no_neighbour_to_rounding_on_any_scale() {
    let mut rng = Rng::new(1, 0);
    let scales = [(0.0, 1.0, 1.0), (1e9, 0.1, 1.0), (0.0, 1e-30, 1.0), (5.0, 1.0, 1e7)];
    for (offset, step, first) in scales {
        let mut row = |class: usize| {
            let value =
                |at| offset + step * rng.below(3) as f64 * if at == 0 { first } else { 1.0 };
            Vec::from_iter((0..20).map(value).chain([class as f64]))
        };
        let rows = Vec::from_iter((0..700).map(|nth| row(nth % 7)));
        let mut queries = Vec::from_iter((0..300).map(|_| row(0)[..20].to_vec()));
        queries.extend([rows[3][..20].to_vec(), vec![1e60; 20]]);

        let model = fit_rows(json!({ "kind": "knn", "k": 4 }), &rows);
        let read = |nth: usize, out: &mut Vec<f64>| out.extend(&queries[nth]);
        let all = model.score_values(queries.len(), read, &PROGRESS).unwrap();

        for (query, together) in queries.iter().zip(all.chunks(7)) {
            let square =
                |row: &Vec<f64>| row.iter().zip(query).map(|(a, b)| (a - b) * (a - b)).sum::<f64>();
            let mut nearest = Vec::from_iter(&rows);
            nearest.sort_by(|a, b| square(a).total_cmp(&square(b)));

            let votes = (0..7)
                .map(|class| nearest[..4].iter().filter(|row| row[20] == f64::from(class)).count());
            assert!(votes.eq(together.iter().map(|log| (4.0 * log.exp()).round() as usize)));
            assert_eq!(scores(&model, query), together);
        }
    }
}

#[test]
fn a_tree_on_bytes_is_the_tree_on_the_same_values_as_floats() {
    let problem = Problem::of_games(top3_games(100), "outcome", &["squares", "score"]);
    let shifted = |by: f64| {
        let cases = Vec::from_iter(problem.samples().rows());
        let row = |&case: &u32| {
            let (values, class, _) = cases[case as usize];
            Vec::from_iter(values.iter().map(|value| value + by).chain([class as f64]))
        };
        Vec::from_iter(problem.samples().order.iter().map(row))
    };

    let [bytes, floats] = [0.0, 0.25].map(|by| {
        let (rows, forest) = (shifted(by), json!({ "kind": "forest", "n_estimators": 3 }));
        let model = fit_rows(forest, &rows);
        assert_eq!(model.fitted_by.as_deref(), Some("fliplab"));
        Vec::from_iter(rows.iter().map(|row| scores(&model, &row[..65])))
    });
    assert!(bytes == floats);
}

#[test]
fn every_kind_of_model_predicts_and_plays_as_before_once_saved_and_loaded() {
    let ranks = Problem::of_games(top3_games(20), "rank", &["turn", "score", "candidate_squares"]);
    let margins = Problem::of_games(top3_games(20), "margin", &["mobilities"]);
    let folder = tempfile::tempdir().unwrap();
    for kind in &built_in() {
        let problem = if kind.name == "td" { &margins } else { &ranks };
        let mut settings = json!({ "kind": kind.name, "standardize": kind.name != "td" });
        for key in ["steps", "generations", "n_estimators", "games"] {
            if kind.defaults.get(key).is_some() {
                settings[key] = 3.into();
            }
        }
        let (model, path) = (problem.fit(settings), folder.path().join(&kind.name));
        model.save(&path).unwrap();
        let loaded = FittedModel::load(&path, &built_in()).unwrap();

        let [before, after] = [model, loaded].map(|model| {
            let (data, all) = (&problem.data, Split::uniform(20, Role::Test));
            let rows = ScoredRows::AllRows(crate::score::PerDecision {
                predictions: true,
                credits: false,
            });
            let test = tally(&model, data, &all, rows, &PROGRESS).unwrap().test;
            let player = Arc::new(model).player(&CATALOG, context()).unwrap();
            let games = SelfPlay::of(player, Rules::Othello, 1).part(0, 2, &PROGRESS).unwrap();
            (test.predictions.all.clone(), test.score().log_loss, games)
        });
        assert!(before == after && !before.0.is_empty(), "{}", kind.name);
    }
}

#[test]
fn a_model_sees_in_play_the_rows_that_the_dataset_has() {
    static SEEN: Mutex<Vec<Vec<f64>>> = Mutex::new(Vec::new());
    #[derive(Serialize)]
    struct Spy;
    impl RowModel for Spy {
        fn score(&self, row: Row, _: &mut [f64]) {
            SEEN.lock().unwrap().push(row.values.to_vec());
        }
    }
    for (label, last) in [("rank", "candidate_squares"), ("move", "squares_after")] {
        let features = ["turn", "score_lag2", "rank_lag1", "own_stable", last];
        let problem = Problem::of_games(top3_games(10), label, &features);
        let mut model = problem.fit(json!({ "kind": "majority" }));
        model.learned = Spy.into();
        let player = Arc::new(model).player(&CATALOG, context()).unwrap();

        let compare = |example: &Example| {
            let line = Line::replay(Rules::Othello, &problem.data.records()[example.game].moves)?;
            let history = line.history().at(example.turn);
            player.choose(history, history.position().legal)?;

            // A forced move is played without scoring any row.
            let stored = example.rows().filter(|_| history.position().legal.len() > 1);
            let stored: Vec<_> = stored.map(|row| row.values.to_vec()).collect();
            assert_eq!(std::mem::take(&mut *SEEN.lock().unwrap()), stored);
            Ok(())
        };
        problem.data.walk(0..10, WHOLE_GAME, compare).unwrap();
    }
}
