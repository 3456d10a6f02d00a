//! The version that every stored JSON file carries.

use std::fs;
use std::path::Path;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::error::{Error, ErrorKind, Result, ResultExt};

/// The version of manifests, results and model files.
pub(crate) const FORMAT: u32 = 1;

/// Reads a JSON file of ours, such as a "model file", after checking its `format`.
pub(crate) fn read_versioned<T: DeserializeOwned>(path: &Path, what: &str) -> Result<T> {
    #[derive(Deserialize)]
    struct Version {
        format: u64,
    }
    let bytes = fs::read(path).cannot("read", path)?;
    let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes);
    let damaged = |error| {
        let cause = format!("this is not a {what}, or it is damaged: {error}");
        Error::of(ErrorKind::Damaged, cause).at(path.display())
    };

    let Version { format } = serde_json::from_slice(bytes).map_err(damaged)?;
    if format > FORMAT.into() {
        let cause = format!(
            "this {what} has format {format}, newer than the format {FORMAT} that this fliplab \
             reads"
        );
        return Err(Error::of(ErrorKind::NewerFormat, cause)
            .at(path.display())
            .help("upgrade fliplab"));
    }
    serde_json::from_slice(bytes).map_err(damaged)
}

/// Refuses a file that a later release wrote, so that it is neither replaced nor deleted.
pub(crate) fn ensure_not_newer(path: &Path, what: &str) -> Result<()> {
    match read_versioned::<IgnoredAny>(path, what) {
        Err(error) if error.kind() == ErrorKind::NewerFormat => Err(error),
        _ => Ok(()),
    }
}
