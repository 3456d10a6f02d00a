//! The native part of `fliplab.Model`.

use std::sync::{Arc, OnceLock};

use fliplab::Player;
use numpy::{PyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;

use crate::board::Board;
use crate::caller::Driver;
use crate::estimators::SCORES;

#[pyclass(frozen)]
pub(crate) struct Model {
    pub(crate) model: fliplab::Model,
    /// Made when it is first asked for a move.
    player: Arc<OnceLock<Player>>,
}

impl From<fliplab::Model> for Model {
    fn from(model: fliplab::Model) -> Self {
        Self { model, player: Arc::default() }
    }
}

#[pymethods]
impl Model {
    #[getter]
    fn kind(&self) -> &str {
        self.model.kind()
    }

    #[getter]
    fn columns(&self) -> Vec<String> {
        self.model.columns().to_vec()
    }

    #[getter]
    fn classes(&self) -> Vec<String> {
        self.model.classes()
    }

    #[getter]
    fn scores(&self) -> Option<&'static str> {
        SCORES.iter().find(|(_, scores)| *scores == self.model.scores()).map(|&(name, _)| name)
    }

    fn predict<'py>(
        &self,
        py: Python<'py>,
        rows: PyReadonlyArray2<f64>,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let (model, count) = (self.model.clone(), rows.shape()[0]);
        let values = Vec::from_iter(rows.as_array().iter().copied());

        let predict = move |_| model.predict_all(&values, count);
        let scores = Driver::default().drive(py, &fliplab::Lab::new(), predict)?;
        Ok(PyArray1::from_vec(py, scores))
    }

    fn best_moves(&self, py: Python, board: &Board) -> PyResult<Vec<String>> {
        let (model, player, Board(board)) =
            (self.model.clone(), self.player.clone(), board.clone());
        let choose = move |_| {
            let player = match player.get() {
                Some(made) => made.clone(),
                None => model.player().inspect(|made| _ = player.set(made.clone()))?,
            };
            Ok(player.best_moves(&board)?.into_iter().map(|mv| board.move_name(mv)).collect())
        };
        Driver { threads: 1, watcher: None }.drive(py, &fliplab::Lab::new(), choose)
    }
}
