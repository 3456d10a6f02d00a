//! The rows of a part for which a teacher has to think. That may take hours, so they are saved as
//! they grow, and the next run goes on from there.

use std::time::{Duration, Instant};

use polars::prelude::DataFrame;

use super::extract::Extractor;
use super::manifest::{PartFile, Receipt};
use crate::error::{Error, Result};
use crate::feature::Dropped;
use crate::progress::Progress;
use crate::record::Record;

/// Batches of games double until one takes this long, and each such batch is saved.
const WORTH_SAVING: Duration = Duration::from_secs(1);

pub(super) struct Teaching<'a> {
    pub(super) extractor: &'a Extractor,
    pub(super) games: &'a [Record],
    /// The number of the first of them, and the hash of all.
    pub(super) first: usize,
    pub(super) source: &'a str,
    /// Holds the rows so far. Its receipt has their games as `played`.
    pub(super) saved: PartFile,
}

impl Teaching<'_> {
    /// All of the rows. Unless it starts `anew`, it keeps those that were saved.
    pub(super) fn rows(&self, anew: bool, progress: &Progress) -> Result<(DataFrame, Dropped)> {
        let is_ours = |receipt: &Receipt| !anew && receipt.source.as_deref() == Some(self.source);
        let (mut rows, Receipt { played: mut done, mut dropped, .. }) =
            match self.saved.salvage().filter(|(_, receipt)| is_ours(receipt)) {
                Some(earlier) => earlier,
                None => (self.extractor.part(self.first, &[])?.0, Receipt::default()),
            };
        progress.advance(done);

        let mut size = 2 * rayon::current_num_threads();
        while done < self.games.len() {
            let (games, started) =
                (&self.games[done..self.games.len().min(done + size)], Instant::now());
            let (more, more_dropped) = self.extractor.part(self.first + done, games)?;
            rows.vstack_mut(&more).map_err(Error::new)?.rechunk_mut();
            dropped.absorb(&more_dropped);
            done += games.len();
            progress.advance(games.len());

            if started.elapsed() < WORTH_SAVING {
                size *= 2;
            } else if done < self.games.len() {
                let (source, dropped) = (Some(self.source.to_owned()), dropped.clone());
                self.saved.write(
                    &rows,
                    &Receipt { played: done, source, dropped, ..Receipt::of(&rows) },
                )?;
            }
        }
        Ok((rows, dropped))
    }
}
