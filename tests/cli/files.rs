//! A file as people really save it gives the clean file's result.

use serde_json::Value;

use crate::folder::*;

/// The same text in other encodings and with other blanks. Each has an `é` or a name in Japanese.
fn saved_as(text: &str) -> Vec<Vec<u8>> {
    let wide = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
    };
    vec![
        format!("\u{feff}{text}").into(),
        wide(u16::to_le_bytes),
        wide(u16::to_be_bytes),
        encoding_rs::WINDOWS_1252.encode(text).0.into(),
        encoding_rs::SHIFT_JIS.encode(&text.replace('é', "前田")).0.into(),
        text.replace('\n', "\r\n").into(),
        format!("\n{}", text.replace('\n', "  \n\n")).into(),
        text.trim_end().into(),
    ]
}

/// Those, and the ways that a table with commas can be laid out.
fn laid_out_as(text: &str) -> Vec<Vec<u8>> {
    let quoted: String =
        text.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\",\""))).collect();
    let layouts = [
        format!("My results, second try\n\n{text}"),
        text.replace(',', ";").replace('.', ","),
        text.replace(',', "\t"),
        text.replace(',', " , "),
        text.to_uppercase(),
        quoted,
    ];
    saved_as(text).into_iter().chain(layouts.map(Vec::from)).collect()
}

fn check(clean: &str, variations: Vec<Vec<u8>>, result: impl Fn(&Folder) -> Value) {
    let expected = result(Folder::new().write("input", clean));
    for bytes in variations {
        assert_eq!(
            result(Folder::new().write("input", &bytes)),
            expected,
            "{}",
            String::from_utf8_lossy(&bytes)
        );
    }
}

fn scores(folder: &Folder, config: &str) -> Value {
    folder
        .run(config)
        .iter()
        .map(|found| {
            ["train", "test", "log_loss", "train_rows"].map(|key| found[key].clone()).to_vec()
        })
        .collect()
}

const TABLE: &str = "table.file = 'input'\nrows = { label = 'won', features = ['lead', 'turn'] }\n\
    models.logistic = {}";

#[test]
fn a_table_survives_the_ordinary_variations() {
    let row = |n: i32| {
        format!(
            "René,{:.2},{},{}\n",
            f64::from(n * 37 % 41) / 4.0 - 5.0,
            n % 7,
            i32::from(n * 37 % 41 + n % 9 > 24)
        )
    };
    let clean = (0..60).map(row).fold("name,lead,turn,won\n".to_owned(), |text, row| text + &row);

    let mut variations = laid_out_as(&clean);
    variations.push(clean.replace(",0\n", ",No\n").replace(",1\n", ",yes\n").into());
    for (usual, no, yes) in
        [(",lost\n", "lost.", "Ｗｏｎ"), (",défaite\n", "de\u{301}faite", "won")]
    {
        let words = clean.replacen(",0\n", &format!(",{no}\n"), 1).replacen(
            ",1\n",
            &format!(",{yes}\n"),
            1,
        );
        variations.push(words.replace(",0\n", usual).replace(",1\n", ",won\n").into());
    }
    check(&clean, variations, |folder| scores(folder.write("table.toml", TABLE), "table.toml"));
}

#[test]
fn transcripts_and_a_csv_of_games_survive_the_ordinary_variations() {
    let games = |folder: &Folder| {
        folder.text("convert input --to out.txt");
        folder.read("out.txt").into()
    };

    let clean = "f5d6c3 René\nf5f6d3g5h5h4f7h6c5\nf5d6c5f6e7f4g5e6e3\n";
    let mut variations = saved_as(clean);
    variations.extend(
        [
            format!("My games\n{clean}"),
            clean.to_uppercase(),
            clean.replace("d6", ", d6 "),
            clean.replace("f5", "1. f5\t"),
        ]
        .map(Vec::from),
    );

    check(clean, variations, games);
    let clean = "black,rating,moves,result\nRené,1.5,f5d6c3,-4\nBo,2.25,f5d6c5f6e7f4g5e6e3,64\n";
    check(clean, laid_out_as(clean), games);
}

#[test]
fn a_config_and_square_weights_survive_the_ordinary_variations() {
    let clean = "about = 'René'\n[games]\ncount = 50\n[rows]\nlabel = 'outcome'\n\
        features = ['score']\n\
        [models]\nlogistic = {}\n";
    check(clean, saved_as(clean), |folder| scores(folder, "input"));
    let clean = "1.5,-0.25,0.1,0.05,0.05,0.1,-0.25,1\n".repeat(8);
    check(&clean, laid_out_as(&clean), |folder| {
        folder.json("match weights:input random --games 50")
    });
}

#[test]
fn quotes_blanks_and_ragged_ends_leave_a_table_as_it_is() {
    let clean = "name,lead,turn,won\nAl,1,1,0\nBo,2,5,1\nCy,4,3,1\nDi,3,4,0\n";
    let variations = [
        clean.replace("Bo", "6\" Bo"),
        clean.replace("Bo,", " \"Bo, \"\"the\"\"\nsecond\" ,"),
        clean.replace("Al", "\"Al\"").replace("Bo", "6\" Bo"),
        clean.replace("name", "\"first\nname\""),
        clean.replace(",1\n", ",1,,\n,,,\n"),
        clean.replace(',', "  ").replace("Bo", "\"Bo Bo\""),
        clean.replace(',', "|").replace('\n', "\r"),
    ];

    check(clean, variations.map(Vec::from).into(), |folder| {
        scores(folder.write("table.toml", TABLE), "table.toml --set split.test=0")
    });
}

