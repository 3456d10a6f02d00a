//! Experiments that give their answer away, each beside an honest twin.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::folder::*;
use crate::tables::{READS_TABLE, csv, noise, signal};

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
    assert_leaks(&folder, &format!("{table}\nsplit.by = 'row'"), "split.by");

    // Its column `game` is the group.
    folder.write("t.toml", table);
    let [plain, grouped] =
        ["", "--set table.group=game"].map(|set| folder.json(&format!("run t.toml {set}")));
    assert_eq!([&plain["warnings"], &plain["results"][1]["leaks"]], [&json!([]); 2]);
    assert_eq!(plain["summary"], grouped["summary"]);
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

    folder.write("c.toml", config(&format!("{unequal}, alternate = true")));
    let fair = folder.run("c.toml").remove(1);
    assert_eq!([&fair["leaks"], &fair["verdict"]], [&json!([]), &json!("chance")]);
}

/// The leaks of each experiment of a run.
fn leaks(results: &Value) -> Value {
    items(&results["experiments"]).iter().map(|own| own["leaks"].clone()).collect()
}

#[test]
fn a_teacher_among_the_features_is_a_leak_and_another_player_is_not() {
    let folder = Folder::with_faults("verdicts");
    let run =
        |sets: &str| folder.json(&format!("run teacher-feature.toml --set games.count=30 {sets}"));
    let asking = |player: &str| {
        run(&format!(
            "--set 'features.best.player={player}' --set 'features.regret.player={player}'"
        ))
    };

    // The last two are other ways to write the teacher.
    for player in ["engine:2", "engine:2,epsilon=0.5", "engine:2,exact=12"] {
        let results = asking(player);
        assert_eq!(leaks(&results), json!([["best"], ["regret"]]), "{player}");
        assert_eq!(results["winners"], json!([]));
    }
    for player in ["engine:1", "search:2"] {
        let results = asking(player);
        assert_eq!(leaks(&results), json!([[], []]), "{player}");
        assert_eq!(items(&results["winners"]).len(), 2, "{player}");
    }

    let within = |expression: &str| {
        let sets = format!("--set 'features.own={expression}' --set rows.features=own");
        leaks(&run(&format!("--only value {sets}")))
    };
    assert_eq!([within("2 * best + 1"), within("lag(best, 2)")], [json!([["own"]]), json!([[]])]);
    assert!(
        folder.prose("run teacher-feature.toml --set games.count=30").contains("another depth")
    );
}

#[test]
fn the_games_own_player_among_the_features_is_a_leak_too() {
    let config = "games = { black = 'search:1', white = 'search:1', random_plies = 6, count = 30 }
        features.regret = { player = 'search:1' }
        rows = { label = 'move', features = ['regret'] }
        models.logistic = {}";
    assert_leaks(&Folder::new(), config, "regret");
}

#[test]
fn a_filter_on_the_move_is_a_leak_unless_that_move_has_nothing_to_do_with_the_teachers() {
    let folder = Folder::with_faults("verdicts");
    let results = folder.json("run where-teacher.toml");
    assert_eq!(leaks(&results), json!([["rows.where"], ["rows.where"], []]));
    assert_eq!(results["winners"], json!([]));

    let at_random = "--only taught --set games.black=random --set games.white=random";
    assert_eq!(leaks(&folder.json(&format!("run where-teacher.toml {at_random}"))), json!([[]]));
}

#[test]
fn copies_of_a_row_stay_on_one_side_of_any_split_and_are_counted() {
    let folder = Folder::with_faults("verdicts");
    let shown = folder.prose("run twice.toml");
    assert!(shown.contains("No model beats") && shown.contains("Copies in the table: 200 rows"));

    // The copies are far apart, and in different groups.
    folder.write("t.csv", csv(&noise(200, 1).repeat(3), 7)).write("c.toml", READS_TABLE);
    for set in ["seed=2", "split.by=row", "split.folds=4", "table.group=g"] {
        let results = folder.json(&format!("run c.toml --models tree --set {set}"));
        assert_eq!(results["experiments"][0]["duplicates"], 400, "{set}");
        assert_eq!(results["winners"], json!([]), "{set}");
        assert_near(&results["results"][1]["test"], 0.5, 0.15, set);
    }

    folder.write("t.csv", csv(&signal(200, 1).repeat(2), 1));
    assert_eq!(items(&folder.json("run c.toml --models logistic")["winners"]).len(), 1);
}

