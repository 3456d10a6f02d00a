//! Which decisions become rows, and the file that has them with their split.

use crate::folder::*;
use crate::tables;

const CONFIG: &str = "games.count = 50
    rows = { label = 'outcome', features = ['score', 'own_corners'] }
    models.tree.max_depth = 3\n";

#[test]
fn the_file_has_the_rows_that_a_run_was_tested_on_with_their_boards() {
    let folder = Folder::new();
    folder.write("c.toml", CONFIG);
    for split in ["split.test=0.3", "split.by=row"] {
        let found = folder.json(&format!("run c.toml --predictions --set {split}"));
        folder.text(&format!("rows {} --to r.csv", word(&found["report"])));

        let (rows, tree) = (folder.table("r.csv"), &found["results"][1]);
        let tested = rows.iter().filter(|row| row["split"] == "test");
        let predictions = folder.table(word(&tree["predictions_file"]));
        let predicted = predictions.iter().map(|row| [&row["game"], &row["turn"], &row["truth"]]);
        assert!(tested.map(|row| [&row["game"], &row["turn"], &row["outcome"]]).eq(predicted));
        assert_eq!(rows.iter().filter(|row| row["split"] == "train").count(), tree["train_rows"]);

        for row in rows {
            let [own, opp] = ['X', 'O'].map(|mark| row["board"].matches(mark).count() as i32);
            assert_eq!(
                [&row["score"], &row["turn"]],
                [&(own - opp).to_string(), &(own + opp - 4).to_string()]
            );
        }
    }
}

#[test]
fn a_tables_rows_have_their_fold_and_keep_their_own_names_and_words() {
    let folder = Folder::new();
    folder.write("t.csv", "fold,y\n".to_owned() + &"7,=a\n8,b\n".repeat(5));
    folder.write(
        "c.toml",
        "table.file = 't.csv'\nrows = { label = 'y', features = ['fold'] }\nsplit.folds = 5",
    );
    folder.text("rows c.toml --to r.csv");

    let rows = folder.table("r.csv");
    assert_eq!([&rows[0]["fold"], &rows[0]["y"]], ["7.0", "'=a"]);
    assert_eq!(rows.iter().filter(|row| row["fold_"] == "4").count(), 2);
    folder.fails("rows c.toml --to t.csv", &["t.csv"]);
    folder.fails("rows c.toml --to r.xlsx", &["NAME.csv or NAME.parquet"]);
}

#[test]
fn a_filter_keeps_what_it_says_and_counts_the_rest_whether_rows_are_stored_or_not() {
    let folder = Folder::new();
    folder.write("c.toml", format!("{CONFIG}features.late = 'turn >= 40'"));
    folder.text("rows c.toml --to all.csv --set rows.label=square");
    let all = folder.table("all.csv");
    let is_kept =
        |turn: &str, board: &str| turn.parse::<u8>().unwrap() >= 40 && !board.starts_with('-');
    let kept = all.iter().filter(|row| is_kept(&row["turn"], &row["board"])).count();

    for models in ["", "--set models.tree=false --set models.sgd=true"] {
        let found = folder.json(&format!(
            "run c.toml --set rows.label=square --set 'rows.where=late and a1' {models}"
        ));
        let rows = ["train_rows", "test_rows"].map(|role| number(&found["results"][1][role]));
        assert_eq!(rows[0] + rows[1], kept as f64);
        assert_eq!(found["experiments"][0]["dropped"]["filtered"], all.len() - kept);

        folder.fails(
            &format!("run c.toml --set 'rows.where=turn > 60' {models}"),
            &["`rows.where` leaves no rows"],
        );
    }
}

#[test]
fn a_chain_of_comparisons_means_what_it_says_in_a_feature_and_in_a_filter() {
    let folder = Folder::new();
    let config = "games.count = 5\nfeatures.mid = '10 < turn < 20'
        rows = { label = 'margin', features = ['mid'], where = '1e-3 < turn <= 30' }";
    folder.write("c.toml", config).text("rows c.toml --to r.csv");

    let rows = folder.table("r.csv");
    assert_eq!(rows.len(), 5 * 30);
    for row in rows {
        let turn: usize = row["turn"].parse().unwrap();
        assert_eq!(row["mid"], if (11..20).contains(&turn) { "1.0" } else { "0.0" });
    }
}

#[test]
fn a_filter_works_on_a_tables_columns() {
    let folder = Folder::new();
    let rows = tables::signal(200, 1);
    folder.write("t.csv", tables::csv(&rows, 10)).write("c.toml", tables::READS_TABLE);

    let found = folder.json("run c.toml --set 'rows.where=a < 0.5 or not g'");
    let dropped = rows.iter().enumerate().filter(|(nth, row)| row.0[0] >= 0.5 && nth % 10 > 0);
    assert_eq!(found["experiments"][0]["dropped"]["filtered"], dropped.count());
    folder.fails("run c.toml --set 'rows.where=a > 1'", &["`rows.where` leaves no rows"]);
    folder.fails("run c.toml --set 'rows.where=lag(a, 1)'", &["`lag` needs the history"]);
}

#[test]
fn what_sees_the_move_leaks_and_an_earlier_move_does_not() {
    let folder = Folder::new();
    folder.write(
        "c.toml",
        "games.count = 20\nfeatures = { last = 'lag(flips, 1)', corner = 'not move_class' }",
    );
    let leaks = |set: &str| folder.run(&format!("c.toml --set {set}"))[0]["leaks"].to_string();

    assert_eq!(leaks("rows.features=last,colour,empties,b2"), "[]");
    assert_eq!(
        leaks("rows.features=flips,move_square,corner"),
        r#"["flips","move_square","corner"]"#
    );
    assert_eq!(leaks("'rows.where=flips > 1'"), r#"["rows.where"]"#);
    assert_eq!(leaks("'rows.where=flips > 1' --set rows.label=margin"), "[]");
}

#[test]
fn random_plies_open_each_game_as_random_players_would() {
    let folder = Folder::new();
    folder.write(
        "c.toml",
        "games.count = 30\nrows = { label = 'margin', features = ['move_square'] }",
    );
    let greedy = "--set games.black=top1 --set games.white=top1";
    let games = |sets: &str| {
        folder.text(&format!("rows c.toml --to r.csv --set split.test=0 {sets}"));
        let rows = folder.table("r.csv");
        let moves = |game: &[std::collections::HashMap<String, String>]| {
            Vec::from_iter(game.iter().map(|row| row["move_square"].clone()))
        };
        Vec::from_iter(rows.chunk_by(|a, b| a["game"] == b["game"]).map(moves))
    };

    let opened = format!("{greedy} --set games.random_plies=6");
    for (random, opened) in games("").iter().zip(games(&opened)) {
        assert!(random[..6] == opened[..6] && *random != opened);
    }
}
