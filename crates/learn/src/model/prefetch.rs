//! Prefetches for a batch of games, so that a batch feature or a foreign model is called once.

use std::sync::Mutex;

use fliplab_core::error::Result;
use fliplab_core::feature::{Label, RowBuffer};
use fliplab_core::game::{History, Line, Moves};

use fliplab_core::player::Player;

use super::player::ModelPlayer;
use super::prediction_cache::PredictionCache;

/// What is about to be valued in each game of a batch.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum PrefetchFor {
    Positions,
    Moves,
}

impl ModelPlayer {
    /// A copy of the player that knows its answers in `games`. `None` if a batch would gain
    /// nothing.
    pub(super) fn prefetched(
        &self,
        games: &[History],
        wanted: PrefetchFor,
    ) -> Result<Option<Self>> {
        if !self.prefers_batches() || games.is_empty() {
            return Ok(None);
        }
        let feature_context = self.feature_context.prefetch(|requests| {
            self.each_query(games, wanted, |history, moves| {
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
            player.cache = Some(player.prefetch_predictions(games, wanted)?);
        }
        Ok(Some(player))
    }

    /// Visits each decision that will be scored, with the moves that get a row each, or with no
    /// moves if its row sees none.
    fn each_query(
        &self,
        games: &[History],
        wanted: PrefetchFor,
        mut visit: impl FnMut(History, Moves) -> Result<()>,
    ) -> Result<()> {
        if wanted == PrefetchFor::Positions {
            return games.iter().try_for_each(|&game| {
                let (decision, played) = self.evaluated_decision(game);
                visit(decision, played.map(|(mv, _)| mv.into()).unwrap_or_default())
            });
        }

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

    fn prefetch_predictions(
        &self,
        games: &[History],
        wanted: PrefetchFor,
    ) -> Result<Mutex<PredictionCache>> {
        let (mut cache, mut buffer) = (PredictionCache::default(), RowBuffer::default());
        self.fitted.prefetch(&mut cache, |request| {
            self.each_query(games, wanted, |history, moves| {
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
