//! Damaged configs and tables end in a plan, in data or in an error, and never in a panic.

use std::path::Path;

use fliplab_core::progress::Progress;
use fliplab_core::text::mutations;
use fliplab_learn::dataset::Data;

use super::environment::Environment;
use super::plan::Plan;
use crate::config::{Registry, Request, STARTER};

/// Plans a config next to a file named `input`, and loads that file if it is the config's table.
fn load(folder: &Path, config: &[u8], input: &[u8]) -> Option<Vec<Data>> {
    let path = folder.join("config.toml");
    std::fs::write(&path, config).and(std::fs::write(folder.join("input"), input)).unwrap();

    let (registry, progress) = (&Registry::default(), &Progress::default());
    let environment = Environment { registry, dir: folder, allow_exec: false, progress };
    let plan = Plan::new(&Request::new(path.to_string_lossy()), environment).ok()?;

    let tables = plan.experiments.iter().filter(|experiment| experiment.dataset().is_none());
    tables.map(|experiment| experiment.load(environment, false).ok()).collect()
}

fn open(folder: &Path, config: &[u8], input: &[u8]) -> Option<()> {
    load(folder, config, input).map(drop)
}

#[test]
fn damage_to_one_line_of_a_table_gives_an_error_or_a_notice_or_loses_no_row() {
    let folder = tempfile::tempdir().unwrap();
    for (keys, table) in [
        ("", "n,x,y\nAl,1,a\nBo,2,b\n\"Cy\",3,a\nDi,4,b\n"),
        ("", "\"x\" \"y\"\n\"1\" 1 \"a\"\n\"2\" 2 \"b\"\n\"3\" 3 \"a\"\n\"4\" 4 \"b\"\n"),
        ("columns = ['x', 'n', 'y']", "true,NA,a\nfalse,NA,b\ntrue,7,a\nfalse,8,b\n"),
    ] {
        let config =
            format!("rows = {{ label = 'y', features = ['x'] }}\n[table]\nfile = 'input'\n{keys}");
        let rows = |table: &str| {
            let data = load(folder.path(), config.as_bytes(), table.as_bytes())?.remove(0);
            let ignored = data.notices().iter().any(|notice| notice.contains("line"));
            (!ignored).then(|| data.len() + data.dropped().0.values().sum::<usize>())
        };

        assert_eq!(rows(table), Some(4));
        for damaged in mutations::with_one_typo(table).take(600) {
            assert_eq!(rows(&damaged).unwrap_or(4), 4, "{damaged}");
        }
    }
}

#[test]
fn no_mutation_of_a_config_panics() {
    let custom = "[features]\na = 'max(score, 2) / (1 + turn * turn)'\n\
        b = [1, 2, 3, 4, 5, 6, 7, 8, 9, 0]\nc = [['a1', 'b2']]\n\
        [games]\nblack = { kind = 'search', depth = 2, eval = 'weights:swh' }\n[rows]\n\
        features = ['a', 'b', 'c']\n\
        [models]\nsgd = {}\n[sweep]\n'games.count' = [10, 20]\n";
    let folder = tempfile::tempdir().unwrap();
    mutations::check(&[STARTER.into(), custom.into()], |config| open(folder.path(), config, b""));
}

#[test]
fn no_mutation_of_a_table_or_of_weights_panics() {
    let rows = "\n[rows]\nlabel = 'y'\nfeatures = ['x']";
    let configs = [
        format!("table.file = 'input'{rows}"),
        format!("table = {{ file = 'input', columns = ['x', 'y'], widths = [3] }}{rows}"),
        "games.black = 'weights:input'".to_owned(),
    ];

    let samples = [
        "x,y\n1.5,0\n\"2\",1\n,1\n".into(),
        "Title\nX;Y\n1,5;no\n2;yes\n".into(),
        "  1-1\n 12 0\n".into(),
        "0.5 -1 ".repeat(32).into(),
    ];

    let folder = tempfile::tempdir().unwrap();
    mutations::check(&samples, |input| {
        let opens = |config: &String| open(folder.path(), config.as_bytes(), input);
        configs.iter().filter_map(opens).reduce(|(), ()| ())
    });
}
