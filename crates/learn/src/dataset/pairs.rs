//! Encodes a choice among moves as pairwise comparisons. A learner that scored each move alone
//! would mostly learn how positions differ, and not how the moves of one position do.

use serde::{Deserialize, Serialize};

/// The row that a learner sees for two moves. Its class is 1 if the first was played, and else 0.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PairEncoding {
    /// The first move's values minus the second's.
    Differences,
    /// The differences, for a linear model, which can then rank single moves.
    Linear,
    /// The differences, followed by the first move's values.
    WithValues,
}

impl PairEncoding {
    /// Writes the pair into `row`, and returns it.
    pub(crate) fn row<'a>(self, first: &[f64], second: &[f64], row: &'a mut Vec<f64>) -> &'a [f64] {
        let values = if self == Self::WithValues { first } else { &[] };
        row.clear();
        row.extend(first.iter().zip(second).map(|(first, second)| first - second));
        row.extend(values);
        row
    }

    /// The column names of a pair's row.
    pub(crate) fn columns(self, move_columns: &[String]) -> Vec<String> {
        let values = if self == Self::WithValues { move_columns } else { &[] };
        let differences = move_columns.iter().map(|name| format!("{name} − the other move's"));
        differences.chain(values.iter().cloned()).collect()
    }
}
