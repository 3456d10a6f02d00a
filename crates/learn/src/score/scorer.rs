//! Compares a model's scores for one decision with the right answer.

use fliplab_core::feature::{Answer, Target, Ties};
use fliplab_core::game::{Move, Moves};
use fliplab_core::rng;
use smallvec::SmallVec;

use super::breakdown::DecisionCredit;
use super::calibration::brier;
use super::predictions::{AnswerValue, Prediction};
use super::tally::{Metric, Tally};
use super::walk::PerDecision;
use crate::dataset::{Data, Example, Role};
use crate::model::{FittedModel, Output, log_share, softmax};

/// A confusion matrix of more classes than this is too large to read.
const MAX_CONFUSED: usize = 12;

/// One score for each answer that could be given: a class, or a legal move.
type Options = SmallVec<[f64; 16]>;

/// What the scorer needs to know of a decision.
#[derive(Clone, Copy)]
pub(super) struct DecisionLabel {
    game: usize,
    pub(super) turn: usize,
    answer: Answer,
    ties: Ties,
}

impl From<&Example<'_>> for DecisionLabel {
    fn from(example: &Example) -> Self {
        Self { game: example.game, turn: example.turn, answer: example.answer, ties: example.ties }
    }
}

pub(super) struct Scorer<'a> {
    target: &'a Target,
    data: &'a Data,
    output: Output,
    /// The metric for numeric predictions.
    metric: Metric,
    /// Whether equal best scores share the credit. Otherwise the lowest class wins, as in
    /// scikit-learn.
    shares_ties: bool,
    kept: PerDecision,
}

impl<'a> Scorer<'a> {
    pub(super) fn new(fitted: &'a FittedModel, data: &'a Data, kept: PerDecision) -> Self {
        Self {
            target: &fitted.task.target,
            data,
            output: fitted.output(),
            metric: if fitted.task.target == Target::Number { Metric::Mae } else { Metric::R2 },
            shares_ties: data.target() == Target::Choice || fitted.policy().is_some(),
            kept,
        }
    }

    /// Adds one decision, from the scores of its rows. Training rows get only the main score.
    #[inline]
    pub(super) fn add(&self, tally: &mut Tally, role: Role, label: DecisionLabel, scores: &[f64]) {
        match label.answer {
            Answer::Number(truth) => self.add_number(tally, role, label, truth, scores[0]),
            Answer::Class { class, .. } if self.output == Output::Value => {
                self.add_number(tally, role, label, self.target.number(class as f64), scores[0]);
            }
            Answer::Class { class, legal } => {
                let mut options = Options::from_slice(scores);
                let is_illegal =
                    |slot: usize| legal.is_some_and(|legal| !legal.contains(Move::new(slot as u8)));
                for slot in (0..scores.len()).filter(|&slot| is_illegal(slot)) {
                    options[slot] = f64::NEG_INFINITY;
                }
                self.add_pick(tally, role, label, class, options);
            }
            Answer::Choice { played, .. } => {
                let rows = scores.chunks(self.target.outputs());
                let options = rows.map(|row| self.output.preference(row)).collect();
                self.add_pick(tally, role, label, played, options);
            }
        }
    }

    fn add_number(
        &self,
        tally: &mut Tally,
        role: Role,
        label: DecisionLabel,
        truth: f64,
        guess: f64,
    ) {
        tally.add_error(self.metric, truth, guess);
        if role != Role::Test {
            return;
        }

        let DecisionLabel { game, turn, .. } = label;
        let error = (truth - guess).abs();
        if self.metric == Metric::Mae {
            self.add_test(tally, label, 1, error);
            tally.add_plotted(rng::mix((game << 8 | turn) as u64), truth, guess);
        }

        let prediction = Prediction::new(game, turn, [truth, guess].map(AnswerValue::Number));
        self.record(tally, prediction, if self.metric == Metric::Mae { error } else { 0.0 });
    }

