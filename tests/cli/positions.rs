//! Files of scored positions: as a source of rows, and for `inspect` and `evaluate`.

use std::collections::HashMap;
use std::path::Path;

use crate::folder::*;

const CONFIG: &str = "positions.files = ['p.txt']\nrows.features = ['score', 'turn']\n";

/// Boards of random games, with `X` to move.
fn boards(folder: &Folder) -> Vec<String> {
    folder
        .write("g.toml", "games.count = 300\nrows = { label = 'margin', where = 'turn % 9 == 8' }");
    folder.text("rows g.toml --to g.csv");
    folder.table("g.csv").into_iter().map(|row| row["board"].clone()).collect()
}

fn lead(board: &str) -> i64 {
    board.matches('X').count() as i64 - board.matches('O').count() as i64
}

fn with_leads(boards: &[String]) -> String {
    boards.iter().map(|board| format!("{board} {}\n", lead(board))).collect()
}

#[test]
fn the_file_that_release_0_1_refused_has_40_positions_with_x_to_move() {
    let folder = Folder::new();
    folder.copy(&Path::new(PROJECT).join("tests/faults/files/board-score.txt"), "p.txt");
    let found = folder.json("inspect p.txt");
    assert_eq!([&found["positions"], &found["scored"]], [40, 40]);

    folder.write("c.toml", CONFIG).text("rows c.toml --to r.csv");
    for (row, line) in folder.table("r.csv").iter().zip(folder.read("p.txt").lines()) {
        assert_eq!(format!("{} {}", row["board"], row["value"]), format!("{line}.0"));
        assert_eq!(row["score"], lead(&row["board"]).to_string());
        assert_eq!(row["turn"], (60 - row["board"].matches('-').count()).to_string());
    }
    folder.fails("convert p.txt --to g.pgn", &["holds positions, and no games", "p.txt"]);
}

#[test]
fn both_kinds_of_file_give_the_same_rows_and_patterns_stream() {
    let folder = Folder::new();
    let boards = boards(&folder);
    let as_white = |board: &String| {
        let swapped = board.replace('X', "o").replace('O', "X").to_uppercase();
        format!("{swapped} O; {:+};\r\n", lead(board))
    };
    folder
        .write("p.txt", with_leads(&boards))
        .write("p.obf", String::from_iter(boards.iter().map(as_white)));
    folder.write("c.toml", format!("{CONFIG}models.linear = {{}}"));

    let [lines, obf] =
        ["p.txt", "p.obf"].map(|file| folder.run(&format!("c.toml --set positions.files={file}")));
    assert_eq!([&lines[0]["test"], &lines[0]["by_turn"]], [&obf[0]["test"], &obf[0]["by_turn"]]);
    assert_near(&obf[1]["test"], 0.0, 1e-6, "the error of an exact model");

    // So few positions take more passes than the default.
    let sparse = "c.toml --set rows.features=patterns --set models.linear=false \
                  --set models.sgd.phases=1 --set models.sgd.epochs=16";
    let sgd = folder.run(sparse).remove(1);
    assert!(number(&sgd["test"]) < 0.6 * number(&lines[0]["test"]), "{}", sgd["test"]);

    let scores = folder.json(&format!("evaluate {} p.obf", word(&lines[1]["model_file"])));
    assert_near(&scores["mae"], 0.0, 1e-6, "its error on the other file");
    assert_eq!(
        [&scores["rows"], &scores["trained_on"]],
        [&boards.len().into(), &lines[1]["train_rows"]]
    );
}

