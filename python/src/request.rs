//! Converts the dicts and dataclasses of the Python half into the lab's requests.

use std::path::PathBuf;

use fliplab::{BatchOptions, Game, GameFiles, RatingRequest, Request, Tournament};
use pyo3::prelude::*;

use crate::values::{exception, from_python};

/// `_config.Request`
#[derive(FromPyObject)]
pub(crate) struct RunArgs<'py> {
    experiment: String,
    /// The config itself, where `experiment` is only its name.
    table: Option<Bound<'py, PyAny>>,
    sets: Vec<(String, Bound<'py, PyAny>)>,
    sweeps: Vec<(String, Bound<'py, PyAny>)>,
    only: Vec<String>,
    refits: Vec<String>,
    unidentified: Vec<String>,
    force: bool,
    predictions: bool,
}

impl RunArgs<'_> {
    pub(crate) fn request(self) -> PyResult<Request> {
        let assignment = |(key, value): (String, Bound<PyAny>)| {
            PyResult::Ok(format!("{key}={}", from_python::<toml::Value>(&value)?))
        };

        let mut request = match &self.table {
            None => Request::new(self.experiment),
            Some(table) => {
                let table: toml::Value = from_python(table)?;
                Request::from_value(self.experiment, &table).map_err(exception)?
            }
        };
        for setting in self.sets {
            request = request.set(assignment(setting)?);
        }
        for values in self.sweeps {
            request = request.sweep(assignment(values)?);
        }

        request = self.only.into_iter().fold(request, Request::only);
        request = self.refits.into_iter().fold(request, Request::refit);
        request = self.unidentified.into_iter().fold(request, Request::unidentified);
        request = if self.force { request.force() } else { request };
        Ok(if self.predictions { request.predictions() } else { request })
    }
}

/// The paths, their format, and whether to skip what is invalid.
#[derive(FromPyObject)]
pub(crate) struct Files(Vec<PathBuf>, Option<String>, bool);

impl From<Files> for GameFiles {
    fn from(Files(paths, format, skip_invalid): Files) -> Self {
        let files = format.into_iter().fold(Self::new(paths), Self::format);
        if skip_invalid { files.skip_invalid() } else { files }
    }
}

/// A game's name, pile and take, each if given.
#[derive(FromPyObject)]
pub(crate) struct GameChoice(Option<String>, Option<usize>, Option<usize>);

impl GameChoice {
    /// `None` if the players are to decide the game.
    pub(crate) fn game(self) -> PyResult<Option<Game>> {
        let Self(name, pile, take) = self;
        let name = name.or(pile.or(take).map(|_| "stones".to_owned()));
        name.map(|name| Game::named(&name, pile, take)).transpose().map_err(exception)
    }
}

/// The arguments of `match`.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Match {
    players: Vec<String>,
    games: usize,
    until_clear: bool,
    seed: u64,
    game: GameChoice,
    random_plies: Option<usize>,
    openings: Option<PathBuf>,
    save: Option<PathBuf>,
}

impl Match {
    pub(crate) fn tournament(self) -> PyResult<Tournament> {
        let plain = Tournament::new(self.players).games(self.games).seed(self.seed);
        let plain = if self.until_clear { plain.until_clear() } else { plain };
        let of_game = self.game.game()?.into_iter().fold(plain, Tournament::game);
        let opened = self.random_plies.into_iter().fold(of_game, Tournament::random_plies);
        let opened = self.openings.into_iter().fold(opened, Tournament::openings);
        Ok(self.save.into_iter().fold(opened, Tournament::save))
    }
}

/// The arguments of `rate`.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Rate {
    players: Vec<String>,
    names: Option<Vec<String>>,
    steps: Option<Vec<f64>>,
    within: f64,
    seed: u64,
}

impl Rate {
    /// The request, and the players' places on the x axis of their curve.
    pub(crate) fn request(self) -> (RatingRequest, Option<Vec<f64>>) {
        let request = RatingRequest::new(self.players).within(self.within).seed(self.seed);
        (RatingRequest { names: self.names, ..request }, self.steps)
    }
}

/// The size, whether to augment, the bootstrap and the seed of `batches`.
#[derive(FromPyObject)]
pub(crate) struct Batching(usize, bool, f32, u64);

impl From<Batching> for BatchOptions {
    fn from(Batching(size, augment, bootstrap, seed): Batching) -> Self {
        Self { size, augment, bootstrap, seed }
    }
}
