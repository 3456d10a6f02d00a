//! Estimates an experiment's memory: its data, and the largest fits that run at the same time.
//! `benches/memory.py` compares these estimates with measured peaks.

use fliplab_core::arena::Match;
use fliplab_core::error::Result;
use fliplab_core::memory::concurrent_peak;
use fliplab_learn::dataset::{Data, Holdout, Size};
use fliplab_learn::model::{ModelGrid, ModelSpec, Needs, Task};

use super::setup::{Experiment, rounds_of};

/// The buffers of any fit, and the limit on its scores, which are computed in batches.
const FIT_BYTES: f64 = 30e6;
const MAX_SCORE_BYTES: f64 = 100e6;
/// What the results keep of each test game of each fit, until the run ends.
const KEPT_GAME_BYTES: f64 = 24.0;
/// A line of `--predictions`, without its probabilities.
const PREDICTION_BYTES: f64 = 100.0;
/// What a breakdown holds of each test decision while its groups are added up.
const BREAKDOWN_BYTES: f64 = 100.0;

impl Experiment {
    /// The peak from loading to the last match, for `games` games that resemble the `sample`.
    pub(super) fn peak_bytes(&self, sample: &Data, games: f64, predictions: bool) -> Result<f64> {
        let task = self.task.with_data(sample);
        let size = Size::of(sample, task.game).with_games(games);

        let (mut splits, mut fits) = (0.0, Vec::new());
        for (grid, points) in self.models().iter().zip(&self.trials) {
            let rows = match grid.first.pair_encoding(&task) {
                Some(pair_encoding) => Size::of_pairs(sample, task.game, pair_encoding)?,
                None => size,
            };
            let rows = rows.with_games(self.training_games(&grid.first, games));
            for point in points {
                fits.push(self.fit_bytes(&grid.model(point)?, &task, rows));
            }
            splits += self.split_copies(grid) as f64 * size.with_games(rows.games).rows_bytes();
        }

        // The baseline runs alone, before the others.
        let fitting = fits[0].max(concurrent_peak(fits[1..].to_vec()));
        let tested = size.with_games(self.test_games(games));
        let line = if predictions { PREDICTION_BYTES + 12.0 * size.outputs } else { 0.0 };
        let per_game = self.config().rows.per_game.unwrap_or(size.rules.max_moves()) as f64;
        let decisions = tested.games * if self.dataset().is_some() { per_game } else { 1.0 };
        let grouped = if self.breakdowns.is_empty() { 0.0 } else { BREAKDOWN_BYTES * decisions };
        let listed = line * tested.rows + grouped;
        let lines = concurrent_peak(vec![listed; self.models().len()]);
        Ok(self.data_bytes(size) + splits + fitting + lines)
    }

    /// The bytes that the results of all seeds keep.
    pub(super) fn kept_bytes(&self, games: f64) -> f64 {
        let fits = self.config().seeds * self.models().len();
        KEPT_GAME_BYTES * self.test_games(games) * fits as f64
    }

    /// Rows are held twice: as they were read, and the training rows that the fits share.
    fn data_bytes(&self, size: Size) -> f64 {
        let streams = self.dataset().is_some_and(|dataset| dataset.extractor.is_none());
        let copies = if streams { 0.0 } else { 2.0 };
        // A feature player or a teacher stores values for about ten moves of each turn.
        let players = self.extraction().map_or(0, |(_, extractor)| extractor.stored_players());
        let values = (players * 40 * size.rules.max_moves()) as f64 * size.games;
        size.games_bytes() + copies * size.rows_bytes() + values
    }

    fn test_games(&self, games: f64) -> f64 {
        let split = &self.config().split;
        games * if split.folds.is_some() { 1.0 } else { split.test }
    }

    /// With rounds, these are the games of the largest round.
    fn training_games(&self, spec: &ModelSpec, games: f64) -> f64 {
        let config = self.config();
        let trains_on_all = config.split.folds.is_some() || !config.split.test_files.is_empty();
        let of_rounds = rounds_of(config, spec).map_or(0, |rounds| {
            rounds.window.unwrap_or(usize::MAX).min(rounds.count) * rounds.games
        });
        games * if trains_on_all { 1.0 } else { 1.0 - config.split.test } + of_rounds as f64
    }

    /// The copies of the training rows that a model holds for its folds and for its tuning.
    fn split_copies(&self, grid: &ModelGrid) -> usize {
        let for_tuning = match self.tuning().holdout() {
            _ if !grid.is_tuned() => 0,
            Holdout::Folds(folds) => folds,
            Holdout::Share(_) => 1,
        };
        let for_folds = usize::from(self.config().split.folds.is_some());
        if grid.first.kind.needs == Needs::Rows { for_tuning + for_folds } else { 0 }
    }

    fn fit_bytes(&self, spec: &ModelSpec, task: &Task, training: Size) -> f64 {
        let config = self.config();
        let round = rounds_of(config, spec).map_or(0.0, |_| self.data_bytes(training));
        let scoring = MAX_SCORE_BYTES.min(24.0 * training.outputs * training.distinct_rows);
        let playing = config.play.as_ref().map_or(0.0, |play| Match::bytes(play.games));
        FIT_BYTES + round + spec.bytes(task, training) + scoring.max(playing)
    }
}