    fn add_pick(
        &self,
        tally: &mut Tally,
        role: Role,
        label: DecisionLabel,
        truth: usize,
        mut options: Options,
    ) {
        let better = |best: usize, option: usize| {
            if options[option] > options[best] { option } else { best }
        };
        let guess = (1..options.len()).fold(0, better);
        let is_right = |option: usize| label.answer.accepts(option, label.ties);
        let credit =
            if self.shares_ties { share(&options, is_right, 1) } else { is_right(guess).into() };

        let moves =
            if let Answer::Choice { among, .. } = label.answer { Some(among) } else { None };
        tally.add_credit(moves.map_or(1, Moves::len), credit);
        if role != Role::Test {
            return;
        }

        tally.add_top3(moves.map(|_| share(&options, is_right, 3)));
        let mut probability = None;
        if self.output == Output::Logits {
            softmax(&mut options);
            let right = (0..options.len()).filter(|&option| is_right(option));
            let right: f64 = right.map(|option| options[option]).sum();
            let has_two_classes = moves.is_none() && options.len() == 2;
            let losses = [-log_share(right, 1.0), brier(&options, is_right, has_two_classes)];
            tally.add_probabilities(losses, options[guess], credit);
            probability = Some(options[guess]);
            if self.kept.predictions && moves.is_none() {
                tally.predictions.probabilities.extend(options.iter().map(|&p| p as f32));
            }
        }

        let truth = if is_right(guess) { guess } else { truth };
        self.add_test(tally, label, moves.map_or(1, Moves::len), credit);

        if !self.shares_ties && options.len() <= MAX_CONFUSED {
            tally.add_confusion(options.len(), truth, guess);
        }

        let move_of = |option| moves?.iter().nth(option);
        let answer = |option| move_of(option).map_or(AnswerValue::Class(option), AnswerValue::Move);
        let prediction = Prediction::new(label.game, label.turn, [truth, guess].map(answer));
        let prediction = Prediction { probability, credit: Some(credit), ..prediction };
        let severity = if credit == 0.0 { options[guess] - options[truth] } else { 0.0 };
        self.record(tally, prediction, severity);
    }

    fn add_test(&self, tally: &mut Tally, label: DecisionLabel, rows: usize, credit: f64) {
        tally.add_test(self.data.cluster_key(label.game), label.turn, credit);
        if self.kept.credits {
            let decision = (label.game as u32, label.turn as u8);
            tally.credits.push(DecisionCredit { decision, rows: rows as u8, credit });
        }
    }

    /// `severity` is how far the answer is off: for a pick, its score minus the right answer's.
    fn record(&self, tally: &mut Tally, prediction: Prediction, severity: f64) {
        tally.worst.add(severity, prediction);
        if self.kept.predictions {
            tally.predictions.all.push(prediction);
        }
    }
}

/// The probability that a right option is among the best `places`, if ties are broken at random.
fn share(options: &[f64], is_right: impl Fn(usize) -> bool, places: usize) -> f64 {
    let right =
        || (0..options.len()).filter(|&option| is_right(option)).map(|option| options[option]);
    let best = right().fold(f64::NEG_INFINITY, f64::max);
    let above = options.iter().filter(|&&score| score > best).count();
    let tied = options.iter().filter(|&&score| score == best).count();
    let wrong = tied - right().filter(|&score| score == best).count();

    let misses = |drawn: usize| wrong.saturating_sub(drawn) as f64 / (tied - drawn) as f64;
    1.0 - (0..places.saturating_sub(above).min(tied)).map(misses).product::<f64>()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_scores_share_the_credit_as_a_random_tie_break_would() {
        let scores = [2.0, 1.0, 1.0, 1.0, 1.0, 0.0];
        let chance = |right: &[usize], places| share(&scores, |at| right.contains(&at), places);

        assert_eq!([chance(&[0, 5], 1), chance(&[1], 1), chance(&[5], 3)], [1.0, 0.0, 0.0]);
        // Two of the four equals get a place. Of the six ways, three have the first and five have
        // one of the first two.
        assert!((chance(&[1], 3) - 0.5).abs() < 1e-12);
        assert!((chance(&[1, 2], 3) - 5.0 / 6.0).abs() < 1e-12);
    }
}
