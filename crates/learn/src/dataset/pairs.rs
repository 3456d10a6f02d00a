//! A choice among moves, as pairs of the moves of one decision. A learner that judged each move
//! alone would mostly learn how positions differ, and not how their moves do.

use serde::{Deserialize, Serialize};

/// What a learner sees of two moves. Its class is 1 if the first was played, and 0 if the second.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PairEncoding {
    /// The first one's values minus the second's.
    Differences,
    /// The same for a linear model, which can then rank single moves.
    Linear,
    /// The differences, and then the first one's own values.
    WithValues,
}

impl PairEncoding {
    /// Writes the pair into `row`, and returns that.
    pub(crate) fn row<'a>(self, first: &[f64], second: &[f64], row: &'a mut Vec<f64>) -> &'a [f64] {
        let values = if self == Self::WithValues { first } else { &[] };
        row.clear();
        row.extend(first.iter().zip(second).map(|(first, second)| first - second));
        row.extend(values);
        row
    }

    /// The names of such a row's values.
    pub(crate) fn columns(self, move_columns: &[String]) -> Vec<String> {
        let values = if self == Self::WithValues { move_columns } else { &[] };
        let differences = move_columns.iter().map(|name| format!("{name} − the other move's"));
        differences.chain(values.iter().cloned()).collect()
    }
}
