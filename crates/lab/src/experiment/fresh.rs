//! Scores models on games that have had no part in fitting or choosing them.

use std::sync::Arc;

use fliplab_core::error::{Error, Result};
use fliplab_core::player::Context;
use fliplab_core::progress::Progress;
use fliplab_learn::dataset::{Data, Extractor, GamesSpec, Split, SplitSpec};
use fliplab_learn::model::FittedModel;
use fliplab_learn::score::{self, Score, ScoredRows, Tally};

use crate::config::Config;

/// The fresh games for each test game of the run.
const FRESH_PER_TEST_GAME: f64 = 8.0;

/// The games that are in memory at a time.
const CHUNK: usize = 8192;

/// More games like those of a config's self-play.
pub(crate) struct FreshGames<'a> {
    config: &'a Config,
    games: &'a GamesSpec,
    pub(crate) count: usize,
}

impl<'a> FreshGames<'a> {
    /// Fails unless the config has self-play, and no `rows.distinct`.
    pub(crate) fn for_config(config: &'a Config) -> Result<Self> {
        let Some(games) = config.self_play() else {
            let error = Error::new("fliplab did not play these games, so it cannot play more");
            return Err(error.cli_help("name other files with `--on`"));
        };
        if config.rows.distinct {
            let cause = "`rows.distinct` tests only on new positions, which fresh games are not";
            return Err(Error::new(cause));
        }

        let tested = match config.split {
            SplitSpec { folds: Some(_), .. } => 1.0,
            SplitSpec { test: 0.0, .. } => SplitSpec::default().test,
            SplitSpec { test, .. } => test,
        };
        let count = FRESH_PER_TEST_GAME * tested * games.count.unwrap_or_default() as f64;
        Ok(Self { config, games, count: count.ceil() as usize })
    }

    /// The score of each of the `models`, on the rows that the `extractor` makes.
    pub(crate) fn scores(
        &self,
        models: &[Arc<FittedModel>],
        extractor: &Extractor,
        seed: u64,
        context: Context,
    ) -> Result<Vec<Score>> {
        let extractor = &extractor.clone().seeded(seed, self.games);

        let mut totals = vec![Tally::default(); models.len()];
        let Some(self_play) = self.games.self_play(seed, context)? else { return Ok(Vec::new()) };
        for (part, first) in (0..self.count).step_by(CHUNK).enumerate() {
            let (games, _) =
                self_play.part(part, CHUNK.min(self.count - first), context.progress)?;
            let data = Data::of_games(games, extractor, extractor.encoder.is_dense())?
                .without_openings(self.config.random_labels())?;
            let tallies = tally_held_out(models, &data, context.progress)?;
            totals.iter_mut().zip(tallies).for_each(|(total, more)| total.merge(more));
        }
        Ok(totals.into_iter().map(Tally::score).collect())
    }
}

/// Tallies each of the `models` on those games of `data` that none of them was trained on.
pub(crate) fn tally_held_out(
    models: &[Arc<FittedModel>],
    data: &Data,
    progress: &Progress,
) -> Result<Vec<Tally>> {
    let trained_on = || models.iter().filter_map(|model| model.usable_fingerprints(data));
    let split = Split::testing(data.len(), |game| !trained_on().any(|it| it.contains(data, game)));
    let tally = |model: &Arc<FittedModel>| {
        Ok(score::tally(model, data, &split, ScoredRows::TestRows, progress)?.test)
    };
    models.iter().map(tally).collect()
}
