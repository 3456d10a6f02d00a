//! What players and models say of each move: `analyse`, and `hint` in a game.

use serde_json::{Value, json};

use crate::engine::GAME;
use crate::folder::*;

fn value_of(position: &Value, name: &Value) -> f64 {
    number(&items(&position["moves"]).iter().find(|own| own["move"] == *name).unwrap()["value"])
}

#[test]
fn exact_losses_add_up_to_what_became_of_the_score_and_the_worst_are_named() {
    let analysis = Folder::new().json(&format!("analyse {GAME} --with engine:2,exact=14"));
    let positions = items(&analysis["positions"]);
    let for_black = |own: &Value, value: &Value| {
        number(value) * if own["side"] == "black" { 1.0 } else { -1.0 }
    };

    let exact = Vec::from_iter(positions.iter().filter(|own| own["exact"] == true));
    assert_eq!((positions.len(), exact.len(), &exact[0]["turn"]), (60, 14, &json!(46)));
    let lost: f64 = exact.iter().map(|own| for_black(own, &own["loss"])).sum();
    // The game ended 38 to 26.
    assert!(lost != 0.0 && for_black(exact[0], &exact[0]["moves"][0]["value"]) - lost == 12.0);

    let mut losses = Vec::from_iter(positions.iter().map(|own| number(&own["loss"])));
    let worst =
        Vec::from_iter(items(&analysis["worst"]).iter().map(|at| losses[number(at) as usize]));
    losses.sort_by(|a, b| b.total_cmp(a));
    assert_eq!(worst, losses[..3]);
}

#[test]
fn the_engines_line_leads_to_the_position_that_has_its_value() {
    let folder = Folder::new();
    let last = |moves: &str, depth: usize| {
        let analysis = folder.json(&format!("analyse {moves} --with engine:{depth},exact=0"));
        items(&analysis["positions"]).last().unwrap().clone()
    };
    let root = last(&GAME[..40], 5);
    let line = Vec::from_iter(items(&root["line"]).iter().map(word));

    let leaf = last(&format!("{}{}", &GAME[..40], line[..4].concat()), 1);
    assert_eq!((line.len(), &leaf["side"]), (5, &root["side"]));
    assert_eq!(value_of(&leaf, &line[4].into()), number(&root["moves"][0]["value"]));
}

#[test]
fn every_kind_of_model_is_analysed_and_plays_a_move_that_it_values_most() {
    let config = "games.count = 60
        [models]
        logistic = {}
        tree.max_depth = 3
        sgd = {}
        [variants]
        rank.rows = { label = 'rank', features = ['candidate_squares'] }
        square.rows = { label = 'square', features = ['own_mobility', 'turn'] }
        move.rows = { label = 'move', features = ['own_mobility_after', 'flips'] }
        outcome.rows = { label = 'outcome', features = ['own_corners_after', 'flips'] }
        [variants.margin]
        rows = { label = 'margin', features = ['own_mobility', 'own_corners', 'score'] }
        models = { logistic = false, ridge = {} }";
    let folder = Folder::new();

    for fit in folder.write("c.toml", config).run("c.toml") {
        let (file, label) = (word(&fit["model_file"]), word(&fit["experiment"]));
        folder.text(&format!(
            "match model:{file} model:{file} --games 2 --random-plies 0 --save own.txt"
        ));
        let analysis = folder.json(&format!("analyse own.txt --number 1 --with {file}"));
        let is_linear = fit["model"] != "tree" && fit["model"] != "majority";

        let mut explained = 0;
        for position in items(&analysis["positions"]).iter().take(50) {
            assert!(number(&position["loss"]) < 1e-6, "{file}: {position}");
            let values =
                Vec::from_iter(items(&position["moves"]).iter().map(|own| number(&own["value"])));
            let unit = match label {
                "outcome" => "win_probability",
                "margin" => "discs",
                _ => "probability",
            };
            assert_eq!(position["unit"], unit, "{file}");
            assert!(unit != "probability" || (values.iter().sum::<f64>() - 1.0).abs() < 1e-9);

            // The reasons add up to the difference of the two moves, in log odds or in discs.
            if position["rival"].is_null() {
                continue;
            }
            let score = |value: f64| match unit {
                "discs" => value,
                "probability" => value.ln(),
                _ => (value / (1.0 - value)).ln(),
            };
            let difference = score(values[0]) - score(value_of(position, &position["rival"]));
            let reasons = items(&position["reasons"]).iter().map(|own| number(&own["difference"]));
            assert!((reasons.sum::<f64>() - difference).abs() < 1e-4, "{file}: {position}");
            explained += 1;
        }
        assert_eq!(explained > 0, is_linear, "{file}");
    }
}

