//! Datasets: seeded, verifiable, resumable and shardable.

use std::collections::HashSet;

use serde_json::Value;

use crate::folder::*;

/// Five parts, the last of them short.
const LARGE: &str = "generate flip-study --only turn-and-discs --set games.count=270000";

fn dataset(folder: &Folder, arguments: &str) -> Value {
    folder.json(arguments)["datasets"][0].clone()
}

#[test]
fn seeds_share_no_game_and_a_larger_count_extends_a_smaller() {
    let folder = Folder::new();
    let games = |changes: &str| {
        let path = dataset(&folder, &format!("generate {SMALL} {changes}"))["path"].clone();
        folder.text(&format!("convert {} --to games.txt", word(&path)));
        folder.read("games.txt")
    };
    let (first, second) = (games("--seed 1"), games("--seed 2"));

    assert_eq!(first.lines().chain(second.lines()).collect::<HashSet<_>>().len(), 2000);
    assert!(games("--set games.count=1500").starts_with(&first));
}

#[test]
fn random_play_ends_as_often_for_each_side_as_is_known() {
    let folder = Folder::new();
    folder.write("random.toml", "games.count = 100000").text("generate random.toml");
    let counts = folder.json("inspect datasets/*");
    for (field, expected) in [("black_wins", 45_400.0), ("white_wins", 50_500.0), ("draws", 4150.0)]
    {
        assert_near(&counts[field], expected, 600.0, field);
    }
}

#[test]
fn verify_catches_a_changed_or_missing_part_and_a_manifest_rebuilds_elsewhere() {
    let (folder, colleague) = (Folder::new(), Folder::new());
    let [mine, other] =
        [1, 2].map(|seed| dataset(&folder, &format!("generate {SMALL} --seed {seed}")));
    let (path, verify) = (word(&mine["path"]), format!("verify {}", word(&mine["path"])));
    folder.text(&verify);
    colleague.write("manifest.json", folder.read(&format!("{path}/manifest.json")));

    assert_eq!(dataset(&colleague, "generate manifest.json"), mine);
    let part = format!("{path}/rows/part-00000.parquet");
    std::fs::copy(
        folder.path(word(&other["path"])).join("rows/part-00000.parquet"),
        folder.path(&part),
    )
    .unwrap();

    folder.fails(&verify, &["differ from those in its manifest", &part]);
    folder.write(&part, "PAR1 and no more").fails(&verify, &["not a sound Parquet file", &part]);
    std::fs::remove_file(folder.path(&part)).unwrap();
    folder.fails(&verify, &["cannot read", &part]);
    folder.text(&format!("generate {SMALL}"));
    let manifest = format!("{path}/manifest.json");
    folder
        .write(&manifest, folder.read(&manifest).replace("\"seed\": 1", "\"seed\": 3"))
        .fails(&verify, &["do not give these values"]);
}

#[test]
fn shards_killed_runs_and_parallel_runs_all_end_with_the_same_hash() {
    let whole = dataset(&Folder::new(), LARGE);
    let sharded = Folder::new();
    for shard in ["2/3", "0/3"] {
        sharded.text(&format!("{LARGE} --shard {shard}"));
    }

    assert_eq!(sharded.find("datasets/*/games/*.parquet").len(), 3);
    assert_eq!(dataset(&sharded, LARGE), whole);
    let killed = Folder::new();
    for (pattern, files) in [
        ("datasets/*/games/*.parquet", 1),
        ("datasets/*/*/rows/*.parquet", 1),
        ("datasets/*/games/*.parquet", 4),
    ] {
        killed.kill_at(&format!("{LARGE} --threads 1"), pattern, files);
    }

    let written =
        || killed.find("datasets/*/games/*.parquet")[0].metadata().unwrap().modified().unwrap();
    let before = written();
    assert_eq!((dataset(&killed, LARGE), written()), (whole.clone(), before));
    let shared = Folder::new();
    let rival = shared.command(LARGE).spawn().unwrap();

    assert_eq!(dataset(&shared, LARGE), whole);
    printed(rival.wait_with_output().unwrap());
    shared.text(&format!("verify {}", word(&whole["path"])));
}

#[test]
#[cfg_attr(not(unix), ignore = "it fills the disk with Unix's ulimit")]
fn a_write_that_runs_out_of_room_is_named_and_leaves_nothing_in_the_way() {
    let folder = Folder::new();
    let mut capped = std::process::Command::new("sh");
    capped.args([
        "-c",
        &format!("trap '' XFSZ; ulimit -f 50; exec \"$0\" generate {SMALL}"),
        PROGRAM,
    ]);

    refused(
        &capped.current_dir(folder.path("")).output().unwrap(),
        &["cannot write", ".parquet: File too large"],
    );

    assert!(folder.find("datasets/*/games/*").is_empty());
    assert_eq!(
        dataset(&folder, &format!("generate {SMALL}")),
        dataset(&Folder::new(), &format!("generate {SMALL}"))
    );
}

#[test]
fn the_portable_path_gives_the_same_datasets() {
    let portable = Folder::new();
    let forced = |path| {
        portable.command("generate flip-study --json").env("FLIPLAB_KERNEL", path).output().unwrap()
    };
    refused(&forced("sse9"), &["no path `sse9`", "`portable`"]);
    assert_eq!(printed(forced("portable")), Folder::new().text("generate flip-study --json"));
}

