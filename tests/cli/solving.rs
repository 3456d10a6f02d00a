//! `solve`, and players held against scored positions.

use serde_json::json;

use crate::engine::GAME;
use crate::folder::*;

/// These first squares from a1, on a board that is otherwise X's.
fn board(first: &str) -> String {
    format!("{first:X<64}")
}

#[test]
fn a_move_a_pass_and_a_finished_game_get_the_scores_of_a_hand_count() {
    let (last_move, over) = (board("-OO"), board("--"));
    let lines = format!("{last_move} X; A1:+64;\n{last_move} O; -60;\n{over} O\n");
    let folder = Folder::new();
    let solved = folder.write("hand.obf", lines).json("solve hand.obf");

    let answers = items(&solved["positions"])
        .iter()
        .map(|own| json!([own["move"], own["score"], own["line"]]));
    let expected = json!([["a1", 64, ["a1"]], ["pass", -64, ["pass", "a1"]], [null, -64, []]]);
    assert_eq!(json!(Vec::from_iter(answers)), expected);
    assert!(folder.text("solve hand.obf").contains("Of 2 scores in the file, 1 came out the same"));
}

#[test]
fn a_transcript_is_solved_as_its_board_is_on_any_threads() {
    let folder = Folder::new();
    let games = Vec::from_iter((44..50).map(|turn| &GAME[..2 * turn])).join("\n");
    let [one, two] = [1, 2].map(|threads| {
        folder.write("games.txt", &games).json(&format!("solve games.txt --threads {threads}"))
    });
    assert_eq!(one, two);

    // Its line, played on, ends with its score.
    let typed = &folder.json(&format!("solve {}", &GAME[..88]))["positions"][0];
    let line = String::from_iter(items(&typed["line"]).iter().map(word).filter(|&mv| mv != "pass"));
    let end: fliplab::Board = format!("{}{line}", &GAME[..88]).parse().unwrap();
    assert_eq!(typed, &one["positions"][0]);
    assert_eq!(
        (word(&typed["side"]), f64::from(end.result().unwrap())),
        ("black", number(&typed["score"]))
    );
}

#[test]
fn bad_input_names_its_place_and_too_many_empties_are_refused_before_any_work() {
    let folder = Folder::new();
    let start = format!("{0}OX------XO{0} X", "-".repeat(27));
    folder.write("far.obf", format!("{} X\n{start}\n", board("-OO")));
    folder.write("bad.obf", format!("{} X\n{} X\n", board("-OO"), board("-O0")));
    folder.write("slow.txt", format!("{}\nf5d6\n", &GAME[..54]));

    for (arguments, parts) in [
        ("solve far.obf", ["60 empty squares, past the limit of 34", "far.obf:2"]),
        ("solve slow.txt", ["58 empty squares", "the end of game 2"]),
        ("solve bad.obf", ["cell 3 of the board is `0`", "bad.obf:2"]),
        ("solve f5d6a1", ["move 3, a1, is illegal for Black", "the argument"]),
        ("analyse f5d6c", ["move 3", "is not a square"]),
        ("analyse missing.pgn", ["there is no file", "missing.pgn"]),
        ("analyse slow.txt --number 3", ["there is no game 3", "the last is 2"]),
        ("play --from f5f5", ["move 2, f5", "illegal for White"]),
    ] {
        folder.fails(arguments, &parts);
    }
    assert_eq!(folder.json("solve far.obf --up-to 10")["left_out"], 1);
}

#[test]
#[cfg_attr(not(unix), ignore = "it sends a Unix signal")]
fn a_long_solve_stops_at_ctrl_c() {
    let folder = Folder::new();
    let mut child = folder.command(&format!("solve {}", &GAME[..54])).spawn().unwrap();
    std::thread::sleep(std::time::Duration::from_secs(2));
    assert!(child.try_wait().unwrap().is_none());

    let interrupt = format!("kill -INT {}", child.id());
    printed(std::process::Command::new("sh").args(["-c", &interrupt]).output().unwrap());
    assert_eq!(child.wait().unwrap().code(), Some(130));
}

#[test]
fn a_player_is_scored_on_the_values_and_the_moves_of_a_file() {
    // On the first board a1 flips two discs and h1 one. Either ends with all discs, but the file
    // says otherwise. On the second the mover has to pass.
    let (both, passes) = (board("-OOXXXO-"), board("-OO"));
    let folder = Folder::new();
    folder.write("p.obf", format!("{both} X; H1:+60; A1:+50;\n{passes} O; -62;\n{passes} X\n"));

    let greedy = folder.json("evaluate top1 p.obf");
    assert_eq!((number(&greedy["move_loss"]), greedy["mae"].is_null()), (10.0, true));
    assert_eq!(folder.json("evaluate random p.obf")["move_loss"], 5.0);

    let solver = folder.json("evaluate engine:1 p.obf");
    assert_eq!([&solver["mae"], &solver["rmse"]].map(number), [3.0, 10f64.sqrt()]);
    assert_eq!(solver["dropped"], json!({ "no_score": 1 }));

    folder.write("bare.txt", format!("{both} 60\n")).fails(
        "evaluate top1 bare.txt",
        &["no position has a score for every move, and `top1` cannot"],
    );
}

#[test]
fn a_player_is_scored_on_the_moves_of_games() {
    let folder = Folder::new();
    folder.text("match top1 top1 --games 2 --random-plies 0 --save greedy.txt");
    assert_eq!(folder.json("evaluate top1 greedy.txt")["accuracy"], 1.0);

    // Black has four moves, and then White three.
    let guess =
        folder.write("short.txt", "f5d6\n").json("evaluate random short.txt --predictions p.csv");
    assert_near(&guess["accuracy"], (1.0 / 4.0 + 1.0 / 3.0) / 2.0, 1e-12, "a uniform guess");
    assert_eq!(
        Vec::from_iter(folder.table("p.csv").iter().map(|row| &*row["truth"])),
        ["f5", "d6"]
    );
}

#[test]
fn forced_moves_alone_give_no_figure_for_what_a_move_loses() {
    let folder = Folder::new();
    folder.write("forced.obf", format!("XO{} X; C1:+64;\n", "-".repeat(62)));

    assert!(folder.json("evaluate engine:1 forced.obf")["move_loss"].is_null());
    folder.fails("evaluate weights:swh forced.obf", &["no position has a score for every move"]);
}
