//! Estimates how large data will be, from a sample of its games.

use std::sync::Arc;

use fliplab_core::arena::SelfPlay;
use fliplab_core::error::Result;
use fliplab_core::feature::Label;
use fliplab_core::game::Rules;
use fliplab_core::memory;
use fliplab_core::player::SimplePlayer;
use fliplab_core::progress::Progress;
use fliplab_core::record::GameRecord;

use super::data::Data;
use super::extract::Extractor;
use super::interner::count_distinct;
use super::manifest::Manifest;
use super::matrix::Matrix;
use super::pairs::PairEncoding;
use super::part::GAMES_PER_PART;
use super::records::sample_files;
use super::samples::Samples;
use super::split::{Role, Split};
use super::stored::Dataset;

/// A sample is limited to the games that give this many values.
const MAX_SAMPLE_VALUES: usize = 4_000_000;

/// The memory of one game: its record, its hash, its role in each split and its share of a score.
const GAME_BYTES: f64 = 400.0;

/// The counts that memory depends on. In a table each row counts as a game.
#[derive(Clone, Copy)]
pub struct Size {
    pub rules: Rules,
    pub games: f64,
    pub rows: f64,
    pub distinct_rows: f64,
    pub(crate) columns: f64,
    /// 1 where every value fits in a byte, and else 8.
    pub(crate) value_bytes: f64,
    /// The number of sparse indicators.
    pub(crate) indicators: f64,
    /// The number of scores that a model gives to a row.
    pub outputs: f64,
    /// The distinct rows grow as this power of the games: near 1 for boards, near 0 for a few
    /// counts. The true power falls as games are added, so the estimate errs on the large side.
    pub(crate) growth: f64,
}

impl Size {
    /// The number of games in an instant sample, and in one that gives a close estimate.
    pub const QUICK_SAMPLE: usize = 16;
    pub const FULL_SAMPLE: usize = 4096;

    pub fn of(data: &Data, rules: Rules) -> Self {
        let no_rows = Self {
            rules,
            games: data.len().max(1) as f64,
            rows: 0.0,
            distinct_rows: 0.0,
            columns: data.columns().len() as f64,
            value_bytes: 1.0,
            indicators: data.indicators() as f64,
            outputs: data.target().outputs() as f64,
            growth: 1.0,
        };
        data.rows.as_ref().map_or(no_rows, |rows| no_rows.with_rows(&rows.values, &rows.cases))
    }

    /// The size of the pairs of moves that `data` gives.
    pub fn of_pairs(data: &Data, rules: Rules, pair_encoding: PairEncoding) -> Result<Self> {
        let pairs =
            Samples::of_pairs(data, &Split::uniform(data.len(), Role::Train), pair_encoding)?;
        Ok(Self::of(data, rules).with_rows(&pairs.values, &pairs.order))
    }

    /// `ids` has each row's index among the `distinct` rows, which are in order of appearance.
    fn with_rows(self, distinct: &Matrix, ids: &[u32]) -> Self {
        let [half, all] = [&ids[..ids.len() / 2], ids].map(|ids| count_distinct(ids).max(1) as f64);
        // More games may bring larger values, so a byte must have room to spare.
        let has_headroom = |bytes: &[i8]| bytes.iter().all(|byte| byte.unsigned_abs() <= 100);
        Self {
            rows: ids.len() as f64,
            distinct_rows: all,
            columns: distinct.width() as f64,
            value_bytes: if distinct.bytes().is_some_and(has_headroom) { 1.0 } else { 8.0 },
            growth: (all / half).log2().min(1.0),
            ..self
        }
    }

    /// The size, extrapolated to `games` games.
    pub fn with_games(self, games: f64) -> Self {
        let scale = games / self.games;
        let distinct_rows = self.distinct_rows * scale.powf(self.growth);
        Self { games, rows: self.rows * scale, distinct_rows, ..self }
    }

