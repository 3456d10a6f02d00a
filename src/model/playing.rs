//! A fitted model as a player, and as the evaluation of a search.

use std::cell::RefCell;
use std::sync::Arc;

use super::fitted::Fitted;
use super::output::Output;
use crate::error::{Result, bail};
use crate::feature::{Batch, Catalog, Label, Question};
use crate::game::othello::Ranking;
use crate::game::{History, Line, Move, Moves};
use crate::player::{Choice, Context, Evaluator, FINISHED, Picker, Player};

thread_local! {
    /// Play asks for millions of rows, so their buffers are kept.
    static SCRATCH: RefCell<(Batch, Vec<f64>)> = RefCell::default();
}

impl Fitted {
    pub(crate) fn player(
        self: &Arc<Self>,
        catalog: &Catalog,
        context: Context,
    ) -> Result<Arc<dyn Player>> {
        let question = self.task.playable(catalog, context.rules)?;
        Ok(Arc::new(Playing { fitted: self.clone(), question, fallback: self.fallback(context)? }))
    }

    pub(crate) fn evaluator(
        self: &Arc<Self>,
        catalog: &Catalog,
        context: Context,
    ) -> Result<Arc<dyn Evaluator>> {
        let question = self.task.question(catalog, context.rules)?;
        if question.label.is_move() {
            bail!("it predicts `{}`, not `outcome`, `margin` or `value`", question.label.name());
        }
        Ok(Arc::new(Playing { fitted: self.clone(), question, fallback: Arc::new(Picker::Random) }))
    }
}

struct Playing {
    fitted: Arc<Fitted>,
    question: Question,
    fallback: Arc<dyn Player>,
}

impl Player for Playing {
    fn choose(&self, history: History, allowed: Moves) -> Result<Choice> {
        if let Some(policy) = self.fitted.policy() {
            let options = self.question.options(history.position(), allowed);
            return policy.advise(history, options)?.follow(&*self.fallback, history);
        }

        let best = match self.question.label {
            _ if allowed.len() == 1 => allowed,
            Label::Rank => self.best_candidate(history, allowed)?,
            Label::Square => {
                let squares = allowed.iter().map(|mv| (mv.index(), mv));
                self.best_class(history, squares)?.map_or(allowed, Moves::from)
            }
            Label::Margin | Label::Value if !self.question.sees_move() => {
                self.best_positions(history, allowed)?
            }
            _ => self.best_rows(history, allowed)?.unwrap_or(allowed),
        };
        Ok(best.into())
    }
}

impl Playing {
    /// Scores the rows that `pose` writes and hands them to `read`; none if a feature is missing.
    fn scored<T>(
        &self,
        turn: usize,
        pose: impl FnOnce(&mut Batch) -> Result<bool>,
        read: impl FnOnce(&[f64]) -> T,
    ) -> Result<Option<T>> {
        SCRATCH.with_borrow_mut(|(batch, scores)| {
            batch.clear();
            Ok(pose(batch)?.then(|| {
                self.fitted.score((0..batch.rows).map(|row| batch.row(row, turn)), scores);
                read(scores)
            }))
        })
    }

    /// The first candidate stands in where the moves are too few or a feature is missing.
    fn best_candidate(&self, history: History, allowed: Moves) -> Result<Moves> {
        let (position, count) = (history.position(), self.question.candidates);
        let candidates = Ranking::of(position).iter().take(count).enumerate();

        let mut best = None;
        if position.legal.len() >= count {
            best = self.best_class(history, candidates.filter(|&(_, mv)| allowed.contains(mv)))?;
        }
        Ok(best.map_or_else(|| Ranking::among(position, allowed).top(1), Moves::from))
    }

    /// Of `options`, each a class and its move: that of the highest score, or the nearest to a
    /// predicted number. The first of equals wins.
    fn best_class(
        &self,
        history: History,
        options: impl Iterator<Item = (usize, Move)>,
    ) -> Result<Option<Move>> {
        let pick = |scores: &[f64]| {
            let merit = |class: usize| match self.fitted.output() {
                Output::Value => -(scores[0] - class as f64).abs(),
                _ => scores.get(class).copied().unwrap_or(f64::MIN),
            };
            options.reduce(|best, next| if merit(next.0) > merit(best.0) { next } else { best })
        };
        let best =
            self.scored(history.age(), |batch| self.question.pose(history, None, batch), pick)?;
        Ok(best.flatten().map(|(_, mv)| mv))
    }

    /// The moves that lead to the positions that the model likes best, as in a search of one move.
    fn best_positions(&self, history: History, allowed: Moves) -> Result<Moves> {
        let (mut line, mover) = (Line::from(history), history.position().side);
        let for_mover = |line: &mut Line| match line.history().result() {
            Some(result) => Ok(FINISHED * f64::from(result * mover.sign())),
            None if line.position().side == mover => self.value(line.history()),
            None => self.value(line.history()).map(|value| -value),
        };

        let values = allowed.iter().map(|mv| line.trying(mv, for_mover));
        let mut values = values.collect::<Result<Vec<f64>>>()?.into_iter();
        Ok(allowed.best_by(|_| values.next().unwrap_or_default()))
    }

    /// The moves whose rows the model likes best.
    fn best_rows(&self, history: History, allowed: Moves) -> Result<Option<Moves>> {
        let output = self.fitted.output();
        let pick = |scores: &[f64]| {
            let mut rows = scores.chunks(self.fitted.task.target.outputs());
            allowed.best_by(|_| rows.next().map_or(0.0, |row| output.preference(row)))
        };
        self.scored(history.age(), |batch| self.question.pose_each(history, allowed, batch), pick)
    }
}

impl Evaluator for Playing {
    fn value(&self, history: History) -> Result<f64> {
        // A model that sees the move judges the last one, for the side that made it.
        let (decision, played) = match history.moves.last().filter(|_| self.question.sees_move()) {
            Some(&last) => (history.at(history.turn() - 1), Some((last, *history.position()))),
            None => (history, None),
        };

        let output = self.fitted.output();
        let even = if output == Output::Value && self.question.label == Label::Outcome {
            0.5
        } else {
            0.0
        };
        let pose = |batch: &mut Batch| self.question.pose(decision, played, batch);
        let lead = self.scored(decision.age(), pose, |scores| output.preference(scores) - even)?;

        let sign = decision.position().side.sign() * history.position().side.sign();
        Ok(lead.unwrap_or(0.0) * f64::from(sign))
    }

    fn discs_a_point(&self) -> Option<f64> {
        self.question.label.is_number().then_some(1.0)
    }
}
