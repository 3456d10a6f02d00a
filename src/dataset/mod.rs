//! From games or a table to rows: the store of Parquet parts, the data in memory, and its splits.

mod builder;
mod data;
mod example;
mod extract;
mod files;
mod interner;
mod lessons;
mod manifest;
mod pages;
mod parquet;
mod part;
mod recipe;
mod room;
mod rows;
mod samples;
mod settings;
mod split;
mod store;
mod stored;
mod table;
mod verify;

pub(crate) use data::Data;
pub(crate) use example::Example;
pub(crate) use extract::{Extractor, WHOLE_GAME};
pub(crate) use files::{collect_games, expand, read_games};
pub(crate) use interner::Interner;
pub(crate) use manifest::Manifest;
pub(crate) use recipe::Recipe;
pub(crate) use samples::Fold;
pub use samples::Samples;
pub(crate) use settings::{GamesSpec, RowSpec, Sides};
pub(crate) use split::{By, Holdout, Role, Split, SplitSpec};
pub(crate) use store::{Shard, Store};
pub(crate) use stored::Dataset;
pub(crate) use table::{MOST_CLASSES, TableSpec};
