//! A user's own table. polars reads it, and `load` turns its cells into rows to learn from.

mod copies;
mod labels;
mod layout;
mod load;
mod raw;
mod reader;
mod spec;
mod text;

pub use spec::TableSpec;
