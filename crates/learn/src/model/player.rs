//! A fitted model as a player.

use std::cell::Cell;
use std::sync::{Arc, Mutex, PoisonError};

use fliplab_core::error::{Error, Result};
use fliplab_core::feature::{Catalog, Encoder, FeatureContext, GameContext, Label, RowBuffer};
use fliplab_core::game::othello::FlipRanking;
use fliplab_core::game::{History, Line, Move, Moves, Position};
use fliplab_core::player::{
    Choice, Context, Evaluator, Explanation, FINAL_DISC_VALUE, GuideRole, MoveValues, Player, Unit,
    choose_each,
};

use super::evaluator::ModelPrior;
use super::fitted::FittedModel;
use super::output::{Output, sigmoid, softmax};
use super::prediction_cache::PredictionCache;
use super::prefetch::PrefetchFor;

thread_local! {
    /// Play scores millions of rows, so the buffers are reused.
    static SCRATCH: Cell<(RowBuffer, Vec<f64>)> = Cell::default();
}

impl FittedModel {
    pub fn player(
        self: &Arc<Self>,
        catalog: &Catalog,
        context: Context,
    ) -> Result<Arc<dyn Player>> {
        Ok(self.model_player(self.task.encoder_for_play(catalog, context.rules)?, context)?)
    }

    pub fn evaluator(
        self: &Arc<Self>,
        catalog: &Catalog,
        context: Context,
    ) -> Result<Arc<dyn Evaluator>> {
        let encoder = self.task.encoder(catalog, context.rules)?;
        self.model_player(encoder, context)?.into_evaluator(GuideRole::Eval)
    }

    fn model_player(
        self: &Arc<Self>,
        encoder: Encoder,
        context: Context,
    ) -> Result<Arc<ModelPlayer>> {
        self.check_inputs()?;
        let looks_back = encoder.features.iter().find(|feature| feature.needs_game());
        Ok(Arc::new(ModelPlayer {
            fitted: self.clone(),
            looks_back: looks_back.map(|feature| format!("the feature `{}`", feature.name)),
            feature_context: encoder.feature_context(context)?,
            encoder: Arc::new(encoder),
            fallback: self.fallback(context)?,
            cache: self.wants_batches().then(Mutex::default),
        }))
    }
}

pub(super) struct ModelPlayer {
    pub(super) fitted: Arc<FittedModel>,
    pub(super) encoder: Arc<Encoder>,
    pub(super) feature_context: FeatureContext,
    /// The first feature that needs the game's history, as messages name it.
    pub(super) looks_back: Option<String>,
    pub(super) fallback: Arc<dyn Player>,
    /// The predictions of a model that is slow to call.
    pub(super) cache: Option<Mutex<PredictionCache>>,
}

impl Player for ModelPlayer {
    fn choose(&self, history: History, allowed: Moves) -> Result<Choice> {
        if let Some(policy) = self.fitted.policy() {
            let options = self.encoder.options(history.position(), allowed);
            return policy.recommend(history, options)?.follow(&*self.fallback, history);
        }

        let best_by = |values: Vec<f64>| {
            let mut values = values.into_iter();
            allowed.best_by(|_| values.next().unwrap_or_default())
        };
        let best = match self.encoder.label {
            _ if allowed.len() == 1 => allowed,
            Label::Rank => self.best_candidate(history, allowed)?,
            Label::Square => {
                let squares = allowed.iter().map(|mv| (mv.index(), mv));
                self.best_class(history, squares)?.map_or(allowed, Moves::from)
            }
            _ if self.evaluates_positions() => {
                best_by(self.positions_after(history, allowed, FINAL_DISC_VALUE)?)
            }
            _ => best_by(self.preferences(history, allowed)?.unwrap_or_default()),
        };
        Ok(best.into())
    }

    fn choose_all(&self, games: &[History]) -> Result<Vec<Choice>> {
        choose_each(self.prefetched(games, PrefetchFor::Moves)?.as_ref().unwrap_or(self), games)
    }

