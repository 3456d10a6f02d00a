//! The parameters of a large model as they are stored: deflated, and in Base64 to fit in JSON.

use std::io::{Read, Write};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::memory;

#[derive(Serialize, Deserialize)]
pub struct Packed {
    /// The length of the uncompressed JSON.
    bytes: u64,
    zlib: String,
}

impl Packed {
    pub fn new(json: &str) -> Result<Self> {
        let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
        encoder.write_all(json.as_bytes())?;
        Ok(Self { bytes: json.len() as u64, zlib: STANDARD.encode(encoder.finish()?) })
    }

    pub fn json(&self) -> Result<String> {
        memory::ensure(2.0 * self.bytes as f64, "this model")?;
        let deflated = STANDARD.decode(&self.zlib).map_err(Error::new)?;

        let mut json = String::with_capacity(self.bytes as usize);
        ZlibDecoder::new(&deflated[..]).take(self.bytes).read_to_string(&mut json)?;
        Ok(json)
    }
}
