//! From a config to a report, and the other things that a lab can do.
//!
//! This crate is a part of `fliplab`, which has the public API. It may change in any release.

#![allow(missing_docs, reason = "most items are public only for the crates above")]
#![warn(clippy::print_stdout, clippy::print_stderr)]

pub mod config;
pub mod experiment;
pub mod lab;
pub mod report;
