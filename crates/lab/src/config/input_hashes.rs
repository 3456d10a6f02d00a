//! The comments in a report's config that record each input's hash, to find it if it has moved.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use fliplab_core::disk::{self, Sandbox};
use fliplab_core::error::Result;
use fliplab_core::inputs;
use fliplab_core::progress::Progress;
use fliplab_core::text::escape_controls;

/// The start of such a comment. The hash and the path follow.
const PREFIX: &str = "# input, with its BLAKE3 hash: ";

pub(super) fn of(files: &BTreeSet<PathBuf>) -> Result<String> {
    let comment = |file: &PathBuf| {
        let (hash, path) = (disk::digest_file(file)?, escape_controls(&file.display().to_string()));
        Ok(format!("{PREFIX}{hash} {path}\n"))
    };
    files.iter().map(comment).collect()
}

/// Maps each path recorded in a `config` in `folder` to the file's current path. Warns of a file
/// whose content has changed.
pub(super) fn current_paths(
    config: &str,
    folder: &Path,
    sandbox: &Sandbox,
    progress: &Progress,
) -> BTreeMap<PathBuf, PathBuf> {
    let find = |(hash, path): (&str, &str)| {
        let found = inputs::find(Path::new(path), hash, &folder.join("."));
        let found = found.filter(|file| sandbox.check(file).is_ok());
        if found.is_none() && Path::new(path).exists() && sandbox.check(Path::new(path)).is_ok() {
            let warning = "has changed since the report was made, so the results may differ";
            progress.warn(format!("{path} {warning}"));
        }
        Some((path.into(), found?))
    };

    let recorded = config.lines().filter_map(|line| line.strip_prefix(PREFIX)?.split_once(' '));
    recorded.filter_map(find).collect()
}
