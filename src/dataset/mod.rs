//! Games to rows: Parquet parts, manifests, splits and outside tables. Only this folder knows polars.

mod data;
mod extract;
mod files;
mod frame;
mod manifest;
mod pages;
mod parquet;
mod recipe;
mod rows;
mod settings;
mod split;
mod store;
mod table;
mod verify;

pub(crate) use data::Data;
pub(crate) use extract::{Asked, Dropped, Extractor};
pub(crate) use files::{collect_games, expand, read_games};
pub(crate) use manifest::Manifest;
pub(crate) use recipe::{Dataset, Recipe};
pub(crate) use rows::{Interner, Rows};
pub(crate) use settings::{GamesSpec, RowSpec, Sides};
pub(crate) use split::{By, Role, Split, SplitSpec};
pub(crate) use store::{Shard, Store};
pub(crate) use table::TableSpec;
