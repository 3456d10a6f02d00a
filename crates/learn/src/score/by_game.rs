//! A report's test scores game by game, as Parquet. They let two runs be compared in pairs.

use std::path::Path;

use fliplab_core::disk::{self, VersionedFile};
use fliplab_core::error::{Error, ErrorKind, Result, ResultExt};
use fliplab_core::stats::{self, Cluster};
use polars::prelude::{Column, DataFrame, Float64Type, Int32Type, UInt64Type};
use serde::de::IgnoredAny;

use super::tally::{Metric, Score};
use crate::dataset::{ParquetFile, encode_parquet, values};

/// Writes a row for each test game of each of the `entries`.
pub fn write_by_game<'a>(path: &Path, entries: impl Iterator<Item = &'a Score>) -> Result<()> {
    let frame = |(entry, Score { clusters, .. }): (i32, &Score)| {
        let games = || clusters.iter();
        let columns = vec![
            Column::new("entry".into(), vec![entry; clusters.len()]),
            Column::new("unit".into(), Vec::from_iter(games().map(|game| game.unit))),
            Column::new("credit".into(), Vec::from_iter(games().map(|game| game.credit))),
            Column::new("decisions".into(), Vec::from_iter(games().map(|game| game.size as i32))),
        ];
        DataFrame::new(clusters.len(), columns).map_err(Error::new)
    };
    let note = serde_json::json!({ "format": VersionedFile::SCORES.newest }).to_string();
    disk::write_with(path, |out| encode_parquet(out, (0..).zip(entries).map(frame), note))
}

/// Reads the test scores of `entries`. Fails unless their means are the report's values.
pub fn read_by_game(
    path: &Path,
    entries: impl Iterator<Item = (Metric, Option<f64>)>,
) -> Result<Vec<Score>> {
    let mismatch =
        || Error::of(ErrorKind::Damaged, "these are not the report's scores").at(path.display());
    let file = ParquetFile::open(path)?;
    let note = file.note().ok_or_else(mismatch)?;
    VersionedFile::SCORES.parse::<IgnoredAny>(note.as_bytes()).in_file(path)?;

    let frame = file.read()?;
    let whole = |name| values::<Int32Type>(&frame, name).in_file(path);
    let (numbers, sizes) = (whole("entry")?, whole("decisions")?);
    let units = values::<UInt64Type>(&frame, "unit").in_file(path)?;
    let credits = values::<Float64Type>(&frame, "credit").in_file(path)?;

    let score = |(entry, (metric, value)): (i32, (Metric, Option<f64>))| {
        let [first, end] = [entry, entry + 1].map(|of| numbers.partition_point(|&at| at < of));
        let cluster = |at| Cluster { unit: units[at], credit: credits[at], size: sizes[at] as u32 };
        let clusters = Vec::from_iter((first..end).map(cluster));

        let mean = stats::Estimate::of(&clusters, metric.quantity()).mean;
        let agrees = |value: f64| (mean - value).abs() <= 1e-9 * value.max(1.0);
        if metric != Metric::R2 && !value.is_none_or(agrees) {
            return Err(mismatch());
        }
        Ok(Score { metric, value, clusters, ..Score::default() })
    };
    (0..).zip(entries).map(score).collect()
}

impl Score {
    /// Whether more than half of the test games of each score are the other's too.
    pub fn shares_most_games_with(&self, other: &Self) -> bool {
        let is_shared = |game: &&Cluster| {
            other.clusters.binary_search_by_key(&game.unit, |other| other.unit).is_ok()
        };
        let shared = self.clusters.iter().filter(is_shared).count();
        2 * shared > self.clusters.len().max(other.clusters.len())
    }
}
