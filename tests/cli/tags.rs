//! Who played a game and when: as features, filters, exported columns and breakdowns.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value, json};

use crate::folder::*;

const CONFIG: &str = "games.files = ['g.pgn']\nrows = { label = 'move', features = ['flips'] }\n";

/// A name that is a formula, markup and a table's bar at once.
const ODD_NAME: &str = "=<b>Zoë|*x*";

/// Game `n` of 120 is from the year 1990 + n / 40. Before 1992 both sides flip the most, and then
/// they move at random. Black is Ann Lee, Joanna or the odd name in turn. The last ten are unrated.
fn with_games() -> Folder {
    let folder = Folder::new();
    folder.write("s.toml", "games = { black = 'top1,epsilon=0.1', white = 'top1', count = 80 }");
    let transcripts = |arguments: &str| {
        let csv =
            folder.json(&format!("generate s.toml --csv {arguments}"))["datasets"][0]["csv"].take();
        folder.table(word(&csv)).into_iter().map(|row| row["moves"].clone())
    };
    let random =
        transcripts("--set games.black=random --set games.white=random --set games.count=40");

    let game = |(n, moves): (usize, String)| {
        let black = ["Ann Lee", "Joanna", ODD_NAME][n % 3];
        let ratings = format!("[BlackElo \"{}\"]\n[WhiteElo \"2000.5\"]\n", 1500 + n);
        let (year, ratings) = (1990 + n / 40, if n < 110 { &ratings } else { "" });
        format!(
            "[Event \"World Cup\"]\n[Date \"{year}.05.??\"]\n[Round \"{}\"]\n[Black \"{black}\"]\n\
             [White \"Bo\"]\n{ratings}\n{moves}\n\n",
            n % 2
        )
    };
    folder.write("g.pgn", String::from_iter(transcripts("").chain(random).enumerate().map(game)));
    folder.write("c.toml", CONFIG);
    folder
}

fn games(folder: &Folder, sets: &str) -> f64 {
    number(&folder.json(&format!("run c.toml {sets}"))["experiments"][0]["games"])
}

#[test]
fn games_are_picked_by_the_words_of_their_tags() {
    let folder = with_games();
    for (filter, expected) in [
        ("{player='ann'}", 40.0),
        ("{player='Bo',event='cup world'}", 120.0),
        ("{black=['zoe','Joanna'],year=1991}", 27.0),
        ("{Round=1}", 60.0),
    ] {
        assert_eq!(
            games(&folder, &format!("--set \"games.where={filter}\"")),
            expected,
            "{filter}"
        );
    }
    assert_eq!(games(&folder, "--set games.where.player=Ann --set games.count=5"), 5.0);

    let tags = folder.json("inspect g.pgn --tags")["tags"].take();
    let rated = json!({ "tag": "white_rating", "games": 110, "values": 1, "commonest": "2000.5" });
    assert!(items(&tags).len() == 8 && items(&tags).contains(&rated), "{tags}");

    for (set, expected) in [
        ("games.where.site=Paris", ["no game has the tag `site`", "`event`, `date`, `round`"]),
        ("games.where.white=Ann", ["no game has `Ann` in its `white`", "`Bo` (120)"]),
        ("games.where.player=Joana", ["no game has `Joana`", "nearest are `Joanna` (40)"]),
        (
            "games.where={year=1990,black_rating=1600}",
            ["all of `games.where`", "40 games for `year`"],
        ),
        ("breakdown=site", ["no game has the tag `site`", "`black`, `white`, `event`, `year`"]),
    ] {
        folder.fails(&format!("run c.toml --set {set}"), &expected);
    }
    folder.fails("run s.toml --set games.where.player=Ann", &["self-play has none"]);
    folder.fails("run s.toml --set rows.where=year", &["`year` has no value", "no tags at all"]);
    folder.fails("run s.toml --set breakdown=black", &["only games from files have tags"]);
}

#[test]
fn a_name_that_ends_like_a_number_comes_back_whole_from_a_dataset() {
    let folder = Folder::new();
    folder.write("g.pgn", "[Black \"Edax 4.0\"]\n[BlackElo \"1850\"]\n\nf5 d6 c3 d3 c4\n");
    folder.write("c.toml", CONFIG).text("generate c.toml");

    let dataset = folder.find("datasets/*/manifest.json").remove(0);
    folder.text(&format!("convert {dataset:?} --to back.pgn"));
    let written = folder.read("back.pgn");
    assert!(written.contains("[Black \"Edax 4.0\"]") && written.contains("[BlackElo \"1850\"]"));
}

