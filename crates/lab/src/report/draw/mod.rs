//! Figures as SVG, for a page and as files. Nothing here knows what a report is.

mod axis;
mod board;
mod chart;
mod heat;
mod intervals;
mod labels;
mod picture;

pub use board::diagram;
pub(super) use board::{answers, mistake, weights};
pub(super) use chart::{CHOSEN, Chart, Style};
pub(super) use heat::HeatMap;
pub(super) use intervals::{Bar, IntervalPlot};
pub(super) use picture::{Picture, STYLE};
