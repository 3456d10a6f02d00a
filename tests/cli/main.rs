//! The program and the library as their users meet them. Tests that are slow, or need other
//! people's data or programs, are ignored by default, and `.ci/run` runs them.

mod advice;
mod analysis;
mod arena;
mod bad_input;
mod config;
mod controls;
mod datasets;
mod engine;
mod files;
mod folder;
mod foreign;
mod glance;
mod golden;
mod keeping;
mod leaks;
mod learners;
mod library;
mod memory;
mod misread;
mod nboard;
mod numbers;
mod outside;
mod positions;
mod programs;
mod project;
mod real_data;
mod reports;
mod rows;
mod serve;
mod solving;
mod stored;
mod study;
mod tables;
mod tuning;
mod verdicts;
