//! The version that every stored JSON file carries.

use std::fs;
use std::path::Path;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::error::{Error, ErrorKind, Result, ResultExt};

/// The version of manifests, results and plain model files. It is part of a dataset's hash.
pub const FORMAT: u32 = 1;

/// One kind of stored JSON file.
#[derive(Clone, Copy)]
pub struct VersionedFile {
    what: &'static str,
    pub newest: u32,
}

impl VersionedFile {
    pub const MANIFEST: Self = Self { what: "dataset manifest", newest: FORMAT };
    pub const RESULTS: Self = Self { what: "results file", newest: FORMAT };
    /// Packed models have format 2.
    pub const MODEL: Self = Self { what: "model file", newest: 2 };
    /// The note in the Parquet file of a report's scores.
    pub const SCORES: Self = Self { what: "file of scores", newest: 1 };

    /// Reads such a file, after checking its `format`.
    pub fn read<T: DeserializeOwned>(self, path: &Path) -> Result<T> {
        self.parse(&fs::read(path).cannot("read", path)?).in_file(path)
    }

    /// Like [`Self::read`], but parses a valid file only once: `format` gets the version from `T`.
    pub fn read_partial<T: DeserializeOwned>(
        self,
        path: &Path,
        format: fn(&T) -> u32,
    ) -> Result<T> {
        let bytes = fs::read(path).cannot("read", path)?;
        let valid = serde_json::from_slice(&bytes).ok().filter(|file| format(file) <= self.newest);
        valid.map_or_else(|| self.parse(&bytes).in_file(path), Ok)
    }

    /// Parses the content of such a file, after checking its `format`.
    pub fn parse<T: DeserializeOwned>(self, bytes: &[u8]) -> Result<T> {
        #[derive(Deserialize)]
        struct Version {
            format: u64,
        }
        let Self { what, newest } = self;
        let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
        let damaged = |error| {
            let cause = format!("this is not a {what}, or it is damaged: {error}");
            Error::of(ErrorKind::Damaged, cause)
        };

        let Version { format } = serde_json::from_slice(bytes).map_err(damaged)?;
        if format > newest.into() {
            let cause = format!(
                "this {what} has format {format}, newer than the format {newest} that this \
                 fliplab reads"
            );
            return Err(Error::of(ErrorKind::NewerFormat, cause).help("upgrade fliplab"));
        }
        serde_json::from_slice(bytes).map_err(damaged)
    }

    /// Refuses a file that a later release wrote, so that it is neither replaced nor deleted.
    pub fn ensure_not_newer(self, path: &Path) -> Result<()> {
        match self.read::<IgnoredAny>(path) {
            Err(error) if error.kind() == ErrorKind::NewerFormat => Err(error),
            _ => Ok(()),
        }
    }
}