    /// The bytes of one copy of the rows: each case with its label, count and hash, and the case
    /// number of each row.
    pub fn rows_bytes(self) -> f64 {
        self.distinct_rows * (self.columns * self.value_bytes + 40.0) + 8.0 * self.rows
    }

    pub fn games_bytes(self) -> f64 {
        GAME_BYTES * self.games
    }
}

impl Dataset {
    /// The rows of up to `wanted` games like the dataset's, and the number of games that the
    /// dataset will have. Fast stubs replace slow players and teachers.
    pub fn sample(&self, extractor: &Extractor, wanted: usize) -> Result<(Data, f64)> {
        let encoder = &extractor.encoder;
        let rows_per_game =
            self.rules.max_moves() * if encoder.label == Label::Move { 10 } else { 1 };
        let affordable = MAX_SAMPLE_VALUES / rows_per_game / (encoder.columns.len() + 1);
        let (sample, games) = self.sample_games(wanted.min(affordable).max(Size::QUICK_SAMPLE))?;

        // The real games may not cause this error. If they do, it is reported when they are made.
        let extractor = extractor.with_stubs();
        let sample = Data::of_games(sample, &extractor, true)
            .or_else(|_| Data::of_games(Vec::new(), &extractor, true))?;
        Ok((sample, games))
    }

    /// The peak memory while a `family` of datasets with the same games is made. Each thread works
    /// on one part, and holds its rows twice: in chunks, and joined.
    pub fn bytes_to_make(family: &[&Self]) -> Result<f64> {
        let games = family[0].sample_games(0)?.1;
        let at_once = games.min((GAMES_PER_PART * rayon::current_num_threads()) as f64);

        let mut of_rows = Vec::new();
        for dataset in family {
            let Some(extractor) = &dataset.extractor else { continue };
            let (sample, _) = dataset.sample(extractor, Size::QUICK_SAMPLE)?;
            let size = Size::of(&sample, dataset.rules).with_games(games);
            let widths = extractor.encoder.columns.iter().map(|(_, storage)| storage.bytes());
            let row = (widths.sum::<usize>() + 8) as f64;
            let seen = if extractor.distinct { size.games_bytes() + 60.0 * size.rows } else { 0.0 };
            of_rows.push(seen.max(2.0 * row * size.with_games(at_once).rows));
        }
        Ok(GAME_BYTES * at_once + memory::concurrent_peak(of_rows))
    }

    /// Up to `wanted` games like the dataset's, and the number of games that it will have.
    fn sample_games(&self, wanted: usize) -> Result<(Vec<GameRecord>, f64)> {
        let (spec, filter) = (&self.recipe.games, self.recipe.games.filter(self.rules));
        let requested = spec.count.map_or(f64::INFINITY, |count| count as f64);
        if let Some(self_play) = &self.self_play {
            let random = (self.rules == Rules::Othello).then_some([SimplePlayer::Random; 2]);
            let stub = SelfPlay::of(Arc::new(SimplePlayer::Random), self.rules, 0);
            let stub = SelfPlay { simple_players: self_play.simple_players.or(random), ..stub };
            let (sample, _) = stub.part(0, wanted.min(requested as usize), &Progress::default())?;
            return Ok((sample, requested));
        }

        let (mut sample, in_files) = sample_files(&spec.files);
        let read = sample.len() as f64;
        sample.retain(|game| filter.accepts(game.record.result, game.record.moves.len()));
        // Games with rare tags may be missing from the sample, so it is not filtered by tags.
        let mut by_tags = spec.tags.matcher();
        let kept = sample.iter().filter(|game| by_tags.accepts(game)).count() as f64;
        let kept = (kept + f64::from(!spec.tags.is_empty())) / read.max(1.0);
        let (_, held_out) = sample_files(&self.recipe.test_files);

        let stored = Manifest::finished(&self.games_folder).map(|games| games.origin.games as f64);
        let games = stored.unwrap_or((kept * in_files).min(requested) + kept * held_out);
        Ok((sample.into_iter().take(wanted).map(|game| game.record).collect(), games))
    }
}
