//! Damaged configs and tables end in a plan, in data or in an error, and never in a panic.

use std::path::Path;

use super::environment::Environment;
use super::plan::Plan;
use crate::config::{Registry, Request, STARTER};
use crate::progress::Progress;
use crate::text::mutations;

/// Plans a config beside a file `input`, and loads that if it is the config's table.
fn open(folder: &Path, config: &[u8], input: &[u8]) -> Option<()> {
    let path = folder.join("config.toml");
    std::fs::write(&path, config).and(std::fs::write(folder.join("input"), input)).unwrap();

    let (registry, progress) = (&Registry::default(), &Progress::default());
    let environment = Environment { registry, dir: folder, allow_exec: false, progress };
    let plan = Plan::new(&Request::new(path.to_string_lossy()), environment).ok()?;

    let mut tables = plan.experiments.iter().filter(|experiment| experiment.dataset().is_none());
    tables.try_for_each(|experiment| experiment.load(&registry.catalog).map(drop)).ok()
}

#[test]
fn no_mutation_of_a_config_panics() {
    let own = "[features]\na = 'max(score, 2) / (1 + turn * turn)'\n\
        b = [1, 2, 3, 4, 5, 6, 7, 8, 9, 0]\nc = [['a1', 'b2']]\n\
        [games]\nblack = { kind = 'search', depth = 2, eval = 'weights:swh' }\n[rows]\n\
        features = ['a', 'b', 'c']\n\
        [models]\nsgd = {}\n[sweep]\n'games.count' = [10, 20]\n";
    let folder = tempfile::tempdir().unwrap();
    mutations::check(&[STARTER.into(), own.into()], |config| open(folder.path(), config, b""));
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
        configs
            .iter()
            .filter_map(|config| open(folder.path(), config.as_bytes(), input))
            .reduce(|(), ()| ())
    });
}