#[test]
fn a_trie_shows_each_moves_sum_and_count() {
    let folder = Folder::new();
    // The files state who won each of these openings.
    folder.write("games.txt", "f5d6 +10\nf5d6c3 +2\nf5d6c5 -8\nf5f6 +4\n");
    let config =
        "games.files = ['games.txt']\nsplit.test = 0\nrows.label = 'move'\nmodels.trie = {}";
    let file = folder.write("c.toml", config).run("c.toml")[1]["model_file"].clone();

    let arguments = format!("analyse f5 --with {}", word(&file));
    let expected = json!([
        { "move": "d6", "value": -1.0, "count": 3 },
        { "move": "f6", "value": -1.0, "count": 1 },
        { "move": "f4", "value": null, "count": 0 },
    ]);
    assert_eq!(folder.json(&arguments)["positions"][1]["moves"], expected);
    assert!(folder.text(&arguments).contains("-1 of 3"));

    let board = format!("{:X<64}", "XO-");
    folder
        .fails(&format!("analyse '{board} X' --with {}", word(&file)), &["a trie needs the moves"]);
}

#[test]
fn the_report_shows_a_line_that_the_trie_can_really_lose() {
    let folder = Folder::new();
    let run = folder.json("run tictactoe-trie --only published");
    let fit = entry(items(&run["results"]), "published", "trie");
    let (moves, as_first) =
        (word(&fit["exact"]["lost_line"]["moves"]), fit["exact"]["lost_line"]["as_first"] == true);
    assert!(folder.read(&format!("{}/report.html", word(&run["report"]))).contains(moves));

    let lab = fliplab::Lab::new().in_dir(folder.path(""));
    let trie = lab.model(word(&fit["model_file"])).unwrap().player().unwrap();
    let mut board = fliplab::Board::from_transcript(fliplab::Game::TICTACTOE, moves).unwrap();
    assert_eq!(board.result(), Some(if as_first { -1 } else { 1 }));
    while let Some(mv) = board.undo() {
        let is_own = (board.to_move() == Some(fliplab::Side::Black)) == as_first;
        assert!(!is_own || trie.best_moves(&board).unwrap().contains(&mv));
    }
}

#[test]
fn a_game_begins_after_given_moves_which_stay_and_a_hint_has_values() {
    let arguments = format!("play top1 --from {}", &GAME[..96]);
    let shown = printed(Folder::new().output(&arguments, "undo\nhint\nquit\n"));

    // By Zebra, h1 wins by 36 and c8 by 32.
    for part in
        ["no move of yours", "Try h1. The values are final margins", "+36", "+32", &GAME[..96]]
    {
        assert!(shown.contains(part), "{part} is not in {shown}");
    }
}

#[test]
fn the_points_of_search_are_called_discs_nowhere() {
    let folder = Folder::new();
    let units = |player: &str| {
        let found = folder.json(&format!("analyse {} --with {player}", crate::engine::GAME));
        [0, 55].map(|turn| word(&found["positions"][turn]["unit"]).to_owned())
    };
    assert_eq!(units("search:1"), ["points", "discs"]);

    let config = "games.count = 30\nmodels.sgd = {}
        rows = { label = 'value', teacher = 'search:1,exact=0', features = ['patterns'] }";
    let shown = folder.write("c.toml", config).prose("run c.toml");
    assert!(shown.contains("error in points") && !shown.contains("discs"), "{shown}");

    let pupil = word(&folder.run("c.toml")[1]["model_file"]).to_owned();
    assert_eq!(units(&pupil), ["points", "points"]);
    for search in ["search", "engine"] {
        assert_eq!(units(&format!("{search}:1,eval=model:{pupil}")), ["points", "discs"]);
    }

    folder.write("start.obf", format!("{0}OX------XO{0} X; 0\n", "-".repeat(27)));
    folder.fails("evaluate search:1 start.obf", &["points of its own"]);
}

#[test]
fn a_model_of_ranks_has_reasons_for_each_move_or_says_why_not() {
    let folder = Folder::new();
    let entries = folder.run("winning-moves --set games.count=500 --set ceiling=false");
    let model = word(&entry(&entries, "winning-moves", "logistic")["model_file"]);
    let analysis = folder.json(&format!("analyse {} --with {model}", crate::engine::GAME));

    let mut kinds = std::collections::BTreeSet::new();
    for position in items(&analysis["positions"]) {
        let (moves, played) = (items(&position["moves"]), &position["played"]);
        let chance = moves.iter().find(|it| it["move"] == *played).map(|it| number(&it["value"]));
        let (kind, note) = match moves.len() {
            1 => continue,
            2 => ("few", "With fewer than 3 moves".to_owned()),
            _ if chance == Some(0.0) => ("out", format!("`{}` was not a candidate", word(played))),
            _ => ("in", String::new()),
        };
        assert!(position["note"].as_str().unwrap_or_default().starts_with(&note), "{position}");
        assert_eq!(items(&position["reasons"]).is_empty(), kind != "in");
        kinds.insert(kind);

        for name in items(&position["reasons"]).iter().map(|reason| word(&reason["feature"])) {
            let is_of = |it: &Value| name.starts_with(&format!("{} is ", word(&it["move"])));
            let is_corner = ["a1", "h1", "a8", "h8"].contains(&&name[..2]);
            assert_eq!(name.ends_with("is a corner"), is_corner, "{name}");
            assert!(name == "(intercept)" || moves[..3].iter().any(is_of), "{name}");
        }
    }
    assert_eq!(kinds.len(), 3);
}