    fn prefers_batches(&self) -> bool {
        self.fitted.wants_batches() || self.encoder.has_batch_features()
    }

    fn into_evaluator(self: Arc<Self>, role: GuideRole) -> Result<Arc<dyn Evaluator>> {
        match (role, self.encoder.label) {
            (GuideRole::Prior, _) => Ok(Arc::new(ModelPrior(self))),
            (GuideRole::Eval, label) if label.is_move() => {
                let name = label.name();
                let cause = format!("it predicts `{name}`, not `outcome`, `margin` or `value`");
                Err(Error::new(cause).help("a model of moves can be the `prior` of `mcts`"))
            }
            (GuideRole::Eval, _) => Ok(self),
        }
    }

    fn move_values(&self, history: History) -> Result<MoveValues> {
        if let Some(policy) = self.fitted.policy() {
            return policy.move_values(history);
        }

        let legal = history.position().legal;
        let move_values = match self.encoder.label {
            Label::Rank | Label::Square => self.values_of_classes(history)?,
            _ if self.evaluates_positions() => {
                let values = self.positions_after(history, legal, 1.0)?;
                Some(MoveValues::new(self.unit(history), legal, values))
            }
            _ => self.values_of_rows(history)?,
        };
        move_values.map_or_else(|| Ok(self.choose(history, legal)?.probabilities(legal)), Ok)
    }

    fn explain(&self, history: History, mv: Move) -> Result<Explanation> {
        self.explanation(history, mv)
    }
}

impl ModelPlayer {
    /// Whether the model evaluates positions, and so has to look one move ahead to play.
    pub(super) fn evaluates_positions(&self) -> bool {
        self.encoder.label.is_number() && !self.encoder.sees_move()
    }

    /// Runs `compute` with a context that gives the feature players' move values along `history`.
    pub(super) fn with_context<T>(
        &self,
        history: History,
        compute: impl FnOnce(&GameContext) -> Result<T>,
    ) -> Result<T> {
        self.looks_back.iter().try_for_each(|feature| history.ensure_from_start(feature))?;
        let game_context = self.feature_context.for_game(None);
        let result = compute(&game_context)?;
        game_context.check().map(|()| result)
    }

    /// Scores the rows that `encode` writes and passes the scores to `read`. Returns `None` if a
    /// feature is missing.
    fn scored<T>(
        &self,
        history: History,
        encode: impl FnOnce(&GameContext, &mut RowBuffer) -> Result<bool>,
        read: impl FnOnce(&[f64]) -> T,
    ) -> Result<Option<T>> {
        // The buffers are taken, not borrowed, because a feature may call another model.
        let (mut buffer, mut scores) = SCRATCH.take();
        buffer.clear();

        let is_complete =
            self.with_context(history, |game_context| encode(game_context, &mut buffer))?;
        let rows = || buffer.rows(history.moves_played());
        match &self.cache {
            _ if !is_complete => {}
            None => self.fitted.score(&mut PredictionCache::default(), rows(), &mut scores)?,
            Some(cache) => {
                let mut cache = cache.lock().unwrap_or_else(PoisonError::into_inner);
                self.fitted.score(&mut cache, rows(), &mut scores)?;
            }
        }

        let found = is_complete.then(|| read(&scores));
        SCRATCH.set((buffer, scores));
        Ok(found)
    }

    /// [`Self::scored`] for a decision that is one row, which may see the move `played`.
    pub(super) fn scored_row<T>(
        &self,
        history: History,
        played: Option<(Move, Position)>,
        read: impl FnOnce(&[f64]) -> T,
    ) -> Result<Option<T>> {
        let encode = |game_context: &GameContext, buffer: &mut RowBuffer| {
            self.encoder.encode(history, game_context, played, buffer)
        };
        self.scored(history, encode, read)
    }

    /// The class that stands for a move, if it has one.
    pub(super) fn class_of(&self, history: History, mv: Move) -> Option<usize> {
        let (position, count) = (history.position(), self.encoder.candidates);
        if self.encoder.label == Label::Square {
            return Some(mv.index());
        }
        let rank = FlipRanking::of(position).rank(mv);
        (rank < count && position.legal.len() >= count).then_some(rank)
    }

