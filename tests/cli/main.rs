//! The program as its users meet it. Tests that need other people's data or programs are ignored by default.

mod arena;
mod bad_input;
mod datasets;
mod files;
mod folder;
mod golden;
mod layers;
mod learners;
mod outside;
mod project;
mod real_data;
mod reports;
mod study;
