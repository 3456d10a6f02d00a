//! Against other people's data, in the folder that `FLIPLAB_TEST_DATA` names.

use std::path::{Path, PathBuf};

use crate::folder::*;

fn data(name: &str) -> PathBuf {
    Path::new(&std::env::var("FLIPLAB_TEST_DATA").expect("FLIPLAB_TEST_DATA is unset"))
        .join(name)
        .canonicalize()
        .unwrap()
}

#[test]
#[ignore = "needs FLIPLAB_TEST_DATA"]
fn the_authors_files_give_all_42_published_pairs() {
    let names = [
        ("1hand_2select", "two-candidates"),
        ("1hand_3select", "three-candidates"),
        ("1hand_3select_n", "candidates-and-turn"),
        ("3history", "score-history"),
        ("3history_n", "rank-history"),
        ("turnnum_and_num", "turn-and-discs"),
        ("customscore", "custom-score"),
        ("turnnum_and_num_", "discs-after"),
    ];

    let folder = Folder::new();
    folder.fails("run flip-study-original", &["there is no file", "git clone"]);
    for (name, _) in names {
        folder.write(
            &format!("osero/python/11/{name}/whitedata.txt"),
            std::fs::read(data(&format!("flip-study/{name}.txt"))).unwrap(),
        );
    }

    let (entries, expected) = (
        folder.run("flip-study-original"),
        std::fs::read_to_string(data("flip-study/expected.csv")).unwrap(),
    );

    assert_eq!(expected.lines().count(), 1 + 42);
    for line in expected.lines().skip(1) {
        let cells: Vec<&str> = line.split(',').collect();
        let found =
            entry(&entries, names.iter().find(|(name, _)| *name == cells[0]).unwrap().1, cells[1]);
        // The published SVC had not converged, so it is held to a rerun.
        let (column, tolerance) = match cells[1] {
            "svc" => (5, 0.003),
            "logistic" => (3, 0.003),
            "tree" => (3, 0.005),
            "knn" => (3, 0.015),
            _ => (3, 0.00001),
        };
        assert_eq!(
            Ok(number(&found["train_rows"]) + number(&found["test_rows"])),
            cells[2].parse(),
            "{line}"
        );
        assert_near(&found["train"], cells[column].parse().unwrap(), tolerance, line);
        assert_near(&found["test"], cells[column + 1].parse().unwrap(), tolerance, line);
    }
}

#[test]
#[ignore = "needs FLIPLAB_TEST_DATA"]
fn wthors_names_are_those_of_an_independent_conversion() {
    let folder = Folder::new();
    folder.copy(&data("wthor/WTH_1985.wtb"), "w/1985.wtb").copy(&data("wthor-names"), "w");
    folder.text("convert w --to ours.csv");
    folder.text(&format!("convert {:?} --to theirs.csv", data("records/WTH_1985.pgn")));

    let [ours, theirs] = ["ours.csv", "theirs.csv"].map(|file| folder.table(file).remove(0));
    assert!(["black", "white", "date"].iter().all(|&tag| ours[tag] == theirs[tag]), "{ours:?}");
    assert!(theirs["event"].starts_with(&ours["event"]), "{ours:?}");
}

#[test]
#[ignore = "needs FLIPLAB_TEST_DATA"]
fn inspect_agrees_with_an_independent_replay() {
    let folder = Folder::new();
    let inspect = |name: &str| folder.json(&format!("inspect {:?}", data(name)));
    for (name, expected) in [
        ("wthor", [131_737, 413, 59_599, 64_155, 7570, 7_883_708]),
        ("wthor/WTH_1985.wtb", [954, 8, 442, 474, 30, 57_062]),
        ("records/WTH_1985.pgn", [954, 8, 442, 474, 30, 57_062]),
        ("wthor/WTH_1977.wtb", [12, 0, 6, 6, 0, 719]),
        ("records/WTHOR-1977.pgn", [12, 0, 6, 6, 0, 719]),
        ("records/TestGames.ggf", [12, 0, 1, 0, 11, 720]),
        ("records/eothello_first_2000.csv", [2000, 0, 1020, 911, 69, 119_639]),
        ("records/selfplay_0000000.txt", [1002, 0, 532, 436, 34, 60_068]),
        ("records/osero.txt", [2, 0, 0, 2, 0, 120]),
        ("openings/xot_small.txt", [3623, 3623, 0, 0, 0, 28_984]),
    ] {
        let counts = inspect(name);
        let found = ["games", "unfinished", "black_wins", "white_wins", "draws", "moves"]
            .map(|field| counts[field].as_u64().unwrap());
        assert_eq!(found, expected, "{name}");
    }

    assert_eq!(inspect("records/selfplay_0000000.txt")["duplicates"], 606);
    let [binary, text] = ["wthor/WTH_1985.wtb", "records/WTH_1985.pgn"].map(|name| {
        folder.text(&format!("convert {:?} --to games.txt", data(name)));
        folder.read("games.txt")
    });
    assert!(binary == text);
}

