//! Scores over two keys, shaded by how near they come to the best.

use indexmap::IndexMap;
use maud::html;

use super::picture::{Picture, WIDTH, clipped, width_of};
use crate::report::table::{Cell, Table, Tone};

const ROW: f64 = 24.0;

/// The height above the cells, for the name and the labels of the columns.
const HEAD: f64 = 34.0;

pub(crate) struct HeatMap {
    /// The name of each axis, and its labels.
    pub(crate) across: (String, Vec<String>),
    pub(crate) down: (String, Vec<String>),
    /// By row and column: the value that sets the shade, and the text. Cells may be missing.
    pub(crate) cells: IndexMap<(usize, usize), (f64, Cell)>,
    /// The best cell, if one is to be marked.
    pub(crate) best: Option<(usize, usize)>,
    /// The caption, such as "test accuracy".
    pub(crate) measure: String,
}

impl HeatMap {
    /// The map as a table, with the best cell marked.
    pub(crate) fn table(&self) -> Table {
        let ((across, columns), (down, rows)) = (&self.across, &self.down);
        let corner = match (down.is_empty(), across.is_empty()) {
            (false, false) => format!("{down} ↓ {across} →"),
            _ => format!("{down}{across}"),
        };
        let mut table = Table::new(1, [&corner].into_iter().chain(columns)).wrapped();

        for (row, label) in rows.iter().enumerate() {
            let cell = |column: usize| {
                let mark = if Some((row, column)) == self.best { "• " } else { "" };
                let (_, Cell(text, tone)) = self.cells.get(&(row, column))?;
                Some(Cell(format!("{mark}{text}"), *tone))
            };
            let cells = (0..columns.len()).map(|column| cell(column).unwrap_or_default());
            table.row([label.into()].into_iter().chain(cells));
        }
        table
    }

    /// How dark a cell is: from nearly 0 for the worst, and for a leak, to 0.6 for the best. Where
    /// none is the best, all are alike.
    fn shade(&self) -> impl Fn(&(f64, Cell)) -> f64 {
        let best = self.best.map(|best| self.cells[&best].0);
        let gap = move |(score, cell): &(f64, Cell)| {
            (cell.1 != Tone::Leak).then_some((score - best?).abs())
        };
        let widest = self.cells.values().filter_map(gap).fold(1e-12, f64::max);
        move |cell| gap(cell).map_or(0.05, |gap| 0.6 * (1.0 - gap / widest))
    }

    pub(crate) fn draw(&self) -> Picture {
        let labels = |all: &[String]| Vec::from_iter(all.iter().map(|label| clipped(label, 32)));
        let (columns, rows) = (labels(&self.across.1), labels(&self.down.1));
        let down = clipped(&self.down.0, if self.across.0.is_empty() { 44 } else { 22 });
        let across = clipped(&self.across.0, 44 - down.chars().count().min(44));
        let measure = clipped(&self.measure, 50);

        let left = 8.0 + rows.iter().map(|label| width_of(label)).fold(0.0, f64::max);
        let texts = self.cells.values().map(|(_, cell)| &cell.0).chain(&columns);
        let filling = ((WIDTH - left) / columns.len() as f64).floor();
        let step = texts.map(|text| 5.0 + width_of(text)).fold(filling, f64::max);

        let corner =
            |(row, column): (usize, usize)| (left + step * column as f64, HEAD + ROW * row as f64);
        let (right, bottom) = corner((rows.len(), columns.len()));
        let (width, shade) = (right.max(WIDTH) + 1.0, self.shade());

        let body = html! {
            g.faint {
                @if !across.is_empty() { text x=(right) y="11" text-anchor="end" { (across) " →" } }
                @for (column, label) in columns.iter().enumerate() {
                    text x=(corner((0, column)).0 + step / 2.0) y=(HEAD - 6.0)
                        text-anchor="middle" { (label) }
                }
                @for (row, label) in rows.iter().enumerate() {
                    text x=(left - 6.0) y=(corner((row, 0)).1 + 16.0) text-anchor="end" { (label) }
                }
                @if !down.is_empty() { text y="11" { (down) " ↓" } }
                text y=(bottom + 15.0) { (measure) }
            }
            @for (&place, cell) in &self.cells {
                @let ((x, y), Cell(text, tone)) = (corner(place), &cell.1);
                rect x=(x) y=(y) width=(step - 1.0) height=(ROW - 1.0) fill="#1c9e6b"
                    fill-opacity=(format!("{:.2}", shade(cell))) {}
                text.leak[*tone == Tone::Leak] x=(x + step / 2.0) y=(y + 16.0)
                    text-anchor="middle" { (text) }
            }
            @if let Some((x, y)) = self.best.map(corner) {
                rect.frame x=(x) y=(y) width=(step - 1.0) height=(ROW - 1.0) {}
            }
        };
        Picture { width, height: bottom + 20.0, body }
    }
}
