//! A player whose move or value is the label.

use std::sync::Arc;

use fliplab_core::error::{Error, Result, ResultExt};
use fliplab_core::feature::{Encoder, Label};
use fliplab_core::game::{History, Moves};
use fliplab_core::player::{Context, Evaluator, Player, WeightsPlayer};

use super::settings::{RowSpec, Sides};
use super::teacher_labels::TeacherLabels;

#[derive(Clone)]
pub(super) struct Teacher {
    oracle: Oracle,
    /// Labels that were computed earlier.
    pub(super) stored: Option<Arc<TeacherLabels>>,
}

#[derive(Clone)]
enum Oracle {
    Player(Arc<dyn Player>),
    Evaluator(Arc<dyn Evaluator>),
}

pub(super) enum TeacherLabel {
    /// The equally good moves, of which the lowest is the label.
    Best(Moves),
    Value(f64),
}

impl Teacher {
    /// The teacher of `rows`, if any. Some labels require a teacher, and others forbid one.
    pub(super) fn of(rows: &RowSpec, label: Label, context: Context) -> Result<Option<Self>> {
        if label.is_result() && (rows.teacher.is_some() || rows.side == Sides::Winner) {
            let cause = format!(
                "the `{}` label cannot be learned from a teacher, or from the winner's side alone",
                label.name()
            );
            return Err(Error::new(cause).key("label"));
        }

        let oracle = match (&rows.teacher, label) {
            (Some(spec), Label::Value) => {
                Oracle::Evaluator(spec.build_evaluator(context).key("teacher")?)
            }
            (Some(spec), _) => Oracle::Player(spec.build(context).key("teacher")?),
            (None, Label::Value) => {
                let error = Error::new("on games, the label `value` needs a teacher to judge them");
                let help = "add `teacher = \"engine:4\"`, or learn the games' own `margin`";
                return Err(error.help(help).key("label"));
            }
            (None, _) => return Ok(None),
        };
        Ok(Some(Self { oracle, stored: None }))
    }

    /// A fast replacement that gives as many distinct rows. A teacher of moves needs none, because
    /// the games' own moves serve.
    pub(super) fn stub(&self) -> Option<Self> {
        let oracle = Oracle::Evaluator(Arc::new(WeightsPlayer::standard()));
        (!self.names_moves()).then_some(Self { oracle, stored: None })
    }

    pub(super) fn names_moves(&self) -> bool {
        matches!(self.oracle, Oracle::Player(_))
    }

    /// The label at the end of `history`, which is a prefix of game number `game`.
    pub(super) fn label(
        &self,
        encoder: &Encoder,
        game: usize,
        history: History,
    ) -> Result<TeacherLabel> {
        let legal = history.position().legal;
        if encoder.label == Label::Rank && legal.len() < encoder.candidates {
            // The decision gives no row, whatever the teacher would say.
            return Ok(TeacherLabel::Best(legal));
        }

        let stored = self.stored.as_ref().filter(|stored| stored.knows(game, history));
        Ok(match (&self.oracle, stored) {
            (Oracle::Player(_), Some(known)) => TeacherLabel::Best(known.best(game, history)),
            (Oracle::Evaluator(_), Some(known)) => TeacherLabel::Value(known.value(game, history)),
            (Oracle::Player(player), None) => {
                let options = encoder.options(history.position(), legal);
                TeacherLabel::Best(player.choose(history, options)?.wanted)
            }
            (Oracle::Evaluator(evaluator), None) => TeacherLabel::Value(evaluator.value(history)?),
        })
    }
}
