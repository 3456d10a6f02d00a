//! The lab of one call from Python: the user's features and players, and the lab's operations.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fliplab::{
    AnalysisRequest, Boards, ErrorKind, Feature, Game, Games, Move, Results, Rows, Targets,
};
use numpy::PyUntypedArrayMethods;
use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde_json::json;

use crate::arrays::{Batches, GameArrays, from_numpy, to_numpy};
use crate::board::{self, Board, parse_move};
use crate::caller::{Driver, in_python, with_server_threads};
use crate::estimators::Estimators;
use crate::model::Model;
use crate::request::{Batching, Files, GameChoice, Match, Rate, RunArgs};
use crate::values::to_python;

#[pyclass]
pub(crate) struct Lab {
    lab: fliplab::Lab,
    dir: PathBuf,
    driver: Driver,
}

impl Lab {
    fn drive<T: Send + 'static>(
        &self,
        py: Python,
        work: impl FnOnce(fliplab::Lab) -> fliplab::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        self.driver.drive(py, &self.lab, work)
    }
}

#[pymethods]
impl Lab {
    #[new]
    fn new(
        dir: PathBuf,
        estimators: Py<PyAny>,
        watcher: Py<PyAny>,
        threads: usize,
        allow_exec: bool,
    ) -> Self {
        let estimators = Estimators(Arc::new(estimators));
        let lab = fliplab::Lab::new().in_dir(&dir).with_foreign("python", "", estimators);
        let lab = if allow_exec { lab.allow_exec() } else { lab };
        Self { lab, dir, driver: Driver { threads, watcher: Some(watcher), ..Driver::default() } }
    }

    /// Whether `name` refers to a built-in player, even with invalid parameters.
    fn has_player(&self, name: &str) -> bool {
        let built = fliplab::Lab::new().player(Game::OTHELLO, name);
        !built.is_err_and(|error| error.kind() == ErrorKind::UnknownName)
    }

    fn has_learner(&self, kind: &str) -> bool {
        self.lab.inner().registry.has_kind(kind)
    }

    /// `measure` takes the mover's discs, the opponent's and the moves.
    fn add_feature(
        &mut self,
        name: &str,
        identity: &str,
        columns: NonZeroUsize,
        sees_move: bool,
        measure: Py<PyAny>,
    ) {
        let measure = Arc::new(measure);
        let measure = move |Boards { own, opp, moves, .. }| {
            let measure = measure.clone();
            in_python(move |py| {
                let [own, opp] = [own, opp].map(|discs| PyArray1::from_vec(py, discs));
                let values = measure.bind(py).call1((own, opp, PyArray1::from_vec(py, moves)))?;
                Ok(values.extract::<PyReadonlyArray1<f64>>()?.to_vec()?)
            })
        };

        let feature = if sees_move { Feature::of_moves } else { Feature::of_boards };
        self.lab = self.lab.clone().with_feature(feature(name, identity, columns, measure));
    }

    /// `best_moves` takes a board, and returns a list.
    fn add_function(&mut self, name: &str, identity: &str, best_moves: Py<PyAny>) {
        let function = Arc::new(best_moves);
        let best_moves = move |board: &fliplab::Board, _: &[Move]| {
            let (function, board) = (function.clone(), board.clone());
            in_python(move |py| {
                let best = function.bind(py).call1((Board(board.clone()),))?;
                best.try_iter()?.map(|mv| parse_move(&board, &mv?)).collect()
            })
        };
        self.lab = self.lab.clone().with_player(name, identity, best_moves);
    }

    fn add_model(&mut self, py: Python, name: &str, identity: &str, model: &Model) -> PyResult<()> {
        let model = model.model.clone().with_cancel(self.driver.cancel.clone());
        let player = self.drive(py, move |_| model.player())?;
        self.lab = self.lab.clone().with_named_player(name, identity, player);
        Ok(())
    }

