//! Stored files: whole or absent, versioned, and known by their content.

mod content;
mod fence;
mod folders;
mod packed;
mod sealed;
mod versioned;
mod write;

pub(crate) use content::{PROGRAM_STAMP, digest, digest_file, is_hash, json};
pub(crate) use fence::Sandbox;
pub(crate) use folders::{entries, files, name_of, parquet_files, slug};
pub(crate) use packed::Packed;
pub(crate) use sealed::CacheFile;
pub(crate) use versioned::{FORMAT, VersionedFile};
pub(crate) use write::{
    is_temp_file, prepare_output, remove_open_temp_files, remove_stale_temp_files, write,
    write_json, write_via, write_with,
};
