//! Stored files: whole or absent, versioned, and known by their content.

mod cache_file;
mod folders;
mod hash;
mod packed;
mod sandbox;
mod versioned;
mod write;

pub(crate) use cache_file::CacheFile;
pub(crate) use folders::{entries, files, name_of, parquet_files, slug};
pub(crate) use hash::{PROGRAM_STAMP, digest, digest_file, is_hash, json};
pub(crate) use packed::Packed;
pub(crate) use sandbox::Sandbox;
pub(crate) use versioned::{FORMAT, VersionedFile};
pub(crate) use write::{
    is_temp_file, prepare_output, remove_open_temp_files, remove_stale_temp_files, write,
    write_json, write_via, write_with,
};
