//! The files in `tests/faults/headers`, which release 0.2 misread or refused. Their scores are from
//! a separate plain solver.

use serde_json::{Value, json};

use crate::folder::*;

fn column(solved: &Value, key: &str) -> Value {
    items(&solved["positions"]).iter().map(|position| position[key].clone()).collect()
}

#[test]
fn every_position_is_solved_for_its_own_mover_whether_or_not_lines_are_skipped() {
    let folder = Folder::with_faults("headers");
    for (file, scores) in [
        ("03-black-score.csv", json!([24, 28])),
        ("04-move-column.csv", json!([-12, -8])),
        ("06-three-lines.pos", json!([18])),
        ("07-side-as-word.txt", json!([-14, 32])),
        ("08-side-joined.txt", json!([2, 6])),
        ("09-stars.txt", json!([-14, -18])),
        ("10-b-and-w.txt", json!([10, 18])),
        ("11-more-columns.csv", json!([-6, -12])),
        ("12-positions.jsonl", json!([-4, -10])),
        ("13-diagram.txt", json!([4, 18])),
        ("14-edax.fen", json!([4, 26])),
    ] {
        for flag in ["", "--skip-invalid"] {
            assert_eq!(
                column(&folder.json(&format!("solve {file} {flag}")), "score"),
                scores,
                "{file}"
            );
        }
    }

    let expected = |file: &str| column(&folder.json(&format!("solve {file}")), "expected");
    assert_eq!(expected("03-black-score.csv"), json!([24.0, 28.0]));
    assert_eq!(expected("04-move-column.csv"), json!([null, null]));
    assert_eq!(expected("11-more-columns.csv"), json!([-6.0, -12.0]));
    for flag in ["", "--skip-invalid"] {
        let doubt = ["its score or the side to move", "02-side-as-digit.txt:1", "`X` or `O`"];
        folder.fails(&format!("solve 02-side-as-digit.txt {flag}"), &doubt);
    }
}

#[test]
fn every_game_is_read_with_its_result() {
    let folder = Folder::with_faults("headers");
    let counts = |file: &str, keys: [&str; 2]| {
        let found = folder.json(&format!("inspect {file}"));
        keys.map(|key| number(&found[key]))
    };
    assert_eq!(counts("01-frame.json", ["games", "black_wins"]), [3.0, 2.0]);
    assert_eq!(counts("15-array.csv", ["games", "black_wins"]), [3.0, 1.0]);
    assert_eq!(counts("16-openings.txt", ["games", "moves"]), [2.0, 9.0]);

    folder.text("convert 05-comment.json --to out.csv");
    let results = folder.table("out.csv").into_iter().map(|row| row["result"].clone());
    assert_eq!(Vec::from_iter(results), ["10", "-6"]);
}

#[test]
fn a_table_may_have_an_inch_mark_among_quotes_and_may_be_json() {
    let folder = Folder::with_faults("headers");
    let rows = |table: &str| {
        folder.text(&format!("rows 17-inch-mark.toml --set table.file={table} --to r.csv"));
        Vec::from_iter(folder.table("r.csv").iter().map(|row| format!("{} {}", row["x"], row["y"])))
    };
    let all = rows("17-inch-mark.csv");
    assert_eq!(all.len(), folder.read("17-inch-mark.csv").lines().count() - 1);
    assert_eq!(all[..3], ["1.0 0.0", "2.0 1.0", "0.0 0.0"]);

    folder
        .write("columns.json", r#"{"x": {"0": 1, "1": 2, "2": 0}, "y": {"0": 0, "1": 1, "2": 0}}"#);
    folder.write(
        "lines.jsonl",
        "{\"x\": 1, \"y\": 0}\n{\"y\": 1, \"x\": 2}\n{\"y\": 1}\n{\"x\": 0, \"y\": 0}",
    );
    assert!(rows("columns.json") == all[..3] && rows("lines.jsonl") == all[..3]);
}

#[test]
fn a_spreadsheets_error_or_format_is_no_comment_and_no_class() {
    let folder = Folder::with_faults("headers");
    let board = &folder.read("09-stars.txt")[..66];
    folder
        .write("p.txt", format!("{board} #DIV/0!"))
        .fails("solve p.txt", &["`#DIV/0!`", "p.txt:1"]);

    for cell in ["(2.6)", "#DIV/0!", "5%"] {
        folder.write("17-inch-mark.csv", format!("x,y\n1,1.5\n2,{cell}\n3,{cell}\n4,0.5\n"));
        folder.fails("run 17-inch-mark.toml", &["column `y`", &format!("`{cell}`"), "mark.csv:3"]);
    }
}

#[test]
fn what_rows_writes_is_read_back_as_positions() {
    let folder = Folder::new();
    folder.write(
        "c.toml",
        "games.count = 10
        [rows]
        label = 'value'
        teacher = 'search:1,exact=8'
        where = 'turn >= 53'
        features = ['score']",
    );
    for file in ["r.csv", "r.parquet"] {
        folder.text(&format!("rows c.toml --to {file}"));
        let (solved, rows) = (folder.json(&format!("solve {file}")), folder.table("r.csv"));
        let values: Value = rows.iter().map(|row| row["value"].parse::<f64>().unwrap()).collect();
        assert_eq!(
            column(&solved, "side"),
            rows.iter().map(|row| &*row["side"]).collect::<Value>()
        );
        assert_eq!(column(&solved, "expected"), values);
        assert!(
            items(&solved["positions"])
                .iter()
                .all(|at| number(&at["score"]) == number(&at["expected"]))
        );
    }
}

#[test]
fn a_board_may_be_an_argument_an_opening_or_the_start_of_play() {
    let folder = Folder::with_faults("headers");
    let line = |file: &str| folder.read(file).lines().next().unwrap().to_owned();
    for (argument, score) in [
        (format!("'{}'", line("07-side-as-word.txt")), -14),
        (line("07-side-as-word.txt"), -14),
        (format!("'{}'", line("09-stars.txt")), -14),
        (format!("'{}'", line("10-b-and-w.txt")), 10),
        (format!("'{}'", line("14-edax.fen")), 4),
    ] {
        assert_eq!(column(&folder.json(&format!("solve {argument}")), "score"), json!([score]));
    }

    // From these boards perfect play gives Black -14 and -32, so each player wins as White.
    let solver = "engine:1,exact=12";
    let openings = format!("match {solver} {solver} --openings 07-side-as-word.txt --games 8");
    let standing = folder.json(&openings);
    assert_eq!([&standing["wins"], &standing["losses"], &standing["openings"]], [4, 4, 2]);
    folder.fails(&format!("{openings} --save games.txt"), &["cannot be saved"]);

    let play = format!("play {solver} --from '{}' --json", line("07-side-as-word.txt"));
    let game: Value =
        serde_json::from_str(&printed(folder.output(&play, &every_square().repeat(9)))).unwrap();
    assert_eq!(game["start"], line("07-side-as-word.txt").replace("Black", "X"));
    assert!(number(&game["result"]) <= -14.0);
    folder.fails(&format!("{play} --learn book.txt"), &["whole games"]);
}
