//! Neighbours in few dimensions, from the k-d tree of linfa-nn.

use fliplab_core::error::{Error, Result};
use linfa_nn::distance::Distance;
use linfa_nn::{KdTreeIndex, NearestNeighbourIndex};
use ndarray::{Array2, ArrayView, ArrayView1, Dimension};

use super::nearest::{Nearest, RowsAtPoint};
use crate::dataset::Matrix;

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

type Index<'a> = KdTreeIndex<'a, f64, Euclidean>;

self_cell::self_cell!(
    /// linfa's index borrows its points.
    pub(super) struct KdTree {
        owner: Array2<f64>,
        #[not_covariant]
        dependent: Index,
    }
);

impl KdTree {
    pub(super) fn of(points: &Matrix) -> Result<Self> {
        let points = points.floats(0..points.len());
        Self::try_new(points, |points| KdTreeIndex::new(points, 16, Euclidean)).map_err(Error::new)
    }

    pub(super) fn search(
        &self,
        query: ArrayView1<f64>,
        k: usize,
        members: &[RowsAtPoint],
    ) -> Nearest {
        // The search widens until it has passed every point that ties with the k-th row.
        let mut count = k + 4;
        self.with_dependent(|_, index| {
            loop {
                let mut nearest = Nearest::new(k);
                for (point, number) in index.k_nearest(query, count).unwrap_or_default() {
                    let square = Euclidean.rdistance(point, query);
                    if square > nearest.squared_radius() {
                        return nearest;
                    }
                    nearest.offer(square, &members[number]);
                }

                if count >= members.len() {
                    return nearest;
                }
                count *= 2;
            }
        })
    }
}
