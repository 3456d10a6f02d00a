//! The plots that explain a model. The report draws them without knowing the learner.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::output::Output;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Plot {
    /// A table of numbers or text.
    Table { title: String, header: Vec<String>, rows: Vec<Vec<Value>> },
    /// Lines on shared axes, whose labels are `x` and `y`.
    Curve { title: String, x: String, y: String, series: Vec<Series> },
    /// A number for each square, row 1 first.
    Board { title: String, values: Vec<f64> },
    /// Lines whose indentation matters.
    Outline { title: String, lines: Vec<String> },
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Series {
    pub name: String,
    pub points: Vec<(f64, f64)>,
    /// The interval of each point, where there is one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub intervals: Vec<(f64, f64)>,
}

impl Series {
    pub fn new(name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self { name: name.to_owned(), points: points.into_iter().collect(), intervals: Vec::new() }
    }

    /// Values at 1, 2, 3 and so on.
    pub(crate) fn counted(name: &str, values: impl IntoIterator<Item = f64>) -> Self {
        Self::new(name, (1..).map(f64::from).zip(values))
    }
}

impl Plot {
    pub(crate) fn table(title: &str, header: &[&str], rows: Vec<Vec<Value>>) -> Self {
        let header = header.iter().map(|&name| name.to_owned()).collect();
        Self::Table { title: title.to_owned(), header, rows }
    }

    /// The curve of the mean training loss. `unit` is a step or an epoch.
    pub(crate) fn loss(
        unit: &str,
        output: Output,
        points: impl IntoIterator<Item = (f64, f64)>,
    ) -> Self {
        let loss = if output == Output::Value { "squared error" } else { "cross-entropy" };
        Self::curve("Training loss", unit, loss, vec![Series::new("loss", points)])
    }

    pub fn curve(title: &str, x: &str, y: &str, series: Vec<Series>) -> Self {
        Self::Curve { title: title.to_owned(), x: x.to_owned(), y: y.to_owned(), series }
    }
}
