//! A fitted model as the `eval` or the `prior` of a search.

use std::sync::Arc;

use fliplab_core::error::Result;
use fliplab_core::feature::Label;
use fliplab_core::game::{History, Move, Position, Rules};
use fliplab_core::player::{
    Evaluation, Evaluator, Player, Unit, result_of_log_odds, result_of_margin,
};

use super::output::Output;
use super::player::ModelPlayer;
use super::prefetch::PrefetchFor;

impl ModelPlayer {
    /// The decision whose row evaluates the end of `history`. A model that sees the move evaluates
    /// the last one, for the side that made it.
    pub(super) fn evaluated_decision<'a>(
        &self,
        history: History<'a>,
    ) -> (History<'a>, Option<(Move, Position)>) {
        match history.moves.last().filter(|_| self.encoder.sees_move()) {
            Some(&last) => (history.at(history.turn() - 1), Some((last, *history.position()))),
            None => (history, None),
        }
    }

    /// Whether the model is a regression of the outcome, which predicts a share of the points.
    fn predicts_win_share(&self) -> bool {
        self.fitted.output() == Output::Value && self.encoder.label == Label::Outcome
    }
}

impl Evaluator for ModelPlayer {
    fn value(&self, history: History) -> Result<f64> {
        let (decision, played) = self.evaluated_decision(history);
        let (output, even) =
            (self.fitted.output(), if self.predicts_win_share() { 0.5 } else { 0.0 });
        let value = self.scored_row(decision, played, |scores| output.preference(scores) - even)?;

        let sign = decision.position().side.sign() * history.position().side.sign();
        Ok(value.unwrap_or(0.0) * f64::from(sign))
    }

    fn evaluate(&self, games: &[History]) -> Result<Vec<Evaluation>> {
        let prefetched = self.prefetched(games, PrefetchFor::Positions)?;
        let model = prefetched.as_ref().unwrap_or(self);
        games.iter().map(|&game| model.value(game).map(Evaluation::from)).collect()
    }

    fn is_slow_to_call(&self) -> bool {
        self.prefers_batches()
    }

    fn expected_result(&self, value: f64) -> f64 {
        match self.encoder.label {
            _ if self.predicts_win_share() => (2.0 * value).clamp(-1.0, 1.0),
            Label::Outcome => result_of_log_odds(value),
            // The margin of a small game is its result.
            _ if self.encoder.rules != Rules::Othello => value.clamp(-1.0, 1.0),
            _ => result_of_margin(value),
        }
    }

    fn scale(&self) -> Option<f64> {
        self.encoder.label.is_number().then_some(1.0)
    }

    fn unit(&self, _: History) -> Unit {
        if self.encoder.label.is_number() { self.fitted.task.rows.unit() } else { Unit::Points }
    }
}

/// A model's move values, as a policy.
pub(super) struct ModelPrior(pub(super) Arc<ModelPlayer>);

impl Evaluator for ModelPrior {
    fn value(&self, _: History) -> Result<f64> {
        Ok(0.0)
    }

    fn evaluate(&self, games: &[History]) -> Result<Vec<Evaluation>> {
        let prefetched = self.0.prefetched(games, PrefetchFor::Moves)?;
        let model = prefetched.as_ref().unwrap_or(&self.0);
        let evaluate = |&game: &History| match game.position().legal.len() {
            1 => Ok(Evaluation::default()),
            _ => Ok(Evaluation { logits: model.move_values(game)?.logits(), value: 0.0 }),
        };
        games.iter().map(evaluate).collect()
    }

    fn is_slow_to_call(&self) -> bool {
        self.0.prefers_batches()
    }
}
