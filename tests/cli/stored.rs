//! What a release stored still opens, whole. `tests/fixtures` has a lab of each format.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::folder::*;
use crate::project::files;

/// Whether `found` is `expected`, but for any fields that were added.
fn holds(found: &Value, expected: &Value) -> bool {
    match (found, expected) {
        (Value::Object(found), Value::Object(expected)) => expected
            .iter()
            .all(|(key, expected)| found.get(key).is_some_and(|found| holds(found, expected))),
        (Value::Array(found), Value::Array(expected)) if found.len() == expected.len() => {
            found.iter().zip(expected).all(|(found, expected)| holds(found, expected))
        }
        _ => found == expected,
    }
}

#[test]
fn what_format_1_stored_still_opens_and_means_the_same() {
    let folder = Folder::new();
    let fixture = format!("{PROJECT}/tests/fixtures/format-1");
    let (file, text) = files("tests/fixtures/format-1/reports/*/results.json").remove(0);
    assert!(folder.text(&format!("compare {file:?}")).contains("forest"));
    let stored = fliplab::Results::open(&file).unwrap();

    assert!(holds(&serde_json::to_value(&stored).unwrap(), &serde_json::from_str(&text).unwrap()));

    let (manifest, _) = files("tests/fixtures/format-1/datasets/*/manifest.json").remove(0);
    assert!(items(&folder.json(&format!("verify {manifest:?}"))["datasets"]).len() > 1);
    for found in &stored.results {
        let model = Path::new(&fixture).join(&found.model_file);
        let scores = folder.json(&format!("evaluate {model:?} {manifest:?}"));
        assert_near(
            &scores[if scores["r2"].is_null() { "accuracy" } else { "r2" }],
            found.train.unwrap(),
            1e-9,
            &found.model,
        );
        folder.text(&format!("match 'model:{}' random --games 2", model.display()));
    }

    // The kinds that format 1 had. A later learner has no file of that format.
    for kind in "majority logistic tree forest knn linear ridge svc mlp sgd trie ga".split(' ') {
        assert!(stored.results.iter().any(|found| found.model == kind), "no fixture of {kind}");
    }

    let newer = |text: &str| text.replacen("\"format\": 1", "\"format\": 2", 1);
    folder
        .write("results.json", newer(&text))
        .fails("compare results.json", &["format 2, newer than"]);
    folder
        .write("manifest.json", newer(&std::fs::read_to_string(manifest).unwrap()))
        .fails("verify manifest.json", &["format 2, newer than"]);
}

/// A copy of the lab of a `format`, and the folder of its one report.
fn lab_of(format: &str) -> (Folder, PathBuf) {
    let folder = Folder::new();
    folder.copy(&Path::new(PROJECT).join("tests/fixtures").join(format), "");
    let report = folder.find("reports/*").remove(0);
    (folder, report)
}

#[test]
fn every_stored_dataset_is_made_again_from_its_manifest_alone() {
    for format in ["format-1", "format-2", "stored-0.3"] {
        // A dataset of real games needs its files too.
        let manifests = format!("tests/fixtures/{format}/datasets/othello-[!f]*/**/manifest.json");
        for (file, text) in files(&manifests) {
            let made = Folder::new().write("manifest.json", &text).json("generate manifest.json");
            let stored: Value = serde_json::from_str(&text).unwrap();
            assert_eq!(made["datasets"][0]["hash"], stored["hash"], "{file:?}");
        }
    }
}

#[test]
fn the_results_of_releases_0_2_and_0_3_open_whole() {
    for stored in ["format-2", "stored-0.3"] {
        let (file, text) =
            files(&format!("tests/fixtures/{stored}/reports/*/results.json")).remove(0);
        let opened = serde_json::to_value(fliplab::Results::open(file).unwrap()).unwrap();
        assert!(holds(&opened, &serde_json::from_str(&text).unwrap()), "{stored}");
    }
}

#[test]
fn the_scores_by_game_of_release_0_3_pair_with_a_rerun_and_a_later_version_is_refused() {
    let (folder, report) = lab_of("stored-0.3");
    folder.copy(&Path::new(PROJECT).join("tests/fixtures/release-0.3/inputs"), "");
    let rerun = folder.json("run fixture.toml --set models.tree.max_depth=1");
    let compare = format!("compare {report:?} {}", rerun["report"]);
    let differences = folder.json(&compare)["differences"].take();
    assert_eq!(items(&differences).iter().filter(|it| it["paired"] == true).count(), 6);

    let (file, version) = (report.join("by-game.parquet"), br#"{"format":1}"#);
    let mut bytes = std::fs::read(&file).unwrap();
    let at = bytes.windows(version.len()).rposition(|window| window == version).unwrap();
    bytes[at..][..version.len()].copy_from_slice(br#"{"format":2}"#);
    std::fs::write(file, bytes).unwrap();
    folder.fails(&compare, &["by-game.parquet", "format 2, newer than"]);
}

#[test]
fn a_rerun_takes_the_datasets_and_move_values_of_format_2_as_they_are() {
    let (folder, report) = lab_of("format-2");
    let parts = || {
        let with_time = |file: PathBuf| (file.metadata().unwrap().modified().unwrap(), file);
        Vec::from_iter(folder.find("datasets/**/*.parquet").into_iter().map(with_time))
    };
    assert!(!folder.find("datasets/*/opinions-*/rows/*").is_empty());

    let before = parts();
    folder.text(&format!("run {report:?}"));
    assert_eq!(parts(), before);
}

#[test]
fn format_2_has_a_packed_model_and_its_export_is_still_written() {
    let (folder, report) = lab_of("format-2");
    let json = |file: &Path| -> Value {
        serde_json::from_slice(&std::fs::read(folder.path(file)).unwrap()).unwrap()
    };
    assert_eq!(json(&report.join("models/taught.td.json"))["format"], 2);

    folder.text(&format!("export {:?} --to now.json", report.join("models/small.td.json")));
    assert!(holds(&json("now.json".as_ref()), &json("exported.json".as_ref())));
}

/// Release 0.2 compared the 1 or 0 of `0 < a` with the 5 of `0 < a < 5`.
#[test]
fn a_stored_chain_of_comparisons_keeps_its_value_and_a_new_one_gets_rows_of_its_own() {
    let folder = Folder::new();
    folder.copy(&Path::new(PROJECT).join("tests/fixtures/chain-0.2"), "");
    let played = folder.json("match model:tree.json random --games 100");
    assert_eq!([&played["wins"], &played["draws"]], [61, 3]);

    let stored: Value = serde_json::from_str(&folder.read("manifest.json")).unwrap();
    let hash = |file: &str| folder.json(&format!("generate {file}"))["datasets"][0]["hash"].clone();
    assert_eq!(hash("manifest.json"), stored["hash"]);
    assert_ne!(hash("chain.toml"), stored["hash"]);
}
