//! Hashes of settings and of files.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use blake3::Hasher;
use serde::Serialize;

use super::folders::parquet_files;
use crate::error::{Error, Result, ResultExt};

/// The size and modification time of the running executable, which change with each build. They
/// stand in for the code of custom features, learners and players, which cannot be hashed.
pub static PROGRAM_STAMP: LazyLock<String> = LazyLock::new(|| {
    let program = std::env::current_exe().and_then(fs::metadata);
    format!("{:?}", program.map(|metadata| (metadata.len(), metadata.modified().ok())).ok())
});

/// A value as JSON, or `null` if it cannot be serialised.
pub fn json(value: &impl Serialize) -> serde_json::Value {
    serde_json::to_value(value).unwrap_or_default()
}

/// The hash of some settings, as hexadecimal digits.
pub fn digest(value: &impl Serialize) -> String {
    let mut value = json(value);
    value.sort_all_objects();
    blake3::hash(value.to_string().as_bytes()).to_hex()[..32].to_owned()
}

/// Whether `text` could be the first `digits` digits of a [`digest`].
pub fn is_hash(text: &str, digits: usize) -> bool {
    text.len() == digits && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The hash of a file's content, as `b3sum` prints it. A folder's hash covers its
/// [`parquet_files`].
pub fn digest_file(path: &Path) -> Result<String> {
    if path.is_dir() {
        // A folder's name such as `year=2020` is data: a partition column of the files in it.
        let hash = |part: &PathBuf| {
            let folders = part.strip_prefix(path).ok().and_then(Path::parent).into_iter().flatten();
            let names =
                folders.map(|name| name.to_string_lossy()).filter(|name| name.contains('='));
            Ok(String::from_iter(names) + &digest_file(part)?)
        };
        return Ok(digest(&parquet_files(path)?.iter().map(hash).collect::<Result<Vec<_>>>()?));
    }
    if !fs::metadata(path).cannot("read", path)?.is_file() {
        return Err(Error::new("it is not a regular file")).cannot("read", path);
    }

    let file = File::open(path).cannot("read", path)?;
    Ok(Hasher::new().update_reader(file).cannot("read", path)?.finalize().to_hex().to_string())
}
