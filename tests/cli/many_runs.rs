//! Figures that hold across runs: fresh games, differences, and the history's correction.

use fliplab::{Lab, Request};
use serde_json::{Value, json};

use crate::folder::*;

/// `top3` picks its rank uniformly, so no feature can tell it.
const NOISE: &str = "games = { black = 'top3', white = 'top3', count = 200 }
    rows = { side = 'white', features = ['turn', 'own_discs', 'opp_discs'] }
    models.tree = {}";

const CORNERS: &str = "games.count = 600
    rows = { label = 'outcome', features = ['own_corners', 'opp_corners'] }
    models.logistic = {}";

/// The results of ten runs on noise, each with another depth.
fn ten_reruns(lab: &Lab, config: &str, seed: u32) -> Vec<Value> {
    let run = |depth| {
        let request = Request::from_toml("c", config).set(format!("seed={seed}"));
        json!(lab.run(&request.set(format!("models.tree.max_depth={depth}"))).unwrap())
    };
    (1..=10).map(run).collect()
}

fn leads(results: &Value) -> bool {
    results["summary"][1]["verdict"] == "above"
}

#[test]
fn a_lucky_lead_is_tested_on_fresh_games_and_is_not_named() {
    let folder = Folder::new();
    let lab = Lab::new().in_dir(folder.path(""));
    let lucky = (1..).flat_map(|seed| ten_reruns(&lab, NOISE, seed)).find(leads).unwrap();

    let fresh = &lucky["summary"][1]["fresh"];
    assert!(lucky["winners"] == json!([]) && fresh["games"] == 8 * 60, "{fresh}");
    assert!((number(&fresh["test_low"])..number(&fresh["test_high"])).contains(&(1.0 / 3.0)));

    // Another folder has no history and no cache.
    let (elsewhere, report) = (Folder::new(), folder.path(word(&lucky["report"])));
    let again = format!("run {report:?} --threads 1");
    assert_eq!(elsewhere.json(&again)["summary"], lucky["summary"]);
    assert!(elsewhere.prose(&again).contains("led narrowly, but not on 480 fresh games"));
}

#[test]
fn a_real_effect_wins_again_on_fresh_games_and_a_clear_one_needs_none() {
    let folder = Folder::new();
    let run = |games: u32, seed: u32| {
        folder
            .write("c.toml", CORNERS)
            .json(&format!("run c.toml --set games.count={games} --seed {seed}"))
    };
    let narrow =
        (1..).map(|seed| run(100, seed)).find(|run| run["summary"][1]["fresh"].is_object());
    assert_eq!(items(&narrow.unwrap()["winners"]).len(), 1);

    let clear = run(3000, 1);
    assert!(items(&clear["winners"]).len() == 1 && clear["summary"][1]["fresh"].is_null());
}

#[test]
#[ignore = "slow"]
fn ten_reruns_on_noise_name_a_winner_for_few_seeds() {
    let (mut led, mut named) = (0, 0);
    for seed in 1..=200 {
        let folder = Folder::new();
        let runs = ten_reruns(&Lab::new().in_dir(folder.path("")), NOISE, seed);
        led += usize::from(runs.iter().any(leads));
        named += usize::from(runs.iter().any(|run| run["winners"] != json!([])));
    }
    assert!(named <= 10 && led > 10, "{named} of 200 are named, and {led} led");
}

