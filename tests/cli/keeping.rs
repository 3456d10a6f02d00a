//! Nothing of a user's is lost, and nothing stale or damaged is taken for good.

use std::collections::HashSet;
use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::folder::*;

const TINY: &str = "games.count = 40\nrows.features = ['turn', 'own_discs']\nmodels.tree = {}\n";

fn with_config(more: &str) -> Folder {
    let folder = Folder::new();
    folder.write("c.toml", format!("{TINY}{more}"));
    folder
}

fn generated(folder: &Folder, arguments: &str) -> String {
    word(&folder.json(&format!("generate {arguments}"))["datasets"][0]["path"]).to_owned()
}

/// Makes a file of ours one of a later release, and returns its new text.
fn make_newer(folder: &Folder, file: &str) -> String {
    let text = folder.read(file).replacen("\"format\": 1", "\"format\": 9", 1);
    folder.write(file, text.replacen("\"format\":1", "\"format\":9", 1)).read(file)
}

#[test]
fn clean_leaves_all_that_fliplab_has_not_provably_made() {
    let folder = with_config("");
    let report = word(&folder.json("run c.toml")["report"]).to_owned();
    let [unused, edited] =
        [2, 3].map(|seed| generated(&folder, &format!("c.toml --seed {seed} --csv")));
    let backup = "datasets/othello-backup-0123456789abcdef";
    folder.copy(&folder.path(&unused).join(".."), backup);

    let mine = [
        "reports/ablation-20261225/config.toml",
        "reports/ablation-20261225/.unfinished-thesis",
        "reports/.cache/notes.txt",
        "datasets/imdb-0123456789abcdef/train.csv",
        "datasets/othello-mine-0123456789abcdef/rows/part-00000.parquet",
        &format!("{edited}/rows.csv"),
        &format!("{edited}/../plot.png"),
    ];
    // Even a copy of a report's own config is the user's.
    let content = folder.read(&format!("{report}/config.toml"));
    mine.iter().for_each(|file| _ = folder.write(file, &content));
    folder.write("reports/torch/results.json", r#"{"loss": 0.1}"#).text("clean --yes");

    assert!(mine.iter().all(|file| folder.read(file) == content));
    folder.text(&format!("verify {backup}"));
    assert!(!folder.path(&unused).parent().unwrap().exists());
    assert_eq!(folder.find(&format!("{edited}/*")).len(), 1);
    assert_eq!(folder.find("reports/.cache/*").len(), 1);
}

#[test]
fn what_a_later_release_wrote_is_neither_replaced_nor_cleaned_away() {
    let folder = with_config("");
    let results = folder.json("run c.toml");
    let (tree, report) = (&results["results"][1], word(&results["report"]));
    let rows = word(&tree["dataset"]);

    for file in [
        format!("{rows}/manifest.json"),
        format!("{rows}/../manifest.json"),
        format!("{report}/results.json"),
        word(&tree["model_file"]).to_owned(),
    ] {
        let (before, newer) = (folder.read(&file), make_newer(&folder, &file));
        folder.fails("run c.toml", &["format 9, newer than"]);
        folder.fails("run c.toml --force", &["format 9, newer than"]);
        assert_eq!(folder.read(&file), newer);
        folder.write(&file, before);
    }

    let unused = generated(&folder, "c.toml --seed 2");
    make_newer(&folder, &format!("{unused}/manifest.json"));
    folder.text("clean --yes");
    assert_eq!(folder.find(&format!("{unused}/../**/*.parquet")).len(), 2);
}

#[test]
fn a_damaged_file_in_the_cache_is_made_again_and_never_reaches_the_report() {
    let folder = with_config(
        "models.ga = { population = 4, elites = 1, generations = 2, games = 2 }\n\
         models.knn.tune.k = [1, 9]\nplay.games = 10",
    );
    let report = || {
        folder.text("run c.toml --predictions");
        let files = folder.find("reports/c-*/**/*.*");
        Vec::from_iter(files.iter().map(|file| fs::read(file).unwrap()))
    };
    let sound = report();

    let damages: [fn(String) -> String; 2] =
        [|text| text[..text.len() / 2].to_owned(), |text| text.replace("0.", "1.")];
    for what in ["model.json", "fit.json", "scores.json", "play.json", "predictions.csv"] {
        for damage in damages {
            let files = folder.find(&format!("reports/.cache/*.{what}"));
            assert!(!files.is_empty(), "{what}");
            for file in files {
                fs::write(&file, damage(fs::read_to_string(&file).unwrap())).unwrap();
            }
            assert!(report() == sound, "{what}");
        }
    }
}

fn set_engine(folder: &Folder, player: &str) {
    folder.engine(&format!("\"{PROGRAM}\" gtp {player}"));
}

#[test]
fn an_engines_games_are_reused_until_it_changes_and_fits_follow_them() {
    let folder = with_config(&format!("games.black = '{ENGINE}'"));
    let scores = || {
        let fit = folder.run("c.toml --allow-exec").remove(1);
        (fit["train"].clone(), folder.find("datasets/othello-*").len())
    };
    // It plays by a file that its command does not name. No two moves tie with these weights.
    let set_weights = |step: i32| {
        let weights = (0..64).map(|at| format!("{} ", f64::from(at * step).sin()));
        folder.write("weights", String::from_iter(weights));
    };
    set_engine(&folder, "weights:weights");
    set_weights(1);
    let (first, _) = scores();
    set_weights(5);
    assert_eq!(scores(), (first.clone(), 1));

    folder.text("generate c.toml --allow-exec --force --threads 1");
    assert_ne!(scores().0, first);

    set_engine(&folder, "weights:./weights");
    set_weights(1);
    assert_eq!(scores(), (first, 2));
}

#[test]
fn nothing_else_that_an_engine_had_a_part_in_is_reused() {
    for config in [
        "play.games = 2\nmodels.trie.fallback = 'ENGINE'",
        "[models.ga]\npopulation = 4\nelites = 1\ngenerations = 1\ngames = 1\n\
         opponent = 'ENGINE'",
        "models.sgd = {}\nrounds = { count = 1, games = 20, opener = 'ENGINE' }",
    ] {
        let folder = with_config(&config.replace("ENGINE", ENGINE));
        set_engine(&folder, "top1");
        let fit = folder.run("c.toml --allow-exec").pop().unwrap();
        assert!(items(&fit["play"]).iter().all(|played| played["repeatable"] == false));
        folder.engine("echo gone>&2").fails("run c.toml --allow-exec", &["saying: gone"]);
    }
}

#[test]
fn after_a_kill_the_same_command_leaves_no_draft() {
    let folder = Folder::new();
    let generate = format!("generate {SMALL} --set games.count=200000");
    folder.kill_at(&generate, "datasets/*/rows-*/.unfinished-*", 1);
    let rows = folder.find("datasets/*/rows-*").remove(0);
    assert!(folder.find("datasets/*/*/rows/.*f*").is_empty());

    folder.text(&generate);
    let convert = format!("convert {rows:?} --to all.pgn");
    folder.kill_at(&convert, ".unfinished-*", 1);
    folder.text(&convert);
    assert_eq!(folder.find("**/.unfinished-*"), [] as [&std::path::Path; 0]);
}

#[test]
#[cfg(unix)] // Windows has no modes.
fn a_file_that_grows_or_is_replaced_keeps_its_mode_and_one_that_grows_its_links() {
    use std::os::unix::fs::PermissionsExt;

    let folder = Folder::new();
    let mode = || folder.path("games.txt").metadata().unwrap().permissions().mode() & 0o777;
    folder.write("games.txt", "f5d6c3");
    fs::set_permissions(folder.path("games.txt"), fs::Permissions::from_mode(0o600)).unwrap();
    fs::hard_link(folder.path("games.txt"), folder.path("link.txt")).unwrap();

    printed(folder.output("play top1 --learn games.txt", &every_square().repeat(40)));
    assert_eq!((folder.json("inspect link.txt")["games"].clone(), mode()), (2.into(), 0o600));
    folder.text("match random random --games 2 --save games.txt");
    assert_eq!(mode(), 0o600);
}

#[test]
fn a_file_that_is_replaced_gets_a_notice() {
    let folder = with_config("");
    let model = folder.run("c.toml")[1]["model_file"].clone();
    for command in [
        "match random random --games 2 --save games.txt".to_owned(),
        "convert games.txt --to games.pgn".to_owned(),
        format!("evaluate {model} games.txt --predictions said.csv"),
    ] {
        assert_eq!(folder.warnings(&command), "");
        assert!(folder.warnings(&command).contains("exists already, and will be replaced"));
    }

    folder.write("fliplab.schema.json", "mine").text("new d");
    assert_eq!(folder.read("fliplab.schema.json"), "mine");
}

#[test]
fn a_report_reruns_on_another_machine_wherever_its_files_are_at_hand() {
    let (here, config) = (Folder::new(), "games.files = ['in']\nrows.features = ['turn']");
    here.write("c.toml", config).text("match random random --games 40 --save in/a.txt");
    let first = here.json("run c.toml");
    let games = here.read("in/a.txt");

    for place in ["in/a.txt", "mailed/a.txt", "data/club/a.txt"] {
        let there = Folder::new();
        there.copy(&here.path(word(&first["report"])), "mailed");
        there.write("a.txt", "f5d6").write(place, &games);
        let _ = fs::remove_dir_all(here.path("in"));
        assert_eq!(Value::from(there.run("mailed")), first["results"], "{place}");

        fs::remove_file(there.path(place)).unwrap();
        there.fails("run mailed", &["there is no file at", "a.txt"]);
    }
}

#[test]
fn a_path_stays_relative_to_its_config_when_a_key_beside_it_is_set() {
    let folder = Folder::new();
    folder.write("far/c.toml", "games.files = ['transcript']").write("far/transcript/a", "f5d6c3");
    let made = folder.json("generate far/c.toml --set games.format=transcript");
    assert_eq!(made["datasets"][0]["games"], 1);
}

#[test]
fn clean_leaves_a_copy_of_some_rows_that_has_a_name_of_its_own() {
    let folder = with_config("");
    let rows = generated(&folder, "c.toml");
    let copy = rows.replace("rows-", "rows-backup-");
    folder.copy(&folder.path(&rows), &copy).text("clean --yes");

    assert!(!folder.path(&rows).exists());
    assert_eq!(folder.find(&format!("{copy}/**/*.*")).len(), 2, "its manifest and its part");
}

/// `fliplab run c.toml --json`, on a disk that takes no file of more than 200 KiB.
fn run_on_a_full_disk(folder: &Folder) -> Value {
    let script = "trap '' XFSZ; ulimit -f 400; exec \"$0\" run c.toml --json";
    let mut command = std::process::Command::new("sh");
    let output =
        command.args(["-c", script, PROGRAM]).current_dir(folder.path("")).output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
#[cfg_attr(not(unix), ignore = "it fills the disk with Unix's ulimit")]
fn a_run_with_failures_leaves_a_more_complete_report_as_it_is() {
    let folder = with_config("models.forest = {}");
    let whole = word(&folder.json("run c.toml")["report"]).to_owned();
    let before = folder.read(&format!("{whole}/results.json"));
    folder.text("clean --yes");

    for _ in 0..2 {
        let partial = run_on_a_full_disk(&folder);
        assert!(word(&partial["failures"][0]).contains("forest"), "{}", partial["failures"]);
        assert!(folder.path(word(&partial["results"][1]["model_file"])).exists());
    }
    assert_eq!(folder.read(&format!("{whole}/results.json")), before);
    assert_eq!(folder.find("reports/c-*").len(), 2);
}

#[test]
#[ignore = "slow"]
fn a_checkpoint_that_cannot_be_written_fails_no_fit() {
    let config = "games.count = 5\nrows = { label = 'margin', features = ['corner'] }
        features.corner = [['a1', 'b1', 'c1', 'd1', 'e1', 'f1', 'g1', 'h1']]
        models.td = { games = 30000, depth = 3, phases = 5 }";
    let folder = Folder::new();
    folder.write("c.toml", config).kill_at("run c.toml", "reports/.cache/*.checkpoint.json", 1);
    let checkpoint = folder.find("reports/.cache/*.checkpoint.json").remove(0);
    assert!(checkpoint.metadata().unwrap().len() > 200 << 10);

    folder.text("clean --yes");
    assert_eq!(run_on_a_full_disk(&folder)["failures"], serde_json::json!([]));
}

#[test]
fn names_that_a_folder_cannot_tell_apart_get_a_report_each() {
    let folder = with_config("");
    let names = ["実験一", "実験二", "a b", "a-b", "A-B", "a?b"];
    for name in names.iter().chain(&names) {
        folder.text(&format!("run c.toml --set 'name={name}'"));
    }
    for variant in ["一", "二"] {
        folder.write("v.toml", format!("{TINY}variants.'{variant}' = {{}}")).text("run v.toml");
    }

    let folders = folder.find("reports/*/results.json").into_iter();
    let folders =
        HashSet::<_>::from_iter(folders.map(|file| file.to_string_lossy().to_lowercase()));
    assert_eq!(folders.len(), names.len() + 2);
}

/// A new build with other style sheets differs only as such a copy does.
#[test]
fn another_build_of_the_same_learners_reuses_the_cached_fits() {
    let folder = Folder::new();
    let run = format!("run {SMALL} --models tree");
    folder.text(&run);

    let mut dry_run = Command::new(folder.copy_program(PROGRAM.as_ref(), "rebuilt"));
    dry_run.args(run.split(' ')).arg("--dry-run").current_dir(folder.path(""));
    assert!(printed(dry_run.output().unwrap()).contains("0 fits to run, 2 cached"));
}
