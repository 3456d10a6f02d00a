//! Training rows, as learners get them.

use std::sync::OnceLock;

use fliplab_core::error::{Error, Result};
use fliplab_core::feature::Target;
use fliplab_core::game::{Grid, Move};
use fliplab_core::rng::Rng;
use ndarray::{Array1, Array2};

use super::data::Data;
use super::interner::Interner;
use super::matrix::Matrix;
use super::pairs::PairEncoding;
use super::split::{Role, Split};

/// Training rows. Equal rows are held once, with their count.
#[derive(Clone)]
pub struct Samples {
    /// The values of each case, which is a distinct row.
    pub(crate) values: Matrix,
    /// The [label](fliplab_core::feature::Answer::label) of each case.
    pub(crate) labels: Vec<f64>,
    /// How often each case occurs.
    pub(crate) weights: Array1<f64>,
    /// The case of each training row, in the order of the data.
    pub(crate) order: Vec<u32>,
    classes: usize,
    /// The values as floats, once [`Self::rows`] has been called.
    floats: OnceLock<Array2<f64>>,
}

impl Samples {
    /// Each distinct row: its feature values, its class, and how many times it occurs.
    pub fn rows(&self) -> impl Iterator<Item = (&[f64], usize, usize)> {
        let floats = self.floats.get_or_init(|| self.values.floats(0..self.values.len()));
        floats.rows().into_iter().enumerate().map(|(case, row)| {
            (row.to_slice().unwrap_or_default(), self.class(case), self.weights[case] as usize)
        })
    }

    /// The number of classes of the label, which are numbered from 0.
    pub fn classes(&self) -> usize {
        self.classes
    }

    /// The number of values in a row.
    pub fn columns(&self) -> usize {
        self.values.width()
    }

    /// Every row in the order of the data: the values in row-major order, and the labels.
    #[doc(hidden)]
    pub fn expanded(&self) -> (Vec<f64>, Vec<f64>) {
        let cases = || self.order.iter().map(|&case| case as usize);
        let values = self.values.floats(cases()).into_raw_vec_and_offset().0;
        (values, cases().map(|case| self.labels[case]).collect())
    }

    /// The same rows, each labelled with the number that its class stands for.
    pub(crate) fn into_regression(mut self, target: &Target) -> Self {
        self.labels.iter_mut().for_each(|label| *label = target.number(*label));
        Self { classes: target.class_names().len(), ..self }
    }

    fn new(values: Matrix, labels: Vec<f64>, order: Vec<u32>, classes: usize) -> Self {
        let mut weights = Array1::zeros(labels.len());
        order.iter().for_each(|&case| weights[case as usize] += 1.0);
        Self { values, labels, weights, order, classes, floats: OnceLock::new() }
    }

    /// The training rows among those that `data` holds.
    fn of(data: &Data, split: &Split) -> Self {
        let Some(rows) = &data.rows else {
            return Self::new(Matrix::default(), Vec::new(), Vec::new(), 0);
        };

        let mut renumbered = vec![u32::MAX; rows.labels.len()];
        let (mut used, mut order) = (Vec::new(), Vec::new());
        // Walking stored rows cannot fail.
        let _ = split.walk(data, Role::Train, split.games(Role::Train), |example| {
            for &case in example.cases() {
                let number = &mut renumbered[case as usize];
                if *number == u32::MAX {
                    *number = used.len() as u32;
                    used.push(case as usize);
                }
                order.push(*number);
            }
            Ok(())
        });

        let labels = used.iter().map(|&case| rows.labels[case]).collect();
        Self::new(rows.values.select(&used), labels, order, data.target().outputs())
    }

