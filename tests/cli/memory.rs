//! Work that passes the memory check fits, and other work is refused beforehand with its size.

use std::path::Path;
use std::process::{Command, Output};

use crate::folder::*;

const BOARDS: &str =
    "rows = { label = 'outcome', features = ['squares'] }\nmodels.tree.max_depth = 2\n";

fn with_megabytes(folder: &Folder, arguments: &str, megabytes: u32) -> Output {
    let mut command = folder.command(&format!("{arguments} --threads 2"));
    command.env("FLIPLAB_MEMORY_MB", megabytes.to_string()).output().unwrap()
}

/// `fliplab run` with so many KiB of address space.
fn capped(folder: &Folder, config: &str, cap: u64) -> Output {
    let script = format!("ulimit -v {cap}; exec \"$0\" run {config} --threads 2");
    Command::new("sh").args(["-c", &script, PROGRAM]).current_dir(folder.path("")).output().unwrap()
}

#[test]
#[ignore = "slow"]
fn the_configs_that_release_0_1_aborted_on_run_or_are_refused_before_any_work() {
    for name in ["distinct", "files", "folds", "forest", "mlp", "play"] {
        let (folder, file) = (Folder::new(), format!("{name}.toml"));
        folder.copy(&Path::new(PROJECT).join("tests/faults/memory"), "");
        if name == "files" {
            folder.text("match random random --games 45000 --save games.txt");
        }

        let cap = folder.read(&file).split([' ', ';']).nth(3).unwrap().parse().unwrap();
        let output = capped(&folder, &file, cap);
        if !output.status.success() {
            refused(&output, &["this run would need about"]);
            assert!(folder.find("datasets/*").is_empty(), "{name}");
        }
    }
}

#[test]
#[ignore = "slow"]
fn the_least_address_space_that_passes_the_check_is_enough() {
    for keys in [
        "games.count = 2000\nsplit.folds = 3",
        "games.count = 300\nmodels.tree.augment = true\nmodels.logistic = {}",
        "games.count = 300\nmodels.forest.n_estimators = 40",
        "games.count = 20\nmodels.mlp = { layers = [1024, 1024], batch = 4000, steps = 1 }",
        "games.count = 20\nplay.games = 1000000\nmodels.tree = false",
    ] {
        let folder = Folder::new();
        let sets: String = keys.lines().map(|key| format!(" --set \"{key}\"")).collect();
        folder.write("c.toml", format!("games.count = 1\n{BOARDS}"));

        let mut outputs =
            (8..100).map(|step| capped(&folder, &format!("c.toml{sets}"), step * 50_000));
        let is_refused =
            |output: &Output| String::from_utf8_lossy(&output.stderr).contains("of memory");
        assert!(is_refused(&outputs.next().unwrap()), "{keys}");
        printed(outputs.find(|output| !is_refused(output)).unwrap());
    }
}

/// Lays mock cgroups of both versions over the real ones, with a limit on the process's own alone.
const MOCK_CGROUPS: &str = r#"
set -e
own=$(sed -n -e 's/^[0-9]*:memory://p' -e 's/^0:://p' /proc/self/cgroup | head -1)
mount -t tmpfs mock /sys/fs/cgroup
for root in /sys/fs/cgroup /sys/fs/cgroup/memory; do
    mkdir -p "$root$own" && cd "$root$own" && limit=500000000
    while [ "$PWD" != "$(dirname $root)" ]; do
        echo $limit | tee memory.max > memory.limit_in_bytes
        echo 0 | tee memory.current > memory.usage_in_bytes
        printf 'anon 0\ntotal_rss 0\n' > memory.stat
        limit=9000000000000 && cd ..
    done
done
exec "$0" run "$1" --dir "$2"
"#;

#[test]
#[ignore = "needs a mount namespace"]
fn the_limit_of_its_own_cgroup_counts_and_not_only_the_roots() {
    let folder = Folder::new();
    folder.write("c.toml", format!("games.count = 60000\n{BOARDS}"));
    let [config, lab] = ["c.toml", ""].map(|name| folder.path(name).display().to_string());
    let arguments = ["-rm", "sh", "-c", MOCK_CGROUPS, PROGRAM, &config, &lab];
    refused(&Command::new("unshare").args(arguments).output().unwrap(), &["of memory, and 5"]);
}

#[test]
fn a_slurm_task_has_room_for_a_part_of_boards() {
    let script = std::fs::read_to_string(format!("{PROJECT}/scripts/generate.sbatch")).unwrap();
    let asked =
        script.split("--mem-per-cpu=").nth(1).and_then(|rest| rest.split_once('G')).unwrap();

    let folder = Folder::new();
    folder.write("c.toml", format!("games.count = 1000000\n{BOARDS}"));
    let mut task = folder.command("generate c.toml --shard 0/16 --threads 1");
    printed(task.env("FLIPLAB_MEMORY_MB", format!("{}000", asked.0)).output().unwrap());
}

#[test]
fn every_way_to_need_more_is_counted() {
    let folder = Folder::new();
    let config =
        "games.count = 20000\nrows = { label = 'outcome', features = ['squares_after'] }\n";
    folder.write("c.toml", format!("{config}models.tree.max_depth = 2"));
    let needed = |set: &str| {
        number(&folder.json(&format!("run c.toml --dry-run --threads 2 {set}"))["memory"])
    };

    let plain = needed("");
    for set in [
        "split.folds=5",
        "models.tree.augment=true",
        "models.tree.tune.max_depth=2,3 --set tuning.folds=10",
        "rounds.games=20000",
        "models.forest.n_estimators=200",
        "models.mlp.layers=2048,2048,2048,2048,2048,2048,2048,2048",
        "play.games=5000000",
    ] {
        assert!(needed(&format!("--set {set}")) > 1.3 * plain, "{set}");
    }
}

#[test]
fn other_commands_and_tables_are_refused_with_their_size_too() {
    let folder = Folder::new();
    folder.write("c.toml", format!("games.count = 5000000\n{BOARDS}"));
    folder.write("t.toml", "table.file = 't.csv'\nrows = { label = 'y', features = ['x'] }");
    folder.write("t.csv", "x,y\n".to_owned() + &"1,0\n2,1\n".repeat(500_000));
    folder.write("s.csv", "x,y\n".to_owned() + &"1,0\n2,1\n".repeat(5));

    for (arguments, what) in [
        ("run c.toml", "this run"),
        ("generate c.toml", "making this dataset"),
        ("match random random --games 5000000", "the match"),
        ("run t.toml", "reading the table"),
        (
            "run t.toml --set table.file=s.csv --set models.mlp.layers=2048,2048,2048",
            "the fits on this table",
        ),
    ] {
        refused(
            &with_megabytes(&folder, arguments, 200),
            &[&format!("{what} would need about"), "use fewer"],
        );
    }
    assert!(folder.find("datasets/*/*").is_empty());
}
