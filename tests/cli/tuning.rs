//! `tune` chooses on the training games, and on nothing else.

use serde_json::{Value, json};

use crate::folder::*;
use crate::tables::{READS_TABLE, csv, signal};

const GRIDS: &str = "
    models.logistic.tune.C = [0.001, 0.1, 10]
    models.tree.tune = { max_depth = [1, 3, 12], min_samples_leaf = [1, 20] }
    models.knn.tune = { k = [1, 9, 51], standardize = [false, true] }
";

fn with_table(config: &str) -> Folder {
    let folder = Folder::new();
    folder.write("t.csv", csv(&signal(300, 1), 60));
    folder.write("c.toml", format!("{READS_TABLE}{config}"));
    folder
}

fn of_each(fits: &[Value], field: &str) -> Vec<Value> {
    fits.iter().map(|fit| fit[field].clone()).collect()
}

#[test]
fn changing_a_tables_test_rows_changes_no_trial_and_no_choice() {
    let ways = ["", "split.by = 'row'", "tuning.validation = 0.25", "tuning.by = 'log_loss'"];
    for way in ways.into_iter().chain(["table.group = 'g'"]) {
        let folder = with_table(&format!("{way}{GRIDS}"));
        let before = folder.run("c.toml --predictions");

        let mut rows = signal(300, 1);
        for line in folder.read(word(&before[0]["predictions_file"])).lines().skip(1) {
            let (values, class) =
                &mut rows[line.split(',').next().unwrap().parse::<usize>().unwrap()];
            (*values, *class) = (values.map(|value| 5.0 * value), !*class);
        }
        let after = folder.write("t.csv", csv(&rows, 60)).run("c.toml");

        for field in ["trials", "tuned"] {
            assert_eq!(of_each(&before, field), of_each(&after, field), "{way}");
        }
        assert!((1..4).all(|model| before[model]["test"] != after[model]["test"]));
    }
}

#[test]
fn changing_the_test_games_changes_no_trial_and_no_choice() {
    let folder = Folder::new();
    let config = "games.files = ['train.txt']\nsplit.test_files = ['test.txt']
        rows = { label = 'outcome', features = ['own_mobility_after', 'own_corners_after'] }
        models.tree.tune.max_depth = [1, 3, 12]
        models.sgd.tune = { epochs = [1, 3], phases = [1, 4] }
        play.games = 20
        sweep.'tuning.by' = ['score', 'play']";
    folder.write("c.toml", config).text("match random random --games 100 --save train.txt");

    let [one, other] = ["random random --games 20", "top1 top3 --games 60"].map(|players| {
        folder.text(&format!("match {players} --seed 2 --save test.txt"));
        folder.run("c.toml")
    });
    for field in ["trials", "tuned"] {
        assert_eq!(of_each(&one, field), of_each(&other, field));
    }
    assert!(one[1]["tuned"].is_object() && one[1]["test"] != other[1]["test"]);
}

#[test]
fn each_model_has_its_own_grid_and_is_refitted_with_its_choice() {
    let folder = with_table(GRIDS);
    let fits = folder.run("c.toml");
    assert_eq!(Vec::from_iter(fits.iter().map(|fit| items(&fit["trials"]).len())), [0, 3, 6, 6]);
    assert_eq!(fits[0]["tuned"], Value::Null);

    for fit in &fits[1..] {
        let (model, chosen) = (word(&fit["model"]), fit["tuned"].as_object().unwrap());
        let set = |(key, value)| format!(" --set models.{model}.{key}={value}");
        let sets = String::from_iter(chosen.iter().map(set));

        let plain = folder.run(&format!("c.toml --models {model}{sets}")).remove(1);
        assert_eq!(plain["tuned"], Value::Null);
        for field in ["train", "test", "train_rows", "log_loss"] {
            assert_eq!(plain[field], fit[field], "{field} of {model}");
        }
    }
}