#[test]
fn the_year_and_the_ratings_are_features_and_rows_exports_the_tags() {
    let folder = with_games();
    let sets = "--set rows.label=square --set rows.features=own_rating,opp_rating,year \
                --set 'rows.where=year >= 1991 and turn < 2'";
    folder.text(&format!("rows c.toml {sets} --to r.csv"));
    let rows = folder.table("r.csv");
    assert_eq!(rows.len(), 2 * (110 - 40));

    for row in &rows {
        let n: usize = row["game"].parse().unwrap();
        let mut ratings = [format!("{}.0", 1500 + n), "2000.5".to_owned()];
        assert_eq!([&row["black_rating"], &row["white_rating"]], ratings.each_ref());
        ratings.rotate_left(usize::from(row["side"] == "white"));
        assert_eq!([&row["own_rating"], &row["opp_rating"]], ratings.each_ref());
        assert_eq!(row["year"], (1990 + n / 40).to_string());
        assert_eq!(row["black"], ["Ann Lee", "Joanna", &format!("'{ODD_NAME}")][n % 3]);
    }

    // The tags go on through a dataset and through CSV, and the dataset still verifies.
    let dataset = folder.run(&format!("c.toml {sets}")).remove(0)["dataset"].take();
    folder.text(&format!("verify {}", word(&dataset)));
    folder.text(&format!("convert {} --to again.csv", word(&dataset)));
    folder.text(&format!("rows c.toml {sets} --set games.files=again.csv --to again-rows.csv"));
    assert_eq!(folder.table("again-rows.csv"), rows);

    let playing =
        "c.toml --set rows.features=flips,year --set models.logistic={} --set play.games=2";
    assert!(word(&folder.run(playing)[1]["cannot_play"]).contains("reads `year`"));
}

#[test]
fn a_breakdown_agrees_with_the_predictions_and_finds_only_the_groups_that_differ() {
    let folder = with_games();
    let run = "run c.toml --set models.logistic={} --set split.folds=3 --predictions \
               --set \"breakdown=['year', 'black', '10 <= turn < 50', 'own_rating']\"";
    let logistic = folder.json(run)["results"][1].take();
    let groups =
        |by: &str| Vec::from_iter(items(&logistic["breakdown"]).iter().filter(|it| it["by"] == by));

    let mut sums = BTreeMap::<usize, (f64, f64)>::new();
    for row in folder.table(word(&logistic["predictions_file"])) {
        let sum = sums.entry(1990 + row["game"].parse::<usize>().unwrap() / 40).or_default();
        *sum = (sum.0 + row["credit"].parse::<f64>().unwrap(), sum.1 + 1.0);
    }
    assert_eq!(groups("year").len(), 3);
    for (group, (year, (credit, decisions))) in groups("year").into_iter().zip(sums) {
        assert_eq!(group["value"], year);
        assert_near(&group["test"], credit / decisions, 1e-6, "a year's accuracy");
        assert!(
            number(&group["test_low"]) < credit / decisions
                && credit / decisions < number(&group["test_high"])
        );
    }

    let of_each =
        |by: &str, key: &str| groups(by).iter().map(|it| it[key].clone()).collect::<Value>();
    assert_eq!(of_each("year", "verdict"), json!(["above", "above", "below"]));
    assert_eq!(of_each("black", "verdict"), json!(["chance", "chance", "chance"]));
    assert_eq!(of_each("10 <= turn < 50", "value"), json!([0, 1]));
    assert_eq!(
        of_each("own_rating", "value"),
        json!(["1500 to 1549", "1550 to 1599", "1600 to 1609", "2000.5", null])
    );
    for by in ["year", "black", "own_rating"] {
        assert_eq!(
            groups(by).iter().map(|it| number(&it["rows"])).sum::<f64>(),
            number(&logistic["test_rows"])
        );
    }

    let text = folder.prose(run);
    assert!(text.contains("The accuracy of `logistic` differs by `year` (p < .001)"), "{text}");
    assert!(text.contains("no clear difference among the 3 groups of `black`"), "{text}");
    let report = |file: &str| {
        std::fs::read_to_string(&folder.find(&format!("reports/c-*/{file}"))[0]).unwrap()
    };
    assert!(
        report("report.html").contains("=&lt;b&gt;Zoë|*x*")
            && !report("report.html").contains("<b>Zo")
    );
    assert!(!report("report.md").contains("Zoë|*x*"));
    assert_eq!(folder.find("reports/c-*/figures/*accuracy-by-year*").len(), 1);
}

