//! Hashes of settings and of files.

use std::fs::{self, File};
use std::path::Path;

use serde::Serialize;

use super::folders::parts;
use crate::error::{Error, Result, ResultExt};

/// A value of ours as JSON.
pub(crate) fn json(value: &impl Serialize) -> serde_json::Value {
    serde_json::to_value(value).unwrap_or_default()
}

/// The hash of some settings, as hexadecimal digits.
pub(crate) fn digest(value: &impl Serialize) -> String {
    let mut value = json(value);
    value.sort_all_objects();
    blake3::hash(value.to_string().as_bytes()).to_hex()[..32].to_owned()
}

/// Whether a part of a name could be so many `digits` of such a hash.
pub(crate) fn is_hash(text: &str, digits: usize) -> bool {
    text.len() == digits && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The hash of a file's content, as `b3sum` prints it. That of a folder covers its [`parts`].
pub(crate) fn digest_file(path: &Path) -> Result<String> {
    if path.is_dir() {
        let hashes = parts(path)?.iter().map(|part| digest_file(part)).collect::<Result<Vec<_>>>();
        return Ok(digest(&hashes?));
    }
    if !fs::metadata(path).cannot("read", path)?.is_file() {
        return Err(Error::new("it is not a regular file")).cannot("read", path);
    }

    let mut hasher = blake3::Hasher::new();
    File::open(path)
        .and_then(|file| hasher.update_reader(file).map(|_| ()))
        .cannot("read", path)?;
    Ok(hasher.finalize().to_hex().to_string())
}
