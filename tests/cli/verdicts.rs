//! Ordinary configs whose answer could mislead, each with the right one.

use serde_json::{Value, json};

use crate::folder::*;
use crate::tables::{READS_TABLE, csv, noise};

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
    for words in ["No model beats", "luck could explain", "picked on the test rows", "`tune`"] {
        assert!(shown.contains(words), "{words}: {shown}");
    }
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

/// Checks that the last model of a config is marked with this leak in every form of the report.
#[track_caller]
fn assert_leaks(folder: &Folder, config: &str, leak: &str) -> Value {
    let results = folder.write("leaky.toml", config).json("run leaky.toml");
    for list in ["results", "summary", "experiments"] {
        assert_eq!(items(&results[list]).last().unwrap()["leaks"], json!([leak]), "{list}");
    }
    assert_eq!(results["winners"], json!([]));

    let file = |name: &str| folder.read(&format!("{}/{name}", word(&results["report"])));
    for text in [folder.text("run leaky.toml"), file("report.md"), file("report.html")] {
        assert!(
            text.replace("(leak)", "[leak]").contains("leaky [leak]") && text.contains("Leak in"),
            "{text}"
        );
    }
    assert!(file("results.csv").contains(leak));
    results
}

#[test]
fn a_label_of_whole_games_on_both_sides_of_the_split_is_a_leak() {
    let folder = Folder::new();
    let config = "games.count = 100\nmodels.knn.k = 1
        rows = { label = 'outcome', features = ['squares'], side = 'black' }";
    assert_leaks(&folder, &format!("{config}\nsplit.by = 'row'"), "split.by");
    assert_eq!(folder.write("c.toml", config).run("c.toml")[1]["leaks"], json!([]));

    let made = folder.json("generate c.toml --csv");
    let table = format!(
        "table.file = '{}/rows.csv'\nmodels.knn.k = 1
         rows = {{ label = 'outcome', features = ['c3', 'd3', 'e3'] }}",
        word(&made["datasets"][0]["path"])
    );
    let results = assert_leaks(&folder, &table, "table.group");
    assert!(word(&results["warnings"][0]).contains("a column `game` and no `group`"));

    let grouped = folder.json("run leaky.toml --set table.group=game");
    assert_eq!([&grouped["warnings"], &grouped["results"][1]["leaks"]], [&json!([]); 2]);
}

#[test]
fn an_outcome_that_follows_from_who_moves_is_a_leak() {
    let folder = Folder::new();
    let config = |games: &str| {
        format!(
            "games = {{ count = 300, {games} }}\nmodels.logistic = {{}}
             rows = {{ label = 'outcome', features = ['parity'] }}"
        )
    };
    let unequal = "black = 'search:2,exact=0,epsilon=0.02'";
    assert_leaks(&folder, &config(unequal), "rows.side");
    assert_leaks(&folder, &config("keep = 'black-wins'"), "games.keep");

    let fair = run(&config(&format!("{unequal}, alternate = true"))).remove(1);
    assert_eq!([&fair["leaks"], &fair["verdict"]], [&json!([]), &json!("chance")]);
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
    assert_eq!(folder.json(&own)["trained_on"], 140);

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
