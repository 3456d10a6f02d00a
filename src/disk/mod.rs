//! Stored files: whole or absent, versioned, and known by their content.

mod content;
mod fence;
mod folders;
mod packed;
mod sealed;
mod versioned;
mod write;

pub(crate) use content::{PROGRAM_STAMP, digest, digest_file, is_hash, json};
pub(crate) use fence::Fence;
pub(crate) use folders::{entries, files, name_of, parts, slug};
pub(crate) use packed::Packed;
pub(crate) use sealed::Sealed;
pub(crate) use versioned::{FORMAT, Versioned};
pub(crate) use write::{
    claim_output, is_draft, remove_open_drafts, sweep, write, write_json, write_via, write_with,
};
