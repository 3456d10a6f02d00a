"""Sets up the lab of one call."""

import functools
import os
from collections.abc import Callable
from typing import TypeVar

from . import _native
from ._config import FilePath, named
from ._estimators import Estimators
from ._features import Features, add_feature
from ._identity import Identities
from ._progress import Watcher

T = TypeVar("T")

_MOST_THREADS = 1024


@functools.cache
def _first_process() -> int:
    return os.getpid()


def ensure_not_forked() -> None:
    """Guards work that may need polars' threads. A fork lacks them, and would hang."""
    if _first_process() != os.getpid():
        raise RuntimeError(
            "this process was forked after `run` or `dataset`, and cannot call them; start it with "
            'multiprocessing\'s "spawn", or with joblib'
        )


def in_lab(
    work: Callable[[_native.Lab], T],
    *,
    dir: FilePath = "",
    estimators: Estimators | None = None,
    features: Features | None = None,
    identities: Identities | None = None,
    allow_exec: bool = False,
    threads: int | None = None,
    progress: bool | None = None,
) -> T:
    if threads is not None and not 1 <= threads <= _MOST_THREADS:
        raise ValueError(f"`threads` must be from 1 to {_MOST_THREADS}, not {threads}")

    watcher = Watcher(progress)
    lab = _native.Lab(dir, estimators or Estimators(), watcher, threads or 0, allow_exec)
    for name, feature in named("features", features).items():
        add_feature(lab, name, feature, (identities or {}).get(name, ""))

    try:
        outcome = work(lab)
    except _native.Error as error:
        # The command line would have printed these failures before its error.
        error.args = ("\n".join([*watcher.failures, str(error)]),)
        raise
    finally:
        watcher.close()

    for failure in watcher.failures:
        watcher.warn(failure)
    return outcome
