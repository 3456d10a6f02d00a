//! The files that settings refer to. They sit under a few well-known keys, at any depth, so one
//! walk serves to move them, list them, and hash them by content.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value;

use crate::disk;
use crate::error::{Result, ResultExt};

const PATH_KEYS: [&str; 4] = ["file", "files", "test_files", "openings"];

/// Replaces every path in `settings` with what `change` makes of it.
pub(crate) fn rewrite(settings: &mut Value, change: &mut dyn FnMut(&str) -> Result<String>) -> Result<()> {
    fn walk(value: &mut Value, is_path: bool, change: &mut dyn FnMut(&str) -> Result<String>) -> Result<()> {
        match value {
            Value::String(path) if is_path => *path = change(path)?,
            Value::Array(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    walk(item, is_path, change).key(index)?;
                }
            }
            // The keys under `features` are the user's own names.
            Value::Object(table) => {
                for (key, item) in table.iter_mut().filter(|(key, _)| *key != "features") {
                    walk(item, PATH_KEYS.contains(&key.as_str()), change).key(key)?;
                }
            }
            _ => {}
        }
        Ok(())
    }
    walk(settings, false, change)
}

/// The files that `settings` refer to.
pub(crate) fn paths(settings: &impl Serialize) -> Vec<PathBuf> {
    let mut found = Vec::new();
    let _ = rewrite(&mut disk::json(settings), &mut |path| {
        found.push(path.into());
        Ok(String::new())
    });
    found
}

/// The hash of each of those, by path.
pub(crate) fn hashes(settings: &impl Serialize) -> Result<BTreeMap<String, String>> {
    paths(settings).iter().map(|path| Ok((path.display().to_string(), disk::digest_file(path)?))).collect()
}

/// The hash of `settings`, in which a file counts by its content and not by its place.
pub(crate) fn identity(settings: &impl Serialize) -> Result<String> {
    let mut settings = disk::json(settings);
    rewrite(&mut settings, &mut |path| disk::digest_file(Path::new(path)))?;
    Ok(disk::digest(&settings))
}
