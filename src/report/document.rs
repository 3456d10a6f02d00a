//! The report as sections of text, tables and figures, which Markdown and HTML both render.

use super::table::{Cell, Table};
use crate::model::Series;

pub(super) struct Section {
    pub(super) title: String,
    /// Whether a page shows only its title until it is opened.
    pub(super) folded: bool,
    pub(super) blocks: Vec<Block>,
}

pub(super) enum Block {
    Text(String),
    Command(String),
    Table(Table),
    /// Scores with their intervals. The text says what the line that they are drawn against is.
    Intervals(&'static str, Vec<Panel>),
    /// Figures with their titles.
    Figures(Vec<(String, Figure)>),
}

pub(super) enum Figure {
    Chart(Chart),
    Table(Table),
    Board(Vec<f64>),
    Outline(Vec<String>),
}

pub(super) struct Chart {
    pub(super) x: String,
    pub(super) y: String,
    pub(super) series: Vec<Series>,
    pub(super) style: Style,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    Lines,
    Dots,
    /// Dots, with the line on which x equals y.
    Diagonal,
}

pub(super) struct Panel {
    pub(super) title: Cell,
    pub(super) reference: f64,
    /// A name, its score, and the ends of the interval.
    pub(super) rows: Vec<(Cell, [f64; 3])>,
}