#[test]
fn equal_scores_go_to_the_earlier_point() {
    let fits = with_table("models.tree.tune.max_depth = [150, 100, 200]").run("c.toml");
    assert_eq!(fits[1]["tuned"], json!({ "max_depth": 150 }));
}

#[test]
fn every_learner_can_be_tuned_and_gives_one_result_on_any_threads() {
    let config = "games.count = 40\nrows = { label = 'rank', features = ['turn', 'score'] }
        [models]
        logistic.tune.C = [0.01, 1]
        svc.tune.C = [0.01, 1]
        linear.tune.fit_intercept = [false, true]
        ridge.tune.alpha = [1, 1000]
        tree.tune.criterion = ['gini', 'entropy']
        forest = { n_estimators = 2, tune.max_features = ['sqrt', 2] }
        knn.tune.n_neighbors = [1, 3]
        mlp = { steps = 20, tune.layers = [[2], [3, 2]] }
        sgd.tune.rate = [0.01, 0.1]
        trie.tune.merge = [false, true]
        ga = { population = 20, elites = 2, games = 2, tune.generations = [1, 2] }";
    let [one, two] = [1, 2].map(|threads| {
        Folder::new().write("c.toml", config).run(&format!("c.toml --threads {threads}"))
    });

    assert!(one == two && one.len() == 12);
    for fit in &one[1..] {
        let scores = of_each(items(&fit["trials"]), "score");
        assert!(scores.len() == 2 && scores.iter().all(Value::is_number), "{}", fit["model"]);
    }
}

#[test]
fn tuning_by_play_picks_the_stronger_player_and_reports_a_fresh_match() {
    let config = "games.count = 500\nplay.games = 400\ntuning.by = 'play'
        rows = { label = 'outcome', features = ['own_corners_after', 'custom_score_after'] }
        models.tree.tune.min_samples_leaf = [1000000, 200]";
    let fit = Folder::new().write("c.toml", config).run("c.toml").remove(1);
    let [stump, grown] = [0, 1].map(|trial| &fit["trials"][trial]["score"]);

    assert_near(stump, 0.5, 0.08, "a tree without a split plays at random");
    assert_eq!(fit["tuned"], json!({ "min_samples_leaf": 200 }));
    assert_ne!(&fit["play"][0]["score"], grown);
    assert_near(&fit["play"][0]["score"], number(grown), 0.1, "the same model");
}

#[test]
fn a_wider_grid_reuses_its_trials_and_a_report_reruns_to_the_same_choice() {
    let folder = with_table("models.tree.tune.max_depth = [1, 2]");
    folder.run("c.toml");
    let kept = folder.find("reports/.cache/*.trial.json");
    assert_eq!(kept.len(), 2);

    let written =
        || Vec::from_iter(kept.iter().map(|file| file.metadata().unwrap().modified().unwrap()));
    let (before, wider) = (written(), "run c.toml --set models.tree.tune.max_depth=1,2,3");
    folder.text(wider);
    assert!(written() == before && folder.find("reports/.cache/*.trial.json").len() == 3);

    let fresh = folder.json(&format!("{wider} --force"));
    assert_ne!(written(), before);
    let rerun = folder.run(&format!("{} --force", word(&fresh["report"])));
    assert_eq!(rerun, items(&fresh["results"]));
}

#[test]
fn the_report_has_the_choice_its_picture_and_a_warning_at_the_edge_of_the_grid() {
    let folder = with_table(
        "models.knn.tune.k = [1, 9]
         models.tree.tune = { max_depth = [1, 4, 30], min_samples_leaf = [1, 2] }",
    );
    let results = folder.json("run c.toml");
    assert!(word(&results["warnings"][0]).contains("`knn` is best with k = 9, at the edge"));
    assert!(!results["warnings"].to_string().contains("max_depth"));

    let file = |name: &str| folder.read(&format!("{}/{name}", word(&results["report"])));
    for text in [folder.text("run c.toml"), file("report.md"), file("report.html")] {
        assert!(
            text.replace('\\', "").contains("k=9") && text.contains("held-out accuracy"),
            "{text}"
        );
    }
    assert!(file("report.html").contains(">held-out accuracy</text>"));
}