    /// `predict` takes planes, and returns contiguous arrays of logits and of values.
    fn add_network(&mut self, name: &str, identity: &str, predict: Py<PyAny>) {
        let function = Arc::new(predict);
        let predict = move |planes| {
            let function = function.clone();
            in_python(move |py| {
                let (logits, values) =
                    function.bind(py).call1((to_numpy(py, planes)?,))?.extract()?;
                Ok((from_numpy(&logits)?, from_numpy(&values)?))
            })
        };
        self.lab = self.lab.clone().with_network(name, identity, predict);
    }

    fn add_alias(
        &mut self,
        py: Python,
        name: String,
        identity: String,
        player: String,
    ) -> PyResult<()> {
        let lab = self.lab.clone();
        self.lab = self.drive(py, move |_| lab.with_alias(&name, &identity, &player))?;
        Ok(())
    }

    fn run(&self, py: Python, asked: RunArgs) -> PyResult<Py<PyAny>> {
        let request = asked.request()?;
        let results = self.drive(py, move |lab| lab.run(&request))?;
        describe(py, &results, &self.dir.join(&results.report))
    }

    fn load_run(&self, py: Python, report: PathBuf) -> PyResult<Py<PyAny>> {
        let run = self.drive(py, move |lab| lab.inner().latest_run(&report))?;
        describe(py, &run.results, &run.folder)
    }

    fn history(&self, py: Python) -> PyResult<Py<PyAny>> {
        let (runs, columns) = self.drive(py, |lab| lab.inner().history_table())?;
        to_python(py, &json!({ "runs": runs, "columns": columns }))
    }

    fn dataset<'py>(&self, py: Python<'py>, asked: RunArgs) -> PyResult<Bound<'py, PyDict>> {
        let request = asked.request()?;
        let data = self.drive(py, move |lab| lab.dataset(&request))?;

        let fields = PyDict::new(py);
        fields.set_item("train", rows(py, data.train, data.columns.len())?)?;
        fields.set_item("test", rows(py, data.test, data.columns.len())?)?;
        fields.set_item("columns", data.columns)?;
        fields.set_item("label", data.label)?;
        fields.set_item("classes", data.classes)?;
        fields.set_item("leaks", data.leaks)?;
        Ok(fields)
    }

    fn model(&self, py: Python, file: PathBuf) -> PyResult<Model> {
        self.drive(py, move |lab| lab.model(file)).map(Model::from)
    }

    fn play(&self, py: Python, asked: Match) -> PyResult<Py<PyAny>> {
        let tournament = asked.tournament()?;
        to_python(py, &self.drive(py, move |lab| lab.tournament(&tournament))?.matches[0])
    }

    fn rate(&self, py: Python, asked: Rate) -> PyResult<Py<PyAny>> {
        let (request, steps) = asked.request();
        let rated = self.drive(py, move |lab| lab.rate(&request))?;
        let (text, curve) = (rated.to_text(), rated.to_svg(steps.as_deref()));
        to_python(py, &json!({ "ratings": rated.ratings, "text": text, "curve": curve }))
    }

    fn serve(&self, py: Python, port: Option<u16>, open: bool, greet: Py<PyAny>) -> PyResult<()> {
        let greet = move |text| in_python(move |py| greet.call1(py, (text,)).map(drop));
        self.drive(py, move |lab| with_server_threads(|| lab.serve(port, open, greet)))
    }

    fn selfplay<'py>(
        &self,
        py: Python<'py>,
        asked: RunArgs,
        targets: bool,
    ) -> PyResult<Bound<'py, PyDict>> {
        let request = asked.request()?;
        games(py, self.drive(py, move |lab| lab.inner().selfplay(&request, targets))?)
    }

    fn read_games<'py>(&self, py: Python<'py>, files: Files) -> PyResult<Bound<'py, PyDict>> {
        games(py, self.drive(py, move |lab| lab.read_games(&files.into()))?)
    }

    fn batches(
        &self,
        py: Python,
        sets: Vec<GameArrays>,
        game: GameChoice,
        options: Batching,
    ) -> PyResult<Batches> {
        let game = game.game()?.unwrap_or(Game::OTHELLO);
        let games: Vec<_> = sets.iter().map(GameArrays::games).collect::<PyResult<_>>()?;
        let games = games.into_iter().flatten().collect();
        let batches =
            self.drive(py, move |lab| lab.inner().batches(game, games, options.into()))?;
        Ok(Batches(batches.into()))
    }

    fn batches_of_split(
        &self,
        py: Python,
        asked: RunArgs,
        is_test: bool,
        options: Batching,
    ) -> PyResult<Batches> {
        let request = asked.request()?;
        let open = move |lab: fliplab::Lab| {
            lab.inner().batches_of_split(&request, is_test, options.into())
        };
        Ok(Batches(self.drive(py, open)?.into()))
    }

    fn boards<'py>(
        &self,
        py: Python<'py>,
        games: PyReadonlyArray2<i8>,
        game: GameChoice,
        view: &str,
    ) -> PyResult<Bound<'py, PyArray1<i8>>> {
        let (game, view) = (game.game()?.unwrap_or(Game::OTHELLO), board::view(view)?);
        let (moves, width) = (Vec::from_iter(games.as_array().iter().copied()), games.shape()[1]);
        let boards = self.drive(py, move |lab| lab.boards(game, &moves, width, view))?;
        Ok(PyArray1::from_vec(py, boards))
    }

    fn analyse(
        &self,
        py: Python,
        files: Files,
        player: Option<String>,
        number: Option<usize>,
        game: GameChoice,
    ) -> PyResult<Py<PyAny>> {
        let request = AnalysisRequest::new(files.into());
        let request = player.into_iter().fold(request, AnalysisRequest::player);
        let request = number.into_iter().fold(request, AnalysisRequest::number);
        let request = game.game()?.into_iter().fold(request, AnalysisRequest::game);
        to_python(py, &self.drive(py, move |lab| lab.analyse(&request))?)
    }

    fn solve(&self, py: Python, files: Files, up_to: Option<usize>) -> PyResult<Py<PyAny>> {
        to_python(py, &self.drive(py, move |lab| lab.solve(&files.into(), up_to))?)
    }
}

