//! The files in `tests/faults/files`, which release 0.1 misread or refused.

use std::path::Path;

use serde_json::Value;

use crate::folder::*;

/// It ends 38–26.
const A: &str = "f5d6c4d3e6f4e3f6e2c2c3f2g4e1g5b3f7g8b1g3e7d2a2f8g2h4g7a3f3d7\
                 a4h2h3c6d8h7h6g6b5b6h8c7c8c1a5h5e8a6g1b8b7a8a7d1b2f1h1c5b4a1";
/// It ends 26–38, with two passes.
const B: &str = "d3c3b3e3f3c5f6g2b5c6f4a5h1f5d6e7d7e6d8c4c7b7a8b6a4f8g4b4e8a3\
                 a7g5g8c2h4g3a2h3c1d1d2e1f1f7a6h6e2b8g7c8h5g6h2h7h8g1b2f2a1b1";

fn faults() -> Folder {
    let folder = Folder::new();
    folder.copy(&Path::new(PROJECT).join("tests/faults/files"), "");
    folder
}

fn rows(entry: &Value) -> f64 {
    number(&entry["train_rows"]) + number(&entry["test_rows"])
}

#[test]
fn games_as_programs_and_apps_write_them_are_read() {
    let folder = faults();
    let unfinished = format!("{} -24", &B[..100]);
    for (file, games) in [
        ("fullwidth-first-line.txt", &[A, B][..]),
        ("black-score.csv", &[A, B, &unfinished]),
        ("edax-two-dates.pgn", &[A]),
        ("ty0.ggf", &[A]),
        ("standard.sgf", &[A]),
        ("app-share.txt", &[A]),
        ("array.json", &[A, B]),
        ("quest.json", &[B]),
        ("start-board-prefix.txt", &[A]),
    ] {
        folder.text(&format!("convert {file} --to out.txt"));
        assert_eq!(Vec::from_iter(folder.read("out.txt").lines()), games, "{file}");
    }

    let with_their_images = folder.json("inspect array.json integers.txt");
    assert!(with_their_images["games"] == 4 && with_their_images["duplicates"] == 2);
}

#[test]
fn a_typo_in_the_first_game_and_an_unknown_format_are_each_called_that() {
    let folder = faults();
    folder.fails("inspect first-game-typo.txt", &["`g9d6", "first-game-typo.txt:1"]);
    folder.fails(
        "inspect triples.txt",
        &["the format of this file is not known", "`moves` or `board`"],
    );
}

#[test]
fn every_row_of_a_table_is_read_or_skipped_as_asked() {
    let folder = faults();
    assert_eq!(rows(&folder.run("headerless.toml")[1]), 6.0);
    assert_eq!(rows(&folder.run("skip-file.toml")[1]), 10.0);
    folder.fails("run stray-quote.toml", &["a quote is never closed", "stray-quote.csv:2"]);

    let tree = folder.run("r-write-table.toml").remove(1);
    assert_eq!((rows(&tree), number(&tree["test"])), (20.0, 1.0));
}

#[test]
fn a_title_is_named_wherever_a_file_is_read_and_also_when_the_work_is_cached() {
    let folder = faults();
    let title = "line 1, `Shared from an Othello app`";
    let titled = |text: &str| format!("Shared from an Othello app\n{text}");
    folder.write("games.toml", "games.files = ['app-share.txt']\nsplit.test = 0");
    folder.write("headerless.csv", titled(&folder.read("headerless.csv")));
    folder.write("skip-file.csv", titled(&folder.read("skip-file.csv")));
    folder.write("w.wpc", titled(&"1 ".repeat(64)));

    for command in [
        "inspect app-share.txt",
        "run games.toml",
        "run headerless.toml",
        "run skip-file.toml",
        "match random random --games 2 --openings app-share.txt",
        "match weights:w.wpc random --games 2",
        "play --learn app-share.txt",
    ] {
        for _ in 0..2 {
            assert_eq!(folder.warnings(command).matches(title).count(), 1, "{command}");
        }
    }
}

#[test]
fn in_a_folder_json_counts_if_it_holds_games() {
    let folder = faults();
    folder
        .write("in/1.json", folder.read("quest.json"))
        .write("in/2.json", folder.read("array.json"));
    folder.write("in/about.json", r#"{"club": "Ann's", "members": [1, 2]}"#);
    assert_eq!(folder.json("inspect in")["games"], 3);
}

#[test]
fn games_that_release_0_1_imported_are_read_again() {
    let folder = faults();
    let import = |file: &str| {
        folder.write("c.toml", format!("games.files = ['{file}']"));
        folder.json("generate c.toml")["datasets"][0].clone()
    };
    let whole = import("fullwidth-first-line.txt");

    // What that release stored in its place: the second game alone, and no `reader`.
    folder.write("b.txt", B);
    let (misread, path) = (import("b.txt"), word(&whole["path"]));
    let manifest = format!("{path}/manifest.json");
    folder.copy(&folder.path(word(&misread["path"])), path);
    folder.write(&manifest, folder.read(&manifest).replace("\"reader\": 3,", ""));

    assert_eq!(import("fullwidth-first-line.txt"), whole);
}
