//! Learners and features that take many rows at once, held against those that take one.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use fliplab::*;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::folder::Folder;

/// Counts calls.
#[derive(Clone, Default)]
struct Calls(Arc<AtomicUsize>);

impl Calls {
    fn add(&self) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }

    fn take(&self) -> usize {
        self.0.swap(0, Ordering::Relaxed)
    }
}

/// An arbitrary function of a row, which learns nothing.
#[derive(Default, Serialize, Deserialize)]
struct Fixed {}

impl Predictor for Fixed {
    fn predict(&self, row: &[f64], probabilities: &mut [f64]) {
        for (class, probability) in (1..).zip(probabilities) {
            let sum: f64 = (1..).zip(row).map(|(at, value)| f64::from(at * class) * value).sum();
            *probability = 1.5 + sum.sin();
        }
    }
}

impl Learner for Fixed {
    const KIND: &'static str = "single";
    const ABOUT: &'static str = "";
    type Model = Self;

    fn fit(&self, _: &Samples, _: u64) -> Result<Self> {
        Ok(Self {})
    }
}

/// The same function as a foreign model of so many classes, whose file does not open.
#[derive(Clone)]
struct Batched(Calls, usize);

impl ForeignLearner for Batched {
    fn check(&self, _: &Map<String, Value>, _: bool) -> Result<Scores> {
        Ok(Scores::Probabilities)
    }

    fn fit(&self, _: &Map<String, Value>, rows: &Samples, _: u64) -> Result<Box<dyn ForeignModel>> {
        Ok(Box::new(Self(self.0.clone(), rows.classes())))
    }

    fn open(&self, _: Value) -> Result<Box<dyn ForeignModel>> {
        Err(Error::new("it does not open"))
    }
}

impl ForeignModel for Batched {
    fn scores(&self) -> Scores {
        Scores::Probabilities
    }

    fn fitted_by(&self) -> String {
        "test".into()
    }

    fn is_slow_to_call(&self) -> bool {
        true
    }

    fn predict(&self, values: Vec<f64>, columns: usize, _: usize) -> Result<Vec<f64>> {
        self.0.add();
        let mut scores = vec![0.0; values.len() / columns * self.1];
        for (row, scores) in values.chunks(columns).zip(scores.chunks_mut(self.1)) {
            Fixed {}.predict(row, scores);
        }
        Ok(scores)
    }

    fn save(&self) -> Result<Value> {
        Ok(Value::Null)
    }
}

fn weight(own: u64, opp: u64) -> f64 {
    (own % 7) as f64 - (opp % 5) as f64
}

/// It has `weight` as the features `one` and `many`, and the models `single` and `batched`.
fn lab(folder: &Folder, calls: &Calls) -> Lab {
    let counted = calls.clone();
    let many = Feature::of_boards("many", "1", NonZeroUsize::MIN, move |boards| {
        counted.add();
        Ok(boards.own.into_iter().zip(boards.opp).map(|(own, opp)| weight(own, opp)).collect())
    });
    Lab::new()
        .in_dir(folder.path(""))
        .with_feature(Feature::of_position("one", "", |at| weight(at.own(), at.opp())))
        .with_feature(many)
        .with_learner::<Fixed>()
        .with_foreign("batched", "", Batched(calls.clone(), 0))
}

/// All that was measured of the model after the baseline.
fn figures(lab: &Lab, config: &str) -> Value {
    let results = lab.run(&Request::from_toml("test", config)).unwrap();
    assert_eq!(results.failures, [""; 0]);
    let entry = serde_json::to_value(&results.results[1]).unwrap();
    ["train", "test", "log_loss", "play", "cannot_play"].map(|key| entry[key].clone()).into()
}

#[test]
fn batches_give_the_scores_and_the_games_of_single_rows_in_few_calls() {
    let (folder, calls) = (Folder::new(), Calls::default());
    let lab = lab(&folder, &calls);

    for rows in [
        "label = 'rank', features = ['FEATURE', 'turn']",
        "label = 'square', features = ['earlier']",
        "label = 'outcome', features = ['FEATURE_after', 'earlier'], where = 'FEATURE != 2'",
        "label = 'move', features = ['FEATURE_after', 'own_mobility_after']",
    ] {
        let config = |feature: &str, model: &str| {
            format!(
                "games.count = 100
                 features.earlier = 'lag(FEATURE, 2)'
                 rows = {{ {rows} }}
                 models.{model} = {{}}
                 play = {{ opponents = ['top3'], games = 400, epsilon = 0.1 }}"
            )
            .replace("FEATURE", feature)
        };
        let expected = figures(&lab, &config("one", "single"));
        assert!(expected[3][0]["games"] == 400 && calls.take() == 0);

        // One call a move would make 12,000 of them.
        for (feature, model) in [("many", "single"), ("one", "batched"), ("many", "batched")] {
            assert_eq!(figures(&lab, &config(feature, model)), expected, "{rows}");
            assert!((1..1000).contains(&calls.take()), "{rows}, {feature}, {model}");
        }
    }
}

#[test]
fn self_play_of_a_model_with_a_feature_in_bulk_gives_the_games_of_one_without() {
    let (folder, calls) = (Folder::new(), Calls::default());
    let lab = lab(&folder, &calls);

    let games = ["one", "many"].map(|feature| {
        let config = format!(
            "games.count = 50
             rows = {{ label = 'margin', features = ['{feature}', 'own_discs'] }}
             models.ridge = {{}}"
        );
        let file = &lab.run(&Request::from_toml("test", config)).unwrap().results[1].model_file;
        let lab = lab.clone().with_named_player(
            "own",
            feature,
            lab.model(file).unwrap().player().unwrap(),
        );

        let config = "games = { count = 300, black = 'own', alternate = true, random_plies = 4 }";
        lab.selfplay(&Request::from_toml("test", config).set("games.keep=decisive")).unwrap().moves
    });
    assert_eq!((games[0].len(), &games[0]), (300 * 60, &games[1]));
    assert!((1..1000).contains(&calls.take()));
}

#[test]
fn a_cached_model_that_does_not_open_is_fitted_again_to_play() {
    let (folder, calls) = (Folder::new(), Calls::default());
    let lab = lab(&folder, &calls);
    let config = "games.count = 50\nrows.features = ['turn']\nmodels.batched = {}";

    let scores = figures(&lab, config);
    calls.take();
    assert_eq!((figures(&lab, config), calls.take()), (scores, 0));

    let played = figures(&lab, &format!("{config}\nplay = {{ opponents = ['top3'], games = 10 }}"));
    assert_eq!(played[3][0]["games"], 10);
}