#[test]
fn a_large_grid_is_sampled_by_the_seed() {
    let values = format!("{:?}", Vec::from_iter(2..42));
    let folder = with_table(&format!(
        "models.tree.tune = {{ max_depth = {values}, min_samples_leaf = {values} }}"
    ));
    folder.fails("run c.toml", &["40 × 40 points", "limit of 1,000", "`tuning.trials = 50`"]);

    let tried = |seed: u32| {
        let fits = folder.run(&format!("c.toml --set tuning.trials=7 --seed {seed} --force"));
        of_each(items(&fits[1]["trials"]), "parameters")
    };
    assert!(tried(1).len() == 7 && tried(1) == tried(1) && tried(1) != tried(2));
}

#[test]
fn a_wrong_tune_is_refused_at_its_line_before_any_work() {
    for (line, expected) in [
        ("tree.tune.max_depth = [2, 0]", &["`max_depth` must be from 1", "c.toml:4:27"][..]),
        ("tree.tune.max_dept = [2]", &["c.toml:4:11", "did you mean `max_depth`?"]),
        ("tree.tune.criterion = ['gini', 'gin']", &["c.toml:4:32", "did you mean `gini`?"]),
        ("tree.tune.max_depth = [2, 'deep']", &["expected a whole number", "c.toml:4:27"]),
        ("tree.tune.max_depth = 2", &["a list of one or more values", "c.toml:4:23"]),
        ("tree.tune.max_depth = []", &["a list of one or more values", "c.toml:4:23"]),
        ("tree.tune.kind = ['knn']", &["`kind` cannot be tuned", "c.toml:4:"]),
        ("tree.tuen.max_depth = [2]", &["did you mean `tune`?", "c.toml:4:"]),
        ("svc.tune.C = [1]\n[tuning]\nby = 'log_loss'", &["gives no probabilities", "c.toml:4:"]),
        ("svc.tune.C = [1]\n[tuning]\nby = 'play'", &["no opponent", "c.toml:6:6"]),
        ("[tuning]\nfolds = 1", &["`folds` must be from 2", "c.toml:5:9"]),
        ("[tuning]\nfolds = 2\nvalidation = 0.2", &["choose one", "c.toml:6:14"]),
    ] {
        let folder = Folder::new();
        folder.write(
            "c.toml",
            format!("games.count = 20\nrows.features = ['turn']\n[models]\n{line}"),
        );
        folder.fails("run c.toml", expected);
        assert_eq!(folder.find("*").len(), 1, "{line}");
    }
}

#[test]
fn too_few_games_for_the_folds_is_an_error_that_says_how_many_it_takes() {
    let config = "games.count = 10\nrows.features = ['turn']\ntuning.folds = 8
        models.tree.tune.max_depth = [1, 2]";
    Folder::new().write("c.toml", config).fails("run c.toml", &["8 folds need at least 8, not 7"]);
}

#[test]
fn a_trial_that_cannot_be_fitted_is_named_and_has_no_part_in_the_choice() {
    let results = with_table("models.knn.tune.k = [9, 200]").json("run c.toml");
    assert_eq!(results["results"][1]["tuned"], json!({ "k": 9 }));
    assert!(results["warnings"].to_string().contains("1 of 2 trials failed"));
}

#[test]
#[ignore = "slow"]
fn tuning_the_flip_study_finds_only_its_leak() {
    let results = Folder::new().json("run flip-study-tuned");
    assert_eq!(results["winners"], json!([]));
    for fit in items(&results["results"]).iter().filter(|fit| fit["model"] != "majority") {
        let leaks = fit["experiment"] == "discs-after";
        assert_eq!((fit["verdict"] == "above", !items(&fit["leaks"]).is_empty()), (leaks, leaks));
    }
}
