//! The nearest rows that a search has found so far.

use std::collections::BinaryHeap;

/// The index and label of each training row at one point, in the order of the data.
pub(super) type RowsAtPoint = Vec<(usize, f64)>;

pub(super) struct Nearest {
    k: usize,
    /// Each row's squared distance, index and label. Non-negative floats sort as their bits do.
    rows: BinaryHeap<(u64, usize, u64)>,
}

impl Nearest {
    pub(super) fn new(k: usize) -> Self {
        Self { k, rows: BinaryHeap::new() }
    }

    /// The squared distance of the k-th nearest row, or infinity while there are fewer.
    pub(super) fn squared_radius(&self) -> f64 {
        let kth = self.rows.peek().filter(|_| self.rows.len() == self.k);
        kth.map_or(f64::INFINITY, |&(square, ..)| f64::from_bits(square))
    }

    /// Offers the rows at one point, whose squared distance is `square`.
    pub(super) fn offer(&mut self, square: f64, members: &RowsAtPoint) {
        for &(row, label) in members {
            let row = (square.to_bits(), row, label.to_bits());
            if self.rows.len() < self.k {
                self.rows.push(row);
            } else if let Some(mut kth) = self.rows.peek_mut().filter(|kth| row < **kth) {
                *kth = row;
            } else {
                break;
            }
        }
    }

    /// Each row's squared distance and label, nearest first.
    pub(super) fn into_rows(self) -> Vec<(f64, f64)> {
        let rows = self.rows.into_sorted_vec().into_iter();
        rows.map(|(square, _, label)| (f64::from_bits(square), f64::from_bits(label))).collect()
    }
}
