//! The figures that `evaluate` gives.

use fliplab_core::feature::Dropped;
use fliplab_learn::score::{Metric, Score};
use serde::Serialize;

#[derive(Default, Serialize)]
pub struct Evaluation {
    pub rows: usize,
    pub decisions: usize,
    pub accuracy: Option<f64>,
    pub mae: Option<f64>,
    /// The interval of either.
    pub low: Option<f64>,
    pub high: Option<f64>,
    pub rmse: Option<f64>,
    pub r2: Option<f64>,
    pub top3: Option<f64>,
    pub log_loss: Option<f64>,
    /// The mean discs that its move loses, where a file scores every move.
    pub move_loss: Option<f64>,
    /// The positions that this rests on.
    pub move_loss_positions: Option<usize>,
    pub leaks: Vec<String>,
    pub dropped: Dropped,
    /// How many of the games, or rows of a table, it was trained on. Its file may not say.
    pub(crate) trained_on: Option<usize>,
    /// The figures without those, where they are a part of the files.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unseen: Option<Box<Self>>,
}

impl Evaluation {
    pub(super) fn of(score: &Score) -> Self {
        let value = |metric| score.value.filter(|_| score.metric == metric);
        let (low, high) = score.interval().unzip();
        Self {
            rows: score.rows,
            decisions: score.decisions,
            accuracy: value(Metric::Accuracy),
            low,
            high,
            mae: value(Metric::Mae),
            rmse: score.rmse,
            r2: score.r2,
            top3: score.top3,
            log_loss: score.log_loss,
            ..Self::default()
        }
    }

    pub(super) fn with_move_loss(self, loss: Option<(f64, usize)>) -> Self {
        let (move_loss, move_loss_positions) = loss.unzip();
        Self { move_loss, move_loss_positions, ..self }
    }
}
