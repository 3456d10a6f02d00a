//! Marks a model's answers and adds up the marks.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Output, Task, softmax};
use crate::dataset::{Dropped, Role};
use crate::feature::{Answer, Label};
use crate::game::Move;
use crate::stats::{Cluster, Estimate};
use crate::text::csv_line;

/// A confusion matrix of more classes than this is too large to read.
const MOST_CONFUSED: usize = 12;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Metric {
    #[default]
    Accuracy,
    R2,
}

/// How one model's scores are marked.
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

/// Sums over the decisions of one role.
#[derive(Clone, Default)]
pub(crate) struct Tally {
    metric: Metric,
    rows: usize,
    decisions: usize,
    credit: f64,
    top3: Option<f64>,
    loss: Option<f64>,
    /// For R²: the mean of the truths, their squared deviations, and the squared errors.
    moments: [f64; 3],
    clusters: Vec<Cluster>,
    confusion: Vec<Vec<u64>>,
    by_turn: Vec<(f64, usize)>,
    pub(crate) predictions: String,
    /// What gave no row, where the rows were made on the way.
    pub(crate) dropped: Dropped,
}

impl Marker<'_> {
    pub(super) fn new<'a>(task: &'a Task, output: Output, numbers: &'a [f64]) -> Marker<'a> {
        let per_move = task.label() == Some(Label::Move);
        Marker { task, output, numbers, per_move, shares_ties: per_move, lists_predictions: false }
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
        let outputs = self.task.outputs();
        tally.rows += if self.per_move { scores.len() / outputs } else { 1 };
        tally.decisions += 1;
        let mut list = |truth: String, guess: String, chance: Option<f64>| {
            let turn = if self.task.table.is_none() { answer.turn.to_string() } else { String::new() };
            tally.predictions += &csv_line([
                game.to_string(),
                turn,
                truth,
                guess,
                chance.map(|p| format!("{p:.6}")).unwrap_or_default(),
            ]);
        };
        if self.output == Output::Value && !self.per_move {
            let truth = self.numbers.get(answer.truth).copied().unwrap_or(answer.truth as f64);
            if self.lists_predictions && role == Role::Test {
                list(truth.to_string(), scores[0].to_string(), None);
            }
            tally.metric = Metric::R2;
            return tally.add_moments(1, [truth, 0.0, (truth - scores[0]).powi(2)]);
        }
        let mut options: SmallVec<[f64; 16]> = match answer.legal {
            _ if self.per_move => scores.chunks(outputs).map(|row| preference(row, self.output)).collect(),
            Some(legal) => (0..)
                .zip(scores)
                .map(|(slot, &score)| if legal.contains(Move(slot)) { score } else { f64::NEG_INFINITY })
                .collect(),
            None => SmallVec::from_slice(scores),
        };
        let guess =
            (1..options.len()).fold(0, |best, option| if options[option] > options[best] { option } else { best });
        // The share of the best `places` that the truth holds, if ties are broken by lot.
        let share = |places: usize| {
            let mine = options[answer.truth];
            let (above, level) = (
                options.iter().filter(|&&other| other > mine).count(),
                options.iter().filter(|&&other| other == mine).count(),
            );
            (places.saturating_sub(above) as f64 / level.max(1) as f64).min(1.0)
        };
        let credit = if self.shares_ties { share(1) } else { f64::from(guess == answer.truth) };
        tally.credit += credit;
        if role != Role::Test {
            return;
        }
        let top3 = self.per_move.then(|| share(3));
        let logits = self.output == Output::Logits;
        if logits {
            softmax(&mut options);
        }
        if self.lists_predictions {
            let name = |option: usize| match answer.legal.filter(|_| self.per_move) {
                Some(legal) => self.task.game.move_name(legal.iter().nth(option).unwrap_or_default()),
                None => self.task.classes[option].clone(),
            };
            list(name(answer.truth), name(guess), logits.then(|| options[guess]));
        }
        tally.top3 = sum(tally.top3, top3);
        tally.loss = sum(tally.loss, logits.then(|| -options[answer.truth].max(1e-15).ln()));
        match tally.clusters.last_mut() {
            Some(Cluster(last, earned, decisions)) if *last == group => {
                (*earned, *decisions) = (*earned + credit, *decisions + 1)
            }
            _ => tally.clusters.push(Cluster(group, credit, 1)),
        }
        tally.add_turn(answer.turn.into(), (credit, 1));
        if !self.shares_ties && outputs <= MOST_CONFUSED {
            tally.confusion.resize_with(outputs, || vec![0; outputs]);
            tally.confusion[answer.truth][guess] += 1;
        }
    }
}

