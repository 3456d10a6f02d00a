//! The model that all linear learners make.

use fliplab_core::feature::Row;
use fliplab_core::game::Grid;
use fliplab_core::player::SquareWeights;
use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::model::{Output, Plot, RowModel, Task};

#[derive(Serialize, Deserialize)]
pub(crate) struct Linear {
    /// For each output, a weight for each column and then the intercept.
    pub(super) weights: Vec<Vec<f64>>,
    pub(super) output: Output,
}

impl Linear {
    /// From a matrix with a column for each output, whose last row is the intercept.
    pub(super) fn new(weights: ArrayView2<f64>, output: Output) -> Self {
        let weights = weights.columns().into_iter().map(|column| column.to_vec()).collect();
        Self { weights, output }
    }

    /// With the feature `candidate_squares`: how each class of square favours its candidate.
    fn candidate_weights(&self, task: &Task) -> Option<Plot> {
        let first = task.columns.iter().position(|column| column == "candidate0_a1")?;
        let (candidates, classes) = (task.rows.candidates, Grid::OTHELLO.classes());
        if self.weights.len() != candidates {
            return None;
        }

        let mean_weight = |class: usize| {
            let weights =
                (0..candidates).map(|rank| self.weights[rank][first + classes * rank + class]);
            weights.sum::<f64>() / candidates as f64
        };
        let means: Vec<f64> = (0..classes).map(mean_weight).collect();
        Some(Plot::Board {
            title: "How a candidate's square favours it".into(),
            values: SquareWeights::by_class(Grid::OTHELLO, &means).0,
        })
    }
}

impl RowModel for Linear {
    fn score(&self, row: Row, scores: &mut [f64]) {
        for (score, weights) in scores.iter_mut().zip(&self.weights) {
            let inputs = row.values.iter().chain(&[1.0]);
            *score = weights.iter().zip(inputs).map(|(weight, input)| weight * input).sum();
        }
    }

    fn output(&self) -> Output {
        self.output
    }

    fn is_linear(&self) -> bool {
        true
    }

    fn explain(&self, task: &Task) -> Vec<Plot> {
        // Two classes have one set of coefficients between them, as in scikit-learn.
        let classes = task.target.class_names();
        let (names, weights) = match &self.weights[..] {
            [only] => (vec![task.rows.label.name().to_owned()], vec![only.clone()]),
            [no, yes] => {
                let differences = yes.iter().zip(no).map(|(yes, no)| yes - no);
                (classes[1..].to_vec(), vec![differences.collect()])
            }
            all => (classes, all.to_vec()),
        };

        let mut plots = vec![coefficients(task, &names, &weights)];
        if task.table.is_none() {
            plots.extend(square_weights(task, &weights));
            plots.extend(self.candidate_weights(task));
        }
        plots
    }
}

fn coefficients(task: &Task, names: &[String], weights: &[Vec<f64>]) -> Plot {
    let columns = task.columns.iter().map(String::as_str).chain(["(intercept)"]);
    let row = |(at, column)| {
        let cells = weights.iter().map(|weights: &Vec<f64>| json!(weights[at]));
        [json!(column)].into_iter().chain(cells).collect()
    };

    let header =
        ["column".to_owned()].into_iter().chain(names.iter().map(|name| format!("for {name}")));
    Plot::Table {
        title: "Coefficients".into(),
        header: header.collect(),
        rows: columns.enumerate().map(row).collect(),
    }
}

/// The weights as a board, if there is one set of them and a column for each square.
fn square_weights(task: &Task, weights: &[Vec<f64>]) -> Option<Plot> {
    let ([weights], Some(grid)) = (weights, task.game.grid()) else { return None };
    let with_ending = |ending: &str| {
        let weight = |square| {
            let name = task.game.move_name(square) + ending;
            task.columns.iter().position(|column| *column == name).map(|at| weights[at])
        };
        grid.squares().map(weight).collect::<Option<_>>()
    };

    let values = with_ending("").or_else(|| with_ending("_after"))?;
    Some(Plot::Board { title: "Weight of each square".into(), values })
}
