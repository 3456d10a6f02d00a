//! Distinguishes copies of a row from rows that merely have the same features. A model can memorise
//! a copy's label, so copies must not lie on both sides of a split.

use std::collections::HashSet;

use fliplab_core::stats;

use crate::dataset::interner::{Interner, number_groups};
use crate::dataset::matrix::Matrix;

/// Equal rows are copies if their labels differ at most this often, relative to any two rows.
const MAX_DISAGREEMENT: f64 = 0.25;

/// The chance that this many distinct rows all occur an even number of times is one in a million.
const MIN_DISTINCT_ROWS: usize = 20;

/// A number for each row, which it shares with its copies. None if the table has no copies. `cases`
/// has each row's index among the `distinct` rows.
pub(super) fn find_copies(
    distinct: &Interner,
    cases: &[u32],
    is_grouped: bool,
) -> Option<Vec<u32>> {
    let (points, point_of_case) = Interner::of_matrix(&distinct.values);
    if points.len() == cases.len() {
        return None;
    }
    let copies = Vec::from_iter(cases.iter().map(|&case| point_of_case[case as usize]));

    let label = |&case: &u32| distinct.labels[case as usize].to_bits();
    let mut rows = Vec::from_iter(copies.iter().copied().zip(cases.iter().map(label)));
    rows.sort_unstable();
    let equals = rows.chunk_by(|a, b| a.0 == b.0).filter(|equal| equal.len() > 1);
    let among_equals = Vec::from_iter(equals.map(disagreement));

    rows.sort_unstable_by_key(|&(_, label)| label);
    let share_labels = stats::mean(&among_equals) <= MAX_DISAGREEMENT * disagreement(&rows);
    if share_labels && !is_coarse(&points.values, cases.len()) {
        return Some(copies);
    }
    // In a grouped table, there is no way to know which of several equal rows was copied.
    let labels_vary = distinct.len() > points.len();
    (labels_vary && !is_grouped).then(|| copies_of_repeated_table(distinct.len(), cases)).flatten()
}

/// Finds the copies in a table that was written several times over, even among rows whose labels
/// vary: the count of each of its `distinct` rows is then a multiple of one number.
fn copies_of_repeated_table(distinct: usize, cases: &[u32]) -> Option<Vec<u32>> {
    let mut counts = vec![0; distinct];
    cases.iter().for_each(|&case| counts[case as usize] += 1);
    let divides_all = |times: &usize| counts.iter().all(|count| count % times == 0);
    let times =
        (2..=*counts.iter().min()?).rfind(divides_all).filter(|_| distinct >= MIN_DISTINCT_ROWS)?;

    Some(number_groups(cases.iter().map(|&case| {
        counts[case as usize] -= 1;
        (case, counts[case as usize] / times)
    })))
}

/// The probability that two of `rows` have different labels. The rows must be sorted by label.
fn disagreement(rows: &[(u32, u64)]) -> f64 {
    let pairs = |count: usize| count as f64 * (count as f64 - 1.0);
    let agreeing: f64 = rows.chunk_by(|a, b| a.1 == b.1).map(|same| pairs(same.len())).sum();
    1.0 - agreeing / pairs(rows.len())
}

/// Whether the features take so few values that `rows` rows are bound to repeat them, as with the
/// number of corners held. `points` are the distinct rows.
fn is_coarse(points: &Matrix, rows: usize) -> bool {
    let mut values = vec![HashSet::new(); points.width()];
    for point in 0..points.len() {
        for (known, value) in values.iter_mut().zip(points.row(point)) {
            known.insert(value.to_bits());
            if known.len().pow(2) > rows {
                return false;
            }
        }
    }
    let combinations = values.iter().fold(1, |all, known| known.len().saturating_mul(all));
    combinations.min(points.len().saturating_pow(2)) <= rows
}

/// Merges the `groups` whose rows are all `copies` of each other's.
pub(super) fn merge_copied_groups(groups: &[u32], copies: &[u32]) -> Vec<u32> {
    let mut rows = Vec::from_iter(groups.iter().copied().zip(copies.iter().copied()));
    rows.sort_unstable();
    let contents = rows.chunk_by(|a, b| a.0 == b.0);
    let merged = number_groups(contents.map(|rows| Vec::from_iter(rows.iter().map(|row| row.1))));
    groups.iter().map(|&group| merged[group as usize]).collect()
}

#[cfg(test)]
mod tests {
    use fliplab_core::rng::Rng;

    use super::*;

    /// Whether copies are found among `count` rows from `row`, each written `times` times.
    fn are_copies(count: usize, times: usize, row: impl Fn(&mut Rng) -> (Vec<f64>, usize)) -> bool {
        let (mut rng, mut distinct) = (Rng::new(1, 0), Interner::default());
        let rows = (0..count).map(|_| row(&mut rng));
        let cases =
            Vec::from_iter(rows.map(|(values, label)| distinct.intern(&values, label as f64)));
        find_copies(&distinct, &cases.repeat(times), false).is_some()
    }

    fn digits(rng: &mut Rng, columns: usize) -> Vec<f64> {
        (0..columns).map(|_| rng.below(10) as f64).collect()
    }

    #[test]
    fn rows_that_are_written_again_are_copies() {
        for times in [2, 3, 20] {
            assert!(are_copies(100, times, |rng| (vec![rng.unit()], rng.below(2))), "{times}");
            for columns in [2, 3, 4] {
                let row = |rng: &mut Rng| (digits(rng, columns), rng.below(2));
                assert!(are_copies(200, times, row), "{times} times {columns} digits");
            }
        }
        assert!(!are_copies(100, 1, |rng| (vec![rng.unit()], rng.below(2))));
    }

    #[test]
    fn rows_that_meet_by_chance_are_not() {
        assert!(!are_copies(600, 1, |rng| (digits(rng, 3), rng.below(2))));
        // Their labels nearly always agree, but so do all labels.
        assert!(!are_copies(600, 1, |rng| (digits(rng, 3), (rng.below(20) == 0).into())));
    }

    #[test]
    fn coarse_features_that_decide_the_label_are_not() {
        assert!(!are_copies(300, 1, |rng| {
            let values = digits(rng, 2);
            let label = (values[0] + values[1]) as usize % 2;
            (values, label)
        }));
        assert!(!are_copies(300, 1, |rng| {
            let kind = rng.below(12);
            ((0..12).map(|column| f64::from(column == kind)).collect(), kind % 2)
        }));
    }

    #[test]
    fn groups_merge_only_if_all_their_rows_are_copies() {
        let merged = merge_copied_groups(&[0, 0, 1, 1, 2, 2], &[0, 1, 1, 0, 0, 2]);
        assert_eq!(merged, [0, 0, 0, 0, 1, 1]);
    }
}
