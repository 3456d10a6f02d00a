//! The histograms of the columns within one node of a tree.

use std::ops::Range;

use fliplab_core::error::Result;
use rayon::prelude::*;

use crate::dataset::Matrix;

/// Totals over rows. A row that a bootstrap draws again gains weight, but stays one row.
#[derive(Clone, Copy, Default)]
pub(super) struct RowStats {
    pub(super) weight: f64,
    /// The weighted sum of numeric labels.
    pub(super) sum: f64,
    pub(super) rows: usize,
}

impl std::ops::AddAssign for RowStats {
    fn add_assign(&mut self, more: Self) {
        self.weight += more.weight;
        self.sum += more.sum;
        self.rows += more.rows;
    }
}

/// The rows of one case in a node. With a numeric label, the class is always 0.
#[derive(Clone, Copy)]
pub(super) struct NodeRow {
    pub(super) case: u32,
    pub(super) class: u32,
    pub(super) stats: RowStats,
}

/// The rows of one class at one level.
#[derive(Clone, Copy)]
pub(super) struct Bin {
    pub(super) level: u32,
    pub(super) class: usize,
    pub(super) stats: RowStats,
}

/// The training rows, with each value as its *level*: its rank among the values of its column.
pub(super) struct BinnedRows<'a> {
    /// The values of each column, in order.
    pub(super) values: Vec<Vec<f64>>,
    cases: BinStorage<'a>,
}

enum BinStorage<'a> {
    /// The rows as stored. Every integer from a column's minimum to its maximum is a level.
    Bytes { rows: &'a [i8], min: Vec<i8> },
    /// For each column, the level of each case.
    Listed(Vec<Vec<u32>>),
}

impl<'a> BinnedRows<'a> {
    pub(super) fn of(matrix: &'a Matrix) -> Self {
        if let Some(rows) = matrix.bytes() {
            return Self::of_bytes(rows, matrix.width());
        }

        let of_column = |column: usize| {
            let mut values = Vec::from_iter(matrix.column(column));
            values.sort_unstable_by(f64::total_cmp);
            values.dedup();
            values.shrink_to_fit();

            let level = |value: f64| values.partition_point(|&other| other < value) as u32;
            (Vec::from_iter(matrix.column(column).map(level)), values)
        };
        let (levels, values) = (0..matrix.width()).into_par_iter().map(of_column).unzip();
        Self { values, cases: BinStorage::Listed(levels) }
    }

    fn of_bytes(rows: &'a [i8], width: usize) -> Self {
        let (mut min, mut max) = (vec![i8::MAX; width], vec![i8::MIN; width]);
        for row in rows.chunks(width) {
            min.iter_mut().zip(row).for_each(|(min, &value)| *min = value.min(*min));
            max.iter_mut().zip(row).for_each(|(max, &value)| *max = value.max(*max));
        }

        let between = |(&min, max): (&i8, i8)| (min..=max).map(f64::from).collect();
        let values = min.iter().zip(max).map(between).collect();
        Self { values, cases: BinStorage::Bytes { rows, min } }
    }

    #[inline]
    pub(super) fn level(&self, case: u32, column: usize) -> u32 {
        match &self.cases {
            BinStorage::Bytes { rows, min } => {
                rows[case as usize * min.len() + column].abs_diff(min[column]).into()
            }
            BinStorage::Listed(levels) => levels[column][case as usize],
        }
    }
}

/// Builds histograms, and reuses its buffers from one node to the next.
#[derive(Default)]
pub(super) struct Histograms {
    /// The byte columns to sum in one pass, each with the slot that its value 0 would have.
    byte_columns: Vec<(usize, isize)>,
    /// The histograms' slots, by column, level and class.
    sums: Vec<RowStats>,
    bins: Vec<Bin>,
}

impl Histograms {
    /// Passes each of the `columns` to `visit` with its non-empty bins, sorted by level and class.
    pub(super) fn each(
        &mut self,
        binned: &BinnedRows,
        columns: &[usize],
        members: &[NodeRow],
        classes: usize,
        mut visit: impl FnMut(usize, &[Bin]) -> Result<()>,
    ) -> Result<()> {
        let slots = |column: usize| binned.values[column].len() * classes;
        let has_few_slots = |column: usize| slots(column) <= 8 * members.len();

        // Listed levels may be as many as the rows and are stored by column, so they go one by one.
        let at_once = if let BinStorage::Bytes { .. } = binned.cases { columns.len() } else { 1 };
        for columns in columns.chunks(at_once) {
            let dense = columns.iter().copied().filter(|&column| has_few_slots(column));
            self.add_up(binned, dense, members, classes);

            let mut start = 0;
            for &column in columns {
                if has_few_slots(column) {
                    self.collect(start..start + slots(column), classes);
                    start += slots(column);
                } else {
                    self.sort(members, |case| binned.level(case, column));
                }
                visit(column, &self.bins)?;
            }
        }
        Ok(())
    }

    /// Sums bytes row by row: each row is fetched once, and no addition waits for the previous one.
    fn add_up(
        &mut self,
        binned: &BinnedRows,
        columns: impl Iterator<Item = usize>,
        members: &[NodeRow],
        classes: usize,
    ) {
        let Self { byte_columns, sums, .. } = self;
        byte_columns.clear();
        sums.clear();

        for column in columns {
            let start = sums.len();
            sums.resize(start + binned.values[column].len() * classes, RowStats::default());
            match &binned.cases {
                BinStorage::Bytes { min, .. } => {
                    let zero = start as isize - isize::from(min[column]) * classes as isize;
                    byte_columns.push((column, zero));
                }
                BinStorage::Listed(levels) => {
                    for &NodeRow { case, class, stats } in members {
                        let level = levels[column][case as usize] as usize;
                        sums[start + level * classes + class as usize] += stats;
                    }
                }
            }
        }

        let BinStorage::Bytes { rows, min } = &binned.cases else { return };
        let sums = &mut sums[..];
        for &NodeRow { case, class, stats } in members {
            let row = &rows[case as usize * min.len()..][..min.len()];
            for &(column, zero) in &*byte_columns {
                let slot = zero + isize::from(row[column]) * classes as isize + class as isize;
                sums[slot as usize] += stats;
            }
        }
    }

    /// Makes bins of one column's `slots`.
    fn collect(&mut self, slots: Range<usize>, classes: usize) {
        self.bins.clear();
        let (mut level, mut class) = (0, 0);
        for &stats in &self.sums[slots] {
            if stats.rows > 0 {
                self.bins.push(Bin { level, class, stats });
            }
            (level, class) = if class + 1 < classes { (level, class + 1) } else { (level + 1, 0) };
        }
    }

    /// Makes the bins by sorting, which is faster for a few members among many slots.
    fn sort(&mut self, members: &[NodeRow], level: impl Fn(u32) -> u32) {
        self.bins.clear();
        for &NodeRow { case, class, stats } in members {
            self.bins.push(Bin { level: level(case), class: class as usize, stats });
        }

        self.bins.sort_by_key(|bin| (bin.level, bin.class));
        self.bins.dedup_by(|later, first| {
            let is_same = (later.level, later.class) == (first.level, first.class);
            if is_same {
                first.stats += later.stats;
            }
            is_same
        });
    }
}
