//! Cached results. Each file has a checksum, and counts as absent if it is damaged.

use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use super::folders::name_of;
use super::write::write_with;
use crate::error::{Error, Result};

pub struct CacheFile(pub PathBuf);

#[derive(Serialize, Deserialize)]
struct Checksummed<'a> {
    checksum: String,
    #[serde(borrow)]
    content: &'a RawValue,
}

impl CacheFile {
    /// The checksum covers the file's name too.
    fn checksum(&self, content: &RawValue) -> String {
        let mut hasher = blake3::Hasher::new();
        hasher.update(name_of(&self.0).as_bytes()).update(content.get().as_bytes());
        hasher.finalize().to_hex().to_string()
    }

    pub fn get<T: DeserializeOwned>(&self) -> Option<T> {
        let bytes = std::fs::read(&self.0).ok()?;
        let Checksummed { checksum, content } = serde_json::from_slice(&bytes).ok()?;
        serde_json::from_str(content.get()).ok().filter(|_| checksum == self.checksum(content))
    }

    pub fn put(&self, value: &impl Serialize) -> Result<()> {
        let content = &to_raw_value(value).map_err(Error::new)?;
        let stored = Checksummed { checksum: self.checksum(content), content };
        write_with(&self.0, |out| serde_json::to_writer(out, &stored).map_err(Error::new))
    }

    /// Like [`Self::put`], but ignores a failure such as a full disk.
    pub fn try_put(&self, value: &impl Serialize) {
        let _ = self.put(value);
    }

    pub fn remove(&self) {
        let _ = std::fs::remove_file(&self.0);
    }
}
