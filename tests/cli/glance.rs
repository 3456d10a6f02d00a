//! What a reader sees first: the ranking, the plot that tells the story, the mistakes, the history.

use serde_json::{Value, json};

use crate::folder::*;

const OUTCOME: &str = "games.count = 600
    rows = { label = 'outcome', features = ['own_corners', 'opp_corners', 'turn'] }
    models = { logistic.standardize = true, tree.max_depth = 2 }\n";

/// The results of a run, and its `report.md`.
fn report(folder: &Folder, arguments: &str) -> (Value, String) {
    let results = folder.json(&format!("run {arguments}"));
    let markdown = folder.read(&format!("{}/report.md", word(&results["report"])));
    (results, markdown)
}

/// The title and the file of each figure.
fn figures(markdown: &str) -> Vec<(&str, &str)> {
    let lines = markdown.lines().filter_map(|line| line.strip_prefix("![")?.strip_suffix(')'));
    lines.map(|line| line.rsplit_once("](").unwrap()).collect()
}

fn three_digits(score: &Value) -> String {
    format!("{:.3}", number(score))[1..].to_owned()
}

#[test]
fn the_sentence_and_the_ranking_name_the_best_model_first() {
    let folder = Folder::new();
    let config = format!("{OUTCOME}[variants.blind]\nrows.features = ['turn']\n[variants.all]");
    let entries = folder.write("c.toml", config).run("c.toml");
    let best = entries.iter().max_by(|a, b| number(&a["test"]).total_cmp(&number(&b["test"])));
    let (model, test) = (word(&best.unwrap()["model"]), three_digits(&best.unwrap()["test"]));

    let shown = folder.prose("run c.toml");
    assert!(shown.contains(&format!("Best: `{model}` on variant `all`, test accuracy {test}")));
    assert!(shown.contains("2 of 4 models beat the baseline."), "{shown}");
    let words = Vec::from_iter(shown.split_whitespace());
    assert!(words.windows(4).any(|row| row == ["1", model, "all", &format!("▲{test}")]));
}

#[test]
fn a_sweep_over_two_keys_is_one_heat_map_and_what_it_leaves_alone_is_said_once() {
    let folder = Folder::new();
    let sweep = "[sweep]\n'models.tree.max_depth' = [1, 3, 9]
        'models.tree.min_samples_leaf' = [1, 900]";
    let (results, markdown) = report(folder.write("c.toml", format!("{OUTCOME}{sweep}")), "c.toml");
    assert_eq!(figures(&markdown)[0].0, "tree: test accuracy");
    assert_eq!(markdown.matches("## Inside").count(), 1);

    let shown = folder.text("run c.toml");
    let map = shown.split("max_depth ↓ min_samples_leaf →").nth(1).unwrap().lines().skip(1).take(3);
    let cells = map.flat_map(|row| row.split('.').skip(1)).map(|cell| format!(".{}", &cell[..3]));
    let trees = items(&results["results"]).iter().filter(|entry| entry["model"] == "tree");
    assert_eq!(
        Vec::from_iter(cells),
        Vec::from_iter(trees.map(|tree| three_digits(&tree["test"])))
    );
    assert_eq!(shown.matches("`majority`").count(), 1, "{shown}");
}

#[test]
fn a_sweep_counts_each_model_once_and_claims_no_more_than_it_measured() {
    let folder = Folder::new();
    let shown = |flags: &str| folder.write("c.toml", OUTCOME).prose(&format!("run c.toml {flags}"));
    let depths = "--sweep models.tree.max_depth=1,4,6";
    assert!(shown(depths).contains("4 of 4 models beat"), "three trees, and one logistic");

    let untested = shown(&format!("{depths} --set split.test=0"));
    assert!(
        untested.contains("No model was tested") && !untested.contains("test rows"),
        "{untested}"
    );

    let apart = shown("--models tree --sweep rows.label=outcome,margin");
    assert!(!apart.contains("The same at every point"), "{apart}");

    let idle = "--sweep models.tree.min_samples_leaf=1,900,901,902";
    let three = shown(&format!(
        "--models tree --sweep models.tree.max_depth=1,3 {idle} --sweep games.count=100,600"
    ));
    assert!(
        three.contains("at the other keys' best") && three.contains("games.count →"),
        "{three}"
    );
}

