//! A table with one column of transcripts.

use super::draft::Draft;
use super::entry::Entry;
use super::format::{Format, Sink, Source, Writer};
use super::{result, transcript};
use crate::error::{Error, Result, bail};
use crate::game::Rules;
use crate::text;
use crate::text::{BLANKS, Body, Delimited, csv_line, same_name};

pub(super) const FORMAT: Format = Format {
    name: "csv",
    about: "A header, and one column of transcripts among others.",
    recognises: |source| Layout::find(&source.lines).is_some_and(|layout| layout.names.len() > 1),
    read,
    writer: Some(Writer {
        ending: ".csv",
        header: "moves,result,black,white,event,date\n",
        write,
        holds: |tag| TAGS.iter().any(|name| same_name(name, tag)),
    }),
};

const TAGS: [&str; 4] = ["Black", "White", "Event", "Date"];

struct Layout {
    separator: u8,
    /// The line of the header, from 0.
    header: usize,
    names: Vec<String>,
    moves: usize,
}

impl Layout {
    fn find(lines: &[String]) -> Option<Self> {
        let readings =
            text::readings(lines).into_iter().filter(|(separator, _)| *separator != BLANKS);
        readings
            .filter_map(|(separator, rows)| Self::of(separator, &rows))
            .max_by_key(|layout| layout.names.len())
    }

    /// The header is the last line without a move, above a row of as many cells that has some.
    fn of(separator: u8, rows: &[Vec<String>]) -> Option<Self> {
        let length = |cell: &String| {
            transcript::parse(cell).map_or(0, |draft| draft.plies.iter().flatten().count())
        };
        let first = rows.iter().position(|row| row.iter().any(|cell| length(cell) > 0))?;
        let width = rows[first].len();
        let worded = |row: &[String]| {
            row.iter().all(|cell| !cell.starts_with(|c: char| c.is_ascii_digit() || c == '#'))
        };
        let header = rows[..first]
            .iter()
            .rposition(|row| row.len() == width && worded(row) && !row.concat().is_empty())?;

        let total = |column: usize| {
            rows[first..].iter().filter_map(|row| row.get(column)).map(length).sum::<usize>()
        };
        let moves = (0..width).max_by_key(|&column| total(column))?;

        // Where the separator also parts the moves, no one column has most of them.
        let whole = 2 * total(moves) > (0..width).map(total).sum();
        whole.then(|| Self { separator, header, names: rows[header].clone(), moves })
    }

    fn draft(&self, row: Vec<&str>) -> Result<Draft> {
        let Some(moves) = row.get(self.moves) else {
            bail!("the row ends before the column `{}`", self.names[self.moves])
        };

        let mut draft = transcript::parse(moves)?;
        for (column, (name, cell)) in self.names.iter().zip(row).enumerate() {
            if same_name(name, "result") || same_name(name, "winner") {
                draft.stated = draft.stated.or_else(|| stated(cell, same_name(name, "winner")));
                draft.has_result |= cell.contains(char::is_alphanumeric);
            } else if column != self.moves && !cell.is_empty() {
                let tag = TAGS.into_iter().find(|tag| same_name(tag, name)).unwrap_or(name);
                draft.tags.push((tag.to_owned(), cell.to_owned()));
            }
        }
        Ok(draft)
    }
}

fn stated(cell: &str, names_winner: bool) -> Option<i8> {
    match cell.to_lowercase().trim_end_matches(" wins") {
        "black" | "b" => Some(1),
        "white" | "w" => Some(-1),
        "0.5" | "0,5" => Some(0),
        _ => result::bare_margin(cell).filter(|margin| !names_winner || margin.abs() <= 1),
    }
}

fn read(source: Source, sink: Sink) -> Result<()> {
    let layout = Layout::find(&source.lines).ok_or_else(|| {
        Error::new("found no header above a column of transcripts").at(&source.name)
    })?;
    let (name, above) = (source.name.clone(), layout.header + 1);
    let body = Body::new(source.text(), layout.separator, above)?;

    let mut table = Delimited::new(body, layout.separator, &name, above);
    while let Some((row, line)) = table.next_row()? {
        if row.iter().any(|cell| !cell.is_empty()) {
            sink(layout.draft(row), &|| format!("{name}:{line}"))?;
        }
    }
    Ok(())
}

fn write(entry: &Entry) -> String {
    let game = [
        Rules::Othello.transcript(&entry.record.moves),
        entry.record.result.map(|margin| margin.to_string()).unwrap_or_default(),
    ];
    csv_line(
        game.iter().map(String::as_str).chain(TAGS.map(|tag| entry.tag(tag).unwrap_or_default())),
    )
}
