//! Games and positions in files with named columns. CSV, Parquet and JSON all come here as rows of
//! text, and a column means what its name says, wherever it stands.

mod games;
mod names;
mod positions;

use std::rc::Rc;

use self::games::GameColumns;
pub(super) use self::games::{is_like_a_game, parse_moves};
pub(super) use self::names::ColumnName;
use self::positions::PositionColumns;
pub use self::positions::is_rows_export;
use super::numbers::NumberingDetector;
use super::sink::{Place, RecordSink};
use crate::error::{Error, ErrorKind, Result};
use crate::text::{ensure_width, is_missing};

/// What the columns hold is judged from this many rows.
const SAMPLED_ROWS: usize = 50;

/// The first rows of a file, to judge its columns by.
#[derive(Clone, Copy)]
struct Sample<'a> {
    names: &'a [ColumnName],
    rows: &'a [&'a [String]],
}

impl<'a> Sample<'a> {
    /// The cells of a column that are not empty.
    fn cells(self, column: usize) -> impl Iterator<Item = &'a str> {
        let cells = self.rows.iter().filter_map(move |row| row.get(column));
        cells.map(String::as_str).filter(|cell| !is_missing(cell))
    }

    /// Whether at least half of a column's cells are of some kind.
    fn is_mostly(self, column: usize, is_kind: impl Fn(&str) -> bool) -> bool {
        let matching = self.cells(column).filter(|cell| is_kind(cell)).count();
        matching > 0 && 2 * matching >= self.cells(column).count()
    }

    fn columns(self, keep: impl Fn(usize, &ColumnName) -> bool) -> Vec<usize> {
        (0..self.names.len()).filter(|&at| keep(at, &self.names[at])).collect()
    }

    /// Such as "`a` and `b`".
    fn both(self, a: usize, b: usize) -> String {
        format!("{} and {}", self.names[a], self.names[b])
    }
}

/// What the columns of a file hold.
enum Header {
    Games(GameColumns),
    Positions(PositionColumns),
}

/// Which of the two a caller can use. It decides only where a file has both moves and boards.
#[derive(Clone, Copy, PartialEq)]
enum WantedRecords {
    Games,
    Positions,
    Either,
}

impl Header {
    /// `None` if the columns hold neither. Fails if they are ambiguous, which no option can skip.
    fn of(names: &[String], rows: &[&[String]], wanted: WantedRecords) -> Result<Option<Self>> {
        let names = Vec::from_iter(names.iter().map(|name| ColumnName::new(name)));
        let sample = Sample { names: &names, rows };

        let prefers_positions = match wanted {
            WantedRecords::Games => false,
            WantedRecords::Positions => true,
            WantedRecords::Either => {
                positions::has_side_column(sample) && !games::has_start_column(sample)
            }
        };
        // Moves from the mirrored start look illegal, so their column is found by its name.
        let mirrored = || GameColumns::by_name(sample).filter(|_| games::has_start_column(sample));
        if !prefers_positions && let Some(games) = GameColumns::find(sample)?.or_else(mirrored) {
            return Ok(Some(Self::Games(games)));
        }
        if let Some(positions) = PositionColumns::find(sample)? {
            return Ok(Some(Self::Positions(positions)));
        }
        Ok(match wanted {
            WantedRecords::Positions => None,
            _ => {
                GameColumns::find(sample)?.or_else(|| GameColumns::by_name(sample)).map(Self::Games)
            }
        })
    }
}

/// Whether a line of these `names` is the header of games or positions, given the `rows` below it.
pub(super) fn is_header(names: &[String], rows: &[&[String]]) -> bool {
    !matches!(Header::of(names, rows, WantedRecords::Either), Ok(None))
}

/// The names of a file's columns, which its rows share.
pub type HeaderNames = Rc<[String]>;

/// Turns the rows of one file into games or positions.
pub struct NamedRows<'a, 'b> {
    sink: &'a mut RecordSink<'b>,
    /// The first rows, which wait until there are enough of them to judge the columns by.
    sample: Vec<(HeaderNames, Vec<String>, Place)>,
    is_sampled: bool,
    /// The header of the latest row. Only in JSON can the next have other names.
    header: Option<(HeaderNames, Option<Header>)>,
    /// Whether any of the first rows holds a position, and whether any has a side to move.
    has_positions: bool,
    has_sides: bool,
    numbering: NumberingDetector,
}

