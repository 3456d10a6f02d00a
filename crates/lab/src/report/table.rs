//! A table of text, which comfy-table lays out for the terminal.

use comfy_table::{Attribute, CellAlignment, Color, presets};
use console::{Alignment, pad_str};
use fliplab_core::error::truncated;
use fliplab_core::text::{escape_controls, wrap};
use fliplab_learn::score::Verdict;

/// The columns of a terminal that a table may fill.
pub(super) const WIDTH: usize = 100;

/// A longer cell is cut short in a column of figures, and may be wrapped in a column of names.
const MAX_CELL_WIDTH: usize = 40;

/// The spaces between two columns.
const GAP: u16 = 2;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tone {
    #[default]
    Plain,
    Faint,
    Above,
    Below,
    Leak,
}

impl Tone {
    /// The CSS class.
    pub fn class(self) -> Option<&'static str> {
        match self {
            Self::Plain => None,
            Self::Faint => Some("faint"),
            Self::Above => Some("above"),
            Self::Below => Some("below"),
            Self::Leak => Some("leak"),
        }
    }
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
pub struct Cell(pub String, pub Tone);

impl<T: Into<String>> From<T> for Cell {
    fn from(text: T) -> Self {
        Self(text.into(), Tone::Plain)
    }
}

#[derive(Clone)]
pub struct Table {
    /// How many columns, from the left, hold names. The rest hold figures.
    pub(super) names: usize,
    pub(super) header: Vec<String>,
    /// For each column, the heading that it shares with its neighbours; empty if it has none.
    groups: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
    /// Sentences below the table.
    pub(super) notes: Vec<String>,
    width: usize,
    /// In a terminal, a longer name is wrapped.
    name_width: usize,
}

impl Table {
    pub fn new<S: Into<String>>(names: usize, header: impl IntoIterator<Item = S>) -> Self {
        let header = Vec::from_iter(header.into_iter().map(Into::into));
        Self {
            names,
            groups: vec![String::new(); header.len()],
            header,
            rows: Vec::new(),
            notes: Vec::new(),
            width: WIDTH,
            name_width: usize::MAX,
        }
    }

    /// Adds `columns` under one heading, to a table that has no rows yet.
    pub(super) fn add_group(&mut self, heading: &str, columns: &[&str]) {
        self.header.extend(columns.iter().map(|&name| name.to_owned()));
        self.groups.resize(self.header.len(), heading.to_owned());
    }

    /// Each heading over the header, with the number of its columns. `None` if there is none.
    pub(super) fn groups(&self) -> Option<Vec<(&str, usize)>> {
        let spans = self.groups.chunk_by(|a, b| a == b).map(|same| (&*same[0], same.len()));
        self.groups.iter().any(|heading| !heading.is_empty()).then(|| spans.collect())
    }

    /// The header, with any heading before the name of each of its columns.
    pub(super) fn full_header(&self) -> impl Iterator<Item = String> {
        self.groups
            .iter()
            .zip(&self.header)
            .map(|(over, name)| format!("{over} {name}").trim().into())
    }

    /// Keeps each row on one line however long, as a list of paths should be.
    pub fn unbroken(self) -> Self {
        Self { width: usize::MAX, ..self }
    }

    /// Breaks long names, such as lists of features, to leave room for the figures.
    pub(super) fn wrapped(self) -> Self {
        Self { name_width: MAX_CELL_WIDTH, ..self }
    }

    pub fn row<C: Into<Cell>>(&mut self, cells: impl IntoIterator<Item = C>) {
        let mut row: Vec<Cell> = cells.into_iter().map(Into::into).collect();
        row.resize(self.header.len(), Cell::default());
        self.rows.push(row);
    }

