//! Marks a model's scores for one decision against its answer.

use smallvec::SmallVec;

use super::{Output, Tally, Task, softmax};
use crate::dataset::Role;
use crate::feature::{Answer, Label};
use crate::game::Move;
use crate::stats::Cluster;
use crate::text::csv_line;

/// A confusion matrix of more classes than this is too large to read.
const MOST_CONFUSED: usize = 12;

#[derive(Clone, Copy)]
pub(super) struct Marker<'a> {
    pub(super) task: &'a Task,
    pub(super) output: Output,
    /// The number that each class stands for.
    pub(super) numbers: &'a [f64],
    /// Whether the label is `move`, so that a decision has a row for each move.
    pub(super) per_move: bool,
    /// Whether equal best scores share the credit. Otherwise the lowest class wins, as in scikit-learn.
    pub(super) shares_ties: bool,
    pub(super) lists_predictions: bool,
}

/// How much a two-class row favours class 1.
pub(super) fn preference(scores: &[f64], output: Output) -> f64 {
    if output == Output::Value { scores[0] } else { scores[1] - scores[0] }
}

/// The share of the best `places` that the `truth` holds among `options`, if ties are broken by lot.
fn share(options: &[f64], truth: usize, places: usize) -> f64 {
    let above = options.iter().filter(|&&other| other > options[truth]).count();
    let level = options.iter().filter(|&&other| other == options[truth]).count();
    (places.saturating_sub(above) as f64 / level.max(1) as f64).min(1.0)
}

impl<'a> Marker<'a> {
    pub(super) fn new(task: &'a Task, output: Output, numbers: &'a [f64]) -> Self {
        let per_move = task.label() == Some(Label::Move);
        Self { task, output, numbers, per_move, shares_ties: per_move, lists_predictions: false }
    }

    /// Marks one decision, from the scores of its rows. Training rows get only the main score.
    pub(super) fn mark(
        &self,
        tally: &mut Tally,
        role: Role,
        (game, group): (usize, u32),
        answer: &Answer,
        scores: &[f64],
    ) {
        let listed = self.lists_predictions && role == Role::Test;
        if self.output == Output::Value && !self.per_move {
            let truth = self.numbers.get(answer.truth).copied().unwrap_or(answer.truth as f64);
            if listed {
                tally.predictions += &self.line(game, answer, truth.to_string(), scores[0].to_string(), None);
            }
            return tally.add_error(truth, scores[0]);
        }
        let (mut options, truth) = (self.options(answer, scores), answer.truth);
        let guess =
            (1..options.len()).fold(0, |best, option| if options[option] > options[best] { option } else { best });
        let credit = if self.shares_ties { share(&options, truth, 1) } else { f64::from(guess == truth) };
        tally.add_credit(if self.per_move { options.len() } else { 1 }, credit);
        if role != Role::Test {
            return;
        }
        let top3 = self.per_move.then(|| share(&options, truth, 3));
        let (mut chance, mut loss) = (None, None);
        if self.output == Output::Logits {
            softmax(&mut options);
            (chance, loss) = (Some(options[guess]), Some(-options[truth].max(1e-15).ln()));
        }
        tally.add_details(Cluster { group, credit, size: 1 }, answer.turn.into(), top3, loss);
        if !self.shares_ties && options.len() <= MOST_CONFUSED {
            tally.add_confusion(options.len(), truth, guess);
        }
        if listed {
            tally.predictions += &self.line(game, answer, self.name(answer, truth), self.name(answer, guess), chance);
        }
    }

    /// One score for each answer that could be given: a legal move, or a class.
    fn options(&self, answer: &Answer, scores: &[f64]) -> SmallVec<[f64; 16]> {
        match answer.legal {
            _ if self.per_move => scores.chunks(self.task.outputs()).map(|row| preference(row, self.output)).collect(),
            Some(legal) => (0..)
                .zip(scores)
                .map(|(slot, &score)| if legal.contains(Move(slot)) { score } else { f64::NEG_INFINITY })
                .collect(),
            None => SmallVec::from_slice(scores),
        }
    }

    fn name(&self, answer: &Answer, option: usize) -> String {
        match answer.legal {
            Some(legal) if self.per_move => self.task.game.move_name(legal.iter().nth(option).unwrap_or_default()),
            _ => self.task.classes[option].clone(),
        }
    }

    /// One line of the file of predictions.
    fn line(&self, game: usize, answer: &Answer, truth: String, guess: String, chance: Option<f64>) -> String {
        let turn = if self.task.table.is_none() { answer.turn.to_string() } else { String::new() };
        csv_line([game.to_string(), turn, truth, guess, chance.map(|p| format!("{p:.6}")).unwrap_or_default()])
    }
}
