//! `report.md`: the text and the tables. Charts are left to the page.

use super::document::{Block, Figure, Section};
use super::figures::decimals;
use super::findings::{findings, warnings};
use super::table::{Cell, Table};
use crate::experiment::Results;
use crate::text::printable;

pub(super) fn markdown(results: &Results, sections: &[Section]) -> String {
    let mut parts = vec![format!("# {}", escape(&results.name))];
    parts.extend(results.about.iter().chain(&findings(results)).map(|text| paragraph(text)));
    parts.extend(warnings(results).map(|text| paragraph(&text)));
    for section in sections {
        let blocks: Vec<String> = section.blocks.iter().flat_map(block).collect();
        if !blocks.is_empty() {
            parts.push(format!("## {}", escape(&section.title)));
            parts.extend(blocks);
        }
    }
    parts.join("\n\n") + "\n"
}

fn block(block: &Block) -> Vec<String> {
    match block {
        Block::Text(text) => vec![paragraph(text)],
        Block::Command(command) => vec![code(std::slice::from_ref(command))],
        Block::Table(rows) => vec![table(rows)],
        Block::Intervals(..) => Vec::new(),
        Block::Figures(figures) => figures
            .iter()
            .filter_map(|(title, drawn)| {
                Some(format!("### {}\n\n{}", escape(title), figure(drawn)?))
            })
            .collect(),
    }
}

fn figure(figure: &Figure) -> Option<String> {
    match figure {
        Figure::Chart(_) => None,
        Figure::HeatMap(map) => {
            Some(format!("{}\n\n{}", table(&map.table()), paragraph(&map.note)))
        }
        Figure::Table(rows) => Some(table(rows)),
        Figure::Outline(lines) => Some(code(lines)),
        Figure::Board(values) => {
            let row = |row: &[f64]| {
                row.iter().map(|&value| format!("{:>7}", decimals(value, 2))).collect()
            };
            Some(code(&values.chunks(values.len().isqrt().max(1)).map(row).collect::<Vec<_>>()))
        }
    }
}

/// Indented, because no content can close such a block. Angle brackets go, for readers that show it
/// raw.
fn code(lines: &[String]) -> String {
    lines
        .iter()
        .map(|line| format!("    {}", printable(line).replace('<', "‹")))
        .collect::<Vec<_>>()
        .join("\n")
}

fn table(table: &Table) -> String {
    let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let rule = (0..table.header.len())
        .map(|column| if column < table.names { "---" } else { "--:" }.to_owned())
        .collect();
    let cell = |Cell(text, _): &Cell| {
        if text.starts_with(' ') { "&emsp;" } else { "" }.to_owned() + &escape(text.trim())
    };
    let rows = table.rows.iter().map(|row| row.iter().map(cell).collect());

    [table.header.iter().map(|name| escape(name)).collect(), rule]
        .into_iter()
        .chain(rows)
        .map(line)
        .collect::<Vec<_>>()
        .join("\n")
}

fn paragraph(text: &str) -> String {
    let text = escape(&text.split_whitespace().collect::<Vec<_>>().join(" "));
    // At the start of a line these would make a list or a rule.
    match text.find(|c: char| !c.is_ascii_digit()) {
        Some(at)
            if text[at..].starts_with(['-', '+', '=']) && at == 0
                || text[at..].starts_with(['.', ')']) && at > 0 =>
        {
            format!("{}\\{}", &text[..at], &text[at..])
        }
        _ => text,
    }
}

fn escape(text: &str) -> String {
    let characters: Vec<char> = printable(text).replace("[leak]", "(leak)").chars().collect();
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
