//! The arrays of a network: tensors in both directions, and the batches that it learns from.

use std::sync::{Mutex, PoisonError};

use fliplab::{Batch, Targets, Tensor, TrainingGame};
use numpy::{PyArray1, PyArrayDyn, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2};
use numpy::{PyReadonlyArrayDyn, PyUntypedArrayMethods};
use pyo3::prelude::*;

type Array<'py> = Bound<'py, PyArrayDyn<f32>>;

pub(crate) fn to_numpy(py: Python<'_>, Tensor { shape, values }: Tensor) -> PyResult<Array<'_>> {
    PyArray1::from_vec(py, values).reshape(shape)
}

pub(crate) fn from_numpy(array: &PyReadonlyArrayDyn<f32>) -> PyResult<Tensor> {
    Ok(Tensor { shape: array.shape().to_vec(), values: array.to_vec()? })
}

/// A game's values and its policies.
type GameTargets<'py> = (PyReadonlyArray1<'py, f32>, PyReadonlyArray1<'py, f32>);

/// The `moves`, `results` and `targets` of a `fliplab.Games`.
#[derive(FromPyObject)]
pub(crate) struct GameArrays<'py> {
    moves: PyReadonlyArray2<'py, i8>,
    results: Vec<f64>,
    targets: Option<Vec<GameTargets<'py>>>,
}

impl GameArrays<'_> {
    pub(crate) fn games(&self) -> PyResult<Vec<TrainingGame>> {
        let moves = self.moves.as_array();
        let game = |(nth, row): (usize, numpy::ndarray::ArrayView1<i8>)| {
            let result = self.results.get(nth).filter(|result| !result.is_nan());
            let targets = match self.targets.as_ref().and_then(|all| all.get(nth)) {
                Some((values, policies)) => {
                    Some(Targets { values: values.to_vec()?, policies: policies.to_vec()? })
                }
                None => None,
            };
            Ok(TrainingGame::new(&row.to_vec(), result.map(|&result| result as i8), targets))
        };
        moves.rows().into_iter().enumerate().map(game).collect()
    }
}

/// An iterator of planes, policies and values.
#[pyclass(frozen)]
pub(crate) struct Batches(pub(crate) Mutex<fliplab::Batches>);

#[pymethods]
impl Batches {
    fn __iter__(this: Bound<Self>) -> Bound<Self> {
        this
    }

    fn __next__<'py>(&self, py: Python<'py>) -> PyResult<Option<[Array<'py>; 3]>> {
        let next = py.detach(|| self.0.lock().unwrap_or_else(PoisonError::into_inner).next());
        let Some(Batch { planes, policy, value }) = next else { return Ok(None) };
        Ok(Some([to_numpy(py, planes)?, to_numpy(py, policy)?, to_numpy(py, value)?]))
    }
}
