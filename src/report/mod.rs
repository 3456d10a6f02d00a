//! One [`Results`](crate::Results) value, shown as a terminal table, Markdown, HTML or CSV.

mod classes;
mod compare;
mod courses;
mod details;
mod differences;
mod document;
mod draw;
mod figures;
mod findings;
mod headline;
mod history;
mod html;
mod legend;
mod listings;
mod markdown;
mod mistakes;
mod names;
mod outline;
mod overview;
mod plots;
mod ranking;
mod sheet;
mod sweeps;
mod table;
mod terminal;
mod tuning;
mod views;
mod write;

pub(crate) use compare::SideBySide;
pub(crate) use draw::diagram;
pub(crate) use figures::{elo, figure, interval, range, rating, share};
pub use history::PastRun;
pub(crate) use history::{History, Order};
pub(crate) use table::Table;
pub(crate) use write::write;
