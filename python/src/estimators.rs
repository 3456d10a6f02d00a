//! The objects of `_estimators.py`, as the lab's foreign learner and its models.

use std::sync::Arc;

use fliplab::{ForeignLearner, ForeignModel, Result, Samples, Scores};
use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;
use serde_json::{Map, Value};

use crate::caller::in_python;
use crate::values::{from_python, named, to_python};

pub(crate) const SCORES: [(&str, Scores); 3] = [
    ("probabilities", Scores::Probabilities),
    ("margins", Scores::Margins),
    ("number", Scores::Number),
];

pub(crate) struct Estimators(pub(crate) Arc<Py<PyAny>>);

impl ForeignLearner for Estimators {
    fn check(&self, parameters: &Map<String, Value>, is_number: bool) -> Result<Scores> {
        let (estimators, parameters) = (self.0.clone(), parameters.clone());
        in_python(move |py| {
            let arguments = (to_python(py, &parameters)?, is_number);
            scores(&estimators.bind(py).call_method1("check", arguments)?)
        })
    }

    fn fit(
        &self,
        parameters: &Map<String, Value>,
        samples: &Samples,
        seed: u64,
    ) -> Result<Box<dyn ForeignModel>> {
        let (estimators, parameters) = (self.0.clone(), parameters.clone());
        let (values, labels) = samples.expanded();
        let (columns, classes) = (samples.columns(), samples.classes());
        in_python(move |py| {
            let values = PyArray1::from_vec(py, values).reshape([labels.len(), columns])?;
            let labels = PyArray1::from_vec(py, labels);
            let arguments = (to_python(py, &parameters)?, values, labels, classes, seed);
            Fitted::boxed(estimators.bind(py).call_method1("fit", arguments)?)
        })
    }

    fn open(&self, saved: Value) -> Result<Box<dyn ForeignModel>> {
        let estimators = self.0.clone();
        in_python(move |py| {
            Fitted::boxed(estimators.bind(py).call_method1("open", (to_python(py, &saved)?,))?)
        })
    }
}

fn scores(name: &Bound<PyAny>) -> PyResult<Scores> {
    named("what a model gives", name.extract()?, &SCORES)
}

struct Fitted {
    object: Arc<Py<PyAny>>,
    scores: Scores,
    fitted_by: String,
}

impl Fitted {
    fn boxed(object: Bound<PyAny>) -> PyResult<Box<dyn ForeignModel>> {
        Ok(Box::new(Self {
            scores: scores(&object.getattr("scores")?)?,
            fitted_by: object.getattr("fitted_by")?.extract()?,
            object: Arc::new(object.unbind()),
        }))
    }
}

impl ForeignModel for Fitted {
    fn scores(&self) -> Scores {
        self.scores
    }

    fn fitted_by(&self) -> String {
        self.fitted_by.clone()
    }

    fn is_slow_to_call(&self) -> bool {
        true
    }

    fn predict(&self, values: Vec<f64>, columns: usize, _classes: usize) -> Result<Vec<f64>> {
        let (object, shape) = (self.object.clone(), [values.len() / columns, columns]);
        in_python(move |py| {
            let rows = PyArray1::from_vec(py, values).reshape(shape)?;
            let scores = object.bind(py).call_method1("predict", (rows,))?;
            Ok(scores.extract::<PyReadonlyArray1<f64>>()?.to_vec()?)
        })
    }

    fn save(&self) -> Result<Value> {
        let object = self.object.clone();
        in_python(move |py| from_python(&object.bind(py).call_method0("save")?))
    }
}