#[test]
fn exported_rows_give_the_same_scores_as_a_table() {
    let folder = Folder::new();
    let made = dataset(&folder, &format!("generate {SMALL} --csv"));
    let models = "--models logistic,tree,knn --set split.by=row";
    let scores = |entries: Vec<Value>| {
        entries
            .iter()
            .map(|found| [found["train"].clone(), found["test"].clone()])
            .collect::<Vec<_>>()
    };
    let expected = scores(folder.run(&format!("{SMALL} {models}")));

    for file in ["rows.csv", "rows/part-00000.parquet", "rows"] {
        let config = format!(
            "table.file = '{}/{file}'\n\
             rows = {{ label = 'rank', features = ['turn', 'own_discs', 'opp_discs'] }}\n\
             models = {{ tree = {{ criterion = 'entropy', max_depth = 10 }}, knn = {{ k = 10 }} }}",
            word(&made["path"])
        );
        assert_eq!(
            scores(folder.write("table.toml", config).run(&format!("table.toml {models}"))),
            expected,
            "{file}"
        );
    }
}

#[test]
fn a_folder_of_parts_is_one_table_and_any_part_that_changes_changes_the_fit() {
    let folder = Folder::new();
    let mut sizes = [20, 30, 40].into_iter().map(|games| {
        let made = dataset(&folder, &format!("generate {SMALL} --set games.count={games}"));
        (folder.path(word(&made["path"])).join("rows/part-00000.parquet"), number(&made["rows"]))
    });
    folder.write("parts/_SUCCESS", "").write("parts/.a.parquet", "hidden");
    folder.write(
        "c.toml",
        "table.file = 'parts'\nsplit.test = 0\nrows = { label = 'rank', features = ['turn'] }",
    );

    let (part, first) = sizes.next().unwrap();
    folder.copy(&part, "parts/a.parquet");
    for (part, rows) in sizes {
        let fit = folder.copy(&part, "parts/more/b.parquet").run("c.toml").remove(0);
        assert_eq!(number(&fit["train_rows"]), first + rows);
        let scores = folder.json(&format!("evaluate {} parts", fit["model_file"]));
        assert_eq!(number(&scores["rows"]), first + rows);
    }
    folder
        .write("parts/c.parquet", "PAR1")
        .fails("run c.toml", &["not a sound Parquet", "c.parquet"]);
}

#[test]
fn a_changed_input_file_makes_a_new_dataset() {
    let folder = Folder::new();
    folder.write("files.toml", "games.files = ['games.txt']");
    let [a, b] = ["f5d6c3", "f5d6c4"]
        .map(|game| dataset(folder.write("games.txt", game), "generate files.toml"));
    assert!(a["path"] != b["path"] && a["hash"] != b["hash"]);
}

#[test]
fn clean_removes_what_no_report_uses_and_nothing_else() {
    let folder = Folder::new();
    let used = folder.run(&format!("{SMALL} --models logistic"))[0]["dataset"].clone();
    let unused = dataset(&folder, &format!("generate {SMALL} --seed 2"))["path"].clone();
    let leftover = format!("{}/.unfinished-fliplab-abc", word(&used));
    folder.write(&leftover, "half").write("datasets/mine/notes.txt", "keep");
    let listed = folder.json("clean");

    assert!(items(&listed["items"]).len() == 3 && folder.path(&leftover).exists());
    assert_eq!(folder.json("clean --yes")["items"], listed["items"]);
    let exists =
        [word(&used), "datasets/mine/notes.txt", word(&unused), &leftover, "reports/.cache"]
            .map(|path| folder.path(path).exists());
    assert_eq!(exists, [true, true, false, false, false]);
    assert_eq!(folder.find("reports/*/report.html").len(), 1);
}

#[test]
fn clean_keeps_a_dataset_that_a_report_reads_as_games_or_as_a_table() {
    for input in ["games.files = ['PATH']", "table.file = 'PATH/rows.csv'"] {
        let folder = Folder::new();
        let path =
            dataset(&folder, &format!("generate {SMALL} --set games.count=30 --csv"))["path"]
                .clone();
        let rows = "rows = { label = 'rank', features = ['turn'] }";
        folder
            .write("c.toml", format!("{}\n{rows}", input.replace("PATH", word(&path))))
            .text("run c.toml");
        folder.text("clean --yes");
        folder.text("run c.toml");
    }
}

#[test]
fn a_manifest_finds_its_moved_input_and_mends_a_damaged_part() {
    let (first, moved) = (Folder::new(), Folder::new());
    first.write("c.toml", "games.files = ['in/games.txt']").write("in/games.txt", "f5d6c3\nf5f6\n");
    let path = word(&dataset(&first, "generate c.toml")["path"]).to_owned();
    std::fs::rename(first.path(""), moved.path("lab")).unwrap();
    moved.text(&format!("verify lab/{path}"));
    moved.write(&format!("lab/{path}/games/part-00000.parquet"), "PAR1");
    moved.text(&format!("generate lab/{path}/manifest.json --dir lab"));
    moved.text(&format!("verify lab/{path}"));
}
