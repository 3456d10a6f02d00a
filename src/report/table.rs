//! A table of text, and the way that scores are written in one.

use console::{Alignment, Style, measure_text_width, pad_str, truncate_str};

use crate::arena::Standing;
use crate::experiment::Verdict;
use crate::learn::Metric;
use crate::text::printable;

/// The columns of a terminal that a table may fill.
pub(super) const WIDTH: usize = 100;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Tone {
    #[default]
    Plain,
    Faint,
    Above,
    Below,
    Leak,
}

impl From<Option<Verdict>> for Tone {
    fn from(verdict: Option<Verdict>) -> Self {
        match verdict {
            Some(Verdict::Above) => Self::Above,
            Some(Verdict::Below) => Self::Below,
            _ => Self::Plain,
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Cell(pub(super) String, pub(super) Tone);

impl<T: Into<String>> From<T> for Cell {
    fn from(text: T) -> Self {
        Self(text.into(), Tone::Plain)
    }
}

#[derive(Clone)]
pub(crate) struct Table {
    /// How many columns, from the left, hold names. The rest hold figures.
    pub(super) names: usize,
    pub(super) header: Vec<String>,
    pub(super) rows: Vec<Vec<Cell>>,
    width: usize,
}

impl Table {
    pub(crate) fn new<S: Into<String>>(names: usize, header: impl IntoIterator<Item = S>) -> Self {
        Self { names, header: header.into_iter().map(Into::into).collect(), rows: Vec::new(), width: WIDTH }
    }

    /// Keeps each row on one line however long, as a list of paths should be.
    pub(crate) fn unbroken(self) -> Self {
        Self { width: usize::MAX, ..self }
    }

    pub(crate) fn row<C: Into<Cell>>(&mut self, cells: impl IntoIterator<Item = C>) {
        let mut row: Vec<Cell> = cells.into_iter().map(Into::into).collect();
        row.resize(self.header.len(), Cell::default());
        self.rows.push(row);
    }

    /// Leaves out the columns in which nothing stands.
    pub(super) fn trimmed(mut self) -> Self {
        for column in (self.names..self.header.len()).rev() {
            if self.rows.iter().all(|row| row[column].0.is_empty()) {
                self.header.remove(column);
                for row in &mut self.rows {
                    row.remove(column);
                }
            }
        }
        self
    }

    /// Aligned text, in colour if that goes to a terminal. Figures that do not fit go on below.
    pub(crate) fn text(&self) -> String {
        let header: Vec<Cell> = self.header.iter().map(|name| Cell(name.clone(), Tone::Faint)).collect();
        let lines = || [&header].into_iter().chain(&self.rows);
        let longest =
            |column: usize| lines().map(|line| measure_text_width(&printable(&line[column].0))).max().unwrap_or(0);
        let widths: Vec<usize> = (0..header.len())
            .map(|column| longest(column).min(if column < self.names { usize::MAX } else { 40 }))
            .collect();
        let span = |columns: &[usize]| columns.iter().map(|&column| widths[column] + 2).sum::<usize>();
        let (mut blocks, mut block) = (Vec::new(), Vec::from_iter(0..self.names));
        for (column, width) in widths.iter().enumerate().skip(self.names) {
            if block.len() > self.names && span(&block) + width > self.width {
                blocks.push(block.clone());
                block.truncate(self.names);
            }
            block.push(column);
        }
        blocks.push(block);
        let cell = |Cell(text, tone): &Cell, column: usize| {
            let style = match tone {
                Tone::Plain => Style::new(),
                Tone::Faint => Style::new().dim(),
                Tone::Above => Style::new().green().bold(),
                Tone::Below => Style::new().red(),
                Tone::Leak => Style::new().yellow(),
            };
            let text = style.apply_to(truncate_str(&printable(text), widths[column], "…")).to_string();
            pad_str(&text, widths[column], if column < self.names { Alignment::Left } else { Alignment::Right }, None)
                .into_owned()
        };
        let line = |line: &Vec<Cell>, block: &[usize]| {
            block.iter().map(|&column| cell(&line[column], column)).collect::<Vec<_>>().join("  ")
        };
        let block = |block: &Vec<usize>| {
            lines().map(|cells| line(cells, block).trim_end().to_owned() + "\n").collect::<String>()
        };
        blocks.iter().map(block).collect::<Vec<_>>().join("\n")
    }
}

/// A share of 1 without its leading zero: `.347`.
pub(crate) fn share(value: f64) -> String {
    decimals(value, 3)
}

pub(super) fn decimals(value: f64, places: usize) -> String {
    let digits = format!("{:.places$}", value.abs());
    let sign = if value < 0.0 && digits.contains(|c| ('1'..='9').contains(&c)) { "-" } else { "" };
    format!("{sign}{}", digits.strip_prefix('0').unwrap_or(&digits))
}

/// An R² is often tiny, so it gets a place more.
pub(super) fn score(value: Option<f64>, metric: Metric) -> String {
    value.map(|value| decimals(value, if metric == Metric::R2 { 4 } else { 3 })).unwrap_or_default()
}

pub(crate) fn range(low: Option<f64>, high: Option<f64>) -> String {
    low.zip(high).map(|(low, high)| format!("{} to {}", share(low), share(high))).unwrap_or_default()
}

/// A difference in rating, with its sign.
pub(crate) fn elo(difference: f64) -> String {
    format!("{:+}", difference.round() as i64)
}

/// The Elo of a match. A clean sweep has only a bound.
pub(crate) fn rating(standing: &Standing) -> String {
    match (standing.score, standing.elo_low, standing.elo_high) {
        (1.0, Some(low), _) => format!("at least {} Elo", elo(low)),
        (0.0, _, Some(high)) => format!("at most {} Elo", elo(high)),
        _ => format!("{} Elo", elo(standing.elo)),
    }
}

pub(super) fn verdict(verdict: Option<Verdict>) -> Cell {
    Cell(crate::disk::json(&verdict).as_str().unwrap_or_default().to_owned(), verdict.into())
}

pub(super) fn p_value(p: Option<f64>) -> String {
    p.map(|p| if p < 0.001 { "<.001".to_owned() } else { share(p) }).unwrap_or_default()
}
