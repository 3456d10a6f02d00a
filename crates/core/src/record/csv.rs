//! Delimited text under a header. This finds the header, and `fliplab-learn` has polars read the
//! rows below it.

use super::columns::{self, ColumnName};
use super::format::{Format, GameWriter};
use super::game_record::TaggedGame;
use super::tags::{MAIN_TAGS, pgn_name};
use crate::error::Error;
use crate::game::{BoardText, Rules};
use crate::text::{self, BLANKS, Layout, csv_line, trimmed};

pub(super) const FORMAT: Format = Format {
    name: "csv",
    about: "A header, and a column of games or boards among others.",
    recognises: |file| csv_layout(&file.lines).is_some(),
    read: |file, _| Err(Error::new("CSV is read by polars, in the crate `fliplab`").at(file.name)),
    writer: Some(GameWriter {
        ending: ".csv",
        header: "moves,result,black,white,event,date,black_rating,white_rating\n",
        write,
        supports_tag: |tag| MAIN_TAGS.contains(&pgn_name(tag)),
    }),
};

/// The layout of games or positions under a header, judged by the first `lines` of their file.
pub fn csv_layout(lines: &[String]) -> Option<Layout> {
    let splits = text::split_by_each_separator(lines).into_iter();
    let layouts = splits.filter_map(|(separator, rows)| layout_with(separator, &rows));
    // Split at blanks, a name of two words would count twice.
    layouts.max_by_key(|layout| (layout.separator != BLANKS, layout.names.len()))
}

/// The header stands above the first game or board. Of the lines that could be it, it is the last
/// with the most names that mean something.
fn layout_with(separator: u8, rows: &[Vec<String>]) -> Option<Layout> {
    let has_record = |row: &Vec<String>| {
        let is_record = |cell: &String| BoardText::resembles(cell) || cell.lines().any(is_game);
        let joined = row.join(" ");
        row.iter().any(is_record)
            || row.windows(64).any(|cells| {
                cells.iter().all(|cell| cell.chars().count() == 1)
                    && BoardText::resembles(&cells.concat())
            })
            || columns::is_like_a_game(&joined) && is_numbers(row)
    };
    let first = (1..rows.len()).find(|&at| has_record(&rows[at]) || counts_up(&rows[at - 1]))?;

    let layouts = (0..first).filter_map(|header| {
        let (names, width) = (trimmed(&rows[header]), trimmed(&rows[first]).len());
        if names.len() < 2 || has_record(&rows[header]) && !counts_up(names) {
            return None;
        }
        let layout = Layout::below(header, rows, separator);
        let body = rows[header + 1..].iter().map(|row| trimmed(row)).filter(|row| !row.is_empty());
        let body = Vec::from_iter(body);

        let has_moves_or_board = names.iter().any(|name| ColumnName::new(name).is_moves_or_board());
        let fits = layout.names.len() == width || layout.names.len() == rows[first].len();
        let is_name = |cell: &String| !cell.starts_with(|c: char| c.is_ascii_digit() || c == '#');
        let is_plausible = match separator {
            // Any title has blanks, and so has a transcript.
            BLANKS => fits && (has_moves_or_board && !has_split_game(&body) || counts_up(names)),
            _ => {
                has_moves_or_board && width > 1
                    || counts_up(names)
                    || fits && names.iter().all(is_name) && !has_split_game(&body)
            }
        };
        (is_plausible && columns::is_header(&layout.names, &body)).then_some(layout)
    });
    let is_known = |name: &ColumnName| name.is_moves_or_board() || name.is_side_result_or_score();
    layouts.max_by_key(|layout| {
        layout.names.iter().filter(|name| is_known(&ColumnName::new(name))).count()
    })
}

/// Whether a cell has several moves. One alone could be the name of a column, such as `a1`.
fn is_game(cell: &str) -> bool {
    columns::is_like_a_game(cell) && cell.len() >= 4 && !cell.contains('_')
}

fn is_numbers(row: &[String]) -> bool {
    row.iter().all(|cell| cell.is_empty() || cell.parse::<f64>().is_ok())
}

/// Whether a row has numbered cells from 0 or 1 on, as the header of an array does.
fn counts_up(row: &[String]) -> bool {
    let numbers = Vec::from_iter(row.iter().map(|cell| Some(ColumnName::new(cell).numbered()?.1)));
    (1..=3).all(|number| numbers.contains(&Some(number))) && numbers.iter().flatten().count() > 3
}

/// Whether the separator also stands between the moves of a game.
fn has_split_game(rows: &[&[String]]) -> bool {
    let length = |text: &str| {
        columns::parse_moves(text, &mut Default::default()).map_or(0, |game| game.legal_prefix())
    };
    let goes_on = |pair: &[String]| (1..length(&pair.join(" "))).contains(&length(&pair[0]));
    rows.iter().all(|row| row.windows(2).any(goes_on))
}

fn write(game: &TaggedGame) -> String {
    let moves = Rules::Othello.transcript(&game.record.moves);
    let result = game.record.result.map(|margin| margin.to_string()).unwrap_or_default();
    let tags = MAIN_TAGS.map(|tag| game.tag(tag).unwrap_or_default());
    csv_line([moves.as_str(), &result].into_iter().chain(tags))
}
