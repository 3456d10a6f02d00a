//! Holds equal rows once.

use indexmap::IndexSet;
use ndarray::Array2;

/// Numbers distinct lists of values in the order that they first come.
#[derive(Default)]
pub(crate) struct Interner {
    seen: IndexSet<Box<[u64]>, foldhash::fast::FixedState>,
    key: Vec<u64>,
}

impl Interner {
    pub(crate) fn number(&mut self, values: impl IntoIterator<Item = f64>) -> u32 {
        self.key.clear();
        self.key.extend(values.into_iter().map(f64::to_bits));
        let known = self.seen.get_index_of(self.key.as_slice());
        known.unwrap_or_else(|| self.seen.insert_full(self.key.as_slice().into()).0) as u32
    }

    pub(crate) fn len(&self) -> usize {
        self.seen.len()
    }

    pub(crate) fn get(&self, number: usize) -> impl Iterator<Item = f64> {
        self.seen[number].iter().map(|&bits| f64::from_bits(bits))
    }

    /// The first `width` values of each list.
    fn matrix(&self, width: usize) -> Array2<f64> {
        Array2::from_shape_fn((self.len(), width), |(list, at)| f64::from_bits(self.seen[list][at]))
    }

    /// For lists that are `width` values and then a label: the values, and the labels.
    pub(super) fn cases(&self, width: usize) -> (Array2<f64>, Vec<f64>) {
        (self.matrix(width), self.seen.iter().map(|list| f64::from_bits(list[width])).collect())
    }
}

/// A number for each key, counted from 0 as they first come.
pub(super) fn number_groups<K: std::hash::Hash + Eq>(
    keys: impl IntoIterator<Item = K>,
) -> Vec<u32> {
    let mut seen = IndexSet::with_hasher(foldhash::fast::FixedState::default());
    keys.into_iter().map(|key| seen.insert_full(key).0 as u32).collect()
}
