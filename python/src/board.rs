//! `fliplab.Board`

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use fliplab::{Game, Move, Side, View};
use numpy::{
    AllowTypeChange, PyArray1, PyArray2, PyArrayLikeDyn, PyArrayMethods, PyUntypedArrayMethods,
};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::values::{exception, named};

const SIDES: [(&str, Side); 2] = [("black", Side::Black), ("white", Side::White)];

pub(crate) fn view(name: &str) -> PyResult<View> {
    named("`view`", name, &[("black", View::Black), ("mover", View::Mover), ("legal", View::Legal)])
}

/// A position, with the moves that led to it.
///
/// `moves` is a transcript such as "f5d6c3", a list of moves, a row of `selfplay`, or a board and
/// its side to move, as files of positions have them. A move is its name, or its square's number
/// from a1 = 0. A side that cannot move is skipped, so a pass is never played.
/// `game` is "othello", "tictactoe", or "stones" with its `pile` and `take`.
///
/// It may also be an array of 8 × 8 or 3 × 3 as from `to_numpy`, with the side `to_move`.
///
/// Boards are equal if they have the same moves. Do not `play` on one that is the key of a dict.
#[pyclass(module = "fliplab", eq)]
#[derive(Clone)]
pub(crate) struct Board(pub(crate) fliplab::Board);

impl PartialEq for Board {
    fn eq(&self, Self(other): &Self) -> bool {
        (self.0.game(), self.0.start(), self.0.moves())
            == (other.game(), other.start(), other.moves())
    }
}

/// Parses a move's name or number, without checking that it is legal.
pub(crate) fn parse_move(board: &fliplab::Board, given: &Bound<PyAny>) -> PyResult<Move> {
    if given.is_instance_of::<PyString>() {
        return board.parse_move(given.extract()?).map_err(exception);
    }
    let Ok(number) = given.extract::<i64>() else {
        let cause = format!("a move is a name such as 'f5' or a number, not {given:?}");
        return Err(PyTypeError::new_err(cause));
    };
    let mv = usize::try_from(number).ok().and_then(Move::from_index);
    mv.ok_or_else(|| PyValueError::new_err(format!("a move's number is 0 to 63, not {number}")))
}

/// A game's name, pile and take.
pub(crate) fn rules_of(game: Game) -> (&'static str, Option<usize>, Option<usize>) {
    let (pile, take) = game.pile_and_take().unzip();
    (game.name(), pile, take)
}

/// Whether something is a table, and not a list of moves.
fn has_rows(given: &Bound<PyAny>) -> bool {
    given.get_item(0).is_ok_and(|first| !first.is_instance_of::<PyString>() && first.len().is_ok())
}

impl Board {
    fn from_array(array: &Bound<PyAny>, to_move: Option<&str>) -> PyResult<Self> {
        let array: PyArrayLikeDyn<f64, AllowTypeChange> = array.extract()?;
        let (shape, array) = (array.shape(), array.as_array());
        if shape != [8, 8] && shape != [3, 3] {
            let cause = format!("a board has the shape [8, 8] or [3, 3], not {shape:?}");
            return Err(PyValueError::new_err(cause));
        }
        if let Some(odd) = array.iter().find(|square| ![-1.0, 0.0, 1.0].contains(square)) {
            let cause = format!("a square is 1 for Black, -1 for White or 0, not {odd}");
            return Err(PyValueError::new_err(cause));
        }
        let Some(side) = to_move else {
            let cause = "an array does not say who moves; add to_move=\"black\" or \"white\"";
            return Err(PyTypeError::new_err(cause));
        };

        let squares = Vec::from_iter(array.iter().map(|&square| square as i8));
        let side = named("`to_move`", side, &SIDES)?;
        fliplab::Board::from_squares(&squares, side).map(Self).map_err(exception)
    }

    /// The text that makes this board again.
    fn text(&self) -> String {
        self.0.text().trim_end().to_owned()
    }
}

