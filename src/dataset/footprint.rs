//! The bytes that data takes at each stage: while it is made, while it is read, and once it is
//! held. `benches/memory.py` sets such figures beside measured peaks.

use super::extract::Extractor;
use super::forecast::{Forecast, Look, Size};
use super::part::PART;
use super::stored::Dataset;
use crate::error::Result;
use crate::feature::{Label, Storage};
use crate::memory;
use crate::record::Record;

/// A game, and its signature, group and role.
const GAME: f64 = size_of::<Record>() as f64 + 30.0;

/// A game in a part: as a record, as text in a frame, and encoded.
const GAME_IN_PART: f64 = 420.0;

/// A position in the set that `distinct` keeps, which is copied as it grows.
const POSITION: f64 = 60.0;

/// The legal moves of a decision, on average and with room to spare.
const MOVES: f64 = 9.5;

/// The games of one part, and how many parts are worked on at once.
fn wave(games: f64) -> (f64, f64) {
    let part = games.min(PART as f64);
    (part, (games / PART as f64).clamp(1.0, rayon::current_num_threads() as f64))
}

/// The peak while a table of so many `rows` and `columns` is read from Parquet, if some are `used`.
pub(super) fn of_parquet(rows: f64, columns: usize, used: usize) -> f64 {
    rows * (8.0 * columns as f64 + 33.0 * used as f64 + 170.0)
}

/// The same from a text of so many `bytes`.
pub(super) fn of_text(bytes: f64, rows: f64, columns: usize, used: usize) -> f64 {
    of_parquet(rows, columns, used) + bytes + 8.0 * rows * columns as f64
}

impl Size {
    /// Training rows, as learners get them.
    pub(crate) fn samples(self) -> f64 {
        self.matrix() + 24.0 * self.cases + 4.0 * self.rows
    }

    /// One more copy of the distinct rows, with the table that finds them.
    pub(crate) fn interned(self) -> f64 {
        self.matrix() + 24.0 * self.cases
    }
}

impl Extractor {
    /// One row in a part's frame.
    fn bytes_in_frame(&self) -> f64 {
        let width = |(_, storage): &(String, Storage)| match storage {
            Storage::Int8 => 1.0,
            Storage::Int16 => 2.0,
            Storage::Float => 8.0,
        };
        let label = if self.question.label == Label::Value { 8.0 } else { 0.0 };
        self.question.columns.iter().map(width).sum::<f64>() + label + self.bytes_held()
    }

    /// One row in memory, without its values.
    fn bytes_held(&self) -> f64 {
        let bitboards =
            usize::from(self.has_ties()) + usize::from(self.question.label == Label::Square);
        5.5 + 8.0 * bitboards as f64
    }

    /// What the players among its features think of one game.
    fn bytes_of_opinions(&self) -> f64 {
        self.panel.advisers.len() as f64 * 4.0 * MOVES * self.question.rules.longest() as f64
    }

    /// The set of positions, if it keeps only distinct ones.
    fn bytes_to_tell_apart(&self, size: Size) -> f64 {
        let positions = size.games * size.rules.longest() as f64;
        if self.distinct {
            size.games * (GAME + 16.0) + positions.min(size.rows) * POSITION
        } else {
            0.0
        }
    }

    /// The peak while the parts of so many `games` are made.
    fn bytes_to_make(&self, forecast: &Forecast, games: f64) -> f64 {
        let (part, parts) = wave(games);
        // Rows are made in chunks, which are then joined.
        let frames = 1.8 * parts * forecast.size(part, None).rows * self.bytes_in_frame();
        let frames = frames + parts * part * self.bytes_of_opinions();
        frames.max(self.bytes_to_tell_apart(forecast.size(games, None)))
    }

    /// What so many `games` take once they are loaded, and the peak on the way.
    pub(crate) fn bytes_to_load(
        &self,
        forecast: &Forecast,
        games: f64,
        with_rows: bool,
    ) -> (f64, f64) {
        let (size, (part, parts)) = (forecast.size(games, None), wave(games));
        let reading = (games * GAME).max(parts * part * (GAME_IN_PART - GAME));
        if !with_rows {
            let lessons = if self.has_teacher() { 10.0 * size.rules.longest() as f64 } else { 0.0 };
            let held = games * (GAME + lessons + self.bytes_of_opinions());
            return (held, held + reading.max(self.bytes_to_tell_apart(size)));
        }

        let (part, held) =
            (forecast.size(part, None), games * GAME + size.rows * self.bytes_held());
        let numbering = parts * (part.rows * (self.bytes_in_frame() + 8.0) + part.interned());
        (held + size.matrix(), held + reading.max(numbering + size.interned()))
    }
}

impl Dataset {
    /// The peak while a `family` of datasets, which have the same games, is made.
    pub(crate) fn bytes_to_make(family: &[&Self]) -> Result<f64> {
        let (part, parts) = wave(family[0].some_games(0)?.1);
        let mut of_rows = Vec::new();
        for dataset in family {
            let Some(extractor) = &dataset.extractor else { continue };
            // Only the number of rows counts here, which a glance tells.
            let (sample, games) = dataset.sample(extractor, Look::Glance)?;
            let forecast = Forecast::new(&sample, dataset.rules, games);
            of_rows.push(extractor.bytes_to_make(&forecast, games));
        }

        let with_rows = parts * part * GAME + memory::side_by_side(of_rows);
        Ok(f64::max(parts * part * GAME_IN_PART, with_rows))
    }
}
