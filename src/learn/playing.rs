//! A fitted model as a player, and as the evaluation of a search.

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;

use super::marker::preference;
use super::{Advice, Fitted, Model, Output, Policy, Registry, Scorer, Task};
use crate::error::{Error, Result, bail, quoted};
use crate::feature::{Batch, Catalog, Label, Question};
use crate::game::othello::Ranking;
use crate::game::{History, Move, Moves, Rules};
use crate::player::{Choice, Context, Evaluator, Player, PlayerSpec, Registered, Roster};

thread_local! {
    /// Play asks for millions of rows, so their buffers are kept.
    static SCRATCH: RefCell<(Batch, Vec<f64>)> = RefCell::default();
}

impl Task {
    /// How positions become this task's rows.
    pub(crate) fn question(&self, catalog: &Catalog, rules: Rules) -> Result<Question> {
        if self.game != rules {
            bail!("it was fitted on {}, not on {rules}", self.game);
        }
        let foreign = |why: &str| Error::new(format!("it was fitted on columns that no position has ({why})"));
        let question = self.rows.question(catalog, rules, &self.features).map_err(|error| foreign(error.cause()))?;
        let numbered = question.label == Label::Square && self.classes.len() == question.classes()
            || self.classes.len() <= question.classes()
                && self.classes.iter().enumerate().all(|(class, name)| *name == class.to_string());
        let same_columns = self.columns.iter().eq(question.columns.iter().map(|(name, _)| name));
        if !self.columns.is_empty()
            && (!same_columns || question.cells > 0 && self.table.is_some() || !numbered || self.classes.len() < 2)
        {
            return Err(foreign(&format!("they, or the values of `{}`, are not those of the game", self.rows.label)));
        }
        if question.probe != self.probe {
            bail!("a feature of the user's own has changed since it was fitted");
        }
        Ok(question)
    }

    pub(crate) fn ensure_no_leak(&self) -> Result<()> {
        if !self.leaks.is_empty() {
            bail!("it leaks: {} would have to see the move before it is chosen", quoted(&self.leaks));
        }
        Ok(())
    }

    /// The question of a model that is to play.
    pub(crate) fn playable(&self, catalog: &Catalog, rules: Rules) -> Result<Question> {
        self.ensure_no_leak()?;
        let question = self.question(catalog, rules)?;
        if question.label == Label::Outcome && !question.sees_move() {
            bail!("none of its features sees the move, so all moves look alike to it; add one that ends in `_after`");
        }
        Ok(question)
    }
}

impl Fitted {
    pub(crate) fn player(self: &Arc<Self>, catalog: &Catalog, context: Context) -> Result<Arc<dyn Player>> {
        let question = self.task.playable(catalog, context.rules)?;
        Ok(Arc::new(Playing { fitted: self.clone(), question, fallback: self.fallback(context)? }))
    }
}

struct Playing {
    fitted: Arc<Fitted>,
    question: Question,
    fallback: Arc<dyn Player>,
}

/// Takes the advice of `policy`, and leaves to `fallback` what that leaves open.
pub(super) fn follow(policy: &dyn Policy, fallback: &dyn Player, history: History, allowed: Moves) -> Result<Choice> {
    match policy.advise(history, allowed)? {
        Advice::Play(best) => Ok(best.into()),
        Advice::Open(moves) => fallback.choose(history, moves),
    }
}

impl Player for Playing {
    fn choose(&self, history: History, allowed: Moves) -> Result<Choice> {
        match &self.fitted.model {
            Model::Policy(policy) => {
                follow(&**policy, &*self.fallback, history, self.question.options(history.position(), allowed))
            }
            Model::Scorer(_) if allowed.len() == 1 => Ok(allowed.into()),
            Model::Scorer(scorer) => self.best(&**scorer, history, allowed).map(Choice::from),
        }
    }
}

impl Playing {
    /// Scores the rows that `pose` writes and hands them to `read`; none if a feature is missing.
    fn scored<T>(
        &self,
        scorer: &dyn Scorer,
        turn: usize,
        pose: impl FnOnce(&mut Batch) -> Result<bool>,
        read: impl FnOnce(&[f64]) -> T,
    ) -> Result<Option<T>> {
        SCRATCH.with_borrow_mut(|(batch, scores)| {
            batch.clear();
            Ok(pose(batch)?.then(|| {
                self.fitted.score_batch(scorer, batch, turn, scores);
                read(scores)
            }))
        })
    }

