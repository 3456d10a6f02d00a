//! Neighbours in many dimensions, where a tree would visit nearly every point.
//!
//! A squared distance is |q|² − 2 q·p + |p|², so one matrix product gives a whole tile of them. The
//! product is in `f32` and only rules points out; the remaining points are measured exactly.

use ndarray::linalg::{general_mat_mul, general_mat_vec_mul};
use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use super::nearest::{Nearest, RowsAtPoint};
use crate::dataset::Matrix;

/// A tile of queries by points that fits in the CPU cache.
const TILE: (usize, usize) = (256, 512);

/// The number of products that are compared with the bound at once.
const LANES: usize = 32;

pub(super) struct BruteForce {
    /// Points are centred on `centre`, and divided by `scale` to lie within ±1.
    centre: Array1<f64>,
    scale: f64,
    /// The share of |q|² + |p|² that rounding may add.
    slack: f64,
    /// Each point, and then its |p|² less that share.
    points: Array2<f32>,
}

/// One query's search.
struct QueryState {
    nearest: Nearest,
    /// The query's |q|², less the slack.
    norm: f64,
    /// A point whose product is above this is too far.
    bound: f32,
}

impl BruteForce {
    pub(super) fn of(points: &Matrix) -> Self {
        let columns = || 0..points.width();
        let centre = Array1::from_iter(columns().map(|at| points.column(at).sum::<f64>()))
            / points.len() as f64;
        let offsets = columns().flat_map(|at| points.column(at).map(move |value| (at, value)));
        let scale = offsets.map(|(at, value)| (value - centre[at]).abs()).fold(1e-100, f64::max);
        let slack = 2.0 * (points.width() + 4) as f64 * f64::from(f32::EPSILON);

        let mut table = Array2::zeros((points.len(), points.width() + 1));
        for (number, mut row) in table.rows_mut().into_iter().enumerate() {
            let point = (Array1::from(points.row(number)) - &centre) / scale;
            let values = point.iter().copied().chain([point.dot(&point) * (1.0 - slack)]);
            row.iter_mut().zip(values).for_each(|(entry, value)| *entry = value as f32);
        }
        Self { centre, scale, slack, points: table }
    }

    /// The `k` nearest rows of each query. `points` must be the matrix given to [`Self::of`].
    pub(super) fn search(
        &self,
        queries: ArrayView2<f64>,
        k: usize,
        points: &Matrix,
        members: &[RowsAtPoint],
    ) -> Vec<Nearest> {
        let (mut all, mut point) = (Vec::new(), Vec::new());
        for queries in queries.axis_chunks_iter(Axis(0), TILE.0) {
            let (factors, mut searches) = self.begin(queries, k);

            self.each_tile(&factors, |query, first, products| {
                let search = &mut searches[query];
                let values = queries.row(query).to_slice().unwrap_or_default();
                for (first, chunk) in (first..).step_by(LANES).zip(products.chunks(LANES)) {
                    // Unlike `all`, a fold has no branch, and so is vectorised.
                    if chunk.iter().fold(true, |far, &product| far & (product > search.bound)) {
                        continue;
                    }
                    for (number, &product) in (first..).zip(chunk) {
                        if product > search.bound {
                            continue;
                        }
                        point.clear();
                        points.read(number, &mut point);
                        let gaps = point.iter().zip(values).map(|(a, b)| a - b);
                        search.nearest.offer(gaps.map(|gap| gap * gap).sum(), &members[number]);
                        search.bound = self.bound(search);
                    }
                }
            });
            all.extend(searches.into_iter().map(|search| search.nearest));
        }
        all
    }

    /// Each query as the row (−2q, 1), and its initial state.
    fn begin(&self, queries: ArrayView2<f64>, k: usize) -> (Array2<f32>, Vec<QueryState>) {
        let moved = (&queries - &self.centre) / self.scale;
        let mut factors = Array2::ones((moved.nrows(), moved.ncols() + 1));
        factors.slice_mut(s![.., ..-1]).assign(&moved.mapv(|value| -2.0 * value as f32));

        let norms = moved.rows().into_iter().map(|query| query.dot(&query) * (1.0 - self.slack));
        let search = |norm| QueryState { nearest: Nearest::new(k), norm, bound: f32::INFINITY };
        (factors, norms.map(search).collect())
    }

    /// Calls `visit` with each query's index, each tile's first point, and their products.
    fn each_tile(&self, factors: &Array2<f32>, mut visit: impl FnMut(usize, usize, &[f32])) {
        let mut products = Array2::zeros((factors.nrows(), TILE.1));
        for (tile, points) in self.points.axis_chunks_iter(Axis(0), TILE.1).enumerate() {
            let mut products = products.slice_mut(s![.., ..points.nrows()]);
            // In play the queries come one by one, and a matrix product would copy every point.
            if factors.nrows() == 1 {
                general_mat_vec_mul(1.0, &points, &factors.row(0), 0.0, &mut products.row_mut(0));
            } else {
                general_mat_mul(1.0, factors, &points.t(), 0.0, &mut products);
            }

            for (query, row) in products.rows().into_iter().enumerate() {
                visit(query, tile * TILE.1, row.as_slice().unwrap_or_default());
            }
        }
    }

    fn bound(&self, QueryState { nearest, norm, .. }: &QueryState) -> f32 {
        // The products of so distant a query overflow, and rule nothing out.
        if *norm > 1e30 {
            return f32::INFINITY;
        }
        ((nearest.squared_radius() / self.scale.powi(2) - norm + 1e-30) as f32).next_up()
    }
}
