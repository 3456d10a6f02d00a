"""A config and the changes to it, as the native half takes them."""

import math
import operator
import os
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

FilePath = str | os.PathLike[str]
Config = FilePath | Mapping[str, Any]

# TOML has no None, so this text stands for it among an estimator's parameters.
NONE = "None"


@dataclass
class Request:
    experiment: str
    table: dict[str, Any] | None
    sets: list[tuple[str, Any]]
    sweeps: list[tuple[str, Any]]
    only: list[str]
    refits: list[str] = field(default_factory=list)
    # The names of the user's objects whose work cannot be reused.
    unidentified: list[str] = field(default_factory=list)
    force: bool = False
    predictions: bool = False


def request(
    config: Config,
    sets: Mapping[str, Any] | None = None,
    sweeps: Mapping[str, Any] | None = None,
    only: str | Iterable[str] | None = None,
    estimators: Collection[str] | None = (),
) -> Request:
    """None is a valid parameter only for the models in `estimators`, or for all if that is None."""

    def changes(argument: str, given: Mapping[str, Any] | None) -> list[tuple[str, Any]]:
        pairs = named(argument, given).items()
        return [(key, _plain(value, key, estimators)) for key, value in pairs]

    if isinstance(config, Mapping):
        experiment, table = "experiment", dict(changes("config", config))
    else:
        experiment, table = os.fspath(config), None

    variants = [only] if isinstance(only, str) else list(only or [])
    return Request(experiment, table, changes("set", sets), changes("sweep", sweeps), variants)


def named(argument: str, given: Mapping[str, Any] | None) -> Mapping[str, Any]:
    """Checks an `argument` that is a dict by name."""
    if given is None:
        return {}
    if not isinstance(given, Mapping) or not all(isinstance(key, str) for key in given):
        raise TypeError(f"`{argument}` is a dict whose keys are names, not {given!r}")
    return given


def ensure_counts(**arguments: int) -> None:
    """Checks that each is a whole number that the native half can take."""
    for name, number in arguments.items():
        if not 0 <= operator.index(number) < 2**64:
            raise ValueError(f"`{name}` cannot be {number}")


def _plain(value: Any, key: str, estimators: Collection[str] | None) -> Any:
    """A copy in the types that TOML has."""
    match value:
        case None if _is_parameter(key, estimators):
            return NONE
        case None:
            raise ValueError(
                f"`{key}` cannot be None, as only a parameter of an estimator in `models=` can; "
                "give a value, or leave the key out for its default"
            )
        case np.generic() | np.ndarray():
            return _plain(value.tolist(), key, estimators)
        case os.PathLike():
            return os.fspath(value)
        case Mapping():
            pairs = named(key, value).items()
            return {name: _plain(inner, f"{key}.{name}", estimators) for name, inner in pairs}
        case list() | tuple() | range():
            return [_plain(item, key, estimators) for item in value]
        case float() if not math.isfinite(value):
            raise ValueError(f"`{key}` is {value}, which is not a finite number")
        case str() | int() | float():
            return value
    raise TypeError(f"`{key}` is {value!r}; a config holds texts, numbers, lists and dicts")


def _is_parameter(key: str, estimators: Collection[str] | None) -> bool:
    """Whether a dotted key lies under `models.NAME`, be that in a variant or in a sweep."""
    names = ".+" if estimators is None else "|".join(map(re.escape, estimators))
    return re.search(rf"""(^|\.)["']?models\.["']?({names})["']?\.""", key) is not None