#[test]
fn the_first_figure_tells_the_story_and_every_figure_is_a_file() {
    let folder = Folder::new();
    folder.write("c.toml", OUTCOME);
    for (run, story) in [
        ("stones-ga", "ga: Fitness"),
        ("c.toml --set rows.label=margin --models ridge", "Error by turn"),
        ("c.toml --sweep games.count=100,200,400", "test accuracy by games.count"),
        ("c.toml --set models.tree.tune.max_depth=[1,2,3]", "Tuning tree"),
        (&format!("{SMALL} --models logistic,tree,knn"), "Test accuracy in turn-and-discs"),
    ] {
        let (results, markdown) = report(&folder, run);
        assert_eq!(figures(&markdown)[0].0, story);

        for (_, file) in figures(&markdown) {
            let svg = folder.read(&format!("{}/{file}", word(&results["report"])));
            assert!(svg.contains("xmlns=\"http://www.w3.org/2000/svg\"") && !svg.contains("NaN"));
        }
    }
}

#[test]
fn the_study_opens_with_its_table_on_one_screen_and_draws_little() {
    let folder = Folder::new();
    let (results, markdown) = report(&folder, "flip-study");
    let shown = folder.text("run flip-study");
    assert!(shown.lines().count() <= 35 && shown.lines().all(|line| line.chars().count() <= 100));
    assert!(figures(&markdown).len() <= 15 && !shown.contains("R²"), "{shown}");

    let row = shown.lines().find(|line| line.starts_with("turn-and-discs")).unwrap();
    let fit = |model| entry(items(&results["summary"]), "turn-and-discs", model);
    let ceiling = &results["experiments"][5]["ceiling"];
    let mut expected = vec![
        "turn-and-discs".to_owned(),
        three_digits(&fit("majority")["test"]),
        format!("{}–{}", three_digits(&ceiling["low"]), three_digits(&ceiling["high"])),
    ];
    for (model, published) in [("logistic", ".331"), ("tree", ".329"), ("knn", ".338")] {
        expected.extend(["train", "test"].map(|role| three_digits(&fit(model)[role])));
        expected.push(published.into());
    }
    assert_eq!(Vec::from_iter(row.split_whitespace()), expected);

    let own = shown.lines().filter(|line| line.starts_with("trie ") || line.starts_with("ga "));
    assert_eq!(own.count(), 4, "each has one fit for two candidates, and one for three");
}

#[test]
fn a_config_about_play_answers_with_play_and_models_that_do_not_differ_get_no_ranks() {
    let folder = Folder::new();
    let shown =
        |flags: &str| folder.text(&format!("run winning-moves --set ceiling=false {flags}"));
    let (by_play, by_score) = (shown(""), shown("--set headline=score"));

    assert!(by_play.lines().nth(2).unwrap().starts_with("In play `logistic` does best"));
    assert!(by_play.contains("\n1  logistic") && by_play.contains("\n2  tree"), "{by_play}");
    assert!(by_score.replace('\n', " ").contains("does not surely differ from `tree`"));
    assert!(!by_score.contains('#') && !by_score.contains("Best"), "{by_score}");
}

#[test]
fn a_rerun_with_fewer_figures_removes_the_rest_but_not_the_users_own() {
    let folder = Folder::new();
    let (results, _) = report(folder.write("c.toml", OUTCOME), "c.toml");
    let in_report = |file: &str| format!("{}/{file}", word(&results["report"]));
    let [stale, own] = ["figures/99-old.svg", "figures/98-mine.svg"].map(in_report);
    folder.write(&stale, "").write(&own, "");
    folder.write(&in_report("report.md"), "![old](figures/99-old.svg)\n").text("run c.toml");
    assert!(!folder.path(stale).exists() && folder.path(own).exists());
}

#[test]
fn the_first_mistake_is_the_surest_wrong_prediction_and_classes_have_names() {
    let folder = Folder::new();
    let (results, markdown) = report(folder.write("c.toml", OUTCOME), "c.toml --predictions");
    let fit = &results["results"][1];

    let mut rows = folder.table(word(&fit["predictions_file"]));
    rows.retain(|row| row["truth"] != row["predicted"]);
    let sureness = |row: usize| rows[row]["probability"].parse::<f64>().unwrap();
    let surest =
        (0..rows.len()).rev().max_by(|&a, &b| sureness(a).total_cmp(&sureness(b))).unwrap();

    let mistake = &fit["mistakes"][0];
    assert_near(&mistake["probability"], sureness(surest), 1e-6, "its probability");
    assert_eq!((word(&mistake["moves"]).len() / 2).to_string(), rows[surest]["turn"]);
    assert_eq!(mistake["truth"], if rows[surest]["truth"] == "1" { "win" } else { "loss" });
    for named in ["| loss | win |", "| for win |", ": win ("] {
        assert!(markdown.contains(named), "{named}");
    }
}

