//! JSON, as rows with named columns: one value a line, a list, or a table in any of pandas'
//! layouts.

mod fields;
mod shapes;
mod stream;

use super::columns::{HeaderNames, NamedRows};
use super::format::Format;
use super::game_file::GameFile;
use super::sink::Place;
use crate::error::Result;
use crate::text::IgnoredLines;

pub(super) const FORMAT: Format = Format {
    name: "json",
    about: "Games or positions, as a list, one a line, or as pandas writes a table.",
    recognises: GameFile::is_json,
    read: |file, sink| {
        sink.ignored = file.json_titles();
        NamedRows::read(sink, |rows| {
            file.json_rows(&mut |names, cells, place| rows.push(names, cells, place))
        })
    },
    writer: None,
};

/// Takes the names and the cells of a row, and its place.
type RowCallback<'a> = &'a mut dyn FnMut(&HeaderNames, &[&str], Place) -> Result<()>;

impl GameFile {
    /// Whether it is meant for JSON. It need not be valid: read as lines of transcripts, it would
    /// lose all that its keys say.
    pub fn is_json(&self) -> bool {
        let Some(first) = self.first_json_line() else { return false };
        let text = String::from_iter(
            self.lines[first..].iter().flat_map(|line| line.split_whitespace()).take(50),
        );
        let inner = text.trim_start_matches(|c: char| c == '[' || c.is_ascii_digit());
        let has_key = ["\":", "':"].iter().any(|end| text.contains(end));

        ["[\"", "[[", "[]"].iter().any(|start| text.starts_with(start))
            || text.starts_with('[') && inner.starts_with(',')
            || has_key && inner.starts_with('{')
            || has_key && self.lines[first].trim_end().ends_with(['[', '{'])
    }

    /// The first line that begins or ends with an opening bracket. Those above it are titles.
    fn first_json_line(&self) -> Option<usize> {
        let has_bracket = |line: &String| {
            line.trim().starts_with(['[', '{']) || line.trim().ends_with(['[', '{'])
        };
        let first = self.lines.iter().position(has_bracket)?;
        let has_game = self.lines[..first].iter().any(|line| super::moves::is_game(line));
        (!has_game).then_some(first)
    }

    /// The lines above the JSON, such as comments.
    pub fn json_titles(&self) -> IgnoredLines {
        let mut ignored = IgnoredLines::default();
        ignored.add_top(&self.lines[..self.first_json_line().unwrap_or(0)]);
        ignored
    }

    /// Passes each row of a file of JSON to `take`.
    pub fn json_rows(self, take: RowCallback) -> Result<()> {
        let (file, titles) = (self.name.clone(), self.first_json_line().unwrap_or(0));
        let (mut names, mut rows) = (HeaderNames::default(), 0);

        stream::each(self, titles, &mut |value, line| {
            let place = Place::Line(line);
            let all = shapes::rows(value).map_err(|error| error.at(place.within(&file)))?;
            let is_alone = all.len() == 1;
            for row in all {
                let fields = fields::of(row);
                if !fields.iter().map(|(name, _)| name).eq(names.iter()) {
                    names = fields.iter().map(|(name, _)| name.clone()).collect();
                }
                rows += 1;
                let cells = Vec::from_iter(fields.iter().map(|(_, cell)| cell.trim()));
                take(&names, &cells, if is_alone { place } else { Place::Row(rows) })?;
            }
            Ok(())
        })
    }
}
