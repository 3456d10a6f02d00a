//! The native part of `fliplab.Model`.

use std::sync::{Mutex, MutexGuard, PoisonError};

use fliplab::{Cancel, Player};
use numpy::{PyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;

use crate::board::Board;
use crate::caller::Driver;
use crate::estimators::SCORES;

#[pyclass(frozen)]
pub(crate) struct Model {
    pub(crate) model: fliplab::Model,
    /// The player of the last move, kept for reuse, and the token that cancels its searches.
    player: Mutex<Option<(Player, Cancel)>>,
}

impl From<fliplab::Model> for Model {
    fn from(model: fliplab::Model) -> Self {
        Self { model, player: Mutex::default() }
    }
}

impl Model {
    fn idle_player(&self) -> MutexGuard<'_, Option<(Player, Cancel)>> {
        self.player.lock().unwrap_or_else(PoisonError::into_inner)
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
        let (driver, count) = (Driver::default(), rows.shape()[0]);
        let model = self.model.clone().with_cancel(driver.cancel.clone());
        let values = Vec::from_iter(rows.as_array().iter().copied());

        let predict = move |_| model.predict_all(&values, count);
        let scores = driver.drive(py, &fliplab::Lab::new(), predict)?;
        Ok(PyArray1::from_vec(py, scores))
    }

    fn best_moves(&self, py: Python, board: &Board) -> PyResult<Vec<String>> {
        let (player, cancel) = self.idle_player().take().unzip();
        let driver = Driver { threads: 1, watcher: None, cancel: cancel.unwrap_or_default() };
        let model = self.model.clone().with_cancel(driver.cancel.clone());
        let board = board.0.clone();

        let choose = move |_| {
            let player = player.map_or_else(|| model.player(), Ok)?;
            let moves = player.best_moves(&board)?.into_iter().map(|mv| board.move_name(mv));
            Ok((moves.collect(), player))
        };
        let (moves, player) = driver.drive(py, &fliplab::Lab::new(), choose)?;
        *self.idle_player() = Some((player, driver.cancel));
        Ok(moves)
    }
}
