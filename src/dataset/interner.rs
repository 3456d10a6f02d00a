//! Holds equal rows once.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use indexmap::IndexSet;
use ndarray::Array2;

/// Numbers distinct lists of values in the order that they first come. All are of one length.
#[derive(Default)]
pub(crate) struct Interner {
    /// One list after another. As one block, it is given back to the system whole.
    values: Vec<f64>,
    width: usize,
    numbers: HashTable<u32>,
}

fn hash(list: &[f64]) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    list.iter().for_each(|value| hasher.write_u64(value.to_bits()));
    hasher.finish()
}

impl Interner {
    pub(crate) fn number(&mut self, list: impl IntoIterator<Item = f64>) -> u32 {
        let Self { values, width, numbers } = self;
        let (start, next) = (values.len(), numbers.len() as u32);
        // Doubling would reserve far more address space than is ever used.
        if values.capacity() < start + *width {
            values.reserve_exact(*width + start / 8);
        }
        values.extend(list);
        *width = values.len() - start;

        let get = |&number: &u32| &values[number as usize * *width..][..*width];
        let is_same = |known: &u32| {
            get(known).iter().zip(get(&next)).all(|(a, b)| a.to_bits() == b.to_bits())
        };
        let entry = numbers.entry(hash(get(&next)), is_same, |known| hash(get(known)));
        let number = *entry.or_insert(next).get();

        if number != next {
            values.truncate(start);
        }
        number
    }

    pub(crate) fn len(&self) -> usize {
        self.numbers.len()
    }

    pub(crate) fn get(&self, number: usize) -> impl Iterator<Item = f64> {
        self.values[number * self.width..][..self.width].iter().copied()
    }

    /// All lists, one after another.
    pub(crate) fn into_values(self) -> Vec<f64> {
        self.values
    }

    /// For lists that are `width` values and then a label: the values, and the labels.
    pub(super) fn into_cases(self, width: usize) -> (Array2<f64>, Vec<f64>) {
        let (count, mut values) = (self.len(), self.into_values());
        let labels = values.iter().skip(width).step_by(width + 1).copied().collect();
        for case in 0..count {
            values.copy_within(case * (width + 1)..case * (width + 1) + width, case * width);
        }

        values.truncate(count * width);
        values.shrink_to_fit();
        (Array2::from_shape_vec((count, width), values).unwrap_or_default(), labels)
    }
}

/// A number for each key, counted from 0 as they first come.
pub(super) fn number_groups<K: std::hash::Hash + Eq>(
    keys: impl IntoIterator<Item = K>,
) -> Vec<u32> {
    let mut seen = IndexSet::with_hasher(FixedState::default());
    keys.into_iter().map(|key| seen.insert_full(key).0 as u32).collect()
}
