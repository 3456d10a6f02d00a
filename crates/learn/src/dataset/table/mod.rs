//! A user's own table. `columns` reads it, and `load` turns its cells into rows to learn from.

mod copies;
mod labels;
mod load;
mod raw;
mod reader;
mod spec;

pub use spec::TableSpec;
