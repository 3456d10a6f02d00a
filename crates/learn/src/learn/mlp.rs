//! A small network, trained by plain stochastic gradient descent on the softmax cross-entropy,
//! or on the squared error of a number.

use fliplab_core::error::{Error, ErrorKind, Result, check_range};
use fliplab_core::feature::{Row, Target};
use fliplab_core::player::Context;
use fliplab_core::rng::Rng;
use fliplab_core::text::count;
use ndarray::{Array2, ArrayView2, Axis, concatenate};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::dataset::Size;
use crate::model::{
    FLIPLAB, Output, Plot, RowModel, Scale, Task, Trained, Trainer, Training, cross_entropy,
    sigmoid,
};

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(extend("enum" = ["sigmoid", "logistic", "tanh", "relu"]))]
enum Activation {
    #[serde(alias = "logistic")]
    Sigmoid,
    Tanh,
    Relu,
}

impl Activation {
    fn of(self, input: f64) -> f64 {
        match self {
            Self::Sigmoid => sigmoid(input),
            Self::Tanh => input.tanh(),
            Self::Relu => input.max(0.0),
        }
    }

    fn slope(self, output: f64) -> f64 {
        match self {
            Self::Sigmoid => output * (1.0 - output),
            Self::Tanh => 1.0 - output * output,
            Self::Relu => f64::from(output > 0.0),
        }
    }
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Mlp {
    /// The size of each hidden layer.
    layers: Vec<usize>,
    /// What the hidden units apply.
    activation: Activation,
    /// The standard deviation of the initial weights.
    init: f64,
    /// The rows in a batch.
    batch: usize,
    /// The learning rate.
    rate: f64,
    /// The number of batches.
    steps: usize,
}

impl Default for Mlp {
    fn default() -> Self {
        Self {
            layers: vec![81],
            activation: Activation::Sigmoid,
            init: 1.0,
            batch: 50,
            rate: 0.025,
            steps: 10_000,
        }
    }
}

impl Trainer for Mlp {
    const KIND: &'static str = "mlp";
    const ABOUT: &'static str = "A small neural network.";
    const ALIASES: &'static [(&'static str, &'static str)] = &[("hidden_layer_sizes", "layers")];
    const REGRESSES: bool = true;
    type Model = MlpModel;

    fn check(&self, _: Context) -> Result<()> {
        check_range("layers", self.layers.len(), 0..=8)
            .map_err(|error| error.context("too many layers"))?;
        self.layers.iter().try_for_each(|&size| check_range("layers", size, 1..=2048))?;
        check_range("init", self.init, 0.0..=100.0)?;
        check_range("batch", self.batch, 1..=10_000)?;
        check_range("rate", self.rate, 1e-9..=100.0)?;
        check_range("steps", self.steps, 1..=100_000_000)
    }

    fn bytes(&self, size: Size) -> f64 {
        let hidden = self.layers.iter().map(|&units| units as f64);
        let sizes = Vec::from_iter([size.columns].into_iter().chain(hidden).chain([size.outputs]));
        let weights: f64 = sizes.windows(2).map(|pair| (pair[0] + 1.0) * pair[1]).sum();
        // A weight takes most memory while it is saved. A batch holds up to three values per unit.
        48.0 * weights + 24.0 * self.batch as f64 * sizes.iter().sum::<f64>()
    }

