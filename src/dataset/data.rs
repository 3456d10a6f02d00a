//! What one experiment learns from, in memory.

use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::manifest::PART;
use super::rows::{Gathering, Numbered};
use super::{Dataset, Dropped, Extractor, Manifest, Rows};
use crate::arena::SelfPlay;
use crate::error::Result;
use crate::feature::{Label, Question};
use crate::game::Move;
use crate::memory;
use crate::player::Picker;
use crate::progress::Progress;
use crate::record::Record;

/// The bytes that a fit needs for each row, and for each value of a distinct row.
const ROW_BYTES: f64 = 24.0;
const VALUE_BYTES: f64 = 48.0;

#[derive(Default)]
pub(crate) struct Data {
    /// A table has none.
    pub(crate) games: Vec<Record>,
    pub(crate) extractor: Option<Extractor>,
    /// Left out where every model streams over the games.
    pub(crate) rows: Option<Rows>,
    /// For each game, or each row of a table, the group that stays together in a split. Groups are
    /// numbered from 0 as they first come.
    pub(crate) groups: Vec<u32>,
    pub(crate) first_test_game: Option<usize>,
    pub(crate) columns: Vec<String>,
    /// The name of each class of the label.
    pub(crate) classes: Vec<String>,
    /// The number that each class stands for; none where the classes are words.
    pub(crate) numbers: Vec<f64>,
    /// What was lost in making the stored rows.
    pub(crate) dropped: Dropped,
}

impl Data {
    /// Games that are not stored as a dataset.
    pub(crate) fn of_games(games: Vec<Record>, extractor: &Extractor, with_rows: bool) -> Result<Self> {
        let extractor = extractor.over(&games)?;
        let part = |index: usize| {
            Ok(extractor.frame(index * PART, &games[index * PART..games.len().min((index + 1) * PART)])?.0)
        };
        let rows = with_rows.then(|| gather(&extractor, &games, part)).transpose()?;
        Ok(Self::new(games, extractor, rows))
    }

    /// Reads a finished dataset: its games, and its rows if it has any.
    pub(crate) fn load(dataset: &Dataset, extractor: &Extractor) -> Result<Self> {
        let (games, manifest) = (dataset.games()?, Manifest::read(&dataset.folder)?);
        let extractor = extractor.over(&games)?;
        let rows = manifest
            .rows
            .map(|_| gather(&extractor, &games, |index| manifest.frame(&dataset.folder, index)))
            .transpose()?;
        Ok(Self {
            first_test_game: manifest.origin.first_test_game,
            dropped: manifest.dropped,
            ..Self::new(games, extractor, rows)
        })
    }

    fn new(games: Vec<Record>, extractor: Extractor, rows: Option<Rows>) -> Self {
        let question = &*extractor.question;
        let signatures: Vec<u64> = games.par_iter().map(|game| game.signature(question.rules)).collect();
        let name = |class: usize| {
            if question.label == Label::Square {
                question.rules.move_name(Move(class as u8))
            } else {
                class.to_string()
            }
        };
        Self {
            groups: number_groups(signatures),
            columns: question.columns.iter().map(|(name, _)| name.clone()).collect(),
            classes: (0..question.classes()).map(name).collect(),
            numbers: (0..question.classes()).map(|class| class as f64).collect(),
            games,
            rows,
            extractor: Some(extractor),
            ..Self::default()
        }
    }

    pub(crate) fn question(&self) -> Option<&Question> {
        self.extractor.as_ref().map(|extractor| &*extractor.question)
    }

    pub(crate) fn group_count(&self) -> usize {
        self.groups.iter().max().map_or(0, |&last| last as usize + 1)
    }
}

pub(super) fn number_groups<K: std::hash::Hash + Eq>(keys: impl IntoIterator<Item = K>) -> Vec<u32> {
    let mut numbers = HashMap::with_hasher(foldhash::fast::FixedState::default());
    let number = |key| {
        let next = numbers.len() as u32;
        *numbers.entry(key).or_insert(next)
    };
    keys.into_iter().map(number).collect()
}

impl Extractor {
    /// Refuses a fit on the rows of `count` games like those of `sample`, if it would not fit in memory.
    fn ensure_room(&self, sample: &[Record], count: usize) -> Result<()> {
        let counts = |games| Numbered::new(self.frame(0, games)?.0, &self.question).map(|part| part.counts());
        let ((rows, cases), (_, half_cases)) = (counts(sample)?, counts(&sample[..sample.len() / 2])?);
        // Distinct rows grow as a power of the games: near 1 for boards, near 0 for a few counts.
        let scale = count as f64 / sample.len().max(1) as f64;
        let cases = cases as f64 * scale.powf((cases as f64 / half_cases.max(1) as f64).log2().clamp(0.0, 1.0));
        let bytes = rows as f64 * scale * ROW_BYTES + cases * (self.question.columns.len() + 2) as f64 * VALUE_BYTES;
        memory::ensure(bytes + (count * 2 * size_of::<Record>()) as f64, "a fit on these rows")
    }
}

fn gather(
    extractor: &Extractor,
    games: &[Record],
    part: impl Fn(usize) -> Result<super::frame::Frame> + Sync,
) -> Result<Rows> {
    let mut gathering = Gathering::new(&extractor.question);
    let indices: Vec<usize> = (0..games.len().div_ceil(PART)).collect();
    for wave in indices.chunks(rayon::current_num_threads()) {
        let parts: Vec<Numbered> =
            wave.par_iter().map(|&index| Numbered::new(part(index)?, &extractor.question)).collect::<Result<_>>()?;
        for part in parts {
            gathering.add(part);
        }
    }
    Ok(gathering.finish(games.len()))
}

impl Dataset {
    /// Refuses, before any game is stored, a dataset whose rows could not be fitted.
    pub(crate) fn ensure_room(&self) -> Result<()> {
        const SAMPLE: usize = 1024;
        let count = Manifest::finished(&self.games_folder)
            .map(|manifest| manifest.origin.games)
            .or(self.recipe.games.count)
            .unwrap_or(0);
        memory::ensure((count * 2 * size_of::<Record>()) as f64, "holding the games")?;
        let Some(extractor) = self.extractor.as_ref().filter(|extractor| count > SAMPLE && !extractor.distinct) else {
            return Ok(());
        };
        // Random games stand in for the real ones, which may be slow to play.
        let sample = SelfPlay::of(Arc::new(Picker::Random), self.rules, 0).part(0, SAMPLE, &Progress::default())?.0;
        extractor.without_teacher().ensure_room(&sample, count)
    }
}
