//! The engine, the learner behind it, and their weights in files.

use serde_json::Value;

use crate::folder::*;

/// A whole game of self-play, in which both sides pass.
pub(crate) const GAME: &str = "f5f4e3f2e2f6d3c4c5c3f3e1f1g1e6g3g5g6g4h6b4d6h3b3c6h4d2b6a3a4\
                               a5b2b5g2e7e8d7b7c7d1a8f7c2d8a1b1h5h2h1a2c8a6a7b8h7g7c1g8f8h8";

const TD: &str = "games.count = 20
    features.own = [['a1', 'b1', 'c1', 'd1', 'b2'], ['a1', 'b2', 'c3'], ['c2', 'd2', 'c3', 'd3']]
    rows = { label = 'margin', features = ['mobilities', 'own', 'disc_counts'] }
    models.td = { games = 3000, phases = 4 }";

fn model_file(entries: &[Value]) -> String {
    word(&entries[1]["model_file"]).to_owned()
}

/// Each position of `GAME`, with the value of each move by its name.
pub(crate) fn values(folder: &Folder, player: &str) -> Vec<Vec<(String, f64)>> {
    let of_position = |position: &Value| {
        let pair = |own: &Value| (word(&own["move"]).to_owned(), number(&own["value"]));
        let mut moves = Vec::from_iter(items(&position["moves"]).iter().map(pair));
        moves.sort_by(|a, b| a.0.cmp(&b.0));
        moves
    };
    let analysis = folder.json(&format!("analyse {GAME} --with {player}"));
    items(&analysis["positions"]).iter().map(of_position).collect()
}

#[test]
fn the_bundled_model_is_small_strong_and_the_one_of_its_config() {
    let file =
        std::fs::read_to_string(format!("{PROJECT}/crates/core/assets/engine.json")).unwrap();
    assert!(file.len() <= 3_000_000);

    let saved = &serde_json::from_str::<Value>(&file).unwrap()["content"];
    let config = std::fs::read_to_string(format!("{PROJECT}/experiments/engine-from-zero.toml"));
    let config: Value = toml::from_str(&config.unwrap()).unwrap();
    assert_eq!(saved["task"]["features"], config["features"]);
    assert_eq!(saved["task"]["rows"]["features"], config["rows"]["features"]);
    assert_eq!(saved["settings"]["games"], config["models"]["td"]["games"]);

    let standing = Folder::new().json("match engine:2,exact=8 search:3,exact=8 --games 100");
    assert!(number(&standing["low"]) > 0.8, "{standing}");
}

/// A dataset's hash covers the name `engine:N`, and not its code or its model.
#[test]
fn the_engine_plays_and_judges_as_it_always_has() {
    let config =
        "games = { black = 'engine:3', white = 'engine:6,exact=14', random_plies = 4, count = 6 }
        features.said = { player = 'engine:2', of = 'value' }
        rows = { label = 'value', teacher = 'engine:1,exact=0', features = ['said'] }";
    let made = Folder::new().write("c.toml", config).json("generate c.toml");
    assert_eq!(made["datasets"][0]["hash"], "3e54451799c3da4f1171012eacbaf233");
}

#[test]
fn td_learns_its_own_patterns_alike_on_any_threads_and_plots_its_course() {
    let [one, three] = [1, 3].map(|threads| {
        let folder = Folder::new();
        let entries = folder.write("td.toml", TD).run(&format!("td.toml --threads {threads}"));
        (folder.read(&model_file(&entries)), model_file(&entries), folder)
    });
    assert!(one.0 == three.0);

    let (_, file, folder) = one;
    let standing =
        folder.json(&format!("match engine:2,exact=0,eval=model:{file} weights:swh --games 200"));
    assert!(number(&standing["low"]) > 0.7, "{standing}");

    let page = std::fs::read_to_string(&folder.find("reports/td-*/report.html")[0]).unwrap();
    assert!(page.contains("Error against its own targets") && page.contains("Strength at depth 1"));
}

