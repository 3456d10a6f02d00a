//! `run --shard`: a run in shares, and the report that is collected from them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::folder::*;

/// Four experiments of three fits each, with tuning, matches and a ceiling.
const SWEEP: &str = "
    seeds = 2
    ceiling = { decisions = 50, playouts = 8 }
    games.count = 200
    rows.features = ['turn', 'candidate_squares']
    models = { logistic = {}, tree.tune.max_depth = [1, 3] }
    play = { opponents = ['random'], games = 20 }
    sweep.rows.side = ['winner', 'both']";

/// Each file of the reports, by its path in the lab.
fn reports(folder: &Folder) -> BTreeMap<PathBuf, Vec<u8>> {
    let files = folder.find("reports/c-*/**/*").into_iter().filter(|path| path.is_file());
    let read = |path: PathBuf| {
        (path.strip_prefix(folder.path("")).unwrap().to_owned(), std::fs::read(&path).unwrap())
    };
    files.map(read).collect()
}

#[test]
fn shards_that_run_at_once_leave_nothing_to_fit_and_give_the_report_of_one_run() {
    let whole = Folder::new();
    whole.write("c.toml", SWEEP).text("run c.toml --predictions");
    assert!(reports(&whole).len() > 24, "each of 12 fits has a model and predictions");

    for count in [3, 7] {
        let folder = Folder::new();
        folder.write("c.toml", SWEEP);
        let shard = |index| format!("run c.toml --predictions --json --shard {index}/{count}");
        let tasks =
            Vec::from_iter((0..count).map(|it| folder.command(&shard(it)).spawn().unwrap()));

        let mut fits = 0;
        for task in tasks {
            let answer: serde_json::Value =
                serde_json::from_str(&printed(task.wait_with_output().unwrap())).unwrap();
            fits += items(&answer["fits"]).len();
        }
        assert_eq!((fits, reports(&folder).len()), (12, 0));

        let left = folder.text("run c.toml --predictions --dry-run");
        assert!(left.contains("0 fits to run, 12 cached"), "{left}");
        assert_eq!(folder.find("reports/.cache/*.ceiling.json").len(), 2);

        folder.text("run c.toml --predictions");
        assert!(reports(&folder) == reports(&whole), "{count} shards");
    }
}

#[test]
fn a_shard_makes_only_its_own_games_and_the_whole_run_does_what_is_missing() {
    let folder = Folder::new();
    let planned = folder.write("c.toml", SWEEP).json("run c.toml --shard 1/2 --dry-run");
    assert!(items(&planned["fits"]).iter().all(|fit| fit["seed"] == 2));

    assert_eq!(folder.json("run c.toml --shard 1/2")["fits"], planned["fits"]);
    assert_eq!(folder.find("datasets/othello-*").len(), 1);
    assert!(folder.prose("run c.toml --shard 1/2").contains("ran 0 fits, and found 6 cached"));
    assert!(folder.prose("run c.toml --shard 40/50").contains("ran 0 fits, and found 0 cached"));

    assert_eq!(folder.run("c.toml"), Folder::new().write("c.toml", SWEEP).run("c.toml"));
}

#[test]
fn shards_refuse_work_with_an_outside_engine_that_they_could_not_share() {
    let folder = Folder::new();
    let engine = format!("{{ kind = 'gtp', command = '\"{PROGRAM}\" gtp top1' }}");
    let rest = "rows.features = ['turn']\nmodels.tree = {}";
    folder.write("games.toml", format!("games = {{ count = 20, white = {engine} }}\n{rest}"));

    let shard = "run games.toml --allow-exec --shard 0/2";
    folder.fails(shard, &["each shard would make other data", "fliplab generate"]);
    folder.text("generate games.toml --allow-exec");
    folder.text(shard);

    let trie = format!("games.count = 20\nmodels.trie.fallback = {engine}");
    let shard = "run trie.toml --allow-exec --shard 0/1";
    folder.write("trie.toml", trie).fails(shard, &["`trie` is fitted with an outside engine"]);
}
