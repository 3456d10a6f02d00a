//! A table with one column of transcripts.

use super::format::{Format, GameWriter};
use super::game_file::GameFile;
use super::game_record::TaggedGame;
use super::moves;
use super::raw_game::{MAIN_TAGS, RawGame};
use super::sink::GameSink;
use crate::error::{Error, Result, bail};
use crate::game::Rules;
use crate::text::{self, BLANKS, RowReader, TableBody, csv_line, same_name};

pub(super) const FORMAT: Format = Format {
    name: "csv",
    about: "A header, and one column of transcripts among others.",
    recognises: |file| CsvLayout::find(&file.lines).is_some_and(|layout| layout.names.len() > 1),
    read,
    writer: Some(GameWriter {
        ending: ".csv",
        header: "moves,result,black,white,event,date\n",
        write,
        supports_tag: |tag| MAIN_TAGS.iter().any(|name| same_name(name, tag)),
    }),
};

struct CsvLayout {
    separator: u8,
    /// The line of the header, from 0.
    header: usize,
    names: Vec<String>,
    moves: usize,
}

impl CsvLayout {
    fn find(lines: &[String]) -> Option<Self> {
        let splits = text::split_by_each_separator(lines).into_iter();
        let splits = splits.filter(|(separator, _)| *separator != BLANKS);
        let layouts = splits.filter_map(|(separator, rows)| Self::of(separator, &rows));
        layouts.max_by_key(|layout| layout.names.len())
    }

    /// The header is the last line without a move, above a row of as many cells that has some.
    fn of(separator: u8, rows: &[Vec<String>]) -> Option<Self> {
        let length = |cell: &String| moves::parse(cell).map_or(0, |game| game.moves().count());
        let first = rows.iter().position(|row| row.iter().any(|cell| length(cell) > 0))?;
        let width = rows[first].len();
        let is_data = |cell: &String| cell.starts_with(|c: char| c.is_ascii_digit() || c == '#');
        let is_header = |row: &[String]| !row.iter().any(is_data) && !row.concat().is_empty();
        let header = rows[..first].iter().rposition(|row| row.len() == width && is_header(row))?;

        let total = |column: usize| {
            rows[first..].iter().filter_map(|row| row.get(column)).map(length).sum::<usize>()
        };
        let moves = (0..width).max_by_key(|&column| total(column))?;

        // If the separator also splits the moves, no single column holds most of them.
        let has_most_moves = 2 * total(moves) > (0..width).map(total).sum();
        has_most_moves.then(|| Self { separator, header, names: rows[header].clone(), moves })
    }

    fn parse_row(&self, row: Vec<&str>) -> Result<RawGame> {
        let Some(moves) = row.get(self.moves) else {
            bail!("the row ends before the column `{}`", self.names[self.moves])
        };

        let mut game = moves::parse(moves)?;
        let cells = self.names.iter().map(String::as_str).zip(&row).enumerate();
        game.add_fields(cells.filter(|(column, _)| *column != self.moves).map(|(_, cell)| cell));
        Ok(game)
    }
}

fn read(file: GameFile, sink: &mut GameSink) -> Result<()> {
    let no_header = || Error::new("found no header above a column of transcripts").at(&file.name);
    let layout = CsvLayout::find(&file.lines).ok_or_else(no_header)?;
    let (name, above) = (file.name.clone(), layout.header + 1);
    sink.ignored.add_top(&file.lines[..layout.header]);
    let body = TableBody::new(file.text(), layout.separator, above)?;

    let mut table = RowReader::new(body, layout.separator, &name, above);
    while let Some((row, line)) = table.next_row()? {
        if row.iter().any(|cell| !cell.is_empty()) {
            sink.game(layout.parse_row(row), &|| format!("{name}:{line}"))?;
        }
    }
    sink.notices.extend(table.notice());
    Ok(())
}

fn write(game: &TaggedGame) -> String {
    let moves = Rules::Othello.transcript(&game.record.moves);
    let result = game.record.result.map(|margin| margin.to_string()).unwrap_or_default();
    let tags = MAIN_TAGS.map(|tag| game.tag(tag).unwrap_or_default());
    csv_line([moves.as_str(), &result].into_iter().chain(tags))
}