impl<'a, 'b> NamedRows<'a, 'b> {
    /// Reads the rows that `feed` pushes. If it fails, the rows pushed so far are still read.
    pub fn read<T>(
        sink: &'a mut RecordSink<'b>,
        feed: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let (sample, is_sampled, header, has_positions, has_sides, numbering) = Default::default();
        let mut rows =
            Self { sink, sample, is_sampled, header, has_positions, has_sides, numbering };

        let (fed, of_sample) = (feed(&mut rows), rows.read_sample());
        let fed = fed?;
        of_sample.map(|()| fed)
    }

    /// Takes a row. It may have fewer or more `cells` than there are `names`.
    pub fn push(&mut self, names: &HeaderNames, cells: &[&str], place: Place) -> Result<()> {
        let is_comment = |first: &&str| {
            first.starts_with(['#', '%'])
                && (cells.len() == 1 || first[1..].chars().next().is_none_or(|c| c == ' '))
        };
        // Files that were joined repeat their header.
        if let Place::Line(line) = place
            && (cells.first().is_some_and(is_comment) || cells.iter().eq(names.iter()))
        {
            self.sink.ignored.add(line, &cells.join(","));
            return Ok(());
        }

        if self.is_sampled {
            return self.read_row(names, cells, place);
        }
        self.sample.push((names.clone(), cells.iter().map(|&cell| cell.into()).collect(), place));
        if self.sample.len() == SAMPLED_ROWS { self.read_sample() } else { Ok(()) }
    }

    /// Reads any rows that still wait.
    fn read_sample(&mut self) -> Result<()> {
        if std::mem::replace(&mut self.is_sampled, true) || self.sample.is_empty() {
            return Ok(());
        }

        let mut holds_any = false;
        for (names, ..) in self.sample.clone() {
            match self.header_of(&names, &[])? {
                Some(Header::Positions(columns)) => {
                    let has_side = columns.has_side();
                    (holds_any, self.has_positions) = (true, true);
                    self.has_sides |= has_side;
                }
                other => holds_any |= other.is_some(),
            }
        }
        if !holds_any {
            return Err(Error::of(ErrorKind::UnknownFormat, "no column has moves or boards"));
        }

        self.sample.clone().iter().try_for_each(|(names, cells, place)| {
            self.read_row(names, &Vec::from_iter(cells.iter().map(String::as_str)), *place)
        })
    }

    /// The header for these `names`, judged by the first rows that have them, or else by `cells`.
    fn header_of(&mut self, names: &HeaderNames, cells: &[&str]) -> Result<Option<&Header>> {
        let is_current = |(known, _): &(HeaderNames, _)| Rc::ptr_eq(known, names) || known == names;
        if !self.header.as_ref().is_some_and(is_current) {
            let cells = Vec::from_iter(cells.iter().map(|&cell| cell.to_owned()));
            let same = self.sample.iter().filter(|(other, ..)| other == names);
            let mut rows = Vec::from_iter(same.map(|(_, cells, _)| &cells[..]));
            if rows.is_empty() {
                rows.push(&cells);
            }

            let file = self.sink.place(Place::WholeFile);
            let header =
                Header::of(names, &rows, self.wanted()).map_err(|error| error.at(&file))?;
            if let Some(Header::Positions(columns)) = &header
                && self.sink.notices.is_empty()
            {
                self.sink.notices.extend(columns.notice(&file));
            }
            self.header = Some((names.clone(), header));
        }
        Ok(self.header.as_ref().and_then(|(_, header)| header.as_ref()))
    }

    fn wanted(&self) -> WantedRecords {
        match (self.sink.reader.wants_positions, &self.sink.reader.positions) {
            (true, _) => WantedRecords::Positions,
            (_, None) => WantedRecords::Games,
            _ => WantedRecords::Either,
        }
    }

    fn read_row(&mut self, names: &HeaderNames, cells: &[&str], place: Place) -> Result<()> {
        self.header_of(names, cells)?;
        let sink = &mut *self.sink;
        match self.header.as_ref().and_then(|(_, header)| header.as_ref()) {
            Some(Header::Games(columns)) => {
                // People leave out the empty cells at the end of a row that they type.
                let fits = ensure_width(cells.len().max(names.len()), names.len());
                sink.game(fits.and_then(|()| columns.game(cells, &mut self.numbering)), place)
            }
            Some(Header::Positions(columns)) => {
                let position = columns.position(cells, self.has_sides);
                sink.position(position.map_err(|doubt| doubt.at(sink.place(place)))?, place)
            }
            None if self.has_positions => sink.position(Err(Error::new("it has no board")), place),
            None => sink.game(Err(Error::new("it has no moves")), place),
        }
    }
}
