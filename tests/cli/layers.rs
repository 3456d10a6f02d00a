//! The shape of the code: who may use whom.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::folder::PROJECT;
use crate::project::files;

/// From the top. The single files are below them all.
const LAYERS: [&str; 16] = [
    "cli",
    "web",
    "lab",
    "report",
    "experiment",
    "config",
    "score",
    "learn",
    "model",
    "dataset",
    "arena",
    "feature",
    "player",
    "record",
    "game",
    "text",
];

/// Such as `["dataset", "table", "cells"]`.
type Module = Vec<String>;

/// The code of each module, without its tests and comments.
fn modules() -> BTreeMap<Module, String> {
    let mut modules = BTreeMap::new();
    for (path, source) in files("src/**/*.rs") {
        let path = path.strip_prefix(Path::new(PROJECT).join("src")).unwrap().with_extension("");
        let names = path.iter().map(|name| name.to_str().unwrap().to_owned());
        let module: Module = names.filter(|name| name != "mod").collect();

        let code = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let code: Vec<&str> = code.lines().filter(|line| !line.trim().starts_with("//")).collect();
        if !["tests", "mutations", "lib", "main"].contains(&module.last().unwrap().as_str()) {
            modules.insert(module, code.join("\n").replace("pub(in crate::", "pub(in "));
        }
    }
    modules
}

/// The paths that begin at the start of `text`, with one level of braces spelled out.
fn paths(text: &str) -> Vec<Vec<&str>> {
    let end = text.find(|c: char| !c.is_alphanumeric() && !"_:".contains(c)).unwrap();
    let stem = text[..end].split("::").filter(|name| !name.is_empty());
    match text[end..].strip_prefix('{').and_then(|rest| rest.split_once('}')) {
        Some((list, _)) => {
            let items = list.split(',').filter(|item| !item.trim().is_empty());
            items.map(|item| stem.clone().chain(item.trim().split("::")).collect()).collect()
        }
        None => vec![stem.collect()],
    }
}

/// For each module, those whose files it names. A `mod.rs` names all that are in its folder.
fn imports() -> BTreeMap<Module, BTreeSet<Module>> {
    let modules = modules();
    let of_module = |(module, code): (&Module, &String)| {
        let parent = &module[..module.len() - 1];
        let children = modules.keys().filter(|other| other[..other.len() - 1] == module[..]);
        let mut used: BTreeSet<Module> = children.cloned().collect();

        for (start, base) in [("crate::", &[][..]), ("super::", parent)] {
            for path in code.split(start).skip(1).flat_map(paths) {
                let full: Module =
                    base.iter().cloned().chain(path.into_iter().map(String::from)).collect();
                let prefixes = (1..=full.len()).map(|length| full[..length].to_vec());
                used.extend(prefixes.rev().find(|prefix| modules.contains_key(prefix)));
            }
        }
        used.remove(module);
        (module.clone(), used)
    };
    modules.iter().map(of_module).collect()
}

#[test]
fn each_folder_uses_only_those_below_it() {
    let level = |module: &Module| LAYERS.iter().position(|&layer| layer == module[0]);
    for (module, used) in imports().into_iter().filter(|(module, _)| module[0] != "bench") {
        // The single files may put numbers into words.
        let own = level(&module).unwrap_or(LAYERS.len() - 1);
        for other in used {
            assert!(level(&other).is_none_or(|theirs| theirs >= own), "{module:?} uses {other:?}");
        }
    }
}

#[test]
fn no_files_import_each_other_even_by_way_of_others() {
    let mut left = imports();
    assert!(left[&vec!["typed".to_owned()]].contains(&vec!["error".to_owned()]));

    while let Some(leaf) =
        left.iter().find(|(_, used)| used.is_empty()).map(|(module, _)| module.clone())
    {
        left.remove(&leaf);
        left.values_mut().for_each(|used| _ = used.remove(&leaf));
    }

    // Whatever is left leads into a cycle, and so many steps along its imports end within that.
    let walk = std::iter::successors(left.keys().next(), |&module| left[module].first());
    assert!(left.is_empty(), "a cycle: {:?}", Vec::from_iter(walk.skip(left.len()).take(4)));
}

#[test]
fn only_the_command_line_prints() {
    for (module, code) in modules().into_iter().filter(|(module, _)| module[0] != "cli") {
        assert!(
            !["println!", "stdout()", "stderr()"].iter().any(|call| code.contains(call)),
            "{module:?}"
        );
    }
}
