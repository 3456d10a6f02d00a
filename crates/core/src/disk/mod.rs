//! Stored files: atomic writes, format versions and content hashes.

mod cache_file;
mod folders;
mod hash;
mod packed;
mod sandbox;
mod versioned;
mod write;

pub use cache_file::CacheFile;
pub(crate) use folders::folder_of;
pub use folders::{entries, files, name_of, parquet_files, real_path, slug};
pub use hash::{PROGRAM_STAMP, digest, digest_file, is_hash, json};
pub use packed::Packed;
pub use sandbox::Sandbox;
pub use versioned::{FORMAT, VersionedFile};
pub use write::{
    is_temp_file, prepare_output, remove_open_temp_files, remove_stale_temp_files, write,
    write_json, write_via, write_with,
};
