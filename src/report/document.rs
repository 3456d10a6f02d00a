//! The report as sections of text, tables and figures, which Markdown and HTML both render.

use indexmap::IndexMap;

use super::figures::share;
use super::table::{Cell, Table};
use crate::model::Series;
use crate::score::Metric;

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
    HeatMap(HeatMap),
    Table(Table),
    Board(Vec<f64>),
    Outline(Vec<String>),
}

/// The series of this name is drawn with larger dots.
pub(super) const CHOSEN: &str = "chosen";

pub(super) struct Chart {
    pub(super) x: String,
    pub(super) y: String,
    pub(super) series: Vec<Series>,
    pub(super) style: Style,
}

pub(super) struct HeatMap {
    /// The name of each axis, and its labels.
    pub(super) across: (String, Vec<String>),
    pub(super) down: (String, Vec<String>),
    /// By row and column. Some may be missing.
    pub(super) cells: IndexMap<(usize, usize), f64>,
    /// The best of them.
    pub(super) chosen: (usize, usize),
    pub(super) note: String,
}

impl HeatMap {
    /// Its figures, with the chosen one marked.
    pub(super) fn table(&self) -> Table {
        let ((across, columns), (down, rows)) = (&self.across, &self.down);
        let corner =
            if down.is_empty() { across.clone() } else { format!("{down} ↓ {across} →") };
        let mut table = Table::new(1, [&corner].into_iter().chain(columns));

        for (row, label) in rows.iter().enumerate() {
            let cell = |column: usize| {
                let mark = if (row, column) == self.chosen { "• " } else { "" };
                self.cells.get(&(row, column)).map(|&value| mark.to_owned() + &share(value))
            };
            let cells = (0..columns.len()).map(|column| cell(column).unwrap_or_default());
            table.row([label.clone()].into_iter().chain(cells));
        }
        table
    }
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
    pub(super) metric: Metric,
    pub(super) reference: f64,
    /// A name, its score, and the ends of the interval.
    pub(super) rows: Vec<(Cell, [f64; 3])>,
}
