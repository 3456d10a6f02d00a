"""Features written in Python."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native


@dataclass(frozen=True)
class Feature:
    """A feature of Othello that is measured on many boards at once.

    `measure(own, opp)` gets the bitboards of the side to move and of its opponent, as arrays of
    uint64 from bit 0 for a1. It returns a number for each board, or a row of them. Where one is
    NaN, the decision is dropped and counted. A plain function is such a feature, and `NAME_after`
    measures it after the move.

    With `sees_move` it is `measure(own, opp, move)`, where `move` has the squares from a1 = 0.
    Under a label that is that move, such a feature is marked as a leak.
    """

    measure: Callable[..., ArrayLike]
    sees_move: bool = False


Features = Mapping[str, Feature | Callable[..., ArrayLike]]


def add_feature(
    lab: _native.Lab, name: str, given: Feature | Callable[..., ArrayLike], identity: str
) -> None:
    feature = given if isinstance(given, Feature) else Feature(given)
    if not callable(feature.measure):
        raise TypeError(f"the feature `{name}` must be a function, not {feature.measure!r}")

    def values(own: NDArray[Any], opp: NDArray[Any], moves: NDArray[Any]) -> NDArray[np.float64]:
        arguments = (own, opp, moves.astype(np.int64)) if feature.sees_move else (own, opp)
        measured = np.array(feature.measure(*arguments), dtype=np.float64)
        if measured.ndim not in (1, 2) or len(measured) != len(own) or not measured.size:
            raise ValueError(
                f"the feature `{name}` gave the shape {measured.shape} for {len(own)} boards; it "
                "must give a number or a row of numbers for each"
            )
        return measured.ravel()

    # Measuring the four opening moves gives the feature's number of columns.
    start = _native.Board()
    own, opp = (np.full(4, start.discs(side), np.uint64) for side in ("black", "white"))
    columns = len(values(own, opp, np.flatnonzero(start.to_numpy("legal")))) // 4
    lab.add_feature(name, identity, columns, feature.sees_move, values)