/// All that Python's `Run` shows of the `results` in this `folder`.
fn describe(py: Python, results: &Results, folder: &Path) -> PyResult<Py<PyAny>> {
    let fields = json!({
        "json": results,
        "columns": results.columns(),
        "text": results.to_text(folder),
        "html": results.to_html(),
        "folder": folder.to_string_lossy(),
    });
    to_python(py, &fields)
}

/// The fields of Python's `Games`.
fn games(py: Python<'_>, games: Games) -> PyResult<Bound<'_, PyDict>> {
    let (shape, fields) = ([games.results.len(), games.width], PyDict::new(py));
    fields.set_item("moves", PyArray1::from_vec(py, games.moves).reshape(shape)?)?;
    let results = games.results.iter().map(|result| result.map_or(f64::NAN, f64::from));
    fields.set_item("results", PyArray1::from_iter(py, results))?;
    fields.set_item("tags", games.tags)?;

    let arrays = |Targets { values, policies }| {
        (PyArray1::from_vec(py, values), PyArray1::from_vec(py, policies))
    };
    fields.set_item("targets", Vec::from_iter(games.targets.into_iter().map(arrays)))?;
    fields.set_item("rules", board::rules_of(games.game))?;
    Ok(fields)
}

fn rows(py: Python<'_>, rows: Rows, columns: usize) -> PyResult<Bound<'_, PyDict>> {
    let (count, boards, fields) = (rows.len(), rows.boards.len(), PyDict::new(py));
    fields.set_item("X", PyArray1::from_vec(py, rows.values).reshape([count, columns])?)?;
    fields.set_item("y", PyArray1::from_vec(py, rows.labels))?;
    fields.set_item("groups", PyArray1::from_vec(py, rows.groups))?;
    fields.set_item("games", PyArray1::from_vec(py, rows.games))?;
    fields.set_item("turns", PyArray1::from_vec(py, rows.turns))?;

    let discs = PyArray1::from_vec(py, rows.boards.into_flattened());
    fields.set_item("boards", discs.reshape([boards, 2])?)?;
    Ok(fields)
}