    /// Each move's probability, if the model gives logits.
    fn values_of_classes(&self, history: History) -> Result<Option<MoveValues>> {
        let legal = history.position().legal;
        let read = |scores: &[f64]| {
            let logit = |mv| scores.get(self.class_of(history, mv)?).copied();
            let mut chances = Vec::from_iter(legal.iter().map(|mv| logit(mv).unwrap_or(f64::MIN)));
            let has_any = chances.iter().any(|&logit| logit > f64::MIN);
            softmax(&mut chances);
            has_any.then(|| MoveValues::new(Unit::Probability, legal, chances))
        };
        let move_values = self.scored_row(history, None, read)?.flatten();
        Ok(move_values.filter(|_| self.fitted.output() == Output::Logits))
    }

    fn values_of_rows(&self, history: History) -> Result<Option<MoveValues>> {
        let legal = history.position().legal;
        let Some(mut values) = self.preferences(history, legal)? else { return Ok(None) };
        let unit = match (self.encoder.label, self.fitted.output()) {
            (Label::Margin | Label::Value, _) => self.unit(history),
            (Label::Move, Output::Logits) => {
                softmax(&mut values);
                Unit::Probability
            }
            (_, Output::Logits) => {
                values.iter_mut().for_each(|logit| *logit = sigmoid(*logit));
                Unit::WinProbability
            }
            _ => Unit::Points,
        };
        Ok(Some(MoveValues::new(unit, legal, values)))
    }

    /// The first candidate stands in where the moves are too few or a feature is missing.
    fn best_candidate(&self, history: History, allowed: Moves) -> Result<Moves> {
        let (position, count) = (history.position(), self.encoder.candidates);
        let candidates = FlipRanking::of(position).iter().take(count).enumerate();

        let mut best = None;
        if position.legal.len() >= count {
            best = self.best_class(history, candidates.filter(|&(_, mv)| allowed.contains(mv)))?;
        }
        Ok(best.map_or_else(|| FlipRanking::among(position, allowed).top(1), Moves::from))
    }

    /// The move whose class scores highest, or is nearest to a predicted number. Ties go to the
    /// first of the `options`.
    fn best_class(
        &self,
        history: History,
        options: impl Iterator<Item = (usize, Move)>,
    ) -> Result<Option<Move>> {
        let pick = |scores: &[f64]| {
            let score = |class: usize| match self.fitted.output() {
                Output::Value => -(scores[0] - class as f64).abs(),
                _ => scores.get(class).copied().unwrap_or(f64::MIN),
            };
            options.reduce(|best, next| if score(next.0) > score(best.0) { next } else { best })
        };
        Ok(self.scored_row(history, None, pick)?.flatten().map(|(_, mv)| mv))
    }

    /// The value to the mover of the position after each move. In a finished game each disc of the
    /// result counts as `disc_value`.
    fn positions_after(&self, history: History, moves: Moves, disc_value: f64) -> Result<Vec<f64>> {
        let (mut line, mover) = (Line::from(history), history.position().side);
        let for_mover = |line: &mut Line| match line.history().result() {
            Some(result) => Ok(disc_value * f64::from(result * mover.sign())),
            None if line.position().side == mover => self.value(line.history()),
            None => self.value(line.history()).map(|value| -value),
        };
        moves.iter().map(|mv| line.with_move(mv, for_mover)).collect()
    }

    /// The model's preference for each move's row.
    fn preferences(&self, history: History, moves: Moves) -> Result<Option<Vec<f64>>> {
        let (output, outputs) = (self.fitted.output(), self.fitted.task.target.outputs());
        let read =
            |scores: &[f64]| scores.chunks(outputs).map(|row| output.preference(row)).collect();
        let encode = |game_context: &GameContext, buffer: &mut RowBuffer| {
            self.encoder.encode_moves(history, game_context, moves, buffer)
        };
        self.scored(history, encode, read)
    }
}