#[test]
#[ignore = "slow"]
fn td_goes_on_after_a_kill_and_ends_with_the_same_model() {
    let (whole, killed) = (Folder::new(), Folder::new());
    let run = "td.toml --set models.td.games=30000";
    let expected = whole.read(&model_file(&whole.write("td.toml", TD).run(run)));

    let state = "reports/.cache/[0-9a-f]*.checkpoint.json";
    killed.write("td.toml", TD).kill_at(&format!("run {run} --threads 1"), state, 1);
    let saved: Value =
        serde_json::from_slice(&std::fs::read(&killed.find(state)[0]).unwrap()).unwrap();
    assert!((1.0..30_000.0).contains(&number(&saved["content"][0])));

    assert!(killed.read(&model_file(&killed.run(run))) == expected);
    assert!(killed.find(state).is_empty());
}

#[test]
fn a_model_that_sees_no_rows_is_never_said_to_overfit_them() {
    let folder = Folder::new();
    let entries = folder.write("td.toml", TD).run("td.toml");
    assert!(number(&entries[1]["test"]) > number(&entries[1]["train"]) + 4.0);
    assert!(!folder.text("run td.toml").contains("overfitting"));
}

#[test]
fn td_says_what_it_cannot_learn() {
    let folder = Folder::new();
    for (change, cause) in [
        ("rows.label=outcome", "the label must be `value` or `margin`"),
        ("rows.features=own,score,patterns_after", "and not `score`, `patterns_after`"),
        ("rows.features=[]", "needs at least one feature"),
        ("models.td.lambda=2", "`lambda` must be from 0 to 1"),
    ] {
        folder.write("td.toml", TD).fails(&format!("run td.toml --set {change}"), &[cause]);
    }
}

#[test]
fn the_engine_has_the_values_of_the_plain_search_on_any_model() {
    let folder = Folder::new();
    folder.write("td.toml", TD);
    let sgd = "--set models.td=false --set models.sgd={} --set games.count=300";

    // The tables round the weights of `sgd`. A dense feature keeps a model from being tables.
    for (changes, tolerance) in
        [("", 0.0), (sgd, 0.1), (&format!("{sgd} --set rows.features=own,score"), 0.0)]
    {
        let file = model_file(&folder.run(&format!("td.toml {changes}")));
        let [quick, plain] = ["engine", "search"]
            .map(|kind| values(&folder, &format!("{kind}:3,exact=0,eval=model:{file}")));

        // Near the end `search` holds any win above any guess.
        for (quick, plain) in quick[..56].iter().flatten().zip(plain.iter().flatten()) {
            assert!((quick.1 - plain.1).abs() <= tolerance, "{quick:?} {plain:?} of {changes}");
        }
    }
}

#[test]
fn a_large_model_is_packed_and_its_damage_is_found() {
    let folder = Folder::new();
    let entries = folder.write("td.toml", TD).run("td.toml --set rows.features=patterns");
    let (file, games) = (model_file(&entries), word(&entries[1]["dataset"]));
    let text = folder.read(&file);

    // It has 660,000 weights, which as JSON take two bytes each at the very least.
    assert!(text.starts_with("{\"format\":2,") && text.len() < 500_000, "{}", text.len());
    let [train, test] = ["train", "test"]
        .map(|role| (number(&entries[1][role]), number(&entries[1][format!("{role}_rows")])));
    let mean = (train.0 * train.1 + test.0 * test.1) / (train.1 + test.1);
    assert_near(&folder.json(&format!("evaluate {file} {games}"))["mae"], mean, 1e-9, "reloaded");

    folder
        .write("bad.json", text.replacen("\"zlib\":\"", "\"zlib\":\"AAAA", 1))
        .fails("match model:bad.json random", &["does not match its checksum", "bad.json"]);
}

