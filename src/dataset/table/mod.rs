//! A user's own table. polars reads it, and `load` turns its cells into rows to learn from.

mod cells;
mod copies;
mod labels;
mod layout;
mod load;
mod reading;
mod spec;
mod text;

pub(crate) use spec::TableSpec;