#[test]
fn on_files_the_history_allows_for_all_fits_on_the_same_test_games() {
    let folder = Folder::new();
    folder.write(
        "c.toml",
        NOISE.replace("black = 'top3', white = 'top3', count = 200", "files = ['g.txt']"),
    );
    folder.text("match top3 top3 --games 200 --save g.txt");
    let run = |seed: u32, depth: u32| {
        format!("run c.toml --seed {seed} --set models.tree.max_depth={depth}")
    };

    let mut tries = (1..).flat_map(|seed| (1..=10).map(move |depth| run(seed, depth)));
    let lucky = tries.find(|run| folder.json(run)["winners"] != json!([])).unwrap();
    (1..=10).for_each(|depth| drop(folder.text(&run(1000, depth))));
    assert!(folder.warnings(&lucky).contains("may be luck"));

    let history = folder.json("compare");
    let best = &items(&history["reports"]).last().unwrap()["best"];
    assert!(
        best["beats_baseline"] == false && number(&best["fits_on_test_games"]) > 10.0,
        "{best}"
    );

    // Alone in a folder it is a winner.
    folder.text(&format!("{lucky} --dir alone"));
    assert_eq!(folder.json("compare --dir alone")["reports"][0]["best"]["beats_baseline"], true);
}

#[test]
fn runs_on_the_same_test_games_differ_as_variants_of_one_run_do() {
    let folder = Folder::new();
    let blind = "rows.features = ['own_corners']";
    folder
        .write("c.toml", CORNERS)
        .write("both.toml", format!("{CORNERS}\nvariants.a = {{}}\nvariants.b.{blind}"));
    let [a, b, other] = ["", "--set rows.features=own_corners", "--seed 2"]
        .map(|flags| folder.json(&format!("run c.toml {flags}")));
    let compare = |runs: [&Value; 2]| {
        let all = folder.json(&format!("compare {} {}", runs[0]["report"], runs[1]["report"]));
        entry(items(&all["differences"]), "c", "logistic").clone()
    };

    let (paired, within) = (compare([&a, &b]), &folder.json("run both.toml")["comparisons"][0]);
    assert!(paired["paired"] == true && within["experiment"] == "b");
    for field in ["difference", "low", "high"] {
        assert_near(&paired[field], number(&within[field]), 1e-12, field);
    }
    assert_near(
        &compare([&b, &a])["difference"],
        -number(&paired["difference"]),
        1e-12,
        "reversed",
    );

    let unpaired = compare([&a, &other]);
    let [first, second] = [&a, &other].map(|run| &run["results"][1]);
    let margin = |of: &Value| number(&of["test_high"]) - number(&of["test"]);
    let high =
        number(&second["test"]) - number(&first["test"]) + margin(first).hypot(margin(second));
    assert_near(&unpaired["high"], high, 1e-5, "the high end");
    assert!(unpaired["paired"] == false && unpaired["verdict"] == "chance");

    // A report of release 0.2 has no scores by game, and a damaged file is not believed.
    let by_game = |run: &Value| format!("{}/by-game.parquet", word(&run["report"]));
    folder.copy(&folder.path(by_game(&other)), &by_game(&b));
    folder
        .fails(&format!("compare {} {}", a["report"], b["report"]), &["by-game.parquet", "delete"]);
    std::fs::remove_file(folder.path(by_game(&b))).unwrap();
    assert_eq!(compare([&a, &b])["paired"], false);
}

#[test]
fn a_better_run_is_above_also_where_the_score_is_an_error() {
    let folder = Folder::new();
    let run = "run c.toml --models ridge --set rows.label=margin";
    folder.write("c.toml", CORNERS).text(&format!("{run} --set rows.features=turn"));
    folder.text(run);

    let differences = folder.json("compare c")["differences"].clone();
    let ridge = entry(items(&differences), "c", "ridge");
    assert!(ridge["verdict"] == "above" && number(&ridge["high"]) < 0.0, "{ridge}");
    assert!(folder.prose("compare c").starts_with("`ridge` is better in"));
}

