//! With programs that others wrote. `.ci/run` installs them.

use std::process::Command;

use serde_json::Value;

use crate::folder::*;
use crate::tables::{READS_TABLE, csv, signal};

#[test]
#[ignore = "needs Debian's grhino"]
fn twenty_full_games_against_gtp_rhino_have_passes_in_them() {
    let folder = Folder::new();
    folder.text("match 'gtp:/usr/games/gtp-rhino -l 1 -b 0' random --games 20 --save games.txt");
    let counts = folder.json("inspect games.txt");
    assert!(counts["games"] == 20 && counts["unfinished"] == 0);
    folder.text("convert games.txt --to osero.txt");
    assert!(folder.read("osero.txt").contains(",99,"));
}

const INSPECTION: &str = concat!("<script>", include_str!("inspection.js"), "</script>");

#[test]
#[ignore = "needs Chromium"]
fn the_page_shows_its_tables_and_plots_in_a_browser_with_no_label_cut_or_covered() {
    let curve = "learning-curve --sweep games.count=10,100,1000 --seeds 2";
    let map = "winning-moves --set games.count=1000 --sweep models.tree.max_depth=2,4,8 \
        --sweep models.tree.min_samples_leaf=1,20,200";
    for run in ["flip-study", curve, map, "flip-study-tuned --set games.count=200"] {
        let folder = Folder::new();
        let results = folder.json(&format!("run {run}"));
        folder.write(
            "page.html",
            folder.read(&format!("{}/report.html", word(&results["report"]))) + INSPECTION,
        );
        for width in [1280, 500] {
            let mut browser = Command::new("chromium");
            browser.args([
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
            ]);
            browser.args([
                "--disable-component-update",
                "--disable-sync",
                "--dump-dom",
                &format!("--window-size={width},900"),
            ]);
            #[cfg(unix)]
            browser.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
            browser.arg(format!(
                "--user-data-dir={}",
                folder.path(format!("profile{width}")).display()
            ));
            let page = printed(browser.arg(folder.path("page.html")).output().unwrap());
            let seen: Value = serde_json::from_str(page.split("@@").nth(1).unwrap()).unwrap();
            assert_eq!(seen["faults"], serde_json::json!([]), "{run} at {width} pixels");
            let figures = folder.find("reports/*/figures/*.svg").len();
            assert!(figures > 0 && number(&seen["plots"]) >= figures as f64, "{run}");
            assert!(number(&seen["points"]) >= 6.0, "{run}");
            for summary in
                items(&results["summary"]).iter().filter(|summary| summary["metric"] == "accuracy")
            {
                let score = format!("{:.3}", number(&summary["test"]));
                assert!(
                    items(&seen["cells"]).iter().any(|cell| word(cell).ends_with(&score[1..])),
                    "{score}"
                );
            }
        }
    }
}

#[test]
#[ignore = "needs PYTHON to name an interpreter with pandas, pyarrow and polars"]
fn pandas_and_polars_open_a_dataset_with_the_line_in_the_docs() {
    let folder = Folder::new();
    let made = folder.json(&format!("generate {SMALL} --csv"))["datasets"][0].clone();
    let page = std::fs::read_to_string(format!("{PROJECT}/docs/datasets.md")).unwrap();
    let line = page.lines().find(|line| line.contains("pandas.read_parquet")).unwrap();

    let script = format!(
        "import pandas, polars\npath = {}\nplain = pandas.read_csv(path + '/rows.csv').to_numpy()\n\
         {line}\nassert (rows.to_numpy() == plain).all()\n{}\n\
         assert (rows.to_numpy() == plain).all()\n\
         for frame in rows, pandas.read_parquet(path + '/rows'):\n    \
             assert (frame['own_discs'] * frame['opp_discs']).max() > 800\n    \
             assert (frame['game'] - 1).min() == -1\n\
         assert pandas.read_parquet(path + '/../games').moves.str.len().eq(120).sum() == 1000",
        made["path"],
        line.replace("pandas", "polars")
    );
    python(&folder, &script);
}

