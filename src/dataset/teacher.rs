//! A player whose opinion is the label.

use std::sync::Arc;

use super::lessons::Lessons;
use super::settings::{RowSpec, Sides};
use crate::error::{Error, Result, ResultExt};
use crate::feature::{Label, Question};
use crate::game::{History, Moves};
use crate::player::{Context, Evaluator, Player, Weighted};

#[derive(Clone)]
pub(super) struct Teacher {
    oracle: Oracle,
    /// What it has said of the games already.
    pub(super) lessons: Option<Arc<Lessons>>,
}

#[derive(Clone)]
enum Oracle {
    Player(Arc<dyn Player>),
    Judge(Arc<dyn Evaluator>),
}

pub(super) enum Lesson {
    /// The lowest of them is the label.
    Best(Moves),
    Value(f64),
}

impl Teacher {
    /// That of some `rows`, which must have one if their label needs it, and only then.
    pub(super) fn of(rows: &RowSpec, label: Label, context: Context) -> Result<Option<Self>> {
        if label.is_result() && (rows.teacher.is_some() || rows.side == Sides::Winner) {
            let cause = format!(
                "the `{}` label cannot be learned from a teacher, or from the winner's side alone",
                label.name()
            );
            return Err(Error::new(cause).key("label"));
        }

        let oracle = match (&rows.teacher, label) {
            (Some(spec), Label::Value) => Oracle::Judge(spec.judge(context).key("teacher")?),
            (Some(spec), _) => Oracle::Player(spec.build(context).key("teacher")?),
            (None, Label::Value) => {
                let error = Error::new("on games, the label `value` needs a teacher to judge them");
                let help = "add `teacher = \"engine:4\"`, or learn the games' own `margin`";
                return Err(error.help(help).key("label"));
            }
            (None, _) => return Ok(None),
        };
        Ok(Some(Self { oracle, lessons: None }))
    }

    /// One that takes no time, and gives as many different rows. A game's own moves do so.
    pub(super) fn stand_in(&self) -> Option<Self> {
        (!self.names_moves())
            .then(|| Self { oracle: Oracle::Judge(Arc::new(Weighted::standard())), lessons: None })
    }

    pub(super) fn names_moves(&self) -> bool {
        matches!(self.oracle, Oracle::Player(_))
    }

    /// What it says at the end of `history`, which is a part of that game.
    pub(super) fn lesson(
        &self,
        question: &Question,
        game: usize,
        history: History,
    ) -> Result<Lesson> {
        Ok(match (&self.oracle, &self.lessons) {
            (Oracle::Player(_), Some(lessons)) => Lesson::Best(lessons.best(game, history)),
            (Oracle::Judge(_), Some(lessons)) => Lesson::Value(lessons.value(game, history)),
            (Oracle::Player(player), None) => {
                let options = question.options(history.position(), history.position().legal);
                Lesson::Best(player.choose(history, options)?.wanted)
            }
            (Oracle::Judge(judge), None) => Lesson::Value(judge.value(history)?),
        })
    }
}