#[test]
#[ignore = "needs FLIPLAB_TEST_DATA"]
fn published_weights_score_as_published_and_listed_openings_vary_the_games() {
    let folder = Folder::new();
    std::fs::copy(data("weights/lucas_runarsson_2006.wpc"), folder.path("lr.wpc")).unwrap();
    let league =
        folder.json("match weights:lr.wpc,epsilon=0.1 weights:swh,epsilon=0.1 --games 10000");

    assert_near(&league["score"], 0.549, 0.015, "against swh");
    let varied = folder.json(&format!(
        "match top1 weights:swh --games 2000 --openings {:?}",
        data("openings/xot_small.txt")
    ));
    assert!(number(&varied["distinct"]) > 1990.0);
}

#[test]
#[ignore = "needs FLIPLAB_TEST_DATA"]
fn the_network_trains_on_the_31_published_boards_and_plays() {
    let folder = Folder::new();
    let name = "base_tic_tac_toe_moves.csv";
    let network = folder
        .write(name, std::fs::read(data(&format!("tictactoe/{name}"))).unwrap())
        .run("tictactoe-original")
        .remove(1);

    assert!(
        network["train_rows"] == 31 && number(&network["exact"]["score_against_random"]) > 0.55
    );
}

#[test]
#[ignore = "needs FLIPLAB_TEST_DATA"]
fn two_years_of_expert_games_predict_much_of_a_third() {
    let files = |years: &[u32]| {
        years.iter().map(|year| data(&format!("wthor/WTH_{year}.wtb"))).collect::<Vec<_>>()
    };
    let changes = format!(
        "--set 'games.files={:?}' --set 'split.test_files={:?}'",
        files(&[2018, 2019]),
        files(&[2020])
    );

    let entries = Folder::new().run(&format!("expert-moves {changes}"));
    assert_near(&entries[0]["test"], 0.193, 0.005, "a uniform guess");
    assert!(number(&entries[1]["test"]) > 0.45);
}

#[test]
#[ignore = "needs FLIPLAB_TEST_DATA"]
fn logistic_regression_names_experts_moves_as_often_as_sgd() {
    let config = format!(
        "games.files = [{:?}]\nmodels = {{ logistic = {{}}, sgd.phases = 1 }}
         rows = {{ label = 'move', features = ['own_mobility_after'] }}",
        data("wthor/WTH_2022.wtb")
    );
    for fit in &Folder::new().write("c.toml", config).run("c.toml")[1..] {
        assert_near(&fit["test"], 0.266, 0.005, word(&fit["model"]));
    }
}

#[test]
#[ignore = "needs FLIPLAB_TEST_DATA"]
fn every_endgame_of_up_to_24_empties_gets_its_published_score_and_a_best_move() {
    let folder = Folder::new();
    for name in ["fforum-1-19", "fforum-20-39", "fforum-40-59", "wthor-2023-20-empties"] {
        let file = data(&format!("endgame/{name}.obf"));
        let text = std::fs::read_to_string(&file).unwrap().to_lowercase();
        let lines = Vec::from_iter(text.lines().filter(|line| line.len() > 66));

        let solved = folder.json(&format!("solve {file:?} --up-to 24"));
        let within = lines.iter().filter(|line| line[..64].matches('-').count() <= 24);
        assert_eq!(items(&solved["positions"]).len(), within.count());

        for found in items(&solved["positions"]) {
            let line = lines[number(&found["number"]) as usize - 1];
            let listed = line[67..].split(';').filter_map(|field| field.trim().split_once(':'));
            let scores =
                Vec::from_iter(listed.map(|(mv, score)| (mv, score.parse::<f64>().unwrap())));

            assert_eq!(number(&found["score"]), scores[0].1, "{line}");
            let of_move = scores.iter().find(|(mv, _)| found["move"] == *mv);
            assert!(of_move.is_none_or(|(_, score)| *score == scores[0].1), "{line}");
        }
    }
}

#[test]
#[ignore = "needs FLIPLAB_TEST_DATA"]
fn a_search_that_solves_has_no_error_and_loses_nothing_on_published_endgames() {
    let file = data("endgame/fforum-1-19.obf");
    for player in ["engine:1,exact=16", "search:1,exact=16"] {
        let scores = Folder::new().json(&format!("evaluate {player} {file:?}"));
        assert_eq!(
            [&scores["mae"], &scores["move_loss"], &scores["rows"]].map(number),
            [0.0, 0.0, 19.0]
        );
    }
}
