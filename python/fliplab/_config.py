"""A config and the changes to it, as the native half takes them."""

import math
import os
from collections.abc import Iterable, Mapping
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
    force: bool = False
    predictions: bool = False


def request(
    config: Config,
    sets: Mapping[str, Any] | None = None,
    sweeps: Mapping[str, Any] | None = None,
    only: str | Iterable[str] | None = None,
) -> Request:
    is_table = isinstance(config, Mapping)
    return Request(
        experiment="experiment" if isinstance(config, Mapping) else os.fspath(config),
        table=_plain(config, "the config") if is_table else None,
        sets=[(key, _plain(value, key)) for key, value in named("set", sets).items()],
        sweeps=[(key, _plain(value, key)) for key, value in named("sweep", sweeps).items()],
        only=[only] if isinstance(only, str) else list(only or []),
    )


def named(argument: str, given: Mapping[str, Any] | None) -> Mapping[str, Any]:
    """Checks an `argument` that is a dict by name."""
    if given is None:
        return {}
    if not isinstance(given, Mapping) or not all(isinstance(key, str) for key in given):
        raise TypeError(f"`{argument}` is a dict whose keys are names, not {given!r}")
    return given


def _plain(value: Any, key: str) -> Any:
    """A copy in the types that TOML has."""
    match value:
        case None:
            return NONE
        case np.generic() | np.ndarray():
            return _plain(value.tolist(), key)
        case os.PathLike():
            return os.fspath(value)
        case Mapping():
            return {name: _plain(inner, name) for name, inner in named(key, value).items()}
        case list() | tuple() | range():
            return [_plain(item, key) for item in value]
        case float() if not math.isfinite(value):
            raise ValueError(f"`{key}` is {value}, which is not a finite number")
        case str() | int() | float():
            return value
    raise TypeError(f"`{key}` is {value!r}; a config holds texts, numbers, lists and dicts")
