//! Labels that are numbers: their scores, their learners, their teachers, and their play.

use serde_json::Value;
use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::folder::*;
use crate::tables;

const REGRESSORS: &str = "[models]
    linear = {}
    ridge = {}
    tree.max_depth = 6
    forest = { n_estimators = 5, max_depth = 6 }
    knn.k = 20
    mlp = { layers = [8], steps = 2000, standardize = true }
    sgd = {}\n";

/// `y` is 1,000 + 100 (a + b), and `noise` has nothing to do with them.
fn write_table(folder: &Folder) {
    let line = |(nth, ([a, b, c], _)): (usize, &tables::Row)| {
        format!("{a},{b},{},{c},{}\n", (1000.0 + 100.0 * (a + b)).round(), nth / 5)
    };
    let lines = String::from_iter(tables::noise(1000, 1).iter().enumerate().map(line));
    folder.write("t.csv", format!("a,b,y,noise,g\n{lines}"));

    let rows = "rows = { label = 'y', target = 'number', features = ['a', 'b'] }";
    folder.write(
        "t.toml",
        format!("table = {{ file = 't.csv', group = 'g' }}\n{rows}\n{REGRESSORS}"),
    );
}

#[test]
fn every_regressor_beats_the_median_on_a_signal_and_none_on_noise() {
    let folder = Folder::new();
    write_table(&folder);

    let entries = folder.run("t.toml");
    for found in &entries[1..] {
        assert_eq!([&found["metric"], &found["verdict"]], ["mae", "above"], "{}", found["model"]);
        assert!(number(&found["test"]) < 0.2 * number(&entries[0]["test"]), "{}", found["model"]);
        assert!(items(&found["importance"]).iter().all(|feature| number(&feature["drop"]) > 10.0));
    }

    let noise = folder.json("run t.toml --set rows.label=noise --set models.knn.k=1");
    assert!(items(&noise["winners"]).is_empty());
    assert_eq!(entry(items(&noise["results"]), "t", "knn")["verdict"], "below");
}

#[test]
fn the_baselines_error_and_its_interval_are_those_of_a_hand_calculation() {
    let folder = Folder::new();
    folder.write("c.toml", "games.count = 100\nrows = { label = 'margin', features = ['score'] }");
    let baseline = folder.run("c.toml").remove(0);
    folder.text("rows c.toml --to r.csv");

    let rows = folder.table("r.csv");
    let of = |split: &'static str| {
        let own = rows.iter().filter(move |row| row["split"] == split);
        own.map(|row| (&row["game"], row["margin"].parse::<f64>().unwrap()))
    };
    let mut trained = Vec::from_iter(of("train").map(|(_, margin)| margin));
    trained.sort_by(f64::total_cmp);
    let median = trained[(trained.len() - 1) / 2].midpoint(trained[trained.len() / 2]);

    let errors = Vec::from_iter(of("test").map(|(game, margin)| (game, (margin - median).abs())));
    let mean =
        |of: fn(f64) -> f64| errors.iter().map(|row| of(row.1)).sum::<f64>() / errors.len() as f64;
    let mae = mean(|error| error);
    let games = errors.chunk_by(|a, b| a.0 == b.0);
    let by_game = Vec::from_iter(games.map(|game| game.iter().map(|row| row.1 - mae).sum::<f64>()));
    let [squares, cubes, fourths] =
        [2, 3, 4].map(|power| by_game.iter().map(|sum| sum.powi(power)).sum::<f64>());
    let error = (squares * 30.0 / 29.0).sqrt() / errors.len() as f64;
    let freedom = (2.0 * squares * squares / fourths).min(29.0);
    let t = StudentsT::new(0.0, 1.0, freedom).unwrap().inverse_cdf(0.975);

    assert_near(&baseline["test"], mae, 1e-9, "the error");
    assert_near(&baseline["test_low"], mae - t * error, 1e-5, "the short side of its interval");
    // Hall's transformation takes the other end to Student's point.
    let (skew, end) = (cubes / squares.powf(1.5), (mae - number(&baseline["test_high"])) / error);
    let hall = end + skew * end * end / 3.0 + skew * skew * end.powi(3) / 27.0 + skew / 6.0;
    assert!((hall + t).abs() < 1e-5 && end < -t, "{hall} at {end}, and {t}");
    assert_near(&baseline["rmse"], mean(|error| error * error).sqrt(), 1e-9, "the RMSE");
}

#[test]
fn tuning_and_comparisons_take_the_lower_error_for_the_better() {
    let folder = Folder::new();
    write_table(&folder);
    let found =
        folder.json("run t.toml --models linear,tree --set models.tree.tune.max_depth=1,5,2");

    assert_eq!(entry(items(&found["results"]), "t", "tree")["tuned"]["max_depth"], 5);
    let pair = &found["comparisons"][0];
    assert_eq!(
        [&pair["model"], &pair["other_model"], &pair["verdict"]],
        ["tree", "linear", "below"]
    );
    assert!(0.0 < number(&pair["low"]) && number(&pair["low"]) < number(&pair["difference"]));
}

