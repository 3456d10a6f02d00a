//! Confines the paths that a lab is given to the lab's folder.

use std::path::{Component, Path, PathBuf};

use super::folders::{entries, files};
use crate::error::{Error, ErrorKind, Result, ResultExt};

/// The folder that files must lie in. The default has none, and admits every file.
#[derive(Clone, Default)]
pub struct Sandbox(Option<PathBuf>);

impl Sandbox {
    pub fn new(folder: &Path) -> Result<Self> {
        Ok(Self(Some(folder.join(".").canonicalize().cannot("open", folder)?)))
    }

    /// Refuses a path that leads outside, whether or not it exists. Links are followed, and a
    /// folder passes only if everything in it does.
    pub fn check(&self, path: &Path) -> Result<()> {
        let Some(root) = &self.0 else { return Ok(()) };
        let contents = || entries(path).into_iter().flat_map(|entry| files(&entry));
        if is_within(path, root) && contents().all(|file| is_within(&file, root)) {
            return Ok(());
        }

        let cause = format!("{} leads outside the lab's folder", path.display());
        Err(Error::of(ErrorKind::NotAllowed, cause).help(format!(
            "a page can use only the files in {}",
            dunce::simplified(root).display()
        )))
    }
}

/// The part of `path` that exists must lie in `root`, and the rest must not contain `..`.
fn is_within(path: &Path, root: &Path) -> bool {
    let Ok(path) = std::path::absolute(path) else { return false };
    let Some(existing) = path.ancestors().find(|part| part.symlink_metadata().is_ok()) else {
        return false;
    };

    let mut rest = path.components().skip(existing.components().count());
    existing.canonicalize().is_ok_and(|real| real.starts_with(root))
        && rest.all(|step| matches!(step, Component::Normal(_)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn admits(lab: &Path, path: &str) -> bool {
        Sandbox::new(lab).unwrap().check(&lab.join(path)).is_ok()
    }

    #[test]
    fn no_path_leads_out() {
        let outer = tempfile::tempdir().unwrap();
        let lab = outer.path().join("lab");
        std::fs::create_dir_all(lab.join("games")).unwrap();

        for path in ["games", "games/*.txt", "new/file", "games/../new"] {
            assert!(admits(&lab, path), "{path}");
        }
        for path in ["..", "../lab2", "*/../.."] {
            assert!(!admits(&lab, path), "{path}");
        }
    }

    #[test]
    #[cfg(unix)] // On Windows, only an administrator can make a link.
    fn no_link_leads_out() {
        use std::os::unix::fs::symlink;

        let outer = tempfile::tempdir().unwrap();
        let lab = outer.path().join("lab");
        for folder in ["games", "linked"] {
            std::fs::create_dir_all(lab.join(folder)).unwrap();
        }
        symlink(outer.path(), lab.join("linked/up")).unwrap();
        symlink(outer.path().join("absent"), lab.join("dangling")).unwrap();
        symlink(lab.join("games"), lab.join("inner")).unwrap();
        symlink(lab.join("linked"), lab.join("twice")).unwrap();

        assert!(admits(&lab, "inner/new"));
        for path in ["linked", "linked/up/x", "dangling", "twice"] {
            assert!(!admits(&lab, path), "{path}");
        }
    }
}
