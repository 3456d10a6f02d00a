//! The project keeps its word: the docs and the sample report.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::folder::*;

pub(crate) fn files(pattern: &str) -> Vec<(PathBuf, String)> {
    let paths =
        glob::glob(&format!("{}/{pattern}", glob::Pattern::escape(PROJECT))).unwrap().flatten();
    let files: Vec<_> =
        paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect();
    assert!(!files.is_empty(), "{pattern}");
    files
}

/// A `toml` block that opens with `# NAME.toml` is saved as that file, and must pass a dry run. The
/// `sh` blocks of a page run in order in one folder; a `bash` block needs more than that.
#[test]
#[ignore = "slow"]
fn the_configs_and_commands_in_the_docs_work() {
    let search_path = format!(
        "{}:{}",
        Path::new(PROGRAM).parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    );

    for (path, page) in [files("*.md"), files("docs/*.md"), files("crates/*/*.md")].concat() {
        let folder = Folder::new();
        for (language, block) in
            page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
        {
            let name = block
                .lines()
                .next()
                .and_then(|line| line.strip_prefix("# "))
                .filter(|name| name.ends_with(".toml"));
            if let Some(name) = name {
                folder.write(name, block).text(&format!("run {name} --dry-run"));
            } else if language == "toml" {
                block.parse::<toml::Table>().unwrap();
            } else if language == "sh" {
                let script =
                    block.replace("cargo run --release --", "fliplab").replace("cargo ", "# ");
                let mut shell = std::process::Command::new("sh");
                let output = shell
                    .args(["-ec", &script])
                    .env("PATH", &search_path)
                    .current_dir(folder.path(""))
                    .output()
                    .unwrap();
                assert!(
                    output.status.success(),
                    "{}: {block}{}",
                    path.display(),
                    String::from_utf8_lossy(&output.stderr)
                );
            }
        }
        for link in page
            .split("](")
            .skip(1)
            .map(|rest| rest.split([')', '#']).next().unwrap())
            .filter(|link| !link.contains("://"))
        {
            assert!(path.with_file_name(link).exists(), "{} links to {link}", path.display());
        }
    }
}

#[test]
fn the_reference_names_every_key_and_feature_and_every_command_has_an_example() {
    fn keys(schema: &Value) -> Vec<String> {
        let own =
            schema["properties"].as_object().into_iter().flat_map(|table| table.keys().cloned());
        let parts = schema
            .as_object()
            .into_iter()
            .flat_map(|table| table.values())
            .chain(schema.as_array().into_iter().flatten());
        own.chain(parts.flat_map(keys)).collect()
    }

    let (folder, reference) = (Folder::new(), files("docs/config.md").remove(0).1);
    for key in keys(&folder.json("schema")) {
        assert!(
            reference.contains(&format!("`{key}`")) || reference.contains(&format!("`[{key}]`")),
            "{key}"
        );
    }

    let features = files("docs/features.md").remove(0).1;
    for feature in items(&folder.json("list features")["features"]) {
        assert!(features.contains(&format!("`{}`", word(&feature["name"]))), "{feature}");
    }

    let help = folder.text("--help");
    let commands =
        help.split("Commands:\n").nth(1).unwrap().lines().take_while(|line| !line.is_empty());
    for command in commands
        .filter_map(|line| line[2..].split(' ').next())
        .filter(|name| !["", "help"].contains(name))
    {
        assert!(
            folder
                .text(&format!("{command} --help"))
                .split("Example")
                .nth(1)
                .is_some_and(|example| example.contains(command))
        );
    }
}

#[test]
fn the_sample_report_is_current() {
    let folder = Folder::new();
    let report = folder.json("run winning-moves")["report"].clone();
    for name in ["config.toml", "report.md", "report.html"] {
        let fresh = folder.read(&format!("{}/{name}", word(&report)));
        assert!(
            fresh == files(&format!("reports/sample/{name}"))[0].1,
            "{name} has changed: run scripts/sample-report"
        );
    }
}
