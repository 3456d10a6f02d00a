//! Adds up how a model has answered.

use std::collections::BTreeMap;

use fliplab_core::stats::{Cluster, Estimate, Quantity};
use serde::{Deserialize, Serialize};

use super::breakdown::DecisionCredit;
use super::calibration::{Reliability, ReliabilityBin};
use super::mistakes::WorstMistakes;
use super::predictions::Predictions;

/// What a score measures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Metric {
    /// The share of decisions that a model gets right.
    #[default]
    Accuracy,
    /// The share of the label's variance that a regression explains.
    R2,
    /// The mean absolute error of a number; for the labels of games, in discs. Lower is better.
    Mae,
}

impl Metric {
    /// The factor, 1 or -1, that makes a higher score the better one.
    #[doc(hidden)]
    pub fn sign(self) -> f64 {
        if self == Self::Mae { -1.0 } else { 1.0 }
    }

    /// What the metric's clusters hold. An R² has none, and so no interval.
    #[doc(hidden)]
    pub fn quantity(self) -> Quantity {
        if self == Self::Accuracy { Quantity::Share } else { Quantity::Error }
    }
}

/// The most test rows that are kept, to plot their predictions against the truth.
const MAX_PLOTTED: usize = 300;

/// Sums over the decisions of one role.
#[derive(Clone, Default)]
pub struct Tally {
    pub(super) metric: Metric,
    rows: usize,
    decisions: usize,
    /// Right answers, or absolute errors.
    credit: f64,
    top3: Option<f64>,
    loss: Option<f64>,
    brier: Option<f64>,
    reliability: Reliability,
    moments: Moments,
    clusters: Vec<Cluster>,
    confusion: Vec<Vec<u64>>,
    by_turn: Vec<(f64, usize)>,
    /// A random key, a true number and its prediction. The lowest keys give a uniform sample.
    plotted: Vec<(u64, f64, f64)>,
    pub worst: WorstMistakes,
    /// Empty unless predictions were requested.
    pub predictions: Predictions,
    /// Empty unless a breakdown was requested.
    pub(super) credits: Vec<DecisionCredit>,
}

/// What R² is made of.
#[derive(Clone, Default)]
struct Moments {
    /// The mean of the true values.
    mean: f64,
    squared_deviations: f64,
    squared_errors: f64,
}

/// A model's results on the rows of one role.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Score {
    pub metric: Metric,
    /// None without rows, or for an R² of a label that never varies.
    pub value: Option<f64>,
    pub rows: usize,
    pub decisions: usize,
    pub rmse: Option<f64>,
    pub r2: Option<f64>,
    pub top3: Option<f64>,
    pub log_loss: Option<f64>,
    pub brier: Option<f64>,
    pub reliability: Vec<ReliabilityBin>,
    pub(crate) clusters: Vec<Cluster>,
    /// True classes down, predicted ones across.
    pub confusion: Vec<Vec<u64>>,
    /// A turn, the score at that turn, and its decisions.
    pub by_turn: Vec<(usize, f64, usize)>,
    /// A sample of true numbers, each with its prediction.
    pub predicted: Vec<(f64, f64)>,
}

impl Score {
    /// The 95% interval. It is valid only if none of the rows was trained on.
    pub fn interval(&self) -> Option<(f64, f64)> {
        Estimate::of(&self.clusters, self.metric.quantity()).interval()
    }
}

impl Tally {
    /// Counts a decision that is scored by accuracy.
    pub(super) fn add_credit(&mut self, rows: usize, credit: f64) {
        self.rows += rows;
        self.decisions += 1;
        self.credit += credit;
    }

    /// Counts a row with a number.
    pub(super) fn add_error(&mut self, metric: Metric, truth: f64, predicted: f64) {
        self.add_credit(1, (truth - predicted).abs());
        self.metric = metric;
        let squared_errors = (truth - predicted).powi(2);
        self.add_moments(1, Moments { mean: truth, squared_deviations: 0.0, squared_errors });
    }

    /// Adds a test decision's credit to the sums by turn, and to the cluster of its `unit`.
    pub(super) fn add_test(&mut self, unit: u64, turn: usize, credit: f64) {
        self.add_turn(turn, (credit, 1));
        let cluster = Cluster { unit, credit, size: 1 };
        match self.clusters.last_mut() {
            Some(last) if last.unit == cluster.unit => last.merge(cluster),
            _ => self.clusters.push(cluster),
        }
    }

    pub(super) fn add_top3(&mut self, credit: Option<f64>) {
        add_to(&mut self.top3, credit);
    }

