//! One [`Results`](crate::Results) value, shown as a terminal table, Markdown, HTML or CSV.

mod chart;
mod compare;
mod details;
mod diagram;
mod differences;
mod document;
mod figures;
mod findings;
mod headline;
mod html;
mod listings;
mod markdown;
mod outline;
mod plots;
mod sheet;
mod table;
mod terminal;
mod tuning;
mod views;
mod write;

pub(crate) use compare::SideBySide;
pub(crate) use diagram::diagram;
pub(crate) use figures::{elo, figure, interval, range, rating, share};
pub(crate) use table::Table;
pub(crate) use write::write;
