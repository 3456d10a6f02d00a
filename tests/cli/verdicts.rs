//! Ordinary configs whose answer could mislead, each with the right one.

use serde_json::{Value, json};

use crate::folder::*;
use crate::tables::{READS_TABLE, csv, noise, signal};

fn run(config: &str) -> Vec<Value> {
    Folder::new().write("c.toml", config).run("c.toml")
}

fn width(of: &Value, low: &str, high: &str) -> f64 {
    number(&of[high]) - number(&of[low])
}

#[test]
fn folds_find_nothing_in_a_balanced_table_of_noise() {
    let config = format!("{READS_TABLE}models.tree = {{}}\nsweep.'split.folds' = [2, 10, 100]");
    let mut alarms = 0;
    for seed in 0..10 {
        let folder = Folder::new();
        folder.write("t.csv", csv(&noise(100, seed), 1)).write("c.toml", &config);
        for fits in folder.run("c.toml").chunks(2) {
            assert_eq!(fits[0]["test"], 0.5, "the baseline");
            alarms += usize::from(fits[1]["verdict"] != "chance");
        }
    }
    assert!(alarms <= 3, "{alarms} of 30");
}

#[test]
#[ignore = "slow"]
fn folds_find_nothing_in_self_play_either_way() {
    let fits = Folder::new().run(&format!(
        "{SMALL} --set games.keep=all --set games.count=40 --set split.folds=40 --seeds 60 \
         --models logistic,tree"
    ));
    let alarms = fits.chunks(3).filter(|seed| seed.iter().any(|fit| fit["verdict"] != "chance"));
    assert!(alarms.count() <= 4);
}

#[test]
fn the_luckiest_point_of_a_sweep_over_noise_is_no_winner() {
    let config = "games = { black = 'top3', white = 'top3', count = 300 }
        rows.label = 'rank'
        models.tree = {}
        sweep.'models.tree.max_depth' = [2, 4, 8, 12]
        [variants]
        discs.rows.features = ['turn', 'own_discs', 'opp_discs']
        mobility.rows.features = ['own_mobility', 'opp_mobility']
        frontier.rows.features = ['own_frontier', 'opp_frontier']
        weight.rows.features = ['own_weight', 'opp_weight']
        scores.rows.features = ['score', 'best_score', 'second_score']";
    let folder = Folder::new();
    let results = folder.write("c.toml", config).json("run c.toml --seed 5");
    assert!(items(&results["results"]).iter().any(|fit| fit["verdict"] == "above"));
    assert_eq!(results["winners"], json!([]));

    let shown = folder.prose("run c.toml --seed 5");
    assert!(shown.contains("No model beats") && shown.contains("luck could explain"), "{shown}");
    assert!(!shown.contains('•') && !shown.contains("95% interval"), "no ranking: {shown}");
}

#[test]
fn the_best_of_many_even_matches_is_called_lucky_and_a_real_lead_is_not() {
    // .545 ± .042 is 2.1 standard errors, and one of 21 even matches has that every other time.
    let folder = Folder::new();
    let shown = |models: &str| folder.prose(&format!("run flip-study --models {models}"));
    assert!(shown("logistic,tree,knn").contains("As the best of 21, it may owe that to luck."));
    assert!(!shown("tree,ga").contains("to luck"));
}

