"""The models of the kind `python`: estimators in the style of scikit-learn.

scikit-learn is imported only where it is needed, as that takes a second.
"""

import base64
import hashlib
import pickle
import random
import signal
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import cloudpickle
import numpy as np
from numpy.typing import NDArray

from ._identity import digest
from ._inspection import (
    as_parameter,
    ensure_parameter,
    has_threshold,
    kind_of_scores,
    parameters,
    settings,
    validate,
)
from ._native import Refusal

Floats = NDArray[np.float64]

_METHODS = ("fit", "predict")

# The margin of a class that was not among the training rows.
_UNSEEN = -1e99

# By how much a probability may exceed 1, as a sum of float32 does.
_ROUNDING = 1e-5


class Estimators:
    """The estimators of one run, and the models that the run has saved."""

    def __init__(self, allow_pickle: bool = False) -> None:
        self._allow_pickle = allow_pickle
        self._by_identity: dict[str, Any] = {}
        self.saved: dict[str, Any] = {}
        # The estimator that `open` returned last, and the reason if its file has no pickle.
        self.last_opened: tuple[Any, str | None] = (None, None)

    def add(self, name: str, estimator: Any, identity: str | None) -> dict[str, str]:
        """Keeps a clone, and returns the keys that stand for it under `[models]`."""
        from sklearn.base import clone

        if isinstance(estimator, type):
            raise TypeError(f"the model `{name}` is a class; write {estimator.__name__}()")
        # Some estimators have a method only once they are fitted, though their class has it.
        if not all(hasattr(estimator, own) or hasattr(type(estimator), own) for own in _METHODS):
            raise TypeError(f"the model `{name}` needs `fit` and `predict`; it is {estimator!r}")

        own = clone(estimator, safe=False)
        known_by = digest(repr((name, identity, settings(own))).encode())
        keys = {"kind": "python", "class": type(own).__name__, "identity": known_by}
        self._by_identity[keys["identity"]] = own
        return keys

    def check(self, keys: dict[str, Any], is_number: bool) -> str:
        return kind_of_scores(self._configure(keys), is_number)

    def fit(
        self, keys: dict[str, Any], rows: Floats, labels: Floats, classes: int, seed: int
    ) -> "Fitted":
        estimator, seed = self._configure(keys), seed % 2**32
        if kind_of_scores(estimator, is_number=classes == 0) == "number":
            return Fitted(self, _fit(estimator, rows, labels, seed), "number", classes, [], seed)

        answers, codes = labels.astype(np.int64), None
        present, places = np.unique(answers, return_inverse=True)
        try:
            _fit(estimator, rows, answers, seed)
            seen = [int(own) for own in getattr(estimator, "classes_", present)]
        except ValueError:
            # XGBoost takes no gaps among its classes, and the label `square` always has some.
            if present[-1] < len(present):
                raise
            estimator = _fit(self._configure(keys), rows, places, seed)
            codes = [int(own) for own in getattr(estimator, "classes_", range(len(present)))]
            seen = present[codes].tolist()

        scores = kind_of_scores(estimator, is_number=False)
        return Fitted(self, estimator, scores, classes, seen, seed, codes)

    def open(self, saved: dict[str, Any]) -> "Fitted":
        if saved["key"] in self.saved:
            estimator = self.saved[saved["key"]]
        elif saved["pickle"] is None:
            raise Refusal(f"this model could not be saved: {saved['failure']}")
        elif self._allow_pickle:
            estimator = _unpickle(base64.b64decode(saved["pickle"]))
        else:
            raise Refusal(
                "this model is a pickle, and opening one can run any code; if you trust it, call "
                "`fliplab.load_model(file, allow_pickle=True)`"
            )

        self.last_opened = estimator, saved.get("failure")
        return Fitted(self, estimator, **{key: saved[key] for key in Fitted.FIELDS if key in saved})

    def _configure(self, keys: dict[str, Any]) -> Any:
        """A new clone, with the parameters that the config gives it."""
        from sklearn.base import clone

        original = self._by_identity.get(str(keys.get("identity")))
        if original is None:
            raise Refusal("this model is an object of Python, which `models=` has to bring along")

        estimator = clone(original, safe=False)
        changes = {key: value for key, value in keys.items() if key not in ("class", "identity")}
        for key in changes:
            ensure_parameter(estimator, key)

        for key, value in changes.items():
            estimator.set_params(**{key: as_parameter(value, parameters(estimator).get(key))})
        validate(estimator)
        return estimator


