"""Fitted models."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._config import FilePath
from ._estimators import Estimators
from ._features import Features
from ._lab import in_lab
from ._native import Board


class Model:
    """A fitted model, from `Run.model` or `load_model`. It predicts, and it can be a player.

    Attributes:
        file: The file that it was opened from. To keep the model, use `save`.
        name: That of the file, without its ending.
        kind: The built-in learner that made it, such as "logistic", or "python" for an estimator.
        columns: The names of the values in a row, in order.
        classes: A text for each class of the label, by its number, as in `Dataset.classes`.
        estimator: The fitted estimator itself; None for a built-in model. With `standardize` it
            expects rows that have been scaled.
    """

    # Whether the model plays without any code of the user's.
    _is_its_file: bool

    def __init__(self, *_: object) -> None:
        """Not to be called: a model comes from `Run.model` or `load_model`."""
        raise TypeError("a fliplab.Model comes from `Run.model` or `fliplab.load_model`")

    def _set_up(
        self, native: _native.Model, file: Path, estimator: Any, unsaved: str | None
    ) -> None:
        self._native = native
        # A later run may rewrite the file, and `fliplab clean` may remove it.
        self._content = file.read_bytes()
        self._unsaved = unsaved
        self.name = file.stem
        self.file = file
        self.kind = native.kind
        self.columns = native.columns
        self.classes = native.classes
        self.estimator = estimator

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The number of each row's class, or its quantity. `X` is like `Dataset.X_test`.

        From a data frame it takes its `columns` by name. A model that needs the game or compares
        its moves answers only with `best_moves`.
        """
        scores = self._scores(X)
        return scores[:, 0] if self._native.scores == "number" else scores.argmax(axis=1)

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        """Each row's probability of each class."""
        if self._native.scores != "probabilities":
            raise TypeError(f"the model `{self.name}` gives no probabilities")
        return self._scores(X)

    def best_moves(self, board: Board) -> list[str]:
        """The moves that it likes best. In a game the seed picks among them."""
        return self._native.best_moves(board)

    def save(self, path: FilePath) -> None:
        """Writes the model, as it was fitted, to a file that `load_model` opens.

        It replaces any file at `path`, and works even if the lab's folder is gone.
        """
        if self._unsaved is not None:
            raise TypeError(
                f"the model `{self.name}` cannot be saved, because its estimator cannot be "
                f"pickled: {self._unsaved}"
            )
        Path(path).write_bytes(self._content)

    def _scores(self, X: Any) -> NDArray[np.float64]:
        # A frame may have more columns than these, in any order.
        values = np.asarray(X[self.columns] if hasattr(X, "columns") else X, np.float64)
        if values.ndim != 2:
            raise ValueError(f"`X` must be a table of rows, and not of the shape {values.shape}")

        scores = self._native.predict(values)
        return scores.reshape(len(values), max(1, len(self.classes)))

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "a fliplab.Model cannot be pickled or copied; write it with `model.save(path)`, and "
            "open that with `fliplab.load_model(path)`"
        )

    def __repr__(self) -> str:
        learner = self.kind if self.estimator is None else type(self.estimator).__name__
        return f"<fliplab.Model {self.name!r}: {learner}>"


def load_model(
    file: FilePath,
    *,
    features: Features | None = None,
    allow_pickle: bool = False,
    allow_exec: bool = False,
) -> Model:
    """Opens a file from `Model.save`, or from a report's `models` folder.

    Args:
        features: Those written in Python that it was trained on. It needs them to play.
        allow_pickle: An estimator of Python is saved as a pickle, which can run any code as it is
            opened. Allow that only for a file that you trust.
        allow_exec: Lets it start an outside engine that it names.
    """
    return open_model(Path(file).absolute(), Estimators(allow_pickle), features, allow_exec)


def open_model(
    file: Path, estimators: Estimators, features: Features | None, allow_exec: bool
) -> Model:
    native = in_lab(
        lambda lab: lab.model(file), estimators=estimators, features=features, allow_exec=allow_exec
    )

    estimator, unsaved = estimators.last_opened if native.kind == "python" else (None, None)
    model = Model.__new__(Model)
    model._set_up(native, file, estimator, unsaved)
    model._is_its_file = estimator is None and not features
    return model
