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

pub use data::Data;
pub use example::Example;
pub use export::Export;
pub use extract::{Extractor, WHOLE_GAME};
pub use files::{collect_games, expand, read_games};
pub use interner::Interner;
pub use load::PositionSource;
pub use manifest::Manifest;
pub use matrix::Matrix;
pub use owned_files::OwnedFiles;
pub use pairs::PairEncoding;
pub use part::{GAMES_PER_PART, write_csv};
pub use positions::{Positions, PositionsSpec};
pub use recipe::Recipe;
pub use samples::Fold;
pub use samples::Samples;
pub use settings::{GamesSpec, LabelKind, RowSpec, Sides};
pub use size::Size;
pub use split::{Holdout, Role, Split, SplitBy, SplitSpec};
pub use store::{Shard, Store};
pub use stored::Dataset;
pub use table::TableSpec;