    fn best(&self, scorer: &dyn Scorer, history: History, allowed: Moves) -> Result<Moves> {
        let (question, position, output) = (&self.question, history.position(), scorer.output());
        // The option of the highest class score, or the nearest to a predicted number; the first of equals.
        let pick = |scores: &[f64], options: &mut dyn Iterator<Item = (usize, Move)>| {
            let merit = |class: usize| {
                if output == Output::Value {
                    -(scores[0] - class as f64).abs()
                } else {
                    scores.get(class).copied().unwrap_or(f64::MIN)
                }
            };
            let options = options.filter(|&(_, mv)| allowed.contains(mv));
            options
                .reduce(|best, next| if merit(next.0) > merit(best.0) { next } else { best })
                .map(|(_, mv)| Moves::from(mv))
        };
        let one_row = |batch: &mut Batch| question.pose(history, None, batch);
        let chosen = match question.label {
            Label::Rank => {
                let candidates = &mut Ranking::of(position).iter().take(question.candidates).enumerate();
                let enough = position.legal.len() >= question.candidates;
                let chosen = self.scored(
                    scorer,
                    history.turn(),
                    |batch| Ok(enough && one_row(batch)?),
                    |scores| pick(scores, candidates),
                )?;
                return Ok(chosen.flatten().unwrap_or_else(|| Ranking::among(position, allowed).top(1)));
            }
            Label::Square => self
                .scored(scorer, history.turn(), one_row, |scores| {
                    pick(scores, &mut allowed.iter().map(|mv| (mv.index(), mv)))
                })?
                .flatten(),
            Label::Outcome | Label::Move => self.scored(
                scorer,
                history.turn(),
                |batch| question.pose_each(history, allowed, batch),
                |scores| {
                    let mut rows = scores.chunks(self.fitted.task.outputs());
                    allowed.best_by(|_| rows.next().map_or(0.0, |row| preference(row, output)))
                },
            )?,
        };
        Ok(chosen.unwrap_or(allowed))
    }
}

impl Evaluator for Playing {
    fn value(&self, history: History) -> Result<f64> {
        let Model::Scorer(scorer) = &self.fitted.model else { return Ok(0.0) };
        // A model that sees the move judges the last one, for the side that made it.
        let (decision, played) = match history.moves.last().filter(|_| self.question.sees_move()) {
            Some(&last) => (history.at(history.turn() - 1), Some((last, *history.position()))),
            None => (history, None),
        };
        let even = if scorer.output() == Output::Value { 0.5 } else { 0.0 };
        let lead = self.scored(
            &**scorer,
            decision.turn(),
            |batch| self.question.pose(decision, played, batch),
            |scores| preference(scores, scorer.output()) - even,
        )?;
        Ok(lead.unwrap_or(0.0) * f64::from(decision.position().side.sign() * history.position().side.sign()))
    }
}

impl Roster for Registry {
    fn registered(&self, name: &str) -> Result<&Registered> {
        Err(Error::unknown("player", name, PlayerSpec::kinds()))
    }

    fn model_player(&self, file: &Path, context: Context) -> Result<Arc<dyn Player>> {
        let fitted = Arc::new(Fitted::load(file, self)?);
        fitted.player(&self.catalog, context).map_err(|error| error.during("this model cannot play").at(file.display()))
    }

    fn model_evaluator(&self, file: &Path, context: Context) -> Result<Arc<dyn Evaluator>> {
        let fitted = Arc::new(Fitted::load(file, self)?);
        let refuse = |error: Error| error.during("this model cannot judge positions").at(file.display());
        let question = fitted.task.question(&self.catalog, context.rules).map_err(refuse)?;
        if question.label != Label::Outcome {
            return Err(refuse(Error::new(format!("it predicts `{}`, not `outcome`", question.label.name()))));
        }
        Ok(Arc::new(Playing { fitted, question, fallback: PlayerSpec::RANDOM.build(context)? }))
    }
}