#[test]
#[ignore = "needs PYTHON to name an interpreter with pandas, pyarrow and polars"]
fn a_parquet_table_with_columns_of_any_type_gives_the_result_of_its_csv() {
    let folder = Folder::new();
    let script = "
import decimal, os, pandas, polars
n = pandas.RangeIndex(90).to_series()
table = pandas.DataFrame({'day': pandas.to_datetime(n // 3, unit='D'), 'even': n % 2 == 0})
table['x'] = n * 37 % 41 / 16 - 1
table['won'] = (4 * table.x + n % 7 > 4).map({True: 'yes', False: 'no'})
table.loc[5, 'x'] = None
table['id'], table['number'] = 2**60 + n // 3, (n % 7 / 2).astype(str)
table.to_csv('plain.csv', index=False)
table.astype({'x': 'float16'}).to_parquet('half')
table.astype({'won': 'category', 'x': 'float32'}).to_parquet('pandas', row_group_size=40)
table.assign(
    day=table.day.dt.date, x=[None if x != x else decimal.Decimal(x) for x in table.x],
    took=table.day.diff(),
    zoned=table.day.dt.tz_localize('Asia/Tokyo'), nested=[{'a': [1]}] * 90, nothing=None,
    month=table.day.dt.to_period('M'), offset=table.day.dt.tz_localize('+05:30'),
).to_parquet('types')
plain = polars.read_csv('plain.csv', try_parse_dates=True)
plain.cast({'won': polars.Enum(['yes', 'no'])}).write_parquet('polars')
plain.with_columns(polars.col('id').cast(polars.Int128) * 2**40 + 200).write_parquet('wide')
table.assign(id=[bytes([128 + row // 3]) for row in n]).to_parquet('bytes')
table.to_parquet('hive', partition_cols=['id'])
# The files are closed. Arrow's threads can still abort Python while it shuts down, so skip that.
os._exit(0)";
    python(&folder, script);

    for (group, label) in [("day", "won"), ("id", "even")] {
        let answers = |file: &str| {
            let config = format!(
                "table = {{ file = '{file}', group = '{group}' }}\nmodels.logistic = {{}}\n\
                 rows = {{ label = '{label}', features = ['x', 'number'] }}"
            );
            let found = folder.write("c.toml", config).run("c.toml --predictions").remove(1);
            assert_eq!(number(&found["train_rows"]) + number(&found["test_rows"]), 89.0);
            folder.read(word(&found["predictions_file"])).to_lowercase()
        };
        let expected = answers("plain.csv");
        for file in ["half", "pandas", "types", "polars", "wide", "hive"] {
            assert_eq!(answers(file), expected, "{file}");
        }
    }
    let report = || folder.json("run c.toml")["report"].clone();
    let (before, last) = (report(), folder.find("hive/*").pop().unwrap());
    std::fs::rename(last, folder.path("hive/id=9")).unwrap();
    assert_ne!(report(), before, "a folder's name is part of the table");
    folder.fails("run c.toml --set table.file=bytes", &["column `id` holds binary"]);
}

#[test]
#[ignore = "needs PYTHON to name an interpreter with pandas and scikit-learn"]
fn on_the_same_folds_tuning_picks_what_grid_search_cv_picks() {
    // With as many groups as folds, each group is a fold.
    let config = "table.group = 'g'\nsplit.test = 0\ntuning.folds = 5
        models.logistic.tune.C = [0.0003, 0.003, 0.03, 0.3, 3]
        models.tree.tune = { max_depth = [1, 2, 3, 4, 5], min_samples_leaf = [5, 20, 60] }";
    let script = "
import json, pandas
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.tree import DecisionTreeClassifier
rows = pandas.read_csv('t.csv')
def search(model, **grid):
    found = GridSearchCV(model, grid, cv=PredefinedSplit(rows.g)).fit(rows[list('abc')], rows.y)
    return [found.best_params_, found.cv_results_['mean_test_score'].tolist()]
print(json.dumps([
    [search(LogisticRegression(tol=1e-10), C=[0.0003, 0.003, 0.03, 0.3, 3])],
    [search(DecisionTreeClassifier(random_state=state), max_depth=[1, 2, 3, 4, 5],
            min_samples_leaf=[5, 20, 60]) for state in range(5)],
]))";

    for seed in 1..=5 {
        let folder = Folder::new();
        folder.write("t.csv", csv(&signal(1000, seed), 5));
        let ours = folder.write("c.toml", format!("{READS_TABLE}{config}")).run("c.toml");
        let theirs: [Vec<(Value, Vec<f64>)>; 2] =
            serde_json::from_str(&python(&folder, script)).unwrap();

        // Of equally good cuts in two columns scikit-learn takes one at random, so its tree has
        // several searches.
        for (fit, searches) in ours[1..].iter().zip(theirs) {
            let is_ours = |(choice, scores): &(Value, Vec<f64>)| {
                let mut pairs = items(&fit["trials"]).iter().zip(scores);
                *choice == fit["tuned"]
                    && pairs.all(|(trial, score)| (number(&trial["score"]) - score).abs() < 0.0025)
            };
            assert!(searches.iter().any(is_ours), "{} and {searches:?}", fit["trials"]);
        }
    }
}

#[test]
#[ignore = "needs PYTHON to name an interpreter with pandas and scikit-learn"]
fn a_forests_trees_have_as_many_leaves_as_scikit_learns() {
    let folder = Folder::new();
    let config = "split.test = 0
        models.forest = { n_estimators = 300, min_samples_leaf = 20, max_features = 'sqrt' }";
    folder
        .write("t.csv", csv(&signal(400, 1), 1))
        .write("c.toml", format!("{READS_TABLE}{config}"));

    let file = folder.read(word(&folder.run("c.toml")[1]["model_file"]));
    let forest = &serde_json::from_str::<Value>(&file).unwrap()["content"]["model"];
    let leaves = items(forest).iter().flat_map(items).filter(|node| node.is_array()).count();

    let script = "
import pandas
from sklearn.ensemble import RandomForestClassifier
rows = pandas.read_csv('t.csv')
forest = RandomForestClassifier(300, min_samples_leaf=20, random_state=0)
print(sum(tree.get_n_leaves() for tree in forest.fit(rows[list('abc')], rows.y)) / 300)";
    let theirs = python(&folder, script).trim().parse().unwrap();
    assert_near(&(leaves as f64 / 300.0).into(), theirs, 0.3, "leaves of a tree");
}

#[test]
#[ignore = "needs PYTHON to name an interpreter with jsonschema"]
fn the_schema_takes_the_configs_that_fliplab_takes_and_refuses_their_typos() {
    let folder = Folder::new();
    folder.write("schema.json", folder.text("schema"));
    let script = "
import json, jsonschema, pathlib, tomllib
schema = jsonschema.Draft7Validator(json.load(open('schema.json')))
print(schema.is_valid(tomllib.loads(pathlib.Path('c.toml').read_text())))";

    for (keys, is_sound) in [
        ("models = { knn.n_neighbors = 3, logistic.c = 2, forest.trees = 5, svc.c = 1 }", true),
        ("models.mlp = { hidden_layer_sizes = [3], activation = 'logistic' }", true),
        ("models = { tree.criterion = 'log_loss', knn = true, svc = false }", true),
        ("models = { tree = { kind = 'knn', k = 3 }, mine = { kind = 'svc', c = 1 } }", true),
        ("features.a = 'turn'\nvariants = { one.features.a = false, two = false }", true),
        ("models.knn.n_neighbours = 3", false),
        ("models.tree = { kind = 'knn', max_depth = 3 }", false),
        ("models.tree.criterion = 'gain'", false),
    ] {
        folder.write("c.toml", format!("games.count = 9\nrows.features = ['turn']\n{keys}"));
        assert_eq!(folder.output("run c.toml --dry-run", "").status.success(), is_sound, "{keys}");
        assert_eq!(python(&folder, script).trim() == "True", is_sound, "{keys}");
    }
}

#[test]
#[ignore = "needs PYTHON"]
fn the_regressors_agree_with_scikit_learns() {
    let folder = Folder::new();
    folder.write(
        "c.toml",
        "games.count = 150
        rows = { label = 'margin', features = ['squares', 'turn', 'own_mobility'] }
        [models]
        ridge.alpha = 3
        tree.max_depth = 5
        knn = { k = 7, weights = 'distance', standardize = true }",
    );
    folder.text("rows c.toml --to rows.parquet");
    folder.text("run c.toml --predictions");

    let gaps = python(
        &folder,
        r#"
import glob, pandas as pd
from sklearn import linear_model, neighbors, pipeline, preprocessing, tree
rows = pd.read_parquet("rows.parquet")
x = rows.filter(regex="^([a-h][1-8]|turn|own_mobility)$").to_numpy(float)
train = rows.split == "train"
knn = neighbors.KNeighborsRegressor(7, weights="distance")
for name, model in [
    ("ridge", linear_model.Ridge(3)),
    ("tree", tree.DecisionTreeRegressor(max_depth=5, random_state=0)),
    ("knn", pipeline.make_pipeline(preprocessing.StandardScaler(), knn)),
]:
    theirs = model.fit(x[train], rows.margin[train]).predict(x[~train])
    ours = pd.read_csv(glob.glob(f"reports/*/predictions/{name}.csv")[0]).predicted
    differs = (abs(ours - theirs) > 1e-6).to_numpy()
    if name == "knn":
        # Where the last neighbour ties with the next, either may count.
        distances, _ = knn.kneighbors(model[0].transform(x[~train]), 8)
        differs = differs[(distances[:, 7] - distances[:, 6] > 1e-6) & (distances[:, 0] > 1e-6)]
    print(differs.mean())
"#,
    );

    let gaps = Vec::from_iter(gaps.lines().map(|share| share.parse::<f64>().unwrap()));
    assert!(gaps[0] == 0.0 && gaps[1] < 0.01 && gaps[2] == 0.0, "{gaps:?}");
}

fn python(folder: &Folder, script: &str) -> String {
    let mut python = Command::new(std::env::var("PYTHON").expect("PYTHON is unset"));
    printed(python.args(["-c", script]).current_dir(folder.path("")).output().unwrap())
}