#[test]
fn a_margin_is_the_movers_keeps_draws_and_leaves_out_unfinished_games() {
    let folder = Folder::new();
    folder.write("g.txt", "f5d6c5f6e7f4g5e6e3\nf5f4f3g4 1-0\n");
    folder.write("c.toml", "games.files = ['g.txt']\nrows.label = 'margin'\nsplit.test = 0");
    folder.text("rows c.toml --to r.csv");

    let margins =
        Vec::from_iter(folder.table("r.csv").into_iter().map(|row| row["margin"].clone()));
    assert_eq!(margins, ["64", "-64"].repeat(5)[..9]);
    assert_eq!(folder.json("run c.toml")["experiments"][0]["dropped"]["unfinished"], 4);

    folder.text("rows c.toml --to r.csv --set games.files=[] --set games.count=200");
    assert!(folder.table("r.csv").iter().any(|row| row["margin"] == "0"));
}

#[test]
fn a_searchs_exact_value_is_the_margin_of_perfect_play() {
    let folder = Folder::new();
    let games = "games = { black = 'search:1', white = 'search:1', random_plies = 48, count = 20 }";
    folder.write(
        "c.toml",
        format!("{games}\nrows = {{ label = 'margin', where = 'empties <= 12' }}"),
    );
    folder.text("rows c.toml --to margin.csv");
    folder.text("rows c.toml --to value.csv --set rows.label=value --set rows.teacher=search:1");

    let [margins, values] = ["margin", "value"].map(|label| {
        let rows = folder.table(&format!("{label}.csv"));
        Vec::from_iter(rows.iter().map(|row| row[label].parse::<f64>().unwrap()))
    });
    assert!(margins.len() > 200 && margins == values);
}

#[test]
fn a_teacher_thinks_once_for_all_features() {
    let folder = Folder::new();
    folder.write(
        "c.toml",
        "games.count = 20
        rows = { label = 'value', teacher = 'search:2', where = 'turn % 2', features = ['score'] }",
    );

    // Other features take the same answers, which are those that `verify` gets by asking anew.
    let labels = word(&folder.run("c.toml")[0]["teacher_dataset"]).to_owned();
    let changed =
        || folder.path(&labels).join("rows/part-00000.parquet").metadata().unwrap().modified();
    let before = changed().unwrap();
    let other = folder.run("c.toml --set rows.features=turn").remove(0);
    assert_eq!((word(&other["teacher_dataset"]), changed().unwrap()), (&*labels, before));
    folder.text(&format!("verify {}", word(&other["dataset"])));
}

#[test]
fn an_evaluation_plays_as_a_search_of_one_move_and_serves_a_deeper_one() {
    let folder = Folder::new();
    folder.write(
        "c.toml",
        "games.count = 500
        rows = { label = 'value', teacher = 'search:1,exact=0', features = ['patterns'] }
        play = { opponents = ['random'], games = 200 }
        models.sgd = {}",
    );
    let before = folder.run("c.toml").remove(1);
    assert!(number(&before["play"][0]["score"]) > 0.8, "{}", before["play"]);

    let model = format!("model:{}", word(&before["model_file"]));
    let against = |player: &str| folder.json(&format!("match {player} {model} --games 100"));
    let standing = |found: Value| [found["wins"].clone(), found["losses"].clone()];
    assert_eq!(
        standing(against(&format!("search:1,exact=0,eval={model}"))),
        standing(against(&model))
    );
    assert!(number(&against(&format!("search:3,exact=0,eval={model}"))["low"]) > 0.5);
}

#[test]
fn what_cannot_learn_or_teach_a_number_is_refused_before_any_work() {
    let folder = Folder::new();
    write_table(&folder);
    folder.write("c.toml", "games.count = 20\nrows = { label = 'margin', features = ['score'] }");

    for (arguments, cause) in [
        ("c.toml --set models.logistic=true", "`logistic` tells classes apart"),
        ("t.toml --set models.svc=true", "`svc` tells classes apart"),
        ("c.toml --set models.tree.criterion=entropy", "cannot judge a number by its entropy"),
        ("c.toml --set models.trie=true", "cannot predict the `margin`"),
        ("c.toml --set rows.label=value", "needs a teacher"),
        ("c.toml --set rows.label=value --set rows.teacher=top3", "how many discs"),
        ("c.toml --set rows.label=rank --set rows.target=number", "is for a `[table]`"),
        ("t.toml --set models.knn.tune.k=1,2 --set tuning.by=log_loss", "has no log loss"),
    ] {
        folder.fails(&format!("run {arguments} --dry-run"), &[cause]);
    }
}

#[test]
fn disc_margin_is_closer_near_the_end_and_its_report_plots_that() {
    let folder = Folder::new();
    let found = folder.json("run disc-margin --set games.count=1500 --set play=false");
    assert_eq!(items(&found["winners"]).len(), 6);

    let by_turn = items(&entry(items(&found["results"]), "counts", "forest")["by_turn"]);
    assert!(number(&by_turn[58][1]) < 0.5 * number(&by_turn[5][1]));
    let page = folder.read(&format!("{}/report.html", word(&found["report"])));
    assert!(page.contains("Error by turn") && page.contains("Predicted against true"));
}