fn sum(a: Option<f64>, b: Option<f64>) -> Option<f64> {
    a.into_iter().chain(b).reduce(|a, b| a + b)
}

/// A model's results on the rows of one role.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Score {
    pub(crate) metric: Metric,
    /// None without rows, or for an R² of a label that never varies.
    pub(crate) value: Option<f64>,
    pub(crate) rows: usize,
    pub(crate) decisions: usize,
    pub(crate) top3: Option<f64>,
    pub(crate) log_loss: Option<f64>,
    pub(crate) clusters: Vec<Cluster>,
    /// True classes down, predicted ones across.
    pub(crate) confusion: Vec<Vec<u64>>,
    /// A turn, the accuracy at that turn, and its decisions.
    pub(crate) by_turn: Vec<(usize, f64, usize)>,
}

impl Score {
    pub(crate) fn interval(&self) -> Option<(f64, f64)> {
        Estimate::accuracy(&self.clusters).interval().map(|(low, high)| (low.max(0.0), high.min(1.0)))
    }
}

impl Tally {
    pub(crate) const PREDICTION_COLUMNS: &str = "game,turn,truth,predicted,probability\n";

    /// Chan's update, for `added` decisions that are counted already.
    fn add_moments(&mut self, added: usize, [mean, deviations, errors]: [f64; 3]) {
        let (share, gap) = (added as f64 / self.decisions.max(1) as f64, mean - self.moments[0]);
        self.moments[0] += gap * share;
        self.moments[1] += deviations + gap * gap * share * (self.decisions - added) as f64;
        self.moments[2] += errors;
    }

    fn add_turn(&mut self, turn: usize, (credit, decisions): (f64, usize)) {
        self.by_turn.resize(self.by_turn.len().max(turn + 1), (0.0, 0));
        self.by_turn[turn] = (self.by_turn[turn].0 + credit, self.by_turn[turn].1 + decisions);
    }

    pub(crate) fn merge(&mut self, other: Self) {
        self.dropped.absorb(&other.dropped);
        if other.decisions == 0 {
            return;
        }
        self.metric = other.metric;
        self.rows += other.rows;
        self.decisions += other.decisions;
        self.credit += other.credit;
        (self.top3, self.loss) = (sum(self.top3, other.top3), sum(self.loss, other.loss));
        self.add_moments(other.decisions, other.moments);
        self.clusters.extend(other.clusters);
        self.predictions += &other.predictions;
        other.by_turn.into_iter().enumerate().for_each(|(turn, marks)| self.add_turn(turn, marks));
        self.confusion.resize_with(other.confusion.len(), || vec![0; other.confusion.len()]);
        self.confusion.iter_mut().flatten().zip(other.confusion.concat()).for_each(|(count, more)| *count += more);
    }

    pub(crate) fn score(self) -> Score {
        let mean = |total: f64| total / self.decisions as f64;
        let value = if self.metric == Metric::R2 { 1.0 - self.moments[2] / self.moments[1] } else { mean(self.credit) };
        let mut groups = BTreeMap::new();
        for Cluster(group, credit, decisions) in self.clusters {
            let cluster = groups.entry(group).or_insert(Cluster(group, 0.0, 0));
            *cluster = Cluster(group, cluster.1 + credit, cluster.2 + decisions);
        }
        let turns = self.by_turn.into_iter().enumerate().filter(|(_, (_, decisions))| *decisions > 0);
        Score {
            metric: self.metric,
            value: value.is_finite().then_some(value),
            rows: self.rows,
            decisions: self.decisions,
            top3: self.top3.map(mean),
            log_loss: self.loss.map(mean),
            clusters: groups.into_values().collect(),
            confusion: self.confusion,
            by_turn: turns.map(|(turn, (credit, decisions))| (turn, credit / decisions as f64, decisions)).collect(),
        }
    }
}