#[test]
fn equal_rows_of_coarse_features_are_split_like_any_others() {
    // Only a model that has seen each pair of values can tell its label.
    let with_noise = |every: usize| {
        let line = |row: usize| {
            let (a, b) = (row % 5, row / 5 % 5);
            format!("{a},{b},0,{}\n", (a + b + usize::from(row.is_multiple_of(every))) % 2)
        };
        "a,b,c,y\n".to_owned() + &String::from_iter((1..=1000).map(line))
    };
    for every in [7, usize::MAX] {
        let folder = Folder::new();
        folder.write("t.csv", with_noise(every)).write("c.toml", READS_TABLE);
        let results = folder.json("run c.toml --models tree");
        assert_eq!(results["experiments"][0]["duplicates"], 0);
        assert_eq!(results["results"][1]["test_rows"], 300);
        assert!(number(&results["results"][1]["test"]) > 0.8 && results["winners"] != json!([]));
    }
}

/// The rows of 300 random games from this `seed`, in the order of their boards' texts.
fn shuffled_rows(folder: &Folder, seed: u32, filter: &str) -> Vec<HashMap<String, String>> {
    let config = format!(
        "seed = {seed}\ngames.count = 300
         rows = {{ label = 'margin', features = ['squares'], where = '{filter}' }}"
    );
    folder.write("g.toml", config).text("rows g.toml --to g.csv");
    let mut rows = folder.table("g.csv");
    rows.sort_by(|a, b| a["board"].cmp(&b["board"]));
    rows
}

#[test]
fn positions_of_one_game_on_both_sides_are_a_leak_in_any_order() {
    let folder = Folder::new();
    let write = |name: &str, seed: u32, filter: &str| {
        let line = |row: &HashMap<_, _>| format!("{} {}\n", row["board"], row["margin"]);
        folder
            .write(name, String::from_iter(shuffled_rows(&folder, seed, filter).iter().map(line)));
    };
    let config = "positions.files = ['p.txt']\nrows.features = ['score']\nmodels.ridge = {}";
    let with = |set: &str| leaks(&folder.json(&format!("run leaky.toml --set '{set}'")));

    for filter in ["turn % 3 == 0", "turn % 8 == 1", "turn >= 50", "turn >= 0"] {
        write("p.txt", 1, filter);
        assert_leaks(&folder, config, "split.test_files");
    }
    assert_eq!(with("split.folds=3"), json!([["split.test_files"]]));
    assert_eq!(with("rows.where=turn == 40"), json!([[]]), "one position of each game");

    write("others.txt", 2, "turn >= 0");
    assert_eq!(with("split.test_files=others.txt"), json!([[]]));
}

#[test]
fn a_table_of_boards_without_their_games_leaks_too() {
    let folder = Folder::new();
    let rows = shuffled_rows(&folder, 1, "turn % 4 == 0");
    let mut columns = Vec::from_iter(rows[0].keys().filter(|name| name.len() == 2).cloned());
    columns.push("margin".into());

    let line =
        |row: &HashMap<_, String>| Vec::from_iter(columns.iter().map(|name| &*row[name])).join(",");
    let lines = Vec::from_iter([columns.join(",")].into_iter().chain(rows.iter().map(line)));
    let config = "table.file = 't.csv'\nrows = { label = 'margin', features = ['squares'] }
        models.ridge = {}";
    assert_leaks(folder.write("t.csv", lines.join("\n")), config, "table.group");
}

#[test]
fn positions_that_training_games_have_too_are_counted_and_the_others_scored_apart() {
    let folder = Folder::with_faults("verdicts");
    let results = folder.json("run near-copies.toml");
    let (known, tree) = (&results["experiments"][0]["known_positions"], &results["results"][1]);
    assert_eq!([&known["games"], &known["test_games"]], [250, 304]);
    assert_eq!(
        number(&tree["unseen"]["decisions"]),
        number(&known["test_decisions"]) - number(&known["decisions"])
    );
    assert!(number(&tree["unseen"]["test"]) > number(&results["results"][0]["unseen"]["test"]));

    let shown = folder.prose("run near-copies.toml");
    assert!(shown.contains("250 of 304 test games") && shown.contains("On the unseen positions"));
    assert!(!folder.prose(&format!("run {SMALL} --models tree")).contains("unseen"));
}