@dataclass
class Fitted:
    """A fitted estimator, with the methods that the lab calls."""

    FIELDS = ("scores", "classes", "seen", "seed", "codes")

    home: Estimators
    estimator: Any
    scores: str
    classes: int
    # The class of each column of the estimator's output.
    seen: list[int]
    seed: int
    # What the estimator calls those classes, if it was given other numbers for them.
    codes: list[int] | None = None

    @property
    def fitted_by(self) -> str:
        package = type(self.estimator).__module__.partition(".")[0]
        return {"__main__": "python", "sklearn": "scikit-learn"}.get(package, package)

    def predict(self, rows: Floats) -> Floats:
        """The scores of all rows, as one flat array."""
        with _seeded(self.seed):
            if self.scores == "number":
                return self._call("predict", rows)
            if self.scores == "probabilities":
                return self._by_class(self._probabilities(rows), 0.0)
            return self._by_class(self._margins(rows), _UNSEEN)

    def _probabilities(self, rows: Floats) -> Floats:
        # The lab refuses negative probabilities, but would silently normalise those above 1.
        shares = self._call("predict_proba", rows, len(self.seen))
        for row in shares[(shares > 1 + _ROUNDING).any(axis=1)][:1]:
            raise Refusal(f"the model gave {row.tolist()} as probabilities")
        return shares

    def _margins(self, rows: Floats) -> Floats:
        # Some decision functions have a column for each pair of classes.
        by_pair = any(str(value) == "ovo" for value in parameters(self.estimator).values())
        has_margins = hasattr(self.estimator, "decision_function")
        if by_pair or not has_margins or has_threshold(self.estimator):
            guesses, known = self._call("predict", rows), self.codes or self.seen
            for stranger in np.setdiff1d(guesses, known):
                raise ValueError(
                    f"{self._name}.predict gave {stranger}, which is not a class; if it is a "
                    f"regressor, declare it as `class {self._name}(RegressorMixin, BaseEstimator)`"
                )
            return np.equal.outer(guesses, known).astype(np.float64)

        if len(self.seen) == 2:
            return np.column_stack([np.zeros(len(rows)), self._call("decision_function", rows)])
        return self._call("decision_function", rows, len(self.seen))

    def _call(self, method: str, rows: Floats, columns: int | None = None) -> Floats:
        answers = np.array(getattr(self.estimator, method)(rows), dtype=np.float64)
        shape = (len(rows),) if columns is None else (len(rows), columns)
        if answers.shape not in (shape, (*shape, 1)):
            raise ValueError(f"{self._name}.{method} gave the shape {answers.shape}, not {shape}")
        return answers.reshape(shape)

    def _by_class(self, answers: Floats, unseen: float) -> Floats:
        scores = np.full((len(answers), self.classes), unseen)
        scores[:, self.seen] = answers
        return scores.ravel()

    @property
    def _name(self) -> str:
        return type(self.estimator).__name__

    def save(self) -> dict[str, Any]:
        """What the model's file holds. The estimator stays in memory, so no pickle is loaded."""
        saved: dict[str, Any] = {key: getattr(self, key) for key in self.FIELDS}
        try:
            content = cloudpickle.dumps(self.estimator, protocol=5)
        except Exception as why:  # noqa: BLE001 (pickling runs the user's code)
            saved |= {"key": uuid.uuid4().hex, "pickle": None, "failure": str(why)}
        else:
            key = hashlib.sha256(content).hexdigest()
            saved |= {"key": key, "pickle": base64.b64encode(content).decode()}

        self.home.saved[saved["key"]] = self.estimator
        return saved


def _fit(estimator: Any, rows: Floats, answers: NDArray[Any], seed: int) -> Any:
    for key, value in parameters(estimator).items():
        if key.rpartition("__")[2] == "random_state" and value is None:
            # The parts of an ensemble must differ, so each has a seed from its name.
            of_part = int(digest(f"{seed} {key}".encode()), 16) % 2**31
            estimator.set_params(**{key: seed if key == "random_state" else of_part})

    with _seeded(seed), _reraise_interrupt():
        estimator.fit(rows, answers)
    return estimator


def _unpickle(content: bytes) -> Any:
    try:
        return pickle.loads(content)
    except (ImportError, AttributeError) as why:
        raise Refusal(
            f"this model needs code that is not here ({why}); install the packages that it was "
            "fitted with, and put any module of your own on `sys.path`"
        ) from why


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """Seeds the global generators, for an estimator without a `random_state`, and restores them."""
    of_python, of_numpy = random.getstate(), np.random.get_state()
    random.seed(seed)
    np.random.seed(seed)
    try:
        yield
    finally:
        random.setstate(of_python)
        np.random.set_state(of_numpy)


@contextmanager
def _reraise_interrupt() -> Iterator[None]:
    """Some estimators catch Ctrl-C and keep half a fit, which must not pass for a whole one."""
    usual, received = signal.getsignal(signal.SIGINT), []
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or usual is not signal.default_int_handler:
        yield
        return

    def interrupt(number: int, _: object) -> None:
        received.append(number)
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
    if received:
        raise KeyboardInterrupt