#[test]
fn runs_come_by_date_as_one_table_with_the_settings_that_differ() {
    let folder = Folder::new();
    folder.write("c.toml", CORNERS);
    let run = |games| folder.json(&format!("run c.toml --set games.count={games}"));
    let reports = [300, 100, 200].map(|games| run(games)["report"].clone());
    let [a, b, c] = &reports;
    let counts = |arguments: &str| {
        folder.json(&format!("compare {arguments}"))["settings"]["games.count"].clone()
    };
    assert_eq!(counts(&format!("{c} {a} {b}")), json!([200, 300, 100]));
    assert_eq!(counts(&format!("{c} {a} {b} --sort date")), json!([300, 100, 200]));
    assert_eq!(counts("c"), json!([300, 100, 200]));

    assert_eq!(folder.json("compare --to runs.csv")["rows"], 6);
    let rows = folder.table("runs.csv");
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| &*row["games.count"])),
        ["300", "300", "100", "100", "200", "200"]
    );
    assert!(rows[1]["model"] == "logistic" && !rows[1].contains_key("rows.label"));

    folder.text("compare c --to runs.md");
    assert!(folder.read("runs.md").contains("| 100 | logistic |"));
    folder.fails("compare --to runs.xlsx", &["runs.xlsx", ".parquet"]);
    folder.fails(&format!("compare c --to {}/results.csv", word(a)), &["is an input"]);
}

#[test]
fn confirm_scores_the_saved_models_on_other_games_and_the_same_again() {
    let folder = Folder::new();
    let run = folder.write("c.toml", CORNERS).json("run c.toml");
    std::fs::rename(folder.path(word(&run["report"])), folder.path("mailed")).unwrap();

    let confirmed = folder.json("confirm mailed");
    let (old, new) = (&run["results"][1], &confirmed["results"][1]);
    assert!(
        confirmed["games"] == 8 * 180 && new["verdict"] == "above" && new["train"] == old["train"]
    );
    assert!(
        number(&new["test_rows"]) > 7.0 * number(&old["test_rows"]) && new["test"] != old["test"]
    );
    assert_eq!(folder.json("confirm mailed --threads 1"), confirmed);

    // On files it agrees with `evaluate`, and leaves out the games that the model has seen.
    folder.text("match random random --games 200 --seed 9 --save g.txt");
    let evaluated = folder.json("evaluate mailed/models/logistic.json g.txt");
    let on_file = &folder.json("confirm mailed --on g.txt")["results"][1];
    assert_eq!(
        [&on_file["test"], &on_file["brier"]],
        [&evaluated["accuracy"], &evaluated["brier"]]
    );
    let dataset = folder.find("datasets/othello-*").remove(0);
    let on_own = &folder.json(&format!("confirm mailed --on {dataset:?}"))["results"][1];
    assert_eq!(on_own["test_rows"], old["test_rows"]);

    folder.text("run c.toml --set games.files=g.txt --set name=real --set games.count=200");
    folder.fails("confirm real", &["did not play these games", "--on"]);
    folder.fails("confirm nothing", &["unknown report"]);

    let tables = Folder::with_faults("verdicts");
    tables.text("run margins.toml");
    tables.fails("confirm margins --on margins.csv", &["were fitted and chosen on"]);
}

#[test]
fn the_brier_score_and_the_reliability_plot_follow_from_the_predictions() {
    let folder = Folder::new();
    let results = folder.write("c.toml", CORNERS).json("run c.toml --predictions");
    let fit = &results["results"][1];
    let rows = folder.table(word(&fit["predictions_file"]));
    let column = |name: &'static str| rows.iter().map(move |row| row[name].parse::<f64>().unwrap());
    let squares =
        column("probability_1").zip(column("truth")).map(|(p, truth)| (p - truth).powi(2));
    assert_near(&fit["brier"], squares.sum::<f64>() / rows.len() as f64, 1e-5, "Brier");

    let over_bins = |field: &str| {
        let sums = items(&fit["reliability"])
            .iter()
            .map(|bin| number(&bin[field]) * number(&bin["decisions"]));
        json!(sums.sum::<f64>() / rows.len() as f64)
    };
    let confidence = column("probability").sum::<f64>() / rows.len() as f64;
    assert_near(&over_bins("probability"), confidence, 1e-5, "confidence");
    assert_near(&over_bins("accuracy"), number(&fit["test"]), 1e-9, "accuracy");
    assert_eq!(folder.find("reports/*/figures/*reliability*").len(), 1);
}

