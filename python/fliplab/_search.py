"""Searches that a network or a model guides."""

import operator
from collections.abc import Mapping
from dataclasses import dataclass

from . import _native
from ._model import Model
from ._network import Network

Guide = Network | Model | str


@dataclass(frozen=True, eq=False)
class Search:
    """A player from `mcts` or `search`.

    Attributes:
        settings: Its kind and its numbers, as a config's table of a player has them.
        guides: Its `eval` and its `prior`, where it has them.
    """

    settings: Mapping[str, str | float]
    guides: Mapping[str, Guide]


def mcts(
    eval: Guide | None = None,
    simulations: int = 64,
    *,
    prior: Guide | None = None,
    temperature: float | None = None,
) -> Search:
    """A player that searches a tree for each move, in up to 1,024 games at once.

    Args:
        eval: A `Network`, a `Model` of `outcome`, `margin` or `value`, or a text such as
            "weights:swh". Without one, a position is valued by a game of random moves.
        simulations: The positions that it evaluates for a move, at most 1,000,000.
        prior: A `Model` or a `Network` that says which moves to try first. By default that is the
            policy of `eval`, if it has one.
        temperature: At 0 it plays its best move, and at 1 it draws a move from its policy. By
            default it is 1 in self-play and 0 elsewhere.
    """
    if not 1 <= operator.index(simulations) <= _native.MAX_SIMULATIONS:
        limit = f"{_native.MAX_SIMULATIONS:,}"
        raise ValueError(f"`simulations` must be from 1 to {limit}, not {simulations}")
    settings: dict[str, str | float] = {"kind": "mcts", "simulations": int(simulations)}
    if temperature is not None:
        settings["temperature"] = float(temperature)
    return Search(settings, _checked(eval=eval, prior=prior))


def search(eval: Guide, depth: int = 2, *, exact: int | None = None) -> Search:
    """The player `search:N` on your own `eval`, which is as for `mcts`.

    An estimator or a network is asked about every position at that `depth`, so each level takes ten
    times as long. The last `exact` empty squares, 12 by default, are solved.
    """
    settings: dict[str, str | float] = {"kind": "search", "depth": operator.index(depth)}
    if exact is not None:
        settings["exact"] = operator.index(exact)
    return Search(settings, _checked(eval=eval))


def _checked(**guides: Guide | None) -> dict[str, Guide]:
    for key, guide in guides.items():
        if not isinstance(guide, Guide | None):
            raise TypeError(
                f"`{key}` is a fliplab.Network, a fliplab.Model or a text, not {type(guide).__name__}"
            )
    return {key: guide for key, guide in guides.items() if guide is not None}
