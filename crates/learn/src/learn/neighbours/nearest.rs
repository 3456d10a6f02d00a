//! The nearest rows that a search has met so far.

use std::collections::BinaryHeap;

/// The training rows at one point: each one's number and label, in the order of the data.
pub(super) type RowsAtPoint = Vec<(usize, f64)>;

pub(super) struct Nearest {
    k: usize,
    /// The square of a row's distance, its number and its label. The bits of a square sort as it
    /// does.
    rows: BinaryHeap<(u64, usize, u64)>,
}

impl Nearest {
    pub(super) fn new(k: usize) -> Self {
        Self { k, rows: BinaryHeap::new() }
    }

    /// The square of the distance beyond which no row counts any more.
    pub(super) fn squared_radius(&self) -> f64 {
        let kth = self.rows.peek().filter(|_| self.rows.len() == self.k);
        kth.map_or(f64::INFINITY, |&(square, ..)| f64::from_bits(square))
    }

    /// Meets the rows at a point, whose distance has this `square`.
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

    /// The square of each row's distance, and its label, nearest first.
    pub(super) fn into_rows(self) -> Vec<(f64, f64)> {
        let rows = self.rows.into_sorted_vec().into_iter();
        rows.map(|(square, _, label)| (f64::from_bits(square), f64::from_bits(label))).collect()
    }
}
