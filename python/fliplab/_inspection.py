"""What an estimator takes and what it gives, as far as that shows without a fit."""

import inspect
from typing import Any

import numpy as np

from ._config import NONE
from ._native import Refusal


def parameters(estimator: Any) -> dict[str, Any]:
    return dict(estimator.get_params()) if hasattr(estimator, "get_params") else {}


def parts(estimator: Any) -> list[Any]:
    """The estimator and all that are nested in it."""
    return [estimator, *parameters(estimator).values()]


def settings(estimator: Any) -> list[tuple[str, object]]:
    """The estimator's parameters: plain values as they are, and the class of each other."""

    def plain(value: Any) -> object:
        if isinstance(value, np.ndarray | np.generic):
            return value.tolist()
        if isinstance(value, dict):
            return [(plain(key), plain(item)) for key, item in value.items()]
        if isinstance(value, list | tuple):
            return [plain(item) for item in value]
        return value if isinstance(value, str | int | float | None) else type(value).__name__

    return sorted((key, plain(value)) for key, value in parameters(estimator).items())


def ensure_parameter(estimator: Any, key: str) -> None:
    name, known = type(estimator).__name__, parameters(estimator)
    if not (hasattr(estimator, "get_params") and hasattr(estimator, "set_params")):
        raise Refusal(
            f"to tune or set `{key}`, {name} needs `get_params` and `set_params`; derive it from "
            "scikit-learn's BaseEstimator, which gives both"
        )

    path, _, last = key.rpartition("__")
    if key not in known and not _takes(known.get(path) if path else estimator, last):
        # A parameter of a step is `step__parameter`.
        alike = [f"`{own}`" for own in known if f"__{own}".lower().endswith(f"__{key}".lower())]
        hint = f"; did you mean {' or '.join(alike)}?" if alike else ""
        raise Refusal(f"{name} has no parameter `{key}`{hint}")


def _takes(estimator: Any, key: str) -> bool:
    """CatBoost lists only the parameters that were set, and LightGBM takes more than it names."""
    if not hasattr(estimator, "set_params"):
        return False
    arguments = inspect.signature(type(estimator)).parameters
    return key in arguments or any(own.kind is own.VAR_KEYWORD for own in arguments.values())


def as_parameter(value: Any, former: Any) -> Any:
    """Restores None and tuples, which a config cannot hold."""
    if isinstance(value, list) and isinstance(former, tuple):
        return tuple(value)
    return None if value == NONE else value


def validate(estimator: Any) -> None:
    """scikit-learn's own check of parameters, which would otherwise wait for the fit."""
    for part in parts(estimator):
        if hasattr(part, "_parameter_constraints") and not isinstance(part, type):
            try:
                part._validate_params()
            except ValueError as why:
                raise Refusal(str(why)) from why


def kind_of_scores(estimator: Any, is_number: bool) -> str:
    """The kind of score that an estimator gives. The label decides if it declares no type."""
    from sklearn.base import BaseEstimator, is_classifier, is_regressor

    has_tags = isinstance(estimator, BaseEstimator)
    if has_tags and is_regressor(estimator):
        return "number"
    if has_threshold(estimator):
        return "margins"
    if hasattr(estimator, "predict_proba") or _may_gain_probabilities(estimator):
        return "probabilities"
    classifies = hasattr(estimator, "decision_function") or has_tags and is_classifier(estimator)
    return "number" if is_number and not classifies else "margins"


def has_threshold(estimator: Any) -> bool:
    """With a decision threshold, `predict` decides, and may not give the likeliest class."""
    from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV

    return any(
        isinstance(own, FixedThresholdClassifier | TunedThresholdClassifierCV)
        for own in parts(estimator)
    )


def _may_gain_probabilities(estimator: Any) -> bool:
    """A stack gets its default final estimator, which has probabilities, only when fitted."""
    from sklearn.ensemble import StackingClassifier

    return any(
        isinstance(own, StackingClassifier)
        and own.final_estimator is None
        and not hasattr(own, "classes_")
        for own in parts(estimator)
    )
