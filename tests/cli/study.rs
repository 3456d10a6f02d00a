//! The flip study, and the honesty of its statistics.

use crate::folder::*;

#[test]
#[ignore = "slow"]
fn split_by_row_every_figure_is_near_that_of_an_independent_version() {
    // Means of 20 seeds of benches/baseline: train and test of logistic, tree and kNN.
    let table = [
        ("two-candidates", [0.505, 0.502, 0.522, 0.501, 0.536, 0.501]),
        ("three-candidates", [0.342, 0.333, 0.361, 0.331, 0.399, 0.333]),
        ("candidates-and-turn", [0.342, 0.334, 0.369, 0.333, 0.469, 0.335]),
        ("score-history", [0.341, 0.333, 0.361, 0.333, 0.386, 0.334]),
        ("rank-history", [0.342, 0.332, 0.352, 0.332, 0.336, 0.334]),
        ("turn-and-discs", [0.340, 0.333, 0.370, 0.334, 0.372, 0.332]),
        ("custom-score", [0.341, 0.334, 0.373, 0.333, 0.475, 0.334]),
        ("discs-after", [0.399, 0.396, 0.426, 0.387, 0.402, 0.367]),
    ];
    let results = Folder::new().json(
        "run flip-study --set split.by=row --set play=false --models logistic,tree,knn --seeds 5",
    );
    let means = items(&results["summary"]);

    for (variant, figures) in table {
        let guess = number(&entry(means, variant, "majority")["train"]);
        for (model, pair) in ["logistic", "tree", "knn"].into_iter().zip(figures.chunks(2)) {
            let (found, what) = (entry(means, variant, model), format!("{model} in {variant}"));
            assert_near(
                &found["train"],
                pair[0],
                if model == "tree" { 0.01 } else { 0.005 },
                &what,
            );
            assert_near(&found["test"], pair[1], 0.008, &what);

            // On noise the test score is a guess's, but a real fit learns some of its own rows.
            // Only kNN on 27 different rows cannot.
            let learns = number(&found["train"]) > guess + 0.001;
            assert!(learns || what == "knn in rank-history", "{what} does no better than a guess");
        }
    }
}

#[test]
fn linfa_fits_all_24_logistic_tree_and_knn_models_of_the_study() {
    let entries = Folder::new().run("flip-study --set play=false --models logistic,tree,knn,svc");
    let fitted_by: Vec<&str> = entries.iter().map(|found| word(&found["fitted_by"])).collect();
    assert_eq!(
        fitted_by,
        ["fliplab", "linfa-logistic", "linfa-trees", "linfa-nn", "fliplab"].repeat(8)
    );
}

#[test]
fn only_discs_after_leaks_and_one_seed_gives_one_result_on_any_threads() {
    let folders = [Folder::new(), Folder::new()];
    let [one, two] = [0, 1].map(|n| folders[n].run(&format!("flip-study --threads {}", n + 1)));
    assert!(one == two && one.len() == 8 * 9);
    for found in &one {
        let leaks = found["experiment"] == "discs-after";
        assert_eq!(
            (!items(&found["leaks"]).is_empty(), items(&found["play"]).is_empty()),
            (leaks, leaks)
        );
    }

    let [one, two] = folders.each_ref().map(|folder| folder.json("generate flip-study"));
    assert_eq!(one, two);
    assert_eq!(folders[0].find("datasets/*/games").len(), 2, "variants share their games");
}

#[test]
fn a_model_that_hardly_beats_a_guess_wins_most_games() {
    let entries = Folder::new().run("winning-moves");
    let logistic = entry(&entries, "winning-moves", "logistic");
    assert_near(&logistic["test"], 0.347, 0.004, "accuracy");
    assert!(logistic["verdict"] == "above" && number(&logistic["play"][0]["score"]) >= 0.84);
}

#[test]
#[ignore = "slow"]
fn on_pure_noise_false_alarms_and_intervals_have_their_stated_rates() {
    let entries = Folder::new().run(&format!(
        "{SMALL} --set games.keep=all --set games.full_board=false --seeds 200 --models \
         logistic,tree,knn"
    ));

    let alarms = entries
        .chunks(4)
        .filter(|seed| seed[1..].iter().any(|found| found["verdict"] != "chance"))
        .count();

    let covers = |found: &&serde_json::Value| {
        (number(&found["test_low"])..number(&found["test_high"])).contains(&(1.0 / 3.0))
    };
    let coverage = entries.iter().filter(covers).count() as f64 / entries.len() as f64;
    println!("{alarms} of 200 seeds have a verdict; {coverage} of the intervals cover 1/3");

    assert!(
        entries.len() == 800 && (2..=18).contains(&alarms) && (0.92..=0.98).contains(&coverage)
    );
}

#[test]
#[ignore = "slow"]
fn the_learning_curve_rises_only_for_the_candidates_squares() {
    let results = Folder::new().json("run learning-curve --set games.count=100000 --seeds 2");
    let summary = items(&results["summary"]);
    assert_near(&entry(summary, "candidate-squares", "logistic")["test"], 0.347, 0.002, "squares");
    assert_near(&entry(summary, "turn-and-discs", "logistic")["test"], 1.0 / 3.0, 0.004, "discs");
}

#[test]
fn a_killed_sweep_goes_on_without_refitting_and_ends_as_an_unbroken_one() {
    let (folder, sweep) =
        (Folder::new(), format!("{SMALL} --models knn --sweep models.knn.k=3,5,7,9,11 --seeds 4"));
    folder.kill_at(&format!("run {sweep}"), "reports/.cache/*.scores.json", 12);
    let stamps = |files: &[std::path::PathBuf]| {
        files.iter().map(|file| file.metadata().unwrap().modified().unwrap()).collect::<Vec<_>>()
    };
    let finished = folder.find("reports/.cache/*.scores.json");

    let files = [finished.clone(), folder.find("reports/.cache/*.model.json")].concat();
    let (before, plan) = (stamps(&files), folder.text(&format!("run {sweep} --dry-run")));
    assert!(
        plan.matches("cached\n").count() >= finished.len() && plan.contains("to run\n"),
        "{plan}"
    );

    assert_eq!(folder.run(&sweep), Folder::new().run(&sweep));
    assert_eq!(stamps(&files), before);
}

#[test]
fn one_failing_fit_leaves_the_others_to_finish() {
    let folder = Folder::new();
    folder.fails(
        &format!("run {SMALL} --models logistic,knn --set models.knn.k=99999"),
        &["knn: `k` is 99999", "1 fit failed"],
    );
    assert_eq!(folder.find("reports/*/models/*logistic.json").len(), 1);
}