#[test]
fn a_table_and_positions_are_broken_down_too() {
    let folder = Folder::new();
    let rows: String = (0..200)
        .map(|n| format!("{},{},{}\n", n % 2, u8::from(n % 4 == 0), ["a", "b", "b", ""][n % 4]))
        .collect();
    folder.write("t.csv", format!("x,y,kind\n{rows}")).write(
        "t.toml",
        "table.file = 't.csv'
        rows = { label = 'y', features = ['x'] }
        split.folds = 2
        breakdown = ['kind', 'x + 1']",
    );
    // The baseline says 0, which is wrong for the kind `a` alone.
    let groups = folder.run("t.toml").remove(0)["breakdown"].take();
    let facts: Value =
        items(&groups).iter().map(|it| json!([it["value"], it["rows"], it["test"]])).collect();
    assert_eq!(
        facts,
        json!([["b", 100, 1.0], ["a", 50, 0.0], [null, 50, 1.0], [1, 100, 0.5], [2, 100, 1.0]])
    );

    folder.write(
        "g.toml",
        "games.count = 30\nrows = { label = 'margin', where = 'turn == 20 or turn == 31' }",
    );
    folder.text("rows g.toml --to p.csv");
    folder.write("p.toml", "positions.files = ['p.csv']\nsplit.folds = 2\nbreakdown = ['empties']");
    let groups = folder.run("p.toml").remove(0)["breakdown"].take();
    assert_eq!(
        items(&groups).iter().map(|it| json!([it["value"], it["rows"]])).collect::<Value>(),
        json!([[29, 30], [40, 30]])
    );
}

#[test]
fn per_game_draws_so_many_rows_of_each_game_whatever_the_features_and_the_count() {
    let folder = Folder::new();
    folder.write(
        "c.toml",
        "games = { black = 'top3', white = 'top3', count = 60, random_plies = 8 }
        rows = { features = ['turn'], where = 'turn < 30', per_game = 2 }",
    );
    let turns = |sets: &str| {
        folder.text(&format!("rows c.toml {sets} --to r.csv"));
        let mut turns = HashMap::<usize, Vec<usize>>::new();
        for row in folder.table("r.csv") {
            turns
                .entry(row["game"].parse().unwrap())
                .or_default()
                .push(row["turn"].parse().unwrap());
        }
        turns
    };

    let all = turns("");
    assert!(all.len() == 60 && all.values().all(|turns| turns.len() == 2));
    assert!(all.values().flatten().all(|turn| (8..30).contains(turn)));
    assert_eq!(turns("--set rows.features=patterns --set models.sgd={}"), all);
    assert!(
        turns("--set games.count=20 --set rows.per_game=1")
            .iter()
            .all(|(game, one)| all[game].contains(&one[0]))
    );

    // The games of a file are the same for every seed, and the sample is not.
    let of_files = format!("--set games.files={}", word(&folder.run("c.toml")[0]["dataset"]));
    assert_ne!(turns(&of_files), turns(&format!("{of_files} --seed 2")));
    folder.text(&format!(
        "verify {}",
        word(&folder.run(&format!("c.toml {of_files} --seed 2"))[0]["dataset"])
    ));
}

/// A file of WTHOR: a header with the `count` at byte `at`, and then the `records`.
fn wthor(at: usize, count: u8, records: &[u8]) -> Vec<u8> {
    let mut header = [20, 24, 1, 1, 0, 0, 0, 0, 0, 0, 0xc1, 0x07, 0, 0, 0, 0];
    header[at] = count;
    [&header, records].concat()
}

#[test]
fn wthors_names_come_from_the_files_beside_it() {
    let padded = |bytes: &[u8], width| [bytes, &vec![0; width - bytes.len()]].concat();
    let (folder, game) = (Folder::new(), padded(&[0, 0, 1, 0, 0, 0, 40, 40, 56, 64, 33], 68));
    folder.write("w/1985.wtb", wthor(4, 1, &game));
    let tags = || {
        folder.text("convert w --to out.csv");
        let row = folder.table("out.csv").remove(0);
        ["event", "date", "black", "white"].map(|tag| row[tag].clone())
    };
    assert_eq!(tags(), ["#0", "1985", "#1", "#0"]);
    folder.write(
        "c.toml",
        "games = { files = ['w/*'], where.player = 'Renée' }\nsplit.test = 0\nrows.label = 'move'",
    );
    folder.fails("run c.toml", &["WTH.JOU"]);

    let players = wthor(8, 2, &[padded(b"Bo", 20), padded(b"Ren\xe9e", 20)].concat());
    folder.write("w/wthor.jou", &players).write("w/WTH.TRN", wthor(8, 1, &padded(b"Open", 26)));
    assert_eq!(tags(), ["Open", "1985", "Renée", "Bo"]);
    assert_eq!(games(&folder, ""), 1.0);

    // Other names are another dataset.
    folder.write("w/wthor.jou", wthor(8, 2, &[padded(b"Bo", 20), padded(b"Cy", 20)].concat()));
    folder.fails("run c.toml", &["no game has `Renée`"]);
    folder.write("w/wthor.jou", &players[..50]).fails("inspect w", &["is damaged", "wthor.jou"]);
}
