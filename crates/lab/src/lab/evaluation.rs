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
    /// The interval of `accuracy` or `mae`.
    pub low: Option<f64>,
    pub high: Option<f64>,
    pub rmse: Option<f64>,
    pub r2: Option<f64>,
    pub top3: Option<f64>,
    pub log_loss: Option<f64>,
    pub brier: Option<f64>,
    /// The mean loss in discs of the chosen move, if the file scores every move.
    pub move_loss: Option<f64>,
    /// The number of positions behind `move_loss`.
    pub move_loss_positions: Option<usize>,
    pub leaks: Vec<String>,
    pub dropped: Dropped,
    /// How many of the games or table rows the model was trained on, if its file records that.
    pub(crate) trained_on: Option<usize>,
    /// The figures on the rest, if the model was trained on only some of them.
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
            brier: score.brier,
            ..Self::default()
        }
    }

    pub(super) fn with_move_loss(self, loss: Option<(f64, usize)>) -> Self {
        let (move_loss, move_loss_positions) = loss.unzip();
        Self { move_loss, move_loss_positions, ..self }
    }
}
