//! A saved model, for a program to predict and play with.

use std::path::Path;
use std::sync::Arc;

use fliplab_core::error::{Result, bail};
use fliplab_core::feature::Row;
use fliplab_core::progress::Cancel;
use fliplab_core::text::plural;
use fliplab_learn::model::{FittedModel, ModelKind, Output, PredictionCache, Scores, softmax};

use super::board::Game;
use super::player::Player;
use super::state::Lab;

/// A fitted model, as a report's `models` folder holds them.
#[derive(Clone)]
pub struct Model {
    fitted: Arc<FittedModel>,
    lab: Lab,
}

impl Lab {
    pub fn model(&self, file: impl AsRef<Path>) -> Result<Model> {
        let in_lab = self.dir.join(&file);
        let fitted = self.registry.load(if in_lab.exists() { &in_lab } else { file.as_ref() })?;
        Ok(Model { fitted, lab: self.clone() })
    }
}

impl Model {
    /// Replaces the lab's [`Cancel`] for the model's predictions and its player's searches.
    #[must_use]
    #[doc(hidden)]
    pub fn with_cancel(self, cancel: Cancel) -> Self {
        Self { lab: self.lab.with_cancel(cancel), ..self }
    }

    /// The kind of learner that made it, such as `logistic`.
    pub fn kind(&self) -> &str {
        self.fitted.settings.kind.as_deref().unwrap_or_default()
    }

    /// The game that it belongs to.
    pub fn game(&self) -> Game {
        Game(self.fitted.task.game)
    }

    /// The names of the values in a row, in order.
    pub fn columns(&self) -> &[String] {
        &self.fitted.task.columns
    }

    /// The names of the label's classes; empty for a numeric label.
    pub fn classes(&self) -> Vec<String> {
        self.fitted.task.target.class_names()
    }

    /// Predicts one row: each class's probability, each class's margin from an `svc`, or one number
    /// from a regression.
    ///
    /// An `sgd`, a `trie` and a `ga` need the game itself, and work only as a
    /// [`player`](Self::player).
    pub fn predict(&self, row: &[f64]) -> Result<Vec<f64>> {
        self.check_rows(row, 1)?;
        let (row, mut scores) = (Row { values: row, indicators: &[], turn: 0 }, Vec::new());
        self.fitted.score(&mut PredictionCache::default(), [row], &mut scores)?;
        Ok(self.with_softmax(scores))
    }

    /// Predicts `rows` rows, whose `values` are in row-major order. It runs on rayon's current
    /// thread pool.
    pub fn predict_all(&self, values: &[f64], rows: usize) -> Result<Vec<f64>> {
        self.check_rows(values, rows)?;
        let width = self.columns().len();
        let read = |row: usize, out: &mut Vec<f64>| out.extend(&values[row * width..][..width]);
        Ok(self.with_softmax(self.fitted.score_values(rows, read, &self.lab.progress)?))
    }

    fn check_rows(&self, values: &[f64], rows: usize) -> Result<()> {
        if !self.fitted.reads_values_only() {
            bail!("{} needs more than a row; let it play", ModelKind::subject(self.kind()));
        }
        let width = self.columns().len();
        let has_shape = Some(values.len()) == rows.checked_mul(width);
        if !has_shape || !values.iter().all(|value| value.abs() <= 1e100) {
            let numbers = plural(width, "number");
            bail!("a row of this model is {numbers}, each within ±1e100 and none NaN");
        }
        Ok(())
    }

    /// Turns any logits into probabilities.
    fn with_softmax(&self, mut scores: Vec<f64>) -> Vec<f64> {
        if self.fitted.output() == Output::Logits {
            scores.chunks_mut(self.fitted.task.target.outputs()).for_each(|row| _ = softmax(row));
        }
        scores
    }

    /// What [`predict`](Self::predict) gives.
    #[doc(hidden)]
    pub fn scores(&self) -> Scores {
        match self.fitted.output() {
            Output::Logits => Scores::Probabilities,
            Output::Margins => Scores::Margins,
            Output::Value => Scores::Number,
        }
    }

    /// The model as a player. Fails if it leaks, or if its columns cannot be computed in a game.
    pub fn player(&self) -> Result<Player> {
        let rules = self.fitted.task.game;
        let inner =
            self.fitted.player(&self.lab.registry.catalog, self.lab.environment().context(rules));
        Ok(Player { rules, inner: inner.map_err(|error| error.context("this model cannot play"))? })
    }
}
