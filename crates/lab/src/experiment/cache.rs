//! The cache of finished work, keyed by a hash of all its inputs. Each entry is checked when it is
//! read, and the folder is safe to delete.

use std::path::{Path, PathBuf};

use fliplab_core::disk::{self, CacheFile, VersionedFile};
use serde::de::DeserializeOwned;

/// Identifies the code that affects a fit, a score or a match. `build.rs` computes the hash.
const SOURCES: &str = concat!(env!("CARGO_PKG_VERSION"), " ", env!("FLIPLAB_SOURCES"));

pub(crate) struct Cache {
    pub(crate) folder: PathBuf,
    /// If the program has added its own code, entries are valid only for this build of it.
    pub(super) has_own_code: bool,
}

impl Cache {
    /// `what` is a file name such as `model.json`. A file that is not an [entry](Self::entry) has
    /// no checksum, so it is valid only if it matches the hash that an entry records.
    pub(super) fn path(&self, key: &str, what: &str) -> PathBuf {
        let program = self.has_own_code.then(|| &*disk::PROGRAM_STAMP);
        self.folder.join(format!("{}.{what}", disk::digest(&(SOURCES, program, key))))
    }

    /// Whether the file exists and has this `hash`.
    pub(super) fn holds(&self, key: &str, what: &str, hash: &str) -> bool {
        disk::digest_file(&self.path(key, what)).is_ok_and(|found| found == hash)
    }

    pub(crate) fn entry(&self, key: &str, what: &str) -> CacheFile {
        CacheFile(self.path(key, what))
    }

    /// A damaged entry counts as absent.
    pub(super) fn get<T: DeserializeOwned>(&self, key: &str, what: &str) -> Option<T> {
        self.entry(key, what).get()
    }

    /// The entries and temporary files of any build, except models in a newer format.
    pub(crate) fn files(&self) -> Vec<PathBuf> {
        let is_entry = |file: &Path| {
            let name = disk::name_of(file);
            let is_newer = || VersionedFile::MODEL.ensure_not_newer(file).is_err();
            name.split_once('.').is_some_and(|(key, what)| {
                disk::is_hash(key, 32) && !(what == "model.json" && is_newer())
            })
        };

        let files = disk::entries(&self.folder).into_iter().filter(|file| file.is_file());
        files.filter(|file| disk::is_temp_file(file) || is_entry(file)).collect()
    }
}