/// A board from the mover's side, as the docs describe an export of patterns.
fn exported_value(export: &Value, board: &fliplab::Board, own: u64, opp: u64, turn: usize) -> f64 {
    let legal_moves = |own: u64, opp: u64| {
        let holds = |discs: u64, x: i32, y: i32| {
            (0..8).contains(&x) && (0..8).contains(&y) && discs >> (8 * y + x) & 1 == 1
        };
        let flips = |at: i32, (dx, dy): (i32, i32)| {
            let run =
                (1..).take_while(|n| holds(opp, at % 8 + n * dx, at / 8 + n * dy)).count() as i32;
            run > 0 && holds(own, at % 8 + (run + 1) * dx, at / 8 + (run + 1) * dy)
        };
        let is_legal =
            |&at: &i32| (0..9).any(|way| way != 4 && flips(at, (way % 3 - 1, way / 3 - 1)));
        (0..64).filter(|at| (own | opp) >> at & 1 == 0).filter(is_legal).count().min(15)
    };
    let state = |image: &Value| {
        let digit = |name: &Value| {
            let square = board.parse_move(word(name)).unwrap().index();
            (own >> square & 1) as usize + 2 * (opp >> square & 1) as usize
        };
        items(image).iter().rev().fold(0, |state, name| 3 * state + digit(name))
    };

    let phase = &export["phases"][number(&export["phase_of_turn"][turn]) as usize];
    let mut value = number(&phase["intercept"]);
    for (term, weights) in items(&export["terms"]).iter().zip(items(&phase["weights"])) {
        let discs = |discs: u64| (discs.count_ones() as usize).min(15);
        let cells = match word(&term["kind"]) {
            "pattern" => items(&term["images"]).iter().map(state).collect(),
            "mobilities" => vec![16 * legal_moves(own, opp) + legal_moves(opp, own)],
            _ => vec![discs(own), 16 + discs(opp)],
        };
        value += cells.into_iter().map(|cell| number(&weights[cell])).sum::<f64>();
    }
    value
}

#[test]
fn exported_patterns_read_back_to_the_values_of_the_model() {
    let folder = Folder::new();
    let after =
        "--set models.td=false --set models.sgd={} --set rows.features=own_after,mobilities_after";
    let of_moves = model_file(&folder.write("td.toml", TD).run(&format!("td.toml {after}")));

    for (model, player) in [("engine", "engine:1,exact=0"), (&of_moves, &of_moves)] {
        folder.text(&format!("export {model} --to weights.json"));
        let export: Value = serde_json::from_str(&folder.read("weights.json")).unwrap();

        for (turn, moves) in values(&folder, player).iter().enumerate().take(58) {
            for (name, expected) in moves {
                let before: fliplab::Board = GAME[..2 * turn].parse().unwrap();
                let board: fliplab::Board = format!("{}{name}", &GAME[..2 * turn]).parse().unwrap();
                let (mover, next) = (before.to_move().unwrap(), board.to_move().unwrap());

                let (side, turn) =
                    if export["after"] == true { (mover, turn) } else { (next, turn + 1) };
                let value = exported_value(
                    &export,
                    &board,
                    board.discs(side),
                    board.discs(side.other()),
                    turn,
                );
                let value = if side == mover { value } else { -value };
                assert!(
                    (value - expected).abs() < 1e-3,
                    "{model}: {value} for {expected} at {turn}"
                );
            }
        }
    }
}

#[test]
fn exported_square_weights_play_the_games_of_the_model() {
    let folder = Folder::new();
    let config = "games.count = 200
        [variants]
        ga = { rows.label = 'move', models.ga = { generations = 2, population = 20, games = 10 } }
        dense.rows = { label = 'outcome', features = ['squares_after'] }
        dense.models.logistic.standardize = true
        sgd = { rows = { label = 'margin', features = ['squares_after'] }, models.sgd.phases = 1 }
        phased = { rows = { label = 'margin', features = ['squares_after'] }, models.sgd = {} }
        tree = { rows = { label = 'margin', features = ['squares'] }, models.tree.max_depth = 2 }";
    let entries = folder.write("c.toml", config).run("c.toml");
    let file = |variant, model| word(&entry(&entries, variant, model)["model_file"]);

    for model in [file("ga", "ga"), file("dense", "logistic"), file("sgd", "sgd")] {
        folder.text(&format!("export {model} --to own.wpc"));
        let [direct, exported] =
            [format!("model:{model}"), "weights:own.wpc".into()].map(|player| {
                folder.text(&format!("match {player} random --games 20 --save games.txt"));
                folder.read("games.txt")
            });
        assert!(direct == exported, "{model}");
    }

    for (model, to, cause) in [
        (file("phased", "sgd"), "w.wpc", "phases = 1"),
        (file("tree", "tree"), "w.wpc", "has no square weights"),
        (file("ga", "ga"), "w.json", "has no pattern weights"),
        ("engine", "w.bin", "NAME.wpc takes square weights"),
    ] {
        folder.fails(&format!("export {model} --to {to}"), &[cause]);
        assert!(!folder.path(to).exists());
    }
}
