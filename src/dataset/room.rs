//! Refuses a dataset whose rows could not be fitted, before any game is stored.

use std::sync::Arc;

use super::extract::Extractor;
use super::manifest::Manifest;
use super::rows::Rows;
use super::stored::Dataset;
use crate::arena::SelfPlay;
use crate::error::Result;
use crate::memory;
use crate::player::Picker;
use crate::progress::Progress;
use crate::record::Record;

/// The bytes that a fit needs for each row, and for each value of a distinct row.
const ROW_BYTES: f64 = 24.0;
pub(super) const VALUE_BYTES: f64 = 48.0;

/// The games that the size of the rows is estimated from.
const SAMPLE: usize = 1024;

impl Dataset {
    pub(crate) fn ensure_room(&self) -> Result<()> {
        let stored = Manifest::finished(&self.games_folder).map(|manifest| manifest.origin.games);
        let count = stored.or(self.recipe.games.count).unwrap_or(0);
        let game_bytes = (count * 2 * size_of::<Record>()) as f64;
        memory::ensure(game_bytes, "holding the games")?;

        match &self.extractor {
            Some(extractor) if count > SAMPLE && !extractor.distinct => {
                memory::ensure(game_bytes + row_bytes(extractor, count)?, "a fit on these rows")
            }
            _ => Ok(()),
        }
    }
}

fn row_bytes(extractor: &Extractor, games: usize) -> Result<f64> {
    // Random games and no teacher stand in for the real ones, which may be slow.
    let (extractor, question) = (extractor.without_teacher(), &extractor.question);
    let self_play = SelfPlay::of(Arc::new(Picker::Random), question.rules, 0);
    let (sample, _) = self_play.part(0, SAMPLE, &Progress::default())?;

    let counts = |games: &[Record]| {
        Rows::of_parts(question, games.len(), |_| extractor.part(0, games))
            .map(|rows| rows.counts())
    };
    let (rows, cases) = counts(&sample)?;
    let (_, cases_of_half) = counts(&sample[..SAMPLE / 2])?;

    // Distinct rows grow as a power of the games: near 1 for boards, near 0 for a few counts.
    let scale = games as f64 / SAMPLE as f64;
    let power = (cases as f64 / cases_of_half.max(1) as f64).log2().clamp(0.0, 1.0);
    let values = cases as f64 * scale.powf(power) * (question.columns.len() + 2) as f64;
    Ok(rows as f64 * scale * ROW_BYTES + values * VALUE_BYTES)
}
