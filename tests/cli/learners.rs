//! The bundled experiments answer their questions as their sources do.

use serde_json::Value;

use crate::folder::*;

fn lost_lines(found: &Value) -> f64 {
    number(&found["exact"]["lost_lines_first"]) + number(&found["exact"]["lost_lines_second"])
}

fn of_model(entries: Vec<Value>, model: &str) -> Vec<Value> {
    entries.into_iter().filter(|found| found["model"] == model).collect()
}

#[test]
#[ignore = "slow"]
fn the_published_trie_still_loses_and_the_improved_one_never_does() {
    let folder = Folder::new();
    assert!(lost_lines(&folder.run("tictactoe-trie --only published")[1]) > 0.0);
    let improved = of_model(folder.run("tictactoe-trie --only improved --seeds 10"), "trie");
    assert_eq!(improved.iter().map(lost_lines).collect::<Vec<_>>(), [0.0; 10]);
}

#[test]
fn the_network_learns_to_lose_no_line() {
    assert_eq!(lost_lines(&Folder::new().run("tictactoe-network")[1]), 0.0);
}

#[test]
#[ignore = "slow"]
fn evolution_finds_the_stone_games_rule_and_good_square_weights() {
    let folder = Folder::new();
    let stones = of_model(folder.run("stones-ga --seeds 10"), "ga");
    assert!(
        stones
            .iter()
            .filter(|found| number(&found["exact"]["score_against_random"]) >= 0.99)
            .count()
            >= 9
    );

    let log = folder.read(&word(&stones[0]["model_file"]).replace(".json", ".generations.csv"));
    assert_eq!(log.lines().count(), 1 + 50 * 100);
    assert!(number(&folder.run("othello-ga")[1]["play"][0]["score"]) >= 0.88);
}

#[test]
fn every_model_that_fits_a_label_beats_the_baseline_on_an_easy_task() {
    let folder = Folder::new();
    folder.write(
        "easy.toml",
        "games.black = 'weights:swh,epsilon=0.3'
         games.white = 'weights:swh,epsilon=0.3'
         games.count = 300
         features.swh = [1, -0.25, 0.1, 0.05, -0.25, 0.01, 0.01, 0.05, 0.02, 0.01]
         features.gain = 'swh_after - swh'
         [models]
         logistic = {}
         svc = {}
         sgd = {}
         tree = { max_depth = 4 }
         forest = { n_estimators = 5, max_depth = 4 }
         knn = { k = 50 }
         mlp = { layers = [4], steps = 2000, rate = 0.5 }
         [variants]
         move.rows = { label = 'move', features = ['gain'] }
         outcome.rows = { label = 'outcome', features = ['swh_after'] }",
    );

    for found in folder.run("easy.toml").iter().filter(|found| found["model"] != "majority") {
        assert_eq!(found["verdict"], "above", "{} for {}", found["model"], found["experiment"]);
        assert_eq!(found["top3"].is_number(), found["experiment"] == "move");
    }
}

#[test]
fn rounds_of_self_play_gain_strength_alike_on_any_threads_and_serve_a_search() {
    let folders = [Folder::new(), Folder::new()];
    let small = "self-taught --set games.count=4000 --set rounds.games=4000 --set rounds.count=2 \
        --set play.games=1000";
    let [one, two] = [0, 1].map(|n| folders[n].run(&format!("{small} --threads {}", n + 1)));

    assert!(one == two);
    let curve = items(&one[1]["exhibits"][0]["series"][1]["points"]);
    assert!(number(&curve[2][1]) > number(&curve[0][1]) + 0.05, "{curve:?}");
    let file = word(&one[1]["model_file"]);
    let deeper = folders[0]
        .json(&format!("match search:3,exact=0,eval=model:{file} model:{file} --games 200"));
    assert!(number(&deeper["low"]) > 0.5);
}

#[test]
fn evaluate_gives_a_models_training_score_on_its_training_games() {
    let folder = Folder::new();
    let fitted = folder.run(&format!("{SMALL} --models tree --set split.test=0")).remove(1);
    let command = format!(
        "evaluate {} {} --predictions p.csv",
        word(&fitted["model_file"]),
        word(&fitted["dataset"])
    );

    let scores = folder.json(&command);
    assert_eq!([&scores["accuracy"], &scores["rows"]], [&fitted["train"], &fitted["train_rows"]]);
    let predictions = folder.read("p.csv");
    let right =
        predictions.lines().filter(|line| line.split(',').nth(2) == line.split(',').nth(3)).count();
    assert_near(&scores["accuracy"], right as f64 / number(&scores["rows"]), 1e-12, "predictions");
}

#[test]
fn sparse_features_can_be_split_by_row() {
    let folder = Folder::new();
    folder.write("c.toml", "games.count = 60\nsplit.by = 'row'\nmodels.sgd = {}");

    for rows in
        ["label = 'margin', features = ['patterns']", "label = 'square', features = ['mobilities']"]
    {
        let run = |more: &str| folder.run(&format!("c.toml --set \"rows={{ {rows} }}\" {more}"));
        let [by_row, by_game] = [run(""), run("--set split.by=game")]
            .map(|entries| [&entries[1]["train_rows"], &entries[1]["test_rows"]].map(number));
        let all = by_game[0] + by_game[1];
        assert_eq!(by_row, [all - (0.3 * all).ceil(), (0.3 * all).ceil()], "{rows}");
    }
}

#[test]
fn without_elites_the_champion_is_the_best_of_the_last_generation() {
    let folder = Folder::new();
    let sets = "--set models.ga.elites=0 --set models.ga.generations=2 --set play=false";
    let entries = folder.run(&format!("othello-ga --models ga --set games.count=10 {sets}"));

    let file: serde_json::Value =
        serde_json::from_str(&folder.read(word(&entries[1]["model_file"]))).unwrap();
    let model = &file["content"]["model"];
    assert_eq!(items(&model["genome"]), items(&model["generations"][1][0][0]));
}
