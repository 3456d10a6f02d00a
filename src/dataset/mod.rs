//! From games, positions or a table to rows: the store of Parquet parts, the data in memory,
//! and its splits.

mod boards;
mod builder;
mod data;
mod example;
mod export;
mod extract;
mod files;
mod owned_files;

mod interner;
mod load;
mod manifest;
mod matrix;
mod move_values;
mod pages;
mod pairs;
mod parquet;
mod part;
mod positions;
mod recipe;
mod resume;
mod rows;
mod samples;
mod settings;
mod size;
mod split;
mod store;
mod stored;
mod table;
mod teacher;
mod teacher_labels;
mod upgrade;
mod verify;

pub(crate) use data::Data;
pub(crate) use example::Example;
pub(crate) use export::Export;
pub(crate) use extract::{Extractor, WHOLE_GAME};
pub(crate) use files::{collect_games, expand, read_games};
pub(crate) use interner::Interner;
pub(crate) use load::PositionSource;
pub(crate) use manifest::Manifest;
pub(crate) use matrix::Matrix;
pub(crate) use owned_files::OwnedFiles;
pub(crate) use pairs::PairEncoding;
pub(crate) use part::{GAMES_PER_PART, write_csv};
pub(crate) use positions::{Positions, PositionsSpec};
pub(crate) use recipe::Recipe;
pub(crate) use samples::Fold;
pub use samples::Samples;
pub(crate) use settings::{GamesSpec, LabelKind, RowSpec, Sides};
pub(crate) use size::Size;
pub(crate) use split::{Holdout, Role, Split, SplitBy, SplitSpec};
pub(crate) use store::{Shard, Store};
pub(crate) use stored::Dataset;
pub(crate) use table::TableSpec;