#[test]
fn runs_that_predict_different_things_have_no_difference() {
    let folder = Folder::new();
    let first = folder.write("c.toml", NOISE).json("run c.toml");
    for other_label in ["rows.candidates=2", "rows.teacher=top2"] {
        let other = folder.json(&format!("run c.toml --set {other_label}"));
        let compared = folder.json(&format!("compare {} {}", first["report"], other["report"]));
        assert_eq!(compared["differences"], json!([]), "{other_label}");
    }
}

#[test]
fn a_table_of_runs_has_the_difference_from_each_point_of_the_first_runs_sweep() {
    let folder = Folder::new();
    let swept = folder.write("c.toml", NOISE).json("run c.toml --sweep models.tree.max_depth=1,2");
    let plain = folder.json("run c.toml");
    folder.text(&format!("compare {} {} --to runs.md", swept["report"], plain["report"]));

    let table = folder.read("runs.md");
    let is_difference = |row: &&str| row.contains("against") && row.contains("| tree");
    assert_eq!(table.lines().filter(is_difference).count(), 2, "{table}");
}

#[test]
fn a_folder_with_the_name_of_a_config_does_not_hide_its_runs() {
    let folder = Folder::new();
    let run = folder.write("mine.toml", NOISE).json("run mine.toml --dir mine");
    assert_eq!(folder.json("confirm mine --games 100 --dir mine")["games"], 100, "{run}");
}

#[test]
fn runs_that_share_no_model_are_compared_by_their_best() {
    let folder = Folder::new();
    let blind = CORNERS.replace("models.logistic", "models.tree").replace("_corners", "_mobility");
    folder.write("blind.toml", blind).write("corners.toml", CORNERS);
    folder.text("run blind.toml corners.toml --set \"rows.where=turn > 55\"");

    let answer = folder.prose("compare blind corners");
    assert!(answer.starts_with("`logistic` is better in `corners-"), "{answer}");
    assert!(answer.contains("than `tree` in `blind-"), "{answer}");

    folder.text("compare blind corners --to runs.md");
    assert!(folder.read("runs.md").contains("| logistic against tree |"));
}

#[test]
fn a_model_that_only_one_run_has_is_one_difference_in_the_settings() {
    let folder = Folder::new();
    folder.write("c.toml", NOISE).text("run c.toml");
    folder.text("run c.toml --set models.knn.k=3 --set models.tree.max_depth=2");
    folder.text("compare c --to runs.md");

    for text in [folder.text("compare c"), folder.read("runs.md")] {
        assert!(text.contains("depth") && !text.contains("models.knn.weights"), "{text}");
    }
}

#[test]
fn a_table_of_runs_shows_that_a_model_has_changed_its_kind() {
    let folder = Folder::new();
    folder.write("c.toml", NOISE).text("run c.toml --set models.mine.kind=sgd");
    folder.text("run c.toml --set models.mine.kind=knn");
    folder.text("compare c --to runs.md");

    let table = folder.read("runs.md");
    assert!(table.contains("| sgd |") && table.contains("| knn |"), "{table}");
}

#[test]
fn a_model_that_a_sweep_leaves_alone_is_ranked_by_its_paired_test_at_each_point() {
    let config = "games.count = 1500\nmodels = { logistic = {}, tree = {} }
        [rows]\nlabel = 'outcome'\nwhere = 'turn >= 30'\nper_game = 8
        features = ['own_stable', 'opp_stable', 'own_corners', 'opp_corners']";
    let (folder, run) = (Folder::new(), "run c.toml --sweep models.tree.max_depth=2,4,8 --seeds 5");
    let results = folder.write("c.toml", config).json(run);

    let is_of_both = |pair: &&Value| pair["model"] == "tree" && pair["other_model"] == "logistic";
    let pairs = items(&results["comparisons"]).iter().filter(is_of_both);
    assert_eq!(Vec::from_iter(pairs.map(|pair| word(&pair["verdict"]))), ["below"; 3]);
    assert!(!folder.prose(run).contains("does not surely differ from"));
}
