//! Nearest neighbours through linfa-nn. Of equally near rows, the earlier in the data counts.

use linfa_nn::distance::L2Dist;
use linfa_nn::{KdTreeIndex, NearestNeighbourIndex};
use ndarray::{Array2, aview1};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::dataset::Interner;
use crate::error::{Error, ErrorKind, Result, within};
use crate::feature::Row;
use crate::model::{RowModel, Trained, Trainer, Training, log_share};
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
    type Model = Neighbours;

    fn check(&self, _: Context) -> Result<()> {
        within("k", self.k, 1..=100_000)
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

        let points = (0..points.len()).flat_map(|point| points.get(point)).collect();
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

type Index<'a> = KdTreeIndex<'a, f64, L2Dist>;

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
        let index = Indexed::try_new(points, |points| KdTreeIndex::new(points, 16, L2Dist))
            .map_err(Error::new)?;
        Ok(Self { stored, index })
    }
}

impl Neighbours {
    /// The squared distance, number and class of the rows of the nearest `points` points, nearest
    /// first.
    fn rows_near(&self, query: &[f64], points: usize) -> Vec<(f64, usize, usize)> {
        let mut rows = Vec::with_capacity(2 * points);
        self.index.with_dependent(|_, index| {
            for (point, number) in index.k_nearest(aview1(query), points).unwrap_or_default() {
                let distance = point.iter().zip(query).map(|(a, b)| (a - b) * (a - b)).sum();
                rows.extend(
                    self.stored.members[number].iter().map(|&(row, class)| (distance, row, class)),
                );
            }
        });

        rows.sort_unstable_by(|a: &(f64, usize, usize), b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        rows
    }
}

impl RowModel for Neighbours {
    fn score(&self, row: Row, scores: &mut [f64]) {
        let Knn { k, weights } = self.stored.params;
        // The search widens until it has passed every point that ties with the k-th row.
        let mut points = k + 4;

        let mut rows = self.rows_near(row.values, points);
        while points < self.stored.members.len()
            && rows.get(k - 1).map(|row| row.0) == rows.last().map(|row| row.0)
        {
            points *= 2;
            rows = self.rows_near(row.values, points);
        }

        for &(distance, _, class) in rows.iter().take(k) {
            scores[class] += match weights {
                Weights::Uniform => 1.0,
                Weights::Distance if rows[0].0 == 0.0 => f64::from(distance == 0.0),
                Weights::Distance => distance.sqrt().recip(),
            };
        }

        let total = scores.iter().sum();
        scores.iter_mut().for_each(|score| *score = log_share(*score, total));
    }
}