#[test]
fn a_position_and_its_images_are_on_one_side_of_the_split() {
    let folder = Folder::new();
    let mut boards = boards(&folder);
    let count = boards.len();
    let transposed =
        |board: &String| (0..64).map(|at| &board[at % 8 * 8 + at / 8..][..1]).collect();
    let images = boards.iter().flat_map(|board| [board.chars().rev().collect(), transposed(board)]);
    boards.extend(Vec::<String>::from_iter(images));

    folder
        .write("p.txt", with_leads(&boards))
        .write("c.toml", CONFIG)
        .text("rows c.toml --to r.csv");
    let sides: HashMap<_, _> = folder
        .table("r.csv")
        .into_iter()
        .map(|row| (row["board"].clone(), row["split"].clone()))
        .collect();
    for (board, images) in boards.iter().zip(boards[count..].chunks(2)) {
        assert!(images.iter().all(|image| sides[image] == sides[board]));
    }
    assert!(number(&folder.json("inspect p.txt")["duplicates"]) >= 2.0 * count as f64);
}

#[test]
fn a_bad_line_is_named_and_every_other_line_is_accounted_for() {
    let folder = Folder::new();
    let boards = boards(&folder);
    let (good, board) = (with_leads(&boards[..50]), &boards[0]);
    folder.write("c.toml", CONFIG);

    for (line, cause) in [
        (format!("{} 4", &board[1..]), "63 cells"),
        (format!("{} 4", board.replacen('-', "?", 1)), "`?`"),
        (format!("{board} four"), "`four` is not a score"),
    ] {
        folder
            .write("p.txt", format!("{line}\n{good}"))
            .fails("inspect p.txt", &[cause, "p.txt:1"]);
        folder.write("p.txt", format!("{good}{line}\n")).fails("run c.toml", &[cause, "p.txt:51"]);
        assert!(
            folder.warnings("run c.toml --skip-invalid").contains("skipped 1 invalid position")
        );
    }

    folder.write("p.txt", format!("board score\n{good}% a note\n{board}\n{} 64\n", "X".repeat(64)));
    assert!(folder.warnings("run c.toml").contains("passed over 1 line"));
    let dropped = folder.json("run c.toml")["experiments"][0]["dropped"].take();
    assert_eq!(dropped, serde_json::json!({ "no_score": 1, "game_over": 1 }));
    folder.fails("run c.toml --set rows.features=colour", &["no rows", "51 with a missing value"]);
}

#[test]
fn what_needs_a_game_is_refused_before_the_files_are_read() {
    let folder = Folder::new();
    folder
        .write("p.txt", "not read")
        .write("c.toml", format!("{CONFIG}features.last = 'lag(score, 1)'"));

    for (set, cause) in [
        ("rows.features=score_lag1", "`score_lag1` needs the history"),
        ("rows.features=last", "`last` needs the history"),
        ("rows.features=score_after", "`score_after` needs the move"),
        ("rows.where=last", "`rows.where` needs the history"),
        ("rows.label=outcome", "is `value`"),
        ("split.by=row", "equal under symmetry"),
        ("games.count=5", "take the place of"),
    ] {
        folder.fails(&format!("run c.toml --set {set}"), &[cause]);
    }
}

#[test]
#[ignore = "needs FLIPLAB_TEST_DATA"]
fn real_obf_files_give_their_published_scores() {
    let folder = Folder::new();
    folder
        .copy(&Path::new(&std::env::var("FLIPLAB_TEST_DATA").unwrap()).join("endgame"), "endgame");
    assert_eq!(folder.json("inspect endgame")["scored"], 255);

    folder
        .write("c.toml", "positions.files = ['endgame/fforum-1-19.obf']")
        .text("rows c.toml --to r.csv");
    let scores =
        folder.table("r.csv").into_iter().map(|row| row["value"].parse::<f64>().unwrap() as i8);
    assert!(scores.eq([18, 10, 2, 0, 32, 14, 8, 8, -8, 10, 30, -8, 14, 18, 4, 24, 8, -2, 8]));
}

#[test]
fn the_starting_board_with_one_scored_move_is_a_position_and_no_game() {
    let start = format!("{0}OX------XO{0}", "-".repeat(27));
    let folder = Folder::new();
    let census =
        folder.write("start.obf", format!("{start} X; F5:+0;\n")).json("inspect start.obf");
    assert_eq!((number(&census["positions"]), number(&census["scored"])), (1.0, 1.0));
}
