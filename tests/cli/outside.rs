//! With programs that others wrote. `.ci/run` installs them.

use std::process::Command;

use crate::folder::*;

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
#[cfg(unix)]
fn the_page_shows_its_tables_and_plots_in_a_browser_with_no_label_cut_or_covered() {
    for run in ["flip-study", "learning-curve --sweep games.count=10,100,1000 --seeds 2"] {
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
            browser.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
            browser.arg(format!(
                "--user-data-dir={}",
                folder.path(format!("profile{width}")).display()
            ));
            let page = printed(browser.arg(folder.path("page.html")).output().unwrap());
            let seen: serde_json::Value =
                serde_json::from_str(page.split("@@").nth(1).unwrap()).unwrap();
            assert_eq!(seen["faults"], serde_json::json!([]), "{run} at {width} pixels");
            assert!(number(&seen["plots"]) >= 3.0 && number(&seen["points"]) >= 10.0);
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
import decimal, pandas, polars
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
plain.cast({'won': polars.Enum(['yes', 'no'])}).write_parquet('polars')";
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
        for file in ["half", "pandas", "types", "polars"] {
            assert_eq!(answers(file), expected, "{file}");
        }
    }
}

fn python(folder: &Folder, script: &str) {
    let mut python = Command::new(std::env::var("PYTHON").expect("PYTHON is unset"));
    printed(python.args(["-c", script]).current_dir(folder.path("")).output().unwrap());
}