#[pymethods]
impl Board {
    #[new]
    #[pyo3(signature = (
        moves = None, game = "othello", pile = None, take = None, *, to_move = None
    ))]
    fn new(
        moves: Option<Bound<PyAny>>,
        game: &str,
        pile: Option<usize>,
        take: Option<usize>,
        to_move: Option<&str>,
    ) -> PyResult<Self> {
        if let Some(squares) = moves.as_ref().filter(|moves| has_rows(moves)) {
            return Self::from_array(squares, to_move);
        }
        if to_move.is_some() {
            return Err(PyTypeError::new_err("`to_move` goes with an array of 8 × 8 or 3 × 3"));
        }

        let game = Game::named(game, pile, take).map_err(exception)?;
        let mut board = Self(fliplab::Board::new(game));
        let Some(moves) = moves else { return Ok(board) };
        if moves.is_instance_of::<PyString>() {
            let board = fliplab::Board::from_transcript(game, moves.extract()?);
            return board.map(Self).map_err(exception);
        }

        for mv in moves.try_iter()? {
            let mv = mv?;
            if !matches!(mv.extract::<i64>(), Ok(-1)) {
                board.play(&mv)?;
            }
        }
        Ok(board)
    }

    /// "othello", "tictactoe" or "stones".
    #[getter]
    fn game(&self) -> &'static str {
        self.0.game().name()
    }

    /// "black" or "white"; None once the game is over.
    #[getter]
    fn to_move(&self) -> Option<&'static str> {
        SIDES.iter().find(|&&(_, side)| Some(side) == self.0.to_move()).map(|&(name, _)| name)
    }

    /// By how much Black has won, or lost if negative; None before the end.
    #[getter]
    fn result(&self) -> Option<i8> {
        self.0.result()
    }

    /// The names of the moves so far.
    #[getter]
    fn moves(&self) -> Vec<String> {
        self.0.moves().iter().map(|&mv| self.0.move_name(mv)).collect()
    }

    /// The moves so far as one text, such as "f5d6c3".
    #[getter]
    fn transcript(&self) -> String {
        self.0.transcript()
    }

    /// The board that the moves begin at, with its side to move; None for the start of a game.
    #[getter]
    fn start(&self) -> Option<String> {
        self.0.start()
    }

    /// The names of the legal moves, from a1.
    fn legal_moves(&self) -> Vec<String> {
        self.0.legal_moves().into_iter().map(|mv| self.0.move_name(mv)).collect()
    }

    /// Plays a move on this board.
    #[pyo3(signature = (r#move, /))]
    fn play(&mut self, r#move: &Bound<PyAny>) -> PyResult<()> {
        self.0.play(parse_move(&self.0, r#move)?).map_err(exception)
    }

    /// A new board with that move played.
    #[pyo3(signature = (r#move, /))]
    fn after(&self, r#move: &Bound<PyAny>) -> PyResult<Self> {
        let mut board = self.clone();
        board.play(r#move).map(|()| board)
    }

    /// Takes back the last move and returns it; None at the start.
    fn undo(&mut self) -> Option<String> {
        self.0.undo().map(|mv| self.0.move_name(mv))
    }

    /// The discs of "black" or "white" as a bitboard, from bit 0 for a1.
    fn discs(&self, side: &str) -> PyResult<u64> {
        Ok(self.0.discs(named("`side`", side, &SIDES)?))
    }

    /// The squares as int8, with row 1 first. In the `view` "black" they are 1 for Black and -1 for
    /// White, in "mover" 1 for the side to move and -1 for the other, and in "legal" 1 for a move.
    #[pyo3(signature = (view = "black"))]
    fn to_numpy<'py>(&self, py: Python<'py>, view: &str) -> PyResult<Bound<'py, PyArray2<i8>>> {
        let squares = self.0.squares(self::view(view)?).map_err(exception)?;
        let side = squares.len().isqrt();
        PyArray1::from_vec(py, squares).reshape([side, side])
    }

    /// The game's name, pile and take.
    #[getter]
    fn _rules(&self) -> (&'static str, Option<usize>, Option<usize>) {
        rules_of(self.0.game())
    }

    fn __hash__(&self) -> u64 {
        BuildHasherDefault::<DefaultHasher>::new().hash_one((self.0.start(), self.0.moves()))
    }

    fn _repr_svg_(&self) -> Option<String> {
        self.0.to_svg()
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn __repr__(&self) -> String {
        let (game, moves) = (self.0.game(), self.text());
        match game.pile_and_take() {
            _ if game == Game::OTHELLO => format!("Board('{moves}')"),
            None => format!("Board('{moves}', '{}')", game.name()),
            Some((pile, take)) => format!("Board('{moves}', 'stones', pile={pile}, take={take})"),
        }
    }

    fn __getnewargs__(&self) -> (String, &'static str, Option<usize>, Option<usize>) {
        let (game, pile, take) = self._rules();
        (self.text(), game, pile, take)
    }
}
