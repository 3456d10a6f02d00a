//! Prefetches for games in lockstep, so that a batch feature or a foreign model is called once.

use std::sync::Mutex;

use fliplab_core::error::Result;
use fliplab_core::feature::{Label, RowBuffer};
use fliplab_core::game::{History, Line, Moves};

use super::player::ModelPlayer;
use super::prediction_cache::PredictionCache;

impl ModelPlayer {
    /// A copy of the player, with features and predictions prefetched for the next move of `games`.
    pub(super) fn with_prefetched(&self, games: &[History]) -> Result<Self> {
        let feature_context = self.feature_context.prefetch(|requests| {
            self.each_query(games, |history, moves| {
                self.encoder.request_boards(history, moves, requests);
                Ok(())
            })
        })?;

        let mut player = Self {
            fitted: self.fitted.clone(),
            encoder: self.encoder.clone(),
            feature_context,
            looks_back: self.looks_back.clone(),
            fallback: self.fallback.clone(),
            cache: None,
        };
        if self.fitted.wants_batches() {
            player.cache = Some(player.prefetch_predictions(games)?);
        }
        Ok(player)
    }

    /// Visits each decision that choosing a move in `games` will score, with the moves that get a
    /// row each, or with no moves if the decision is one row.
    fn each_query(
        &self,
        games: &[History],
        mut visit: impl FnMut(History, Moves) -> Result<()>,
    ) -> Result<()> {
        for &history in games.iter().filter(|game| game.position().legal.len() > 1) {
            let legal = history.position().legal;
            if matches!(self.encoder.label, Label::Rank | Label::Square) {
                visit(history, Moves::default())?;
            } else if self.evaluates_positions() {
                let mut line = Line::from(history);
                let mut visit_child = |line: &mut Line| match line.position().is_over() {
                    true => Ok(()),
                    false => visit(line.history(), Moves::default()),
                };
                legal.iter().try_for_each(|mv| line.with_move(mv, &mut visit_child))?;
            } else {
                visit(history, legal)?;
            }
        }
        Ok(())
    }

    fn prefetch_predictions(&self, games: &[History]) -> Result<Mutex<PredictionCache>> {
        let (mut cache, mut buffer) = (PredictionCache::default(), RowBuffer::default());
        self.fitted.prefetch(&mut cache, |request| {
            self.each_query(games, |history, moves| {
                if self.encode_query(history, moves, &mut buffer)? {
                    request(buffer.rows(history.moves_played()).collect());
                }
                Ok(())
            })
        })?;
        Ok(Mutex::new(cache))
    }

    /// Fills `buffer` with the rows of one query. Returns false if a feature is missing.
    fn encode_query(&self, history: History, moves: Moves, buffer: &mut RowBuffer) -> Result<bool> {
        buffer.clear();
        self.with_context(history, |game_context| match moves.is_empty() {
            true => self.encoder.encode(history, game_context, None, buffer),
            false => self.encoder.encode_moves(history, game_context, moves, buffer),
        })
    }
}
