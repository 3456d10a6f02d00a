//! The k nearest neighbours. Ties go to the row that comes first in the data.

use fliplab_core::error::{Error, ErrorKind, Result, check_range};
use fliplab_core::feature::{Row, Target};
use fliplab_core::player::Context;
use ndarray::{ArrayView2, Axis, aview1};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::brute_force::BruteForce;
use super::kd_tree::KdTree;
use super::nearest::{Nearest, RowsAtPoint};
use crate::dataset::{Interner, Matrix, PairEncoding, Size};
use crate::model::{FLIPLAB, Output, RowModel, Trained, Trainer, Training, log_share};

/// With more columns than this a k-d tree is no help. scikit-learn draws the line here too.
const MAX_KD_COLUMNS: usize = 15;

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Weighting {
    Uniform,
    Distance,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Knn {
    /// The number of neighbours.
    k: usize,
    /// Whether all neighbours count alike, or by the inverse of their distance.
    weights: Weighting,
}

impl Default for Knn {
    fn default() -> Self {
        Self { k: 5, weights: Weighting::Uniform }
    }
}

impl Trainer for Knn {
    const KIND: &'static str = "knn";
    const ABOUT: &'static str = "The vote or the mean of the k nearest rows (linfa-nn).";
    const ALIASES: &'static [(&'static str, &'static str)] = &[("n_neighbors", "k")];
    // In a distance, the moves' own values would drown their differences.
    const PAIR_ENCODING: PairEncoding = PairEncoding::Differences;
    const REGRESSES: bool = true;
    type Model = Neighbours;

    fn check(&self, _: Context) -> Result<()> {
        check_range("k", self.k, 1..=100_000)
    }

    fn bytes(&self, size: Size) -> f64 {
        // The index of the points, and up to `k` rows at each.
        let rows = size.rows.min(self.k as f64 * size.distinct_rows);
        size.distinct_rows * (10.0 * size.columns + 200.0) + 44.0 * rows
    }

    fn fit(&self, training: &Training) -> Result<Trained<Neighbours>> {
        let samples = training.varied_rows()?;
        let (k, rows) = (self.k, samples.order.len());
        if k > rows {
            let cause = format!("`k` is {k}, but there are only {rows} training rows");
            return Err(Error::of(ErrorKind::Fit, cause));
        }

        // Only distinct points are indexed, as small integer features repeat thousands of times.
        let (points, point_of) = Interner::of_matrix(&samples.values);

        let mut members = vec![Vec::new(); points.len()];
        for (row, &case) in samples.order.iter().enumerate() {
            let members = &mut members[point_of[case as usize] as usize];
            if members.len() < k {
                members.push((row, samples.labels[case as usize]));
            }
        }

        let is_numeric = training.task.target == Target::Number;
        let saved = SavedNeighbours { params: *self, points: points.values, members, is_numeric };
        let model = Neighbours::new(saved)?;
        let by = if let NeighbourIndex::KdTree(_) = model.search { "linfa-nn" } else { FLIPLAB };
        Ok(Trained::by(by, model))
    }
}

#[derive(Serialize, Deserialize)]
struct SavedNeighbours<Points> {
    params: Knn,
    /// The distinct points. A file has their values in one list.
    points: Points,
    /// The first `k` rows at each point.
    members: Vec<RowsAtPoint>,
    /// Whether the labels are numbers rather than classes.
    #[serde(default)]
    is_numeric: bool,
}

enum NeighbourIndex {
    KdTree(KdTree),
    BruteForce(BruteForce),
}

#[derive(Serialize, Deserialize)]
#[serde(try_from = "SavedNeighbours<Vec<f64>>")]
pub(crate) struct Neighbours {
    #[serde(flatten)]
    saved: SavedNeighbours<Matrix>,
    #[serde(skip_serializing)]
    search: NeighbourIndex,
}

impl TryFrom<SavedNeighbours<Vec<f64>>> for Neighbours {
    type Error = Error;

    fn try_from(saved: SavedNeighbours<Vec<f64>>) -> Result<Self> {
        let SavedNeighbours { params, points, members, is_numeric } = saved;
        let width = points.len() / members.len().max(1);
        let points = points.chunks(width.max(1)).collect();
        Self::new(SavedNeighbours { params, points, members, is_numeric })
    }
}

impl Neighbours {
    fn new(saved: SavedNeighbours<Matrix>) -> Result<Self> {
        let search = match saved.points.width() {
            ..=MAX_KD_COLUMNS => NeighbourIndex::KdTree(KdTree::of(&saved.points)?),
            _ => NeighbourIndex::BruteForce(BruteForce::of(&saved.points)),
        };
        Ok(Self { saved, search })
    }

    fn vote(&self, nearest: Nearest, scores: &mut [f64]) {
        let rows = nearest.into_rows();
        let weight = |square: f64| match self.saved.params.weights {
            Weighting::Uniform => 1.0,
            Weighting::Distance if rows[0].0 == 0.0 => f64::from(square == 0.0),
            Weighting::Distance => square.sqrt().recip(),
        };
        let votes = || rows.iter().map(|&(square, label)| (weight(square), label));
        let total: f64 = votes().map(|(weight, _)| weight).sum();

        if self.saved.is_numeric {
            scores[0] = votes().map(|(weight, label)| weight * label).sum::<f64>() / total;
        } else {
            votes().for_each(|(weight, class)| scores[class as usize] += weight);
            scores.iter_mut().for_each(|score| *score = log_share(*score, total));
        }
    }
}

impl RowModel for Neighbours {
    fn score(&self, row: Row, scores: &mut [f64]) {
        self.score_all(aview1(row.values).insert_axis(Axis(0)), scores);
    }

    fn score_all(&self, rows: ArrayView2<f64>, scores: &mut [f64]) {
        let SavedNeighbours { params: Knn { k, .. }, points, members, .. } = &self.saved;
        let scores = scores.chunks_mut(scores.len() / rows.nrows());

        match &self.search {
            NeighbourIndex::KdTree(index) => {
                for (row, scores) in rows.rows().into_iter().zip(scores) {
                    self.vote(index.search(row, *k, members), scores);
                }
            }
            NeighbourIndex::BruteForce(index) => {
                let found = index.search(rows, *k, points, members);
                for (nearest, scores) in found.into_iter().zip(scores) {
                    self.vote(nearest, scores);
                }
            }
        }
    }

    fn output(&self) -> Output {
        Output::of_numbers(self.saved.is_numeric)
    }
}
