//! Training rows as learners get them, and the two ways that they can be prepared.

use ndarray::{Array1, Array2, Axis};
use serde::{Deserialize, Serialize};

use super::Task;
use crate::dataset::{Data, Interner, Role, Split};
use crate::error::{Result, bail};
use crate::feature::Label;
use crate::game::Move;
use crate::rng::Rng;

/// Training rows. Equal rows are held once, with their count.
#[derive(Clone)]
pub struct Samples {
    pub(super) values: Array2<f64>,
    pub(super) classes: Vec<usize>,
    pub(super) weights: Array1<f64>,
    /// The case of each training row, in the order of the data.
    pub(super) order: Vec<u32>,
    class_count: usize,
}

impl Samples {
    /// Each distinct row: its feature values, its class, and how many times it occurs.
    pub fn rows(&self) -> impl Iterator<Item = (&[f64], usize, usize)> {
        (0..self.classes.len()).map(|case| (self.row(case), self.classes[case], self.weights[case] as usize))
    }

    /// The number of classes of the label, which are numbered from 0.
    pub fn classes(&self) -> usize {
        self.class_count
    }

    /// The number of values in a row.
    pub fn columns(&self) -> usize {
        self.values.ncols()
    }

    /// The training rows of `data`, if it has rows.
    pub(crate) fn of(data: &Data, split: &Split) -> Option<Self> {
        let rows = data.rows.as_ref()?;
        let (mut numbers, mut used, mut order) = (vec![u32::MAX; rows.classes.len()], Vec::new(), Vec::new());
        for game in (0..data.groups.len()).filter(|&game| split.touches(game, Role::Train)) {
            let decisions = rows.decisions(game).enumerate().filter(|(nth, _)| split.role(game, *nth) == Role::Train);
            for &case in decisions.flat_map(|(_, (_, cases))| cases) {
                let number = &mut numbers[case as usize];
                if *number == u32::MAX {
                    *number = used.len() as u32;
                    used.push(case as usize);
                }
                order.push(*number);
            }
        }
        let values = Array2::from_shape_fn((used.len(), rows.values.ncols()), |(case, column)| {
            rows.values[(used[case], column)]
        });
        Some(Self::new((values, used.iter().map(|&case| rows.classes[case]).collect()), order, data.classes.len()))
    }

    pub(super) fn new((values, classes): (Array2<f64>, Vec<usize>), order: Vec<u32>, class_count: usize) -> Self {
        let mut weights = Array1::zeros(classes.len());
        order.iter().for_each(|&case| weights[case as usize] += 1.0);
        Self { values, classes, weights, order, class_count }
    }

    pub(super) fn row(&self, case: usize) -> &[f64] {
        self.values.row(case).to_slice().unwrap_or_default()
    }

    /// The case of a random row.
    pub(super) fn draw(&self, rng: &mut Rng) -> usize {
        self.order[rng.below(self.order.len())] as usize
    }

    pub(super) fn class_counts(&self) -> Vec<f64> {
        let mut counts = vec![0.0; self.class_count];
        self.classes.iter().zip(&self.weights).for_each(|(&class, weight)| counts[class] += weight);
        counts
    }

    /// Every row under all eight symmetries: the columns of squares move, and so does a `square` label.
    pub(super) fn augmented(&self, task: &Task) -> Result<Self> {
        let Some(grid) = task.game.grid() else { bail!("`augment` needs a game with a board") };
        let turned = |column: usize, symmetry| {
            let name = &task.columns[column];
            let square = name.get(..2).and_then(|square| task.game.parse_move(square));
            let Some(square) = square.filter(|_| matches!(&name[2..], "" | "_after")) else { return Ok(column) };
            let image = task.game.move_name(grid.turn(square, symmetry)) + &name[2..];
            let Some(found) = task.columns.iter().position(|name| *name == image) else {
                bail!("`augment` needs a column `{image}`")
            };
            Ok(found)
        };
        let moves_label = task.rows.label == Label::Square.name() && self.class_count == grid.len();
        let (mut interner, mut order, mut row) = (Interner::default(), Vec::new(), vec![0.0; self.columns()]);
        for symmetry in 0..8 {
            let targets: Vec<usize> =
                (0..self.columns()).map(|column| turned(column, symmetry)).collect::<Result<_>>()?;
            let mut image = |(values, class, _): (&[f64], usize, _)| {
                targets.iter().zip(values).for_each(|(&target, &value)| row[target] = value);
                let class = if moves_label { grid.turn(Move(class as u8), symmetry).index() } else { class };
                interner.number(row.iter().copied().chain([class as f64]))
            };
            let images: Vec<u32> = self.rows().map(&mut image).collect();
            order.extend(self.order.iter().map(|&case| images[case as usize]));
        }
        Ok(Self::new(interner.cases(self.columns()), order, self.class_count))
    }
}

/// Gives each column mean 0 and variance 1 on the training rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Scaler {
    pub(super) means: Vec<f64>,
    pub(super) spreads: Vec<f64>,
}

impl Scaler {
    pub(super) fn fit(values: &Array2<f64>, weights: &Array1<f64>) -> Self {
        let total = weights.sum().max(1.0);
        let of_column = |column: ndarray::ArrayView1<f64>| {
            let mean = column.dot(weights) / total;
            let spread = (column.mapv(|value| (value - mean).powi(2)).dot(weights) / total).sqrt();
            // A constant column has no spread but that of rounding.
            (mean, if spread > 1e-13 * mean.abs() + 1e-150 { spread } else { 1.0 })
        };
        let (means, spreads) = values.axis_iter(Axis(1)).map(of_column).unzip();
        Self { means, spreads }
    }

    pub(super) fn apply<'a>(&'a self, row: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
        row.iter().zip(&self.means).zip(&self.spreads).map(|((value, mean), spread)| (value - mean) / spread)
    }

    pub(super) fn apply_all(&self, values: &Array2<f64>) -> Array2<f64> {
        Array2::from_shape_fn(values.dim(), |(row, column)| {
            (values[(row, column)] - self.means[column]) / self.spreads[column]
        })
    }
}
