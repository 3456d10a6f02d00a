//! The history's index and order, and how runs line up in a comparison.

use std::fs::File;

use serde_json::{Value, json};

use crate::folder::*;

const CONFIG: &str = "games.count = 100
    rows = { label = 'outcome', features = ['turn', 'score'] }
    models.tree.max_depth = 3";

fn run(folder: &Folder, flags: &str) -> String {
    word(&folder.json(&format!("run c.toml {flags}"))["report"]).to_owned()
}

fn history(folder: &Folder, flags: &str, field: &str) -> Vec<Value> {
    let history = folder.json(&format!("compare {flags}"));
    items(&history["reports"]).iter().map(|run| run[field].clone()).collect()
}

#[test]
fn the_history_reads_results_again_only_when_they_have_changed() {
    let folder = Folder::new();
    folder.write("c.toml", CONFIG);
    let runs = [100, 200, 300].map(|games| run(&folder, &format!("--set games.count={games}")));
    let fresh = folder.json("compare");

    // Blanks of the same size and date would be refused if they were read.
    let file = format!("{}/results.json", runs[2]);
    let (results, date) = (folder.read(&file), folder.path(&file).metadata().unwrap().modified());
    folder.write(&file, " ".repeat(results.len()));
    File::options()
        .write(true)
        .open(folder.path(&file))
        .unwrap()
        .set_modified(date.unwrap())
        .unwrap();
    assert_eq!(folder.json("compare"), fresh);

    folder.write(&file, results.replacen("\"about\": null", "\"about\": \"why\"", 1));
    assert_eq!(history(&folder, "", "about"), [json!(null), json!(null), json!("why")]);

    std::fs::remove_dir_all(folder.path(&runs[1])).unwrap();
    let changes = [json!({}), json!({ "games.count": [100, 300] })];
    assert_eq!(history(&folder, "", "changes"), changes);

    std::fs::write(&folder.find("reports/.cache/*.history.json")[0], "damaged").unwrap();
    assert_eq!(history(&folder, "", "changes"), changes);
}

#[test]
fn a_real_winner_comes_before_a_higher_score_that_is_chance() {
    let folder = Folder::new();
    let guess = "--set rows.features=colour --set 'rows.where=turn<4'";
    run(folder.write("c.toml", CONFIG), guess);
    folder.text("run winning-moves --set ceiling=false --set play=false");

    let best = history(&folder, "--sort score", "best");
    assert!(best[0]["beats_baseline"] == true && best[1]["beats_baseline"] == false);
    assert!(number(&best[0]["test"]) < number(&best[1]["test"]));
}

#[test]
fn a_run_lines_up_with_each_point_of_its_own_sweep() {
    let folder = Folder::new();
    folder.write("c.toml", CONFIG);
    let (plain, swept) = (run(&folder, ""), run(&folder, "--sweep models.tree.max_depth=1,3"));
    let scores = folder.run("c.toml --sweep models.tree.max_depth=1,3");
    let [shallow, same] = [1, 3].map(|depth| format!("models.tree.max_depth={depth}"));
    let [of_shallow, of_same] =
        [&shallow, &same].map(|it| number(&entry(&scores, it, "tree")["test"]));

    for (first, second, sign) in [(&plain, &swept, 1.0), (&swept, &plain, -1.0)] {
        let comparison = folder.json(&format!("compare {first} {second}"));
        let rows = items(&comparison["results"]);
        assert!(
            rows.len() == 4 && rows.iter().all(|row| !items(&row["runs"]).contains(&Value::Null))
        );

        let difference =
            |point| &entry(items(&comparison["differences"]), point, "tree")["difference"];
        assert_near(difference(&shallow), sign * (of_shallow - of_same), 1e-12, "one level");
        assert_near(difference(&same), 0.0, 0.0, "the run's own depth");
    }
}

#[test]
fn a_comparison_says_which_features_and_variants_came_and_went() {
    let folder = Folder::new();
    let many = "own_mobility,opp_mobility,own_frontier,opp_frontier,own_corners,opp_corners";
    folder.write("c.toml", format!("{CONFIG}\n[variants.a]\n[variants.b]\n[variants.c]"));
    let [first, second] = [("turn", ""), ("score", "--only a --only b")]
        .map(|(last, only)| run(&folder, &format!("--set rows.features={many},{last} {only}")));

    let text = folder.prose(&format!("compare {first} {second}"));
    let text = Vec::from_iter(text.split_whitespace()).join(" ");
    for words in ["opp_corners, turn", "+score −turn", "variants a, b, c −c"] {
        assert!(text.contains(words), "{words}: {text}");
    }
}

#[test]
fn a_gain_from_a_leak_is_no_answer_of_a_comparison() {
    let folder = Folder::new();
    let config =
        "games = { black = 'top3', white = 'top3', count = 300 }\nmodels.tree.max_depth = 8";
    folder.write("c.toml", config);
    let [plain, leaking] = ["", ",score_after"]
        .map(|more| run(&folder, &format!("--set rows.features=score,best_score{more}")));

    let differences = folder.json(&format!("compare {plain} {leaking}"))["differences"].clone();
    let tree = entry(items(&differences), "c", "tree");
    assert!(number(&tree["low"]) > 0.0 && tree["leaks"] == true, "{tree}");
    let text = folder.prose(&format!("compare {plain} {leaking}"));
    assert!(text.starts_with("No test score surely differs") && !text.contains("above"), "{text}");
}
