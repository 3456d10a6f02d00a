//! The histograms of the columns within one node of a tree.

use std::ops::Range;

use fliplab_core::error::Result;
use rayon::prelude::*;

use crate::dataset::Matrix;

/// Some rows. A forest draws a row several times, which adds to its weight but leaves it one row.
#[derive(Clone, Copy, Default)]
pub(super) struct RowStats {
    pub(super) weight: f64,
    /// Of their labels, each times its weight, where those are numbers.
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

/// The rows of one case in a node. Numbers are all of the class 0.
#[derive(Clone, Copy)]
pub(super) struct NodeRow {
    pub(super) case: u32,
    pub(super) class: u32,
    pub(super) mass: RowStats,
}

/// The rows of one class at one level.
#[derive(Clone, Copy)]
pub(super) struct Bin {
    pub(super) level: u32,
    pub(super) class: usize,
    pub(super) mass: RowStats,
}

/// The training rows, with each value as its *level*: its place among those of its column.
pub(super) struct BinnedRows<'a> {
    /// The values of each column, in order.
    pub(super) values: Vec<Vec<f64>>,
    cases: BinStorage<'a>,
}

enum BinStorage<'a> {
    /// The rows as they are. Every number from a column's least to its greatest is a level.
    Bytes { rows: &'a [i8], least: Vec<i8> },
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
        let (mut least, mut greatest) = (vec![i8::MAX; width], vec![i8::MIN; width]);
        for row in rows.chunks(width) {
            least.iter_mut().zip(row).for_each(|(least, &value)| *least = value.min(*least));
            greatest.iter_mut().zip(row).for_each(|(most, &value)| *most = value.max(*most));
        }

        let between = |(&least, greatest): (&i8, i8)| (least..=greatest).map(f64::from).collect();
        let values = least.iter().zip(greatest).map(between).collect();
        Self { values, cases: BinStorage::Bytes { rows, least } }
    }

    #[inline]
    pub(super) fn level(&self, case: u32, column: usize) -> u32 {
        match &self.cases {
            BinStorage::Bytes { rows, least } => {
                rows[case as usize * least.len() + column].abs_diff(least[column]).into()
            }
            BinStorage::Listed(levels) => levels[column][case as usize],
        }
    }
}

/// Keeps its buffers from one node to the next.
#[derive(Default)]
pub(super) struct Histograms {
    /// Columns that are added up together, each with the slot that its value 0 would have.
    together: Vec<(usize, isize)>,
    /// Their slots, by column, level and class.
    masses: Vec<RowStats>,
    bins: Vec<Bin>,
}

impl Histograms {
    /// Passes each of the `columns` to `visit`, with the bins that hold any of the `members`, by
    /// level and then by class.
    pub(super) fn each(
        &mut self,
        levels: &BinnedRows,
        columns: &[usize],
        members: &[NodeRow],
        classes: usize,
        mut visit: impl FnMut(usize, &[Bin]) -> Result<()>,
    ) -> Result<()> {
        let slots = |column: usize| levels.values[column].len() * classes;
        let has_few_slots = |column: usize| slots(column) <= 8 * members.len();

        // Listed levels may be as many as the rows, and lie column by column.
        let at_once = if let BinStorage::Bytes { .. } = levels.cases { columns.len() } else { 1 };
        for columns in columns.chunks(at_once) {
            let dense = columns.iter().copied().filter(|&column| has_few_slots(column));
            self.add_up(levels, dense, members, classes);

            let mut start = 0;
            for &column in columns {
                if has_few_slots(column) {
                    self.collect(start..start + slots(column), classes);
                    start += slots(column);
                } else {
                    self.sort(members, |case| levels.level(case, column));
                }
                visit(column, &self.bins)?;
            }
        }
        Ok(())
    }

    /// Row by row: each is fetched once, and no sum waits for the one before it.
    fn add_up(
        &mut self,
        levels: &BinnedRows,
        columns: impl Iterator<Item = usize>,
        members: &[NodeRow],
        classes: usize,
    ) {
        let Self { together, masses, .. } = self;
        together.clear();
        masses.clear();

        for column in columns {
            let start = masses.len();
            masses.resize(start + levels.values[column].len() * classes, RowStats::default());
            match &levels.cases {
                BinStorage::Bytes { least, .. } => {
                    let zero = start as isize - isize::from(least[column]) * classes as isize;
                    together.push((column, zero));
                }
                BinStorage::Listed(levels) => {
                    for &NodeRow { case, class, mass } in members {
                        let level = levels[column][case as usize] as usize;
                        masses[start + level * classes + class as usize] += mass;
                    }
                }
            }
        }

        let BinStorage::Bytes { rows, least } = &levels.cases else { return };
        let masses = &mut masses[..];
        for &NodeRow { case, class, mass } in members {
            let row = &rows[case as usize * least.len()..][..least.len()];
            for &(column, zero) in &*together {
                let slot = zero + isize::from(row[column]) * classes as isize + class as isize;
                masses[slot as usize] += mass;
            }
        }
    }

    /// Makes bins of one column's `slots`.
    fn collect(&mut self, slots: Range<usize>, classes: usize) {
        self.bins.clear();
        let (mut level, mut class) = (0, 0);
        for &mass in &self.masses[slots] {
            if mass.rows > 0 {
                self.bins.push(Bin { level, class, mass });
            }
            (level, class) = if class + 1 < classes { (level, class + 1) } else { (level + 1, 0) };
        }
    }

    /// The way for a few members among many slots.
    fn sort(&mut self, members: &[NodeRow], level: impl Fn(u32) -> u32) {
        let bin = |&NodeRow { case, class, mass }: &NodeRow| Bin {
            level: level(case),
            class: class as usize,
            mass,
        };
        self.bins.clear();
        self.bins.extend(members.iter().map(bin));

        self.bins.sort_by_key(|bin| (bin.level, bin.class));
        self.bins.dedup_by(|later, first| {
            let is_same = (later.level, later.class) == (first.level, first.class);
            if is_same {
                first.mass += later.mass;
            }
            is_same
        });
    }
}