    pub(super) fn noted(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Drops the empty columns of figures.
    pub fn trimmed(mut self) -> Self {
        self.take_columns(str::is_empty);
        self
    }

    /// Trims the table. With three rows or more, constant columns also move into a note.
    pub(super) fn condensed(mut self) -> Self {
        self = self.trimmed();
        if self.rows.len() > 2 {
            let shared = self.take_columns(|_| true);
            let note = format!("In every row: {}.", shared.join("; "));
            self.notes.splice(..0, (!shared.is_empty()).then_some(note));
        }
        self
    }

    /// Removes the constant columns that pass `may_take`, and returns "header value" for each.
    fn take_columns(&mut self, may_take: fn(&str) -> bool) -> Vec<String> {
        let mut taken = Vec::new();
        for column in (self.names..self.header.len()).rev() {
            let first = self.rows.first().map(|row| row[column].0.clone()).unwrap_or_default();
            if may_take(&first) && self.rows.iter().all(|row| row[column].0 == first) {
                taken.insert(0, format!("{} {first}", self.header.remove(column)));
                self.groups.remove(column);
                self.rows.iter_mut().for_each(|row| drop(row.remove(column)));
            }
        }
        taken
    }

    /// Aligned text, coloured for a terminal. Columns that do not fit continue in a block below.
    pub fn text(&self) -> String {
        let all: Vec<usize> = (0..self.header.len()).collect();
        let widths = self.laid_out(&all).column_max_content_widths();
        let padded = |&column: &usize| usize::from(widths[column].saturating_add(self.gap(column)));

        let (names, figures) = all.split_at(self.names);
        let (mut blocks, mut block) = (Vec::new(), names.to_vec());
        for group in figures.chunk_by(|&a, _| self.gap(a) < GAP) {
            let needed = block.iter().chain(group).map(padded).sum::<usize>() - usize::from(GAP);
            if block.len() > names.len() && needed > self.width {
                blocks.push(std::mem::replace(&mut block, names.to_vec()));
            }
            block.extend(group);
        }
        blocks.push(block);

        let headings = |block: &Vec<usize>| {
            let mut line = String::new();
            for group in block.chunk_by(|&a, _| self.gap(a) < GAP) {
                let width = group.iter().map(padded).sum::<usize>() - usize::from(GAP);
                let heading = truncated(&escape_controls(&self.groups[group[0]]), width);
                line += &format!("{}  ", pad_str(&heading, width, Alignment::Center, None));
            }
            let line = line.trim_end();
            if line.is_empty() { String::new() } else { format!("{line}\n") }
        };
        let texts =
            blocks.iter().map(|block| headings(block) + &self.laid_out(block).trim_fmt() + "\n");
        let notes = (!self.notes.is_empty()).then(|| wrap(&self.notes.join(" "), WIDTH));
        Vec::from_iter(texts.chain(notes)).join("\n")
    }

    /// The spaces after a column, which are fewer within a group.
    fn gap(&self, column: usize) -> u16 {
        let heading = Some(&self.groups[column]).filter(|heading| !heading.is_empty());
        if heading.is_some() && heading == self.groups.get(column + 1) { 1 } else { GAP }
    }

    fn laid_out(&self, columns: &[usize]) -> comfy_table::Table {
        let mut table = comfy_table::Table::new();
        table.load_style(presets::NOTHING).force_no_tty();
        if console::colors_enabled() {
            table.enforce_styling();
        }

        let header = self.header.iter().map(|name| Cell(name.clone(), Tone::Faint)).collect();
        for row in [&header].into_iter().chain(&self.rows) {
            table.add_row(columns.iter().map(|&column| {
                row[column].styled((column < self.names).then_some(self.name_width))
            }));
        }
        for (laid_out, &column) in table.column_iter_mut().zip(columns) {
            laid_out.set_padding((0, self.gap(column)));
        }
        table
    }
}

impl Cell {
    /// `name_width` is given for a name, and `None` for a figure.
    fn styled(&self, name_width: Option<usize>) -> comfy_table::Cell {
        let text = escape_controls(&self.0);
        let cell = match name_width {
            Some(width) if text.chars().count() > width => {
                comfy_table::Cell::new(wrap(&text, width).trim_end())
            }
            Some(_) => comfy_table::Cell::new(text),
            None => comfy_table::Cell::new(truncated(&text, MAX_CELL_WIDTH))
                .set_alignment(CellAlignment::Right),
        };

        match self.1 {
            Tone::Plain => cell,
            Tone::Faint => cell.add_attribute(Attribute::Dim),
            Tone::Above => cell.fg(Color::DarkGreen).add_attribute(Attribute::Bold),
            Tone::Below => cell.fg(Color::DarkRed),
            Tone::Leak => cell.fg(Color::DarkYellow),
        }
    }
}
