//! Deduplicates rows.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use indexmap::IndexSet;

use super::matrix::Matrix;

/// Numbers distinct rows in order of first appearance. All rows have the same width.
#[derive(Default)]
pub struct Interner {
    pub(crate) values: Matrix,
    /// Kept apart from `values`, which one fractional label would turn from bytes into floats.
    pub(super) labels: Vec<f64>,
    /// Each row's number, and its hash.
    numbers: HashTable<(u32, u32)>,
}

impl Interner {
    /// The distinct rows of `matrix`, and the number of each of its rows among them.
    pub(crate) fn of_matrix(matrix: &Matrix) -> (Self, Vec<u32>) {
        let mut points = Self::default();
        let numbers =
            (0..matrix.len()).map(|row| points.intern_unlabelled(&matrix.row(row))).collect();
        (points, numbers)
    }

    /// The number of a row that has no label.
    pub(crate) fn intern_unlabelled(&mut self, values: &[f64]) -> u32 {
        self.intern(values, 0.0)
    }

    #[inline]
    pub(super) fn intern(&mut self, values: &[f64], label: f64) -> u32 {
        // Adding 0 turns -0 into 0, so that equal rows have equal bits.
        let mut hasher = FixedState::default().build_hasher();
        values.iter().chain([&label]).for_each(|value| hasher.write_u64((value + 0.0).to_bits()));
        let hash = (hasher.finish() >> 32) as u32;

        let widened = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let is_same = |&(number, known): &(u32, u32)| {
            known == hash
                && self.labels[number as usize] == label
                && self.values.row_equals(number as usize, values)
        };
        let next = self.labels.len() as u32;
        let entry = self.numbers.entry(widened(hash), is_same, |&(_, known)| widened(known));

        let (number, _) = *entry.or_insert((next, hash)).get();
        if number == next {
            self.values.push(values);
            self.labels.push(label);
        }
        number
    }

    pub(crate) fn len(&self) -> usize {
        self.labels.len()
    }

    /// Adds the rows of `more`, and returns their new numbers.
    pub(super) fn merge(&mut self, more: Self) -> Vec<u32> {
        if self.labels.is_empty() {
            *self = more;
            return (0..self.len() as u32).collect();
        }

        let mut row = Vec::new();
        let number = |(case, &label): (usize, &f64)| {
            row.clear();
            more.values.read(case, &mut row);
            self.intern(&row, label)
        };
        more.labels.iter().enumerate().map(number).collect()
    }
}

/// A number for each key, counted from 0 in order of first appearance.
pub(super) fn number_groups<K: Hash + Eq>(keys: impl IntoIterator<Item = K>) -> Vec<u32> {
    let mut seen = IndexSet::with_hasher(FixedState::default());
    keys.into_iter().map(|key| seen.insert_full(key).0 as u32).collect()
}

/// The count of distinct `numbers`, provided that they run from 0 without gaps.
pub(super) fn count_distinct(numbers: &[u32]) -> usize {
    numbers.iter().max().map_or(0, |&last| last as usize + 1)
}