#[test]
fn a_table_that_cannot_be_read_for_sure_is_refused_at_its_line() {
    let folder = Folder::new();
    for (rows, cause) in [
        ("\"Al\nAl\",1,1,0\nBo,2,5,\"1\nCy,4,3,1\n", "a quote is never closed"),
        ("Al,1,1,0\n\nBo,2,5,1,7\n", "the row is too long"),
    ] {
        folder.write("table.toml", TABLE).write("input", format!("name,lead,turn,won\n{rows}"));
        folder.fails("run table.toml", &[cause, "input:4"]);
    }
}

#[test]
fn a_name_in_an_encoding_that_four_bytes_cannot_tell_gets_that_as_its_cause() {
    let folder = Folder::new();
    folder.write("input", encoding_rs::SHIFT_JIS.encode("lead,turn,結果\n1,1,0\n").0);
    folder.write("table.toml", TABLE.replace("won", "結果"));
    folder.fails("run table.toml", &["unknown column `結果`", "too short to tell its encoding"]);
}

#[test]
fn every_column_of_a_wide_table_is_found_whatever_its_case() {
    let line = |cell: &dyn Fn(usize) -> String| Vec::from_iter((0..800).map(cell)).join(",") + "\n";
    // Only the last column tells the label.
    let row =
        |row: usize| format!("{},", row % 2) + &line(&|at| (row % 2 * (at / 799)).to_string());
    let table = (0..100)
        .map(row)
        .fold("y,".to_owned() + &line(&|at| format!("C{at}")), |all, row| all + &row);
    let features = line(&|at| format!("'c{at}'"));

    let folder = Folder::new();
    let config = format!(
        "table.file = 't.csv'\nmodels.tree = {{}}\n[rows]\nlabel = 'y'\nfeatures = [{features}]"
    );
    let tree = folder.write("t.csv", table).write("c.toml", config).run("c.toml").remove(1);
    assert_eq!((number(&tree["test"]), number(&tree["test_rows"])), (1.0, 30.0));
}

#[test]
fn numbers_too_many_for_classes_are_a_quantity_and_such_words_are_refused() {
    let folder = Folder::new();
    let rows: String = (0..400).map(|n| format!("{n},{},w{n}\n", 3 * n + 1000)).collect();
    let config =
        "table.file = 't.csv'\nrows = { label = 'y', features = ['x'] }\nmodels.linear = {}";
    folder.write("t.csv", format!("x,y,word\n{rows}")).write("c.toml", config);

    let line = folder.run("c.toml").remove(1);
    folder.write("new.csv", "x,y\n-1000,-2000\n0.5,1001.5\n");
    let scores = folder.json(&format!("evaluate {} new.csv", word(&line["model_file"])));
    assert_near(&scores["r2"], 1.0, 1e-9, "y = 3x + 1000");

    folder.fails("run c.toml --models logistic", &["tells classes apart, and the label is"]);
    folder.fails("run c.toml --set rows.label=word", &["400 different words", "t.csv"]);
}

#[test]
fn an_empty_cell_drops_its_row_and_is_counted() {
    let folder = Folder::new();
    folder.write("table.toml", TABLE).write("input", "lead,turn,won\n1,1,0\n,2,1\n3,3,1\n4,4,\n");
    let results = folder.json("run table.toml --set split.test=0");
    assert_eq!(results["experiments"][0]["dropped"]["missing_value"], 2);
}

#[test]
fn an_illegal_game_stops_the_work_unless_it_is_skipped_and_nothing_is_half_written() {
    let folder = Folder::new();
    folder.write("games.txt", "f5d6c3\nf5d6a1\n");
    folder.fails(
        "convert games.txt --to out.pgn",
        &["game 2: move 3, a1, is illegal", "games.txt:2"],
    );

    folder.fails("convert games.txt --to ./games.txt --skip-invalid", &["will not be overwritten"]);
    assert_eq!(folder.find("*").len(), 1);
    let skipping = folder.output("inspect - --skip-invalid", &folder.read("games.txt"));
    assert!(
        String::from_utf8_lossy(&skipping.stderr)
            .contains("skipped 1 invalid game: game 2: move 3")
    );
    assert!(printed(skipping).starts_with("1 game in"));
}

#[test]
fn results_that_may_be_misread_get_a_warning() {
    let folder = Folder::new();
    let warnings = |text: &str| folder.write("games", text).warnings("inspect games");
    // Black wins the first game.
    assert_eq!(warnings("moves,winner\nf5d6c5f6e7f4g5e6e3,1\nf5d6,-1\nf5f6,\n"), "");

    assert!(
        warnings("moves,winner\nf5d6c5f6e7f4g5e6e3,0\nf5d6,1\n").contains("the board contradicts")
    );
    assert!(
        warnings("moves,winner\nf5d6,2\nf5f6,Bo\n")
            .contains("2 unfinished games is not understood")
    );
    assert!(warnings("1,f5d6,1\n2,f5f6,-1\n").contains("1 unfinished game is not understood"));
}
