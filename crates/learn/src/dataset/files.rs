//! Finds the files of games or positions that paths, folders, globs and datasets stand for.

use std::path::{Path, PathBuf};

use fliplab_core::disk;
use fliplab_core::error::{Error, Result, ResultExt};
use fliplab_core::record::is_wthor_name_file;

use super::manifest::Manifest;
use super::records::is_unknown_format;

/// Extensions of files that often lie beside games but hold none. JSON is judged by its content.
const COMPANIONS: [&str; 4] = ["md", "toml", "zip", "html"];

/// How the names of other such files begin. Windows adds the last two to folders by itself.
const IGNORED: [&str; 5] = [".", "readme", "licen", "desktop.ini", "thumbs.db"];

/// The files that paths, folders and globs stand for, each once, in order.
pub fn expand_paths(patterns: &[impl AsRef<Path>]) -> Result<Vec<PathBuf>> {
    let mut files = indexmap::IndexSet::new();
    for (index, pattern) in patterns.iter().enumerate() {
        files.extend(matches(pattern.as_ref()).key(index)?);
    }
    let (names, others): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|file| is_wthor_name_file(file));
    match names.first() {
        Some(file) if others.is_empty() => {
            let error =
                Error::new("this file holds WTHOR's names, and no games").at(file.display());
            Err(error.help("put it beside the `.wtb` files, and name those"))
        }
        _ => Ok(others),
    }
}

fn matches(pattern: &Path) -> Result<Vec<PathBuf>> {
    let found = if pattern.exists() || pattern == Path::new("-") {
        vec![pattern.to_owned()]
    } else {
        let options = glob::MatchOptions {
            case_sensitive: false,
            require_literal_separator: true,
            require_literal_leading_dot: true,
        };
        // Folders that exist are taken literally, even if their names contain wildcards.
        let base = pattern.ancestors().find(|folder| folder.is_dir()).unwrap_or(Path::new(""));
        let escaped = Path::new(&glob::Pattern::escape(&base.to_string_lossy()))
            .join(pattern.strip_prefix(base).unwrap_or(pattern));
        glob::glob_with(&escaped.to_string_lossy(), options)
            .map_err(Error::new)
            .cannot("search", pattern)?
            .flatten()
            .collect()
    };

    let files = contents_of_all(found)?;
    if files.is_empty() {
        return Err(Error::no_file(pattern));
    }
    Ok(files)
}

fn contents_of_all(paths: impl IntoIterator<Item = PathBuf>) -> Result<Vec<PathBuf>> {
    Ok(paths.into_iter().map(|path| contents(&path)).collect::<Result<Vec<_>>>()?.concat())
}

/// A file itself, the parts of a dataset's games, or the files of games within a folder.
fn contents(path: &Path) -> Result<Vec<PathBuf>> {
    let folder = if path.ends_with(Manifest::FILE) { path.parent().unwrap_or(path) } else { path };
    if folder.join(Manifest::FILE).is_file() {
        let manifest = Manifest::read(&folder.join(Manifest::FILE))?;
        if manifest.settings.rows.is_some() {
            return contents(&folder.join(".."));
        }
        return Ok(manifest.files(folder));
    }

    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let wanted = |path: &PathBuf| {
        let name = disk::name_of(path).to_lowercase();
        let is_companion = COMPANIONS.iter().any(|ending| name.ends_with(&format!(".{ending}")))
            || name.ends_with(".json") && is_unknown_format(path);
        let is_ignored = IGNORED.iter().any(|start| name.starts_with(start));
        !(is_companion || is_ignored || path.is_dir() && path.is_symlink())
    };

    contents_of_all(disk::entries(path).into_iter().filter(wanted))
}
