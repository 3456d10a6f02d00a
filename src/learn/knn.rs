//! Nearest neighbours through linfa-nn. Of equally near rows, the earlier in the data counts.

use linfa_nn::distance::Distance;
use linfa_nn::{KdTreeIndex, NearestNeighbourIndex};
use ndarray::{Array2, ArrayView, Dimension, aview1};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::dataset::{Interner, Pairing, Size};
use crate::error::{Error, ErrorKind, Result, within};
use crate::feature::Row;
use crate::model::{Footprint, RowModel, Trained, Trainer, Training, log_share};
use crate::player::Context;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Weights {
    #[default]
    Uniform,
    Distance,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Knn {
    /// The number of neighbours.
    #[serde(alias = "n_neighbors")]
    k: usize,
    /// Whether all neighbours count alike, or by the inverse of their distance.
    weights: Weights,
}

impl Default for Knn {
    fn default() -> Self {
        Self { k: 5, weights: Weights::Uniform }
    }
}

impl Trainer for Knn {
    const KIND: &'static str = "knn";
    const ABOUT: &'static str = "The vote of the k nearest rows (linfa-nn).";
    const ALIASES: &'static [(&'static str, &'static str)] = &[("n_neighbors", "k")];
    // In a distance, the moves' own values would drown their differences.
    const PAIRING: Pairing = Pairing::Differences;
    type Model = Neighbours;

    fn check(&self, _: Context) -> Result<()> {
        within("k", self.k, 1..=100_000)
    }

    fn memory(&self, size: Size) -> Footprint {
        // The points twice, and the members and the share of the index of each.
        let values = size.points * size.columns;
        let members = size.rows.min(self.k as f64 * size.points);
        let model = 16.0 * values + 16.0 * members + 200.0 * size.points;
        Footprint { peak: model, model, file: 5.0 * values + 12.0 * members }
    }

    fn fit(&self, training: &Training) -> Result<Trained<Neighbours>> {
        let samples = training.classified_rows()?;
        if self.k > samples.order.len() {
            let cause = format!(
                "`k` is {}, but there are only {} training rows",
                self.k,
                samples.order.len()
            );
            return Err(Error::of(ErrorKind::Fit, cause));
        }

        // Only distinct points are indexed: it is faster, and linfa's ball tree overflows on
        // duplicates.
        let mut points = Interner::default();
        let point_of: Vec<u32> =
            samples.rows().map(|(values, ..)| points.number(values.iter().copied())).collect();

        let mut members = vec![Vec::new(); points.len()];
        for (row, &case) in samples.order.iter().enumerate() {
            let members = &mut members[point_of[case as usize] as usize];
            if members.len() < self.k {
                members.push((row, samples.class(case as usize)));
            }
        }

        let points = points.into_values();
        Ok(Trained::by("linfa-nn", Stored { params: *self, points, members }.try_into()?))
    }
}

#[derive(Serialize, Deserialize)]
struct Stored {
    params: Knn,
    /// The values of each distinct point, one point after another.
    points: Vec<f64>,
    /// For each point, the number and class of its first `k` rows.
    members: Vec<Vec<(usize, usize)>>,
}

/// linfa's `L2Dist` without its checks of shape, which take longer than a sum of a few columns.
#[derive(Clone)]
struct Euclidean;

impl Distance<f64> for Euclidean {
    fn distance<D: Dimension>(&self, a: ArrayView<f64, D>, b: ArrayView<f64, D>) -> f64 {
        self.rdistance(a, b).sqrt()
    }

    fn rdistance<D: Dimension>(&self, a: ArrayView<f64, D>, b: ArrayView<f64, D>) -> f64 {
        a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
    }

    fn rdist_to_dist(&self, square: f64) -> f64 {
        square.sqrt()
    }

    fn dist_to_rdist(&self, distance: f64) -> f64 {
        distance * distance
    }
}

/// A training row, and the square of its distance from a query.
struct Neighbour {
    square: f64,
    row: usize,
    class: usize,
}

type Index<'a> = KdTreeIndex<'a, f64, Euclidean>;

self_cell::self_cell!(
    /// linfa's index borrows its points.
    struct Indexed {
        owner: Array2<f64>,
        #[not_covariant]
        dependent: Index,
    }
);

#[derive(Serialize, Deserialize)]
#[serde(try_from = "Stored")]
pub(super) struct Neighbours {
    #[serde(flatten)]
    stored: Stored,
    #[serde(skip_serializing)]
    index: Indexed,
}

impl TryFrom<Stored> for Neighbours {
    type Error = Error;

    fn try_from(stored: Stored) -> Result<Self> {
        let shape = (stored.members.len(), stored.points.len() / stored.members.len().max(1));
        let points = Array2::from_shape_vec(shape, stored.points.clone()).map_err(Error::new)?;
        let index = Indexed::try_new(points, |points| KdTreeIndex::new(points, 16, Euclidean))
            .map_err(Error::new)?;
        Ok(Self { stored, index })
    }
}

impl Neighbours {
    /// The `k` nearest rows, nearest first.
    fn nearest(&self, query: &[f64]) -> Vec<Neighbour> {
        // The search widens until it has passed every point that ties with the k-th row.
        let k = self.stored.params.k;
        let mut points = k + 4;
        let mut rows = loop {
            match self.contenders(query, points) {
                Some(rows) => break rows,
                None => points *= 2,
            }
        };

        rows.sort_unstable_by(|a, b| a.square.total_cmp(&b.square).then(a.row.cmp(&b.row)));
        rows.truncate(k);
        rows
    }

    /// Every row that is as near as the k-th, if the nearest `points` points surely hold them all.
    fn contenders(&self, query: &[f64], points: usize) -> Option<Vec<Neighbour>> {
        let Stored { params, members, .. } = &self.stored;
        let query = aview1(query);

        self.index.with_dependent(|_, index| {
            let mut rows: Vec<Neighbour> = Vec::with_capacity(2 * params.k);
            for (point, number) in index.k_nearest(query, points).unwrap_or_default() {
                let square = Euclidean.rdistance(point, query);
                if rows.get(params.k - 1).is_some_and(|kth| kth.square < square) {
                    return Some(rows);
                }
                let neighbour = |&(row, class)| Neighbour { square, row, class };
                rows.extend(members[number].iter().map(neighbour));
            }
            (points >= members.len()).then_some(rows)
        })
    }
}

impl RowModel for Neighbours {
    fn score(&self, row: Row, scores: &mut [f64]) {
        let rows = self.nearest(row.values);
        for &Neighbour { square, class, .. } in &rows {
            scores[class] += match self.stored.params.weights {
                Weights::Uniform => 1.0,
                Weights::Distance if rows[0].square == 0.0 => f64::from(square == 0.0),
                Weights::Distance => square.sqrt().recip(),
            };
        }

        let total = scores.iter().sum();
        scores.iter_mut().for_each(|score| *score = log_share(*score, total));
    }
}