#[test]
fn a_mistaken_rank_is_shown_as_the_square_that_the_model_would_play() {
    let folder = Folder::new();
    let fit = folder
        .run("winning-moves --set games.count=500 --models logistic --set play=false")
        .remove(1);
    assert_eq!(items(&fit["mistakes"]).len(), 4);

    for mistake in items(&fit["mistakes"]) {
        let game = format!("{}{}", word(&mistake["moves"]), word(&mistake["truth"]));
        let analysis = folder.json(&format!("analyse {game} --with {}", fit["model_file"]));
        let position = &analysis["positions"][game.len() / 2 - 1];
        assert_eq!(position["moves"][0]["move"], mistake["predicted"]);
        assert_ne!(mistake["truth"], mistake["predicted"]);
    }
}

#[test]
fn the_history_says_what_changed_since_the_last_run_of_a_name_and_sorts_and_filters() {
    let folder = Folder::new();
    folder.write("c.toml", format!("about = 'Do corners win?'\n{OUTCOME}"));
    for run in ["c.toml", "stones-ga", "c.toml --set games.count=300 --set models.knn.k=3"] {
        folder.text(&format!("run {run}"));
    }
    let history = |flags: &str| folder.json(&format!("compare {flags}"))["reports"].clone();
    let names = |flags: &str| {
        Value::from_iter(items(&history(flags)).iter().map(|run| run["name"].clone()))
    };

    let all = history("");
    assert_eq!(all[2]["previous"], all[0]["report"]);
    assert_eq!(all[2]["changes"]["games.count"], json!([600, 300]));
    assert_eq!([&all[1]["best"]["model"], &all[1]["best"]["test"]], [&json!("ga"), &json!(1.0)]);
    assert_eq!(names("--sort score"), json!(["stones-ga", "c", "c"]));
    assert_eq!(names("--filter CORNERS"), json!(["c", "c"]));
    assert_eq!(names("--last 2 --sort name"), json!(["c", "stones-ga"]));

    folder.text("run c.toml --set rows.features=own_corners,opp_corners,parity");
    let shown = folder.text("compare");
    assert!(shown.contains("rows.features +parity −turn"), "{shown}");
    assert!(shown.contains("added knn") && shown.contains("games.count 600 → 300"), "{shown}");
    assert_eq!(shown.matches("Do corners win?").count(), 1);
    assert!(shown.lines().all(|line| line.chars().count() <= 100));
}

#[test]
fn a_run_says_that_random_games_wrong_td() {
    let folder = Folder::new();
    let config =
        "games = { count = 1000, black = 'random', white = 'random' }\nmodels.td.games = 3000
        rows = { label = 'margin', features = ['patterns'], where = 'turn < 30' }";
    assert!(folder.write("td.toml", config).warnings("run td.toml").contains("by good play"));
}

#[test]
fn a_model_has_one_colour_in_every_figure() {
    let config = "games.count = 300
        rows.label = 'margin'
        models = { tree.max_depth = 3, ridge = {} }
        variants = { a.rows.features = ['score'], b.rows.features = ['own_corners', 'opp_corners'] }";
    let folder = Folder::new();
    let report = folder.write("c.toml", config).json("run c.toml")["report"].clone();
    let page = folder.read(&format!("{}/report.html", word(&report)));

    // A legend's entry is its key, which has the colour, and then its name.
    let mut colours = std::collections::BTreeSet::new();
    for entry in page.split(")\"><g class=\"c").skip(1) {
        let name = entry.split("</text>").next().unwrap().rsplit('>').next().unwrap();
        colours.insert((name.split(',').next().unwrap(), &entry[..1]));
    }
    assert!(page.contains(">ridge, b</text>") && page.contains(">ridge</text>"));
    assert_eq!(Vec::from_iter(colours), [("majority", "0"), ("ridge", "2"), ("tree", "1")]);
}

#[test]
fn no_model_is_said_to_lose_the_fewest_lines_if_the_baseline_loses_fewer() {
    let config = "games = { game = 'tictactoe', count = 300 }
        rows = { label = 'square', features = ['turn'] }
        models = { tree = {}, trie = {} }
        play.games = 10";
    let folder = Folder::new();
    let entries = folder.write("c.toml", config).run("c.toml");
    let lost = |entry: &Value| {
        number(&entry["exact"]["lost_lines_first"]) + number(&entry["exact"]["lost_lines_second"])
    };
    assert!(entries[1..].iter().all(|entry| lost(entry) > lost(&entries[0])), "{entries:?}");

    let text = folder.prose("run c.toml");
    assert!(text.contains("more than the baseline can") && !text.contains("fewest"), "{text}");
}