    /// Pairs each right move of a training decision with each wrong one, in both orders.
    pub(crate) fn of_pairs(data: &Data, split: &Split, encoding: PairEncoding) -> Result<Self> {
        let (mut interner, mut order, mut pair) = (Interner::default(), Vec::new(), Vec::new());

        split.walk(data, Role::Train, split.games(Role::Train), |example| {
            let is_right = |row: &usize| example.answer.accepts(*row, example.ties);
            for right in (0..example.row_count()).filter(is_right) {
                for wrong in (0..example.row_count()).filter(|row| !is_right(row)) {
                    let [right, wrong] = [right, wrong].map(|row| example.row(row).values);
                    order.push(interner.intern(encoding.row(right, wrong, &mut pair), 1.0));
                    order.push(interner.intern(encoding.row(wrong, right, &mut pair), 0.0));
                }
            }
            Ok(())
        })?;
        Ok(Self::new(interner.values, interner.labels, order, 2))
    }

    /// The same rows, with `change` applied to the values of each.
    pub(crate) fn map_values(self, change: impl Fn(&[f64]) -> Vec<f64>) -> Self {
        let values = (0..self.values.len()).map(|case| change(&self.values.row(case))).collect();
        Self { values, floats: OnceLock::new(), ..self }
    }

    #[inline]
    pub(crate) fn class(&self, case: usize) -> usize {
        self.labels[case] as u32 as usize
    }

    /// The case of a random row.
    pub(crate) fn draw(&self, rng: &mut Rng) -> usize {
        self.order[rng.below(self.order.len())] as usize
    }

    pub(crate) fn class_counts(&self) -> Vec<f64> {
        let mut counts = vec![0.0; self.classes];
        self.weights.indexed_iter().for_each(|(case, count)| counts[self.class(case)] += count);
        counts
    }

    /// Every row under all eight symmetries. The `columns` of squares are permuted, and so is the
    /// label if it is a square. The row of a pair may have the columns twice.
    pub(crate) fn augmented(
        &self,
        grid: Grid,
        columns: &[String],
        label_is_square: bool,
    ) -> Result<Self> {
        let (mut interner, mut order) = (Interner::default(), Vec::new());
        let mut transformed = vec![0.0; self.columns()];

        for symmetry in 0..8 {
            let place_of = |column| moved_column(column, columns, grid, symmetry);
            let places: Vec<usize> = (0..columns.len()).map(place_of).collect::<Result<_>>()?;
            let starts = (0..self.columns()).step_by(columns.len());
            let places =
                Vec::from_iter(starts.flat_map(|start| places.iter().map(move |at| start + at)));

            let transform = |case: usize| {
                for (&place, value) in places.iter().zip(self.values.row(case)) {
                    transformed[place] = value;
                }
                let mut label = self.labels[case];
                if label_is_square {
                    label = grid.transform(Move::new(label as u8), symmetry).index() as f64;
                }
                interner.intern(&transformed, label)
            };
            let new_cases: Vec<u32> = (0..self.labels.len()).map(transform).collect();
            order.extend(self.order.iter().map(|&case| new_cases[case as usize]));
        }
        Ok(Self::new(interner.values, interner.labels, order, self.classes))
    }
}

/// The index that `column` moves to under a symmetry. Only the columns of squares move.
fn moved_column(column: usize, columns: &[String], grid: Grid, symmetry: usize) -> Result<usize> {
    let Some((name, ending @ ("" | "_after"))) = columns[column].split_at_checked(2) else {
        return Ok(column);
    };
    let Some(square) = grid.parse(name.as_bytes()) else { return Ok(column) };

    let square = grid.name(grid.transform(square, symmetry));
    let wanted = String::from_utf8_lossy(&square).into_owned() + ending;
    let found = columns.iter().position(|name| *name == wanted);
    found.ok_or_else(|| Error::new(format!("`augment` needs a column `{wanted}`")))
}

/// One split of the data. Its training rows are gathered on first use, and shared by the learners.
pub struct Fold {
    pub split: Split,
    samples: OnceLock<Samples>,
}

impl Fold {
    pub fn new(split: Split) -> Self {
        Self { split, samples: OnceLock::new() }
    }

    /// The same split, with `samples` as its training rows.
    pub(crate) fn with_samples(&self, samples: Samples) -> Self {
        Self { split: self.split.clone(), samples: samples.into() }
    }

    pub(crate) fn samples(&self, data: &Data) -> &Samples {
        self.samples.get_or_init(|| Samples::of(data, &self.split))
    }
}
