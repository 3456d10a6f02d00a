//! `report.md`, and the SVG files that it shows.

use fliplab_core::disk;
use fliplab_core::text::escape_controls;
use indexmap::{IndexMap, IndexSet};

use super::document::{Block, Figure, Section, Titled, pieces};
use super::findings::{findings, warnings};
use super::table::{Cell, Table};
use crate::experiment::Results;

pub(super) struct Markdown {
    pub(super) text: String,
    /// The content of each figure's file, by its path in the report.
    pub(super) figures: IndexMap<String, String>,
}

impl Markdown {
    pub(super) fn new(results: &Results, sections: &[Section]) -> Self {
        let text = format!("# {}\n", escape(&results.name));
        let mut page = Self { text, figures: IndexMap::new() };
        results.about.iter().for_each(|about| page.add(paragraph(about, escape)));
        for sentence in findings(results).into_iter().chain(warnings(results)) {
            page.add(paragraph(&sentence, prose));
        }

        let models = results.models();
        for section in sections {
            page.add(format!("## {}", escape(&section.title)));
            section.blocks.iter().for_each(|block| page.add_block(block, &models));
        }
        page
    }

    fn add(&mut self, part: String) {
        self.text += &format!("\n{part}\n");
    }

    fn add_block(&mut self, block: &Block, models: &IndexSet<&str>) {
        match block {
            Block::Text(text) | Block::CliText(text) => self.add(paragraph(text, prose)),
            Block::Command(command) => self.add(code(std::slice::from_ref(command))),
            Block::Table(rows) => self.add(table(rows)),
            Block::Figures(figures) => figures.iter().for_each(|fig| self.add_figure(fig, models)),
        }
    }

    fn add_figure(&mut self, (title, figure): &Titled, models: &IndexSet<&str>) {
        if let Some(picture) = figure.picture(models) {
            let name = disk::slug(title).to_lowercase();
            let path = format!("figures/{:02}-{name}.svg", self.figures.len() + 1);
            self.add(format!("![{}]({path})", escape(title)));
            self.figures.insert(path, picture.file(title));
        }

        let text = match figure {
            Figure::Table(rows) => table(rows),
            Figure::Outline(lines) => code(lines),
            _ => return,
        };
        self.add(format!("### {}\n\n{text}", escape(title)));
    }
}

/// An indented code block, which unlike a fence no content can close. `<` is replaced, for viewers
/// that show the file raw.
fn code(lines: &[String]) -> String {
    let indented = |line: &String| format!("    {}", escape_controls(line).replace('<', "‹"));
    Vec::from_iter(lines.iter().map(indented)).join("\n")
}

pub(super) fn table(table: &Table) -> String {
    let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let alignment = |column: usize| if column < table.names { "---" } else { "--:" };
    let rule = (0..table.header.len()).map(|column| alignment(column).to_owned()).collect();
    let cell = |Cell(text, _): &Cell| {
        if text.starts_with(' ') { "&emsp;" } else { "" }.to_owned() + &escape(text.trim())
    };
    let rows = table.rows.iter().map(|row| row.iter().map(cell).collect());

    let header = table.full_header().map(|name| escape(&name)).collect();
    let mut lines = Vec::from_iter([header, rule].into_iter().chain(rows).map(line));
    if !table.notes.is_empty() {
        lines.extend([String::new(), paragraph(&table.notes.join(" "), escape)]);
    }
    lines.join("\n")
}

/// Plain names become code. Others are quoted and escaped, for viewers that show the file raw.
fn prose(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || " _-.,:=/[]\"".contains(c);
    let piece = |(piece, is_name): (&str, bool)| match is_name {
        true if !piece.is_empty() && piece.chars().all(is_plain) => format!("`{piece}`"),
        true => format!("“{}”", escape(piece)),
        false => escape(piece),
    };
    pieces(text).map(piece).collect()
}

fn paragraph(text: &str, escape: fn(&str) -> String) -> String {
    let text = escape(&text.split_whitespace().collect::<Vec<_>>().join(" "));
    // At the start of a line these would make a list or a rule.
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let markers: &[char] = if digits.is_empty() { &['-', '+', '='] } else { &['.', ')'] };
    if rest.starts_with(markers) { format!("{digits}\\{rest}") } else { text }
}

fn escape(text: &str) -> String {
    let characters: Vec<char> = escape_controls(text).replace("[leak]", "(leak)").chars().collect();
    let in_word = |at: usize| {
        at > 0
            && characters[at - 1].is_alphanumeric()
            && characters.get(at + 1).is_some_and(|next| next.is_alphanumeric())
    };

    let escaped = |(at, &c): (usize, &char)| match c {
        '<' => "&lt;".to_owned(),
        '>' => "&gt;".to_owned(),
        '&' => "&amp;".to_owned(),
        '_' if in_word(at) => c.to_string(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' | '$' => format!("\\{c}"),
        _ => c.to_string(),
    };
    characters.iter().enumerate().map(escaped).collect()
}
