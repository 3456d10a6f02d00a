//! Least squares and ridge through linfa-linear, and the model that all linear learners share.

use linfa::prelude::{Dataset, Fit};
use ndarray::{Array1, Array2, ArrayView2, s};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::samples::Scaler;
use super::{Exhibit, Output, Row, Scorer, Task, Trainer, Training};
use crate::error::{Error, Result, bail, within};
use crate::feature::SquareWeights;
use crate::game::Grid;
use crate::player::Context;

#[derive(Serialize, Deserialize)]
pub(super) struct Linear {
    /// For each output, a weight for each column and then the intercept.
    pub(super) weights: Vec<Vec<f64>>,
    output: Output,
}

impl Linear {
    /// From a matrix with a column for each output, whose last row is the intercept.
    pub(super) fn new(weights: ArrayView2<f64>, output: Output) -> Self {
        Self { weights: weights.columns().into_iter().map(|column| column.to_vec()).collect(), output }
    }
}

impl Scorer for Linear {
    fn score(&self, row: Row, scores: &mut [f64]) {
        for (score, weights) in scores.iter_mut().zip(&self.weights) {
            *score = weights.iter().zip(row.values.iter().chain(&[1.0])).map(|(weight, value)| weight * value).sum();
        }
    }

    fn output(&self) -> Output {
        self.output
    }

    fn explain(&self, task: &Task) -> Vec<Exhibit> {
        // Two classes have one set of coefficients between them, as in scikit-learn.
        let (names, weights) = match &self.weights[..] {
            [only] => (vec![task.rows.label.clone()], vec![only.clone()]),
            [no, yes] => (task.classes[1..].to_vec(), vec![yes.iter().zip(no).map(|(yes, no)| yes - no).collect()]),
            all => (task.classes.clone(), all.to_vec()),
        };
        let columns = || task.columns.iter().map(String::as_str).chain(["(intercept)"]);
        let row =
            |(at, name)| [json!(name)].into_iter().chain(weights.iter().map(|weights| json!(weights[at]))).collect();
        let header = ["column".to_owned()].into_iter().chain(names.iter().map(|name| format!("for {name}"))).collect();
        let mut exhibits = vec![Exhibit::Table {
            title: "Coefficients".into(),
            header,
            rows: columns().enumerate().map(row).collect(),
        }];
        let at = |name: &str| columns().position(|column| column == name);
        if let ([weights], Some(first)) = (&weights[..], at("a1").or(at("a1_after")).filter(|_| task.table.is_none())) {
            exhibits.push(Exhibit::Board {
                title: "Weight of each square".into(),
                values: weights[first..][..task.game.slots()].to_vec(),
            });
        }
        if let Some(first) =
            at("candidate0_a1").filter(|_| task.table.is_none() && self.weights.len() == task.rows.candidates)
        {
            let pull = |class: usize| {
                self.weights.iter().enumerate().map(|(rank, weights)| weights[first + 10 * rank + class]).sum::<f64>()
            };
            let classes: Vec<f64> = (0..10).map(|class| pull(class) / self.weights.len() as f64).collect();
            exhibits.push(Exhibit::Board {
                title: "How a candidate's square favours it".into(),
                values: SquareWeights::by_class(Grid::OTHELLO, &classes).0,
            });
        }
        exhibits
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct LeastSquares {
    /// Whether to fit a constant term.
    fit_intercept: bool,
}

impl Default for LeastSquares {
    fn default() -> Self {
        Self { fit_intercept: true }
    }
}

impl Trainer for LeastSquares {
    const KIND: &'static str = "linear";
    const ABOUT: &'static str = "Least squares on the label as a number (linfa-linear), scored by R².";
    type Model = Linear;

    fn check(&self, _: Context) -> Result<()> {
        Ok(())
    }

    fn fit(&self, training: &Training) -> Result<Linear> {
        Ridge { alpha: 0.0, fit_intercept: self.fit_intercept }.fit(training)
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Ridge {
    /// The strength of the L2 penalty.
    alpha: f64,
    /// Whether to fit a constant term.
    fit_intercept: bool,
}

impl Default for Ridge {
    fn default() -> Self {
        Self { alpha: 1.0, fit_intercept: true }
    }
}

impl Trainer for Ridge {
    const KIND: &'static str = "ridge";
    const ABOUT: &'static str = "Least squares with an L2 penalty (linfa-linear), scored by R².";
    type Model = Linear;

    fn check(&self, _: Context) -> Result<()> {
        within("alpha", self.alpha, 0.0..=1e12)
    }

    fn fit(&self, training: &Training) -> Result<Linear> {
        let (samples, numbers) = (training.rows()?, &training.data.numbers);
        if numbers.is_empty() && samples.classes() > 2 {
            bail!("the label's values are words, and a regression needs numbers");
        }
        let targets: Array1<f64> =
            samples.classes.iter().map(|&class| numbers.get(class).copied().unwrap_or(class as f64)).collect();
        let (cases, columns, total) = (targets.len(), samples.columns(), samples.weights.sum());
        let mut scaler = Scaler::fit(&samples.values, &samples.weights);
        let mut centre = targets.dot(&samples.weights) / total;
        if !self.fit_intercept {
            (scaler.means, centre) = (vec![0.0; columns], 0.0);
        }
        // linfa knows neither weights nor a penalty, so both become rows. The penalty is never quite
        // 0, or collinear features would get huge coefficients.
        let (mut x, mut y) = (Array2::zeros((cases + columns, columns)), Array1::zeros(cases + columns));
        let roots = samples.weights.mapv(f64::sqrt);
        x.slice_mut(s![..cases, ..])
            .assign(&(scaler.apply_all(&samples.values) * roots.view().insert_axis(ndarray::Axis(1))));
        y.slice_mut(s![..cases]).assign(&((targets - centre) * &roots));
        for (column, spread) in scaler.spreads.iter().enumerate() {
            x[(cases + column, column)] = (self.alpha.sqrt() / spread).max(1e-6 * total.sqrt());
        }
        let fit =
            linfa_linear::LinearRegression::new().with_intercept(false).fit(&Dataset::new(x, y)).map_err(Error::new)?;
        let mut weights: Vec<f64> =
            fit.params().iter().zip(&scaler.spreads).map(|(weight, spread)| weight / spread).collect();
        weights.push(centre - weights.iter().zip(&scaler.means).map(|(weight, mean)| weight * mean).sum::<f64>());
        Ok(Linear { weights: vec![weights], output: Output::Value })
    }
}
