//! Every answer that a release gave is still given, or else the correction that is listed for it.
//! Each release has a folder in `tests/fixtures`.

use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::folder::*;

/// Of these long lists, only the first items are recorded.
const ABRIDGED: [&str; 5] = ["by_turn", "points", "rows", "lines", "comparisons"];
const RECORDED_ITEMS: usize = 3;

#[test]
fn every_command_gives_what_release_0_1_gave() {
    check("release-0.1", "format-1");
}

#[test]
fn every_command_gives_what_release_0_2_gave() {
    check("release-0.2", "format-2");
}

#[test]
fn every_command_gives_what_release_0_3_gave() {
    check("release-0.3", "stored-0.3");
}

/// Runs the commands of a `release`, beside the files that it `stored`.
fn check(release: &str, stored: &str) {
    let fixtures = Path::new(PROJECT).join("tests/fixtures");
    let release = fixtures.join(release);
    let recorder = std::env::var("FLIPLAB_RECORD").ok();

    let (mut found, mut expected) = (json!({}), json!({}));
    for line in std::fs::read_to_string(release.join("commands.txt")).unwrap().lines() {
        let (name, arguments) = line.split_once(' ').unwrap();
        let folder = Folder::new();
        folder.copy(&release.join("inputs"), "").copy(&fixtures.join(stored), "stored");

        let file = release.join(format!("answers/{name}.json"));
        if let Some(old_program) = recorder.as_ref().filter(|_| !file.exists()) {
            std::fs::write(&file, format!("{}\n", answer(old_program, arguments, &folder)))
                .unwrap();
            continue;
        }

        expected[name] = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
        found[name] = answer(PROGRAM, arguments, &folder);
    }

    let corrected = std::fs::read_to_string(release.join("corrected.txt")).unwrap();
    for line in corrected.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (place, value) = line.split_once(" = ").unwrap();
        let recorded = expected.pointer_mut(place).unwrap_or_else(|| panic!("there is no {place}"));
        let wrong = std::mem::replace(recorded, serde_json::from_str(value).unwrap());
        assert_ne!(*recorded, wrong, "nothing is corrected at {place}");
    }

    let mut differences = Vec::new();
    compare(&found, &expected, "", 1e-6, &mut differences);
    assert!(differences.is_empty(), "\n{}", differences.join("\n"));
}

/// What a program prints as JSON, less what depends on the folder or on the release.
fn answer(program: &str, arguments: &str, folder: &Folder) -> Value {
    let here = fliplab_core::disk::real_path(&folder.path("")).unwrap();
    let mut command = Command::new(program);
    command.args(arguments.split(' ')).arg("--json").current_dir(&here).stdin(Stdio::null());

    let mut text = printed(command.output().unwrap());
    if cfg!(windows) {
        text = text.replace(r"\\", "/");
    }
    let text = text.replace(&with_slashes(&here.to_string_lossy()), "HERE");
    let mut answer: Value = serde_json::from_str(&text).unwrap();
    answer.as_object_mut().unwrap().shift_remove("version");
    abridge(&mut answer);
    answer
}

fn abridge(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(abridge),
        Value::Object(fields) => {
            for (key, field) in fields {
                if let Some(items) = field.as_array_mut().filter(|_| ABRIDGED.contains(&&**key)) {
                    items.truncate(RECORDED_ITEMS);
                }
                abridge(field);
            }
        }
        _ => {}
    }
}

/// Notes each place where `found` lacks what `expected` has, or has something else.
fn compare(found: &Value, expected: &Value, place: &str, tolerance: f64, notes: &mut Vec<String>) {
    match (found, expected) {
        (Value::Object(found), Value::Object(expected)) => {
            // Two solvers that reach one optimum may still call a near tie differently.
            let is_logistic = expected.get("model").is_some_and(|model| model == "logistic");
            let tolerance = if is_logistic { 0.002 } else { tolerance };
            for (key, expected) in expected {
                let place = format!("{place}/{key}");
                match found.get(key) {
                    Some(found) => compare(found, expected, &place, tolerance, notes),
                    None => notes.push(format!("{place} is missing")),
                }
            }
        }
        (Value::Array(found), Value::Array(expected)) if found.len() == expected.len() => {
            for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
                compare(found, expected, &format!("{place}/{index}"), tolerance, notes);
            }
        }
        (Value::Number(_), Value::Number(_))
            if (number(found) - number(expected)).abs() <= tolerance => {}
        _ if found == expected => {}
        _ => notes.push(format!("{place} = {found}, and not {expected}")),
    }
}