    /// Counts how good the probabilities of a test decision were. The model gave its own answer
    /// this `probability`, and got this `credit` for it.
    pub(super) fn add_probabilities(
        &mut self,
        [loss, brier]: [f64; 2],
        probability: f64,
        credit: f64,
    ) {
        add_to(&mut self.loss, Some(loss));
        add_to(&mut self.brier, Some(brier));
        self.reliability.add(probability, credit);
    }

    pub(super) fn add_plotted(&mut self, key: u64, truth: f64, predicted: f64) {
        self.plotted.push((key, truth, predicted));
        if self.plotted.len() > 4 * MAX_PLOTTED {
            self.thin_out();
        }
    }

    fn thin_out(&mut self) {
        self.plotted.sort_by_key(|&(key, ..)| key);
        self.plotted.truncate(MAX_PLOTTED);
    }

    pub(super) fn add_confusion(&mut self, classes: usize, truth: usize, guess: usize) {
        self.confusion.resize_with(classes, || vec![0; classes]);
        self.confusion[truth][guess] += 1;
    }

    /// Chan's update, for `added` decisions that are counted already.
    fn add_moments(&mut self, added: usize, more: Moments) {
        let share = added as f64 / self.decisions.max(1) as f64;
        let gap = more.mean - self.moments.mean;
        self.moments.mean += gap * share;
        self.moments.squared_deviations +=
            more.squared_deviations + gap * gap * share * (self.decisions - added) as f64;
        self.moments.squared_errors += more.squared_errors;
    }

    fn add_turn(&mut self, turn: usize, (credit, decisions): (f64, usize)) {
        self.by_turn.resize(self.by_turn.len().max(turn + 1), (0.0, 0));
        self.by_turn[turn] = (self.by_turn[turn].0 + credit, self.by_turn[turn].1 + decisions);
    }

    pub fn merge(&mut self, other: Self) {
        if other.decisions == 0 {
            return;
        }
        self.metric = other.metric;
        self.rows += other.rows;
        self.decisions += other.decisions;
        self.credit += other.credit;

        add_to(&mut self.top3, other.top3);
        add_to(&mut self.loss, other.loss);
        add_to(&mut self.brier, other.brier);
        self.reliability.merge(&other.reliability);
        self.add_moments(other.decisions, other.moments);
        self.clusters.extend(other.clusters);
        self.predictions.append(other.predictions);
        self.credits.extend(other.credits);
        self.worst.merge(other.worst);
        self.plotted.extend(other.plotted);
        self.thin_out();
        for (turn, sums) in other.by_turn.into_iter().enumerate() {
            self.add_turn(turn, sums);
        }

        self.confusion.resize_with(other.confusion.len(), || vec![0; other.confusion.len()]);
        for (count, more) in self.confusion.iter_mut().flatten().zip(other.confusion.concat()) {
            *count += more;
        }
    }

    pub fn score(mut self) -> Score {
        self.thin_out();
        let mean = |total: f64| total / self.decisions as f64;
        let is_numeric = self.metric != Metric::Accuracy;
        let of_numbers = |value: f64| (is_numeric && value.is_finite()).then_some(value);
        let r2 = 1.0 - self.moments.squared_errors / self.moments.squared_deviations;
        let value = if self.metric == Metric::R2 { r2 } else { mean(self.credit) };

        let mut units = BTreeMap::<u64, Cluster>::new();
        for cluster in self.clusters {
            units.entry(cluster.unit).and_modify(|known| known.merge(cluster)).or_insert(cluster);
        }

        let turns = self.by_turn.into_iter().enumerate().filter(|(_, (_, count))| *count > 0);
        let by_turn = turns.map(|(turn, (credit, count))| (turn, credit / count as f64, count));
        Score {
            metric: self.metric,
            value: value.is_finite().then_some(value),
            rows: self.rows,
            decisions: self.decisions,
            rmse: of_numbers(mean(self.moments.squared_errors).sqrt()),
            r2: of_numbers(r2),
            predicted: self.plotted.iter().map(|&(_, truth, guess)| (truth, guess)).collect(),
            top3: self.top3.map(mean),
            log_loss: self.loss.map(mean),
            brier: self.brier.map(mean),
            reliability: self.reliability.bins(),
            clusters: units.into_values().collect(),
            confusion: self.confusion,
            by_turn: by_turn.collect(),
        }
    }
}

/// Adds to a sum that is absent until it has a term.
fn add_to(sum: &mut Option<f64>, term: Option<f64>) {
    *sum = sum.iter().copied().chain(term).reduce(|a, b| a + b);
}