    fn fit(&self, training: &Training) -> Result<Trained<MlpModel>> {
        let (samples, mut rng) = (training.varied_rows()?, Rng::new(training.seed, 0));
        let sizes = [&[samples.columns()], &self.layers[..], &[samples.classes()]].concat();
        let random_layer = |pair: &[usize]| {
            Array2::from_shape_simple_fn((pair[0] + 1, pair[1]), || self.init * rng.normal())
        };
        let mut layers = Vec::from_iter(sizes.windows(2).map(random_layer));

        // A numeric label is standardised, and the network starts by predicting its mean.
        let is_numeric = training.task.target == Target::Number;
        let scale = is_numeric.then(|| Scale::fit(samples.labels.clone().into(), &samples.weights));
        if is_numeric {
            layers[self.layers.len()].fill(0.0);
        }

        let (every, mut losses, mut sum) = (self.steps.div_ceil(100), Vec::new(), 0.0);
        for step in 1..=self.steps {
            training.context.progress.check()?;
            let cases: Vec<usize> = (0..self.batch).map(|_| samples.draw(&mut rng)).collect();
            let loss = |row: usize, outputs: &mut [f64]| match scale {
                Some(scale) => squared_error(outputs, samples.labels[cases[row]], scale),
                None => cross_entropy(outputs, samples.class(cases[row])),
            };
            let batch = samples.values.floats(cases.iter().copied());
            let (loss, gradients) = gradients(&layers, self.activation, batch, loss);
            for (layer, gradient) in layers.iter_mut().zip(gradients) {
                layer.scaled_add(-self.rate, &gradient);
            }

            let has_overflowed = || layers.iter().flatten().any(|weight| !weight.is_finite());
            if !loss.is_finite() || step == self.steps && has_overflowed() {
                return Err(Error::of(ErrorKind::Fit, format!("training diverged at step {step}"))
                    .help("lower `rate` or `init`, or set `standardize = true`"));
            }

            sum += loss;
            if step % every == 0 {
                losses.push((step as f64, std::mem::take(&mut sum) / every as f64));
                training.report(format!("mlp step {} of {}", count(step), count(self.steps)))?;
            }
        }

        let units =
            |layer: &Array2<f64>| layer.columns().into_iter().map(|unit| unit.to_vec()).collect();
        let layers = layers.iter().map(units).collect();
        Ok(Trained::by(FLIPLAB, MlpModel { layers, activation: self.activation, scale, losses }))
    }
}

/// One row's loss, in the label's units. Replaces the output with its standardised error.
fn squared_error(outputs: &mut [f64], truth: f64, scale: Scale) -> f64 {
    outputs[0] -= scale.apply(truth);
    (outputs[0] * scale.spread).powi(2)
}

/// The mean loss of a batch and its gradient. Each layer's last row is its bias.
fn gradients(
    layers: &[Array2<f64>],
    activation: Activation,
    batch: Array2<f64>,
    loss_of: impl Fn(usize, &mut [f64]) -> f64,
) -> (f64, Vec<Array2<f64>>) {
    fn weights_and_bias(layer: &Array2<f64>) -> (ArrayView2<'_, f64>, ArrayView2<'_, f64>) {
        layer.view().split_at(Axis(0), layer.nrows() - 1)
    }

    let (mut inputs, mut signal) = (Vec::new(), batch);
    for (depth, (weights, bias)) in layers.iter().map(weights_and_bias).enumerate() {
        let sums = signal.dot(&weights) + bias;
        inputs.push(signal);
        signal =
            if depth + 1 < layers.len() { sums.mapv_into(|sum| activation.of(sum)) } else { sums };
    }

    let (mut loss, rows) = (0.0, signal.nrows() as f64);
    for (nth, mut row) in signal.rows_mut().into_iter().enumerate() {
        let mut slopes = row.to_vec();
        loss += loss_of(nth, &mut slopes);
        row.iter_mut().zip(slopes).for_each(|(mean, slope)| *mean = slope / rows);
    }

    let mut gradients = Vec::new();
    for (depth, input) in inputs.iter().enumerate().rev() {
        let of_bias = signal.sum_axis(Axis(0)).insert_axis(Axis(0));
        gradients.insert(0, concatenate![Axis(0), input.t().dot(&signal), of_bias]);
        if depth > 0 {
            signal = signal.dot(&weights_and_bias(&layers[depth]).0.t());
            signal.zip_mut_with(input, |slope, &output| *slope *= activation.slope(output));
        }
    }
    (loss / rows, gradients)
}

#[derive(Serialize, Deserialize)]
pub(super) struct MlpModel {
    /// For each unit of each layer, its weights and then its bias.
    layers: Vec<Vec<Vec<f64>>>,
    activation: Activation,
    /// The scale of a numeric label.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    scale: Option<Scale>,
    /// Steps, each with the mean training loss since the one before.
    losses: Vec<(f64, f64)>,
}

impl RowModel for MlpModel {
    fn score(&self, row: Row, scores: &mut [f64]) {
        let mut signal = row.values.to_vec();
        for (depth, layer) in self.layers.iter().enumerate() {
            let is_hidden = depth + 1 < self.layers.len();
            let output = |unit: &Vec<f64>| {
                let inputs = signal.iter().chain(&[1.0]);
                let sum = unit.iter().zip(inputs).map(|(weight, input)| weight * input).sum();
                if is_hidden { self.activation.of(sum) } else { sum }
            };
            signal = layer.iter().map(output).collect();
        }

        scores.copy_from_slice(&signal);
        if let Some(scale) = self.scale {
            scores[0] = scale.undo(scores[0]);
        }
    }

    fn output(&self) -> Output {
        Output::of_numbers(self.scale.is_some())
    }

    fn explain(&self, _: &Task) -> Vec<Plot> {
        vec![Plot::loss("step", self.output(), self.losses.iter().copied())]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gradient_matches_finite_differences() {
        let mut rng = Rng::new(1, 0);
        let mut random = |shape| Array2::from_shape_simple_fn(shape, || rng.normal());
        let (layers, batch) = ([(5, 6), (7, 5), (6, 3)].map(&mut random), random((4, 4)));
        for activation in [Activation::Sigmoid, Activation::Tanh, Activation::Relu] {
            let at = |layers: &[Array2<f64>]| {
                gradients(layers, activation, batch.clone(), |row, outputs| {
                    cross_entropy(outputs, [0, 2, 1, 2][row])
                })
            };
            for (depth, gradient) in at(&layers).1.iter().enumerate() {
                for (index, slope) in gradient.indexed_iter() {
                    let [up, down] = [1e-6, -1e-6].map(|nudge| {
                        let mut layers = layers.clone();
                        layers[depth][index] += nudge;
                        at(&layers).0
                    });
                    let estimate = (up - down) / 2e-6;
                    assert!((estimate - slope).abs() < 1e-6, "layer {depth} at {index:?}");
                }
            }
        }
    }
}
