//! Lists folders and makes file names.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::error::{Error, Result, ResultExt};

/// A user's name for something, made safe as a part of a file name.
pub fn slug(name: &str) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let mut slug = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-");
    slug.truncate(80);
    if slug.is_empty() { "unnamed".to_owned() } else { slug }
}

/// The sorted entries of a folder; empty if there is no such folder.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// The last part of a path, as text.
pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

/// The folder that holds `path`, which for a bare name is the current one.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The absolute path without links, to store or to show: on Windows, without `\\?\` before it.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    dunce::canonicalize(path)
}

/// The Parquet files in a folder and below it, which make up one table. Files and folders whose
/// names begin with `.` or `_`, such as `_metadata`, are skipped.
pub fn parquet_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_part = |file: &PathBuf| {
        let mut steps = file.strip_prefix(folder).into_iter().flatten();
        matches!(file.extension().and_then(OsStr::to_str), Some("parquet" | "parq" | "pq"))
            && !steps.any(|step| step.to_string_lossy().starts_with(['.', '_']))
    };
    let parts = Vec::from_iter(entries(folder).iter().flat_map(|path| files(path)).filter(is_part));
    if parts.is_empty() {
        let cause = "it is a folder without Parquet files; name a file in it";
        return Err(Error::new(cause)).cannot("read", folder);
    }
    Ok(parts)
}

/// Everything under `path`, without following links.
pub fn files(path: &Path) -> Vec<PathBuf> {
    if path.is_dir() && !path.is_symlink() {
        entries(path).iter().flat_map(|entry| files(entry)).collect()
    } else {
        vec![path.to_owned()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slug_cannot_leave_its_folder() {
        assert_eq!(["../../etc/x", "C:\\a b", ".."].map(slug), ["etc-x", "C-a-b", "unnamed"]);
    }
}