#[test]
fn every_learner_compares_the_moves_of_one_decision() {
    // The player flips all that it can. The turn is the same for all moves of a decision, and its
    // weight in the feature is far above that of the flips.
    let entries =
        run("games = { black = 'top1,epsilon=0.2', white = 'top1,epsilon=0.2', count = 60 }
        features.swamped = 'score_after - score + 100 * turn'
        rows = { label = 'move', features = ['swamped'], teacher = 'top1' }
        [models]
        sgd = { phases = 1 }
        logistic = {}
        svc = {}
        ridge = {}
        tree = {}
        knn = {}
        forest = { n_estimators = 5 }");
    for fit in &entries[2..] {
        assert_near(&fit["test"], number(&entries[1]["test"]), 0.01, word(&fit["model"]));
    }
    assert!(number(&entries[1]["test"]) > 2.0 * number(&entries[0]["test"]));
}

#[test]
fn a_table_is_made_distinct_by_its_features_and_keeps_the_first_of_each() {
    // Each value comes first with its true class, and later with the other one too.
    let line = |row: usize| format!("{},{}\n", row % 100, (row % 100 >= 50) != (row >= 900));
    let config = "table.file = 't.csv'\nmodels.logistic = {}
        rows = { label = 'y', features = ['x'], distinct = true }";

    let folder = Folder::new();
    folder.write("t.csv", "x,y\n".to_owned() + &String::from_iter((0..1000).map(line)));
    let fit = folder.write("c.toml", config).run("c.toml").remove(1);
    assert_eq!([&fit["train_rows"], &fit["test_rows"]], [70, 30]);
    assert!(number(&fit["test"]) > 0.9);
}

#[test]
fn six_right_answers_of_six_have_wilsons_interval() {
    let rows = String::from_iter((0..20).map(|row| format!("{0}.{row},{0}\n", row % 2)));
    let config = "table.file = 't.csv'\nrows = { label = 'y', features = ['x'] }\nmodels.tree = {}";
    let folder = Folder::new();
    let fit = folder.write("t.csv", format!("x,y\n{rows}")).write("c.toml", config).run("c.toml");

    assert_eq!([&fit[1]["test"], &fit[1]["test_rows"]], [&json!(1.0), &json!(6)]);
    assert_near(&fit[1]["test_low"], 0.6097, 1e-4, "6 / (6 + 1.96²)");
}

#[test]
fn playing_a_few_openings_more_often_does_not_narrow_the_interval() {
    let folder = Folder::new();
    folder.text("match random random --games 20 --save games.txt");
    let opening = |game: &str| format!("{}\n", &game[..16]);
    folder.write("openings.txt", String::from_iter(folder.read("games.txt").lines().map(opening)));

    let interval = |games: usize| {
        let players = "search:2,exact=0 search:1,exact=0 --openings openings.txt";
        width(&folder.json(&format!("match {players} --games {games}")), "low", "high")
    };
    assert!(interval(2000) > 0.7 * interval(40));

    let config = "games.count = 300\nmodels.logistic = {}
        rows = { label = 'outcome', features = ['own_mobility_after', 'custom_score_after'] }
        play = { opponents = ['search:1,exact=0'], games = 2000, openings = 'openings.txt' }";
    let results = folder.write("c.toml", config).json("run c.toml");
    let play = &results["results"][1]["play"][0];
    assert!(play["openings"] == 20 && width(play, "low", "high") > 0.1, "{play}");
    assert!(word(&results["warnings"][0]).contains("mostly repeat"));
}

#[test]
fn seeds_that_replay_nine_games_are_no_surer_than_nine_games() {
    let config = "games = { count = 200, black = 'weights:swh', white = 'search:1,exact=0' }
        rows = { label = 'outcome', features = ['squares'] }\nmodels.tree = {}";
    let results = Folder::new().write("c.toml", config).json("run c.toml --seeds 30");
    // Wilson's interval for 9 of 9 begins at 0.70.
    assert!(width(&results["summary"][1], "test_low", "test_high") > 0.29);
}

#[test]
fn an_engines_move_outside_the_candidates_gives_no_row() {
    let config = format!(
        "games.count = 20\nrows = {{ label = 'rank', features = ['turn'] }}
         variants.inside.rows.teacher = 'weights:swh'
         variants.engine.rows.teacher = 'gtp:\"{PROGRAM}\" gtp weights:swh'"
    );
    let results = Folder::new().write("c.toml", config).json("run c.toml --allow-exec");

    let [inside, engine] = [0, 1].map(|nth| {
        let (fit, dropped) = (&results["results"][nth], &results["experiments"][nth]["dropped"]);
        let dropped: f64 = dropped.as_object().unwrap().values().map(number).sum();
        (number(&fit["train_rows"]) + number(&fit["test_rows"]), dropped)
    });
    assert!(engine.0 < 0.8 * inside.0, "{engine:?} and {inside:?}");
    assert_eq!(engine.0 + engine.1, inside.0 + inside.1, "each is counted");
}

#[test]
fn any_of_a_teachers_best_moves_is_right() {
    let genome = Folder::new().run("stones-ga").remove(1);
    assert_eq!(genome["test"], 1.0);
}

#[test]
fn a_model_that_is_above_in_each_of_too_few_seeds_is_still_mentioned() {
    let config = "games.count = 5000\nmodels.logistic = {}
        features.freedom = 'own_mobility_after - opp_mobility_after'
        rows.label = 'outcome'
        variants = { discs.rows.features = ['score_after'], freedom.rows.features = ['freedom'] }";
    let shown = Folder::new().write("c.toml", config).prose("run c.toml --seeds 3");
    assert!(shown.contains("in 3 of 3 seeds") && shown.contains("too few to bound"), "{shown}");
}

#[test]
fn the_mean_credit_of_the_predictions_is_the_reports_accuracy() {
    let folder = Folder::new();
    let config = "games = { black = 'top3', white = 'top3', count = 50 }\nmodels.logistic = {}
        rows = { label = 'move', features = ['own_mobility_after'] }";

    for fit in folder.write("c.toml", config).run("c.toml --predictions") {
        let file = folder.read(word(&fit["predictions_file"]));
        let credit = |line: &str| line.rsplit(',').next().unwrap().parse::<f64>().unwrap();
        let credits = Vec::from_iter(file.lines().skip(1).map(credit));
        assert!(credits.iter().any(|credit| credit.fract() > 0.0), "some moves tie");
        assert_near(&fit["test"], credits.iter().sum::<f64>() / credits.len() as f64, 1e-9, "mean");
    }
}

#[test]
fn evaluate_says_how_many_of_its_games_the_model_was_trained_on() {
    let folder = Folder::new();
    let fit = folder.run(&format!("{SMALL} --models tree --set games.count=200")).remove(1);
    let evaluate = format!("evaluate {}", word(&fit["model_file"]));

    let own = format!("{evaluate} {}", word(&fit["dataset"]));
    assert!(folder.warnings(&own).contains("trained on 140 of these 200 games"));
    let scores = folder.json(&own);
    assert_eq!([&scores["trained_on"], &scores["unseen"]["accuracy"]], [&json!(140), &fit["test"]]);
    assert!(folder.text(&own).starts_with("Without what it was trained on"));

    folder.text("match top3 top3 --games 20 --seed 9 --save other.txt");
    assert_eq!(folder.warnings(&format!("{evaluate} other.txt")), "");
}

#[test]
fn compare_shows_each_variants_own_settings() {
    let folder = Folder::new();
    let [one, many] = ["winning-moves", "flip-study"].map(|name| {
        let small = "--models logistic --set games.count=30 --set play=false";
        word(&folder.json(&format!("run {name} {small}"))["report"]).to_owned()
    });

    let settings = &folder.json(&format!("compare {one} {many}"))["settings"];
    assert_eq!(settings["rows.candidates in two-candidates"], json!([3, 2]));
    assert_eq!(
        settings["rows.features in turn-and-discs"],
        json!([["candidate_squares"], ["turn", "own_discs", "opp_discs"]])
    );
}

#[test]
fn league_games_vary_where_the_opponent_has_no_epsilon() {
    let fits = run("games.count = 100\nmodels.logistic = {}
        rows = { label = 'outcome', features = ['own_mobility_after', 'custom_score_after'] }
        play = { opponents = ['search:1,exact=0'], games = 200, league = true, epsilon = 0.1 }");
    assert!(number(&fits[1]["play"][0]["distinct"]) > 190.0);
}

#[test]
fn seeds_that_agree_by_luck_are_no_surer_than_their_rows() {
    let folder = Folder::with_faults("verdicts");
    let results = folder.json("run two-seeds.toml");
    assert_eq!(results["winners"], json!([]));
    assert!(number(&results["summary"][1]["p_value"]) > 0.05);

    // Sixty test rows leave an accuracy in doubt by more than 1.96 × 0.45 / √60 either way.
    for seed in 1..=10 {
        let results = folder.json(&format!("run two-seeds.toml --models tree,knn --seed {seed}"));
        assert!(width(&results["summary"][1], "test_low", "test_high") > 2.0 * 0.11);
        assert!(width(&results["comparisons"][0], "low", "high") > 2.0 * 0.11);
    }
}

#[test]
fn five_folds_double_the_variance_and_need_no_note() {
    let folder = Folder::with_faults("verdicts");
    let run = "run two-seeds.toml --seeds 1 --set split.folds=5";
    let fit = &folder.json(run)["results"][1];

    // Student's 97.5% point for 100 rows.
    let accuracy = number(&fit["test"]);
    let reach = 1.984_217 * (2.0 * accuracy * (1.0 - accuracy) / 99.0).sqrt();
    assert_near(&fit["test_high"], accuracy + reach, 1e-5, "its interval");
    assert!(!folder.prose(run).contains("too narrow"));
}

#[test]
fn a_quantity_is_scored_by_its_error_and_a_label_in_doubt_is_asked_about() {
    let folder = Folder::with_faults("verdicts");
    let fit = folder.run("margins.toml").remove(1);
    assert!(fit["metric"] == "mae" && fit["verdict"] == "above" && number(&fit["test"]) < 3.0);

    let write = |label: fn(i32) -> f64| {
        let lines = (0..300).map(|row| format!("{row},{}\n", label(row)));
        folder.write("margins.csv", "x,y\n".to_owned() + &String::from_iter(lines))
    };
    let metric = |label| write(label).run("margins.toml").remove(1)["metric"].clone();
    assert_eq!(metric(|row| row.into()), "mae");
    assert_eq!(metric(|row| f64::from(row % 12) / 4.0), "mae");
    assert_eq!(metric(|row| f64::from(row % 3) / 2.0), "accuracy");
    assert_eq!(metric(|row| (row % 15).into()), "accuracy");

    write(|row| (row % 55).into()).fails("run margins.toml", &["55 values of `y`", "rows.target"]);
    for (target, metric) in [("class", "accuracy"), ("number", "mae")] {
        assert_eq!(
            folder.run(&format!("margins.toml --set rows.target={target}"))[1]["metric"],
            metric
        );
    }
}

#[test]
fn random_opening_moves_are_no_labels_though_the_dataset_keeps_them() {
    let folder = Folder::with_faults("verdicts");
    let run = |sets: &str| folder.json(&format!("run random-openings.toml {sets}"));
    let filtered = run("--set 'rows.where=turn >= 12'");

    for sets in ["", "--set 'rows.where=turn >= 0'"] {
        let results = run(sets);
        assert_eq!(results["experiments"][0]["dropped"], json!({ "random_opening": 1200 }));
        assert_eq!(results["summary"], filtered["summary"]);
    }
    let streamed = run("--models sgd");
    assert_eq!(streamed["experiments"][0]["dropped"], json!({ "random_opening": 1200 }));
    assert_eq!(streamed["results"][1]["test_rows"], filtered["results"][1]["test_rows"]);
    assert_eq!(run("--models sgd --set rows.teacher=top1")["experiments"][0]["dropped"], json!({}));

    // Release 0.2 made this.
    let made = &folder.json("generate random-openings.toml")["datasets"][0];
    assert_eq!(
        [&made["hash"], &made["rows"]],
        [&json!("c2f5d8ca2b8016f10d684443132884c8"), &json!(49678)]
    );
}

#[test]
fn sgd_is_scaled_on_rows_however_rare_they_are() {
    let fits = Folder::with_faults("verdicts").run("rare-filter.toml");
    assert_near(&fits[1]["test"], number(&fits[2]["test"]), 1.0, "sgd beside ridge");
}

#[test]
fn published_scores_go_with_their_question() {
    let folder = Folder::new();
    let run = |sets: &str| {
        let results =
            folder.json(&format!("run {SMALL} --models logistic --set games.count=40 {sets}"));
        let learned = items(&results["summary"]).iter().filter(|fit| fit["model"] == "logistic");
        Vec::from_iter(learned.map(|fit| !fit["published"].is_null()))
    };

    for same in ["--seed 2", "--set models.logistic.C=2", "--set games.black=top3"] {
        assert_eq!(run(same), [true], "{same}");
    }
    for other in [
        "rows.label=move --set rows.features=flips",
        "rows.features=turn",
        "variants.turn-and-discs.rows.features=turn",
        "'rows.where=turn > 9'",
        "games.black=random",
        "games.keep=all",
    ] {
        assert_eq!(run(&format!("--set {other}")), [false], "{other}");
    }
    assert_eq!(run("--sweep rows.candidates=3,2"), [true, false]);
}

#[test]
fn a_key_without_effect_is_named() {
    let folder = Folder::new();
    folder.write("c.toml", "games.count = 20\nrows = { label = 'move', features = ['flips'] }");
    folder.text("match random random --games 20 --save games.txt");
    let warnings =
        |sets: &str| folder.json(&format!("run c.toml --set {sets}"))["warnings"].clone();

    for (key, sets) in [
        ("rows.candidates", "2"),
        ("games.black", "top1 --set games.files=games.txt"),
        ("games.format", "pgn"),
        ("split.test", "0.5 --set split.folds=2"),
        ("play.epsilon", "0.2 --set play.league=true --set play.games=2"),
    ] {
        let warnings = warnings(&format!("{key}={sets}"));
        assert!(word(&warnings[0]).starts_with(&format!("`{key}` has no effect")), "{warnings}");
    }
    assert_eq!(
        warnings("rows.candidates=2 --set rows.features=flips,candidate_squares"),
        json!([])
    );
    assert_eq!(warnings("rows.candidates=2 --sweep rows.label=move,rank"), json!([]));
}

#[test]
fn a_learning_curve_is_tested_on_one_set_of_games_and_has_no_best() {
    let folder = Folder::new();
    let config = "games.count = 600\nmodels.ridge = {}
        rows = { label = 'margin', features = ['own_corners', 'opp_corners'] }";
    folder.write("c.toml", config);
    let curve = "c.toml --sweep games.count=20,600,100";
    let fits = folder.run(&format!("{curve} --predictions"));

    let tested = |fit: &Value| {
        let rows = folder.table(word(&fit["predictions_file"]));
        Vec::from_iter(rows.into_iter().map(|row| row["game"].clone()))
    };
    assert!(fits.iter().all(|fit| tested(fit) == tested(&fits[0])));
    for (fit, games) in [(&fits[1], 20.0), (&fits[3], 600.0), (&fits[5], 100.0)] {
        assert_near(&fit["train_rows"], 0.7 * 60.0 * games, games, "seven games in ten");
    }
    assert_eq!(fits[3]["test"], folder.run("c.toml")[1]["test"]);

    let shown = folder.prose(&format!("run {curve} --models ridge,tree"));
    assert!(
        shown.contains("With the most games: `") && shown.contains("games.count=600`"),
        "{shown}"
    );
    assert!(!shown.to_lowercase().contains("best") && !shown.contains('•'), "{shown}");
}

#[test]
fn predictions_have_the_probability_of_each_class() {
    let folder = Folder::new();
    folder.write("t.csv", csv(&signal(300, 1), 1)).write("c.toml", READS_TABLE);
    let fit = folder.run("c.toml --models logistic --predictions").remove(1);

    let (rows, mut loss) = (folder.table(word(&fit["predictions_file"])), 0.0);
    for row in &rows {
        let of = |class: &str| row[&format!("probability_{class}")].parse::<f64>().unwrap();
        assert!((of("0") + of("1") - 1.0).abs() < 1e-5);
        assert!((of(&row["predicted"]) - row["probability"].parse::<f64>().unwrap()).abs() < 1e-5);
        loss -= of(&row["truth"]).ln() / rows.len() as f64;
    }
    assert_near(&fit["log_loss"], loss, 1e-4, "the log loss of those columns");
}
