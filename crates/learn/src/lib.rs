//! From games to scores: datasets in polars, the learners, fitted models and their evaluation.
//!
//! This crate is a part of `fliplab`, which has the public API. It may change in any release.

#![allow(missing_docs, reason = "most items are public only for the crates above")]
#![warn(clippy::print_stdout, clippy::print_stderr)]

pub mod dataset;
pub mod learn;
pub mod model;
pub mod score;
