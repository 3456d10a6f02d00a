//! A table as LaTeX, which needs no package.

use fliplab_core::text::escape_controls;

use super::table::{Cell, Table};

/// A `tabular` to `\input`. The table's notes follow as a comment, to make a caption of.
pub(super) fn table(table: &Table) -> String {
    let line = |cells: Vec<String>| format!("{} \\\\", cells.join(" & "));
    let alignment = |column: usize| if column < table.names { 'l' } else { 'r' };
    let columns = String::from_iter((0..table.header.len()).map(alignment));

    let mut lines = vec![format!("\\begin{{tabular}}{{{columns}}}"), "\\hline".to_owned()];
    let spanning =
        |(name, span): (&str, usize)| format!("\\multicolumn{{{span}}}{{c}}{{{}}}", escape(name));
    lines.extend(table.groups().map(|groups| line(groups.into_iter().map(spanning).collect())));
    lines.push(line(table.header.iter().map(|name| escape(name)).collect()));
    lines.push("\\hline".into());

    let cell = |Cell(text, _): &Cell| {
        if text.starts_with(' ') { "\\quad " } else { "" }.to_owned() + &escape(text.trim())
    };
    lines.extend(table.rows.iter().map(|row| line(row.iter().map(cell).collect())));
    lines.extend(["\\hline".into(), "\\end{tabular}".into()]);
    lines.extend(table.notes.iter().map(|note| format!("% {}", escape(note))));
    lines.join("\n")
}

fn escape(text: &str) -> String {
    let escaped = |character: char| {
        let command = match character {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => return format!("\\{character}"),
            // After the end of a row these would be read as its options.
            '[' | '*' => return format!("{{{character}}}"),
            '\\' => "\\textbackslash{}",
            '~' => "\\textasciitilde{}",
            '^' => "\\textasciicircum{}",
            '<' => "\\textless{}",
            '>' => "\\textgreater{}",
            '|' => "\\textbar{}",
            '▲' => "$\\uparrow$",
            '▼' => "$\\downarrow$",
            '±' => "$\\pm$",
            '²' => "$^2$",
            '−' => "$-$",
            '–' => "--",
            '…' => "\\dots{}",
            _ => return character.to_string(),
        };
        command.to_owned()
    };
    escape_controls(text).chars().map(escaped).collect()
}
