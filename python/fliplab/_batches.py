"""Training data for a network."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._config import Config, Request, ensure_counts
from ._dataset import Dataset, Rows, call_on_config
from ._games import Games, checked_moves
from ._lab import in_lab


class Batch(NamedTuple):
    """Positions with their targets, as float32.

    Attributes:
        planes: N × 3 × 8 × 8, as a `Network` gets them.
        policy: N × 64 probabilities: a search's, or else 1 for the move that was played.
        value: N numbers from -1 to 1, for the side to move.
    """

    planes: NDArray[np.float32]
    policy: NDArray[np.float32]
    value: NDArray[np.float32]


def batches(
    games: Games | Iterable[Games] | NDArray[Any] | Config,
    size: int = 512,
    *,
    augment: bool = False,
    seed: int = 1,
    bootstrap: float = 0.2,
    split: Literal["train", "test"] | None = None,
    **options: Any,
) -> Iterator[Batch]:
    """Gives each position of some games once, in shuffled batches. Only the last may be smaller.

    Of games with targets, it gives the positions that were searched.

    Args:
        games: What `selfplay` or `read_games` returns, a list of those, or a config.
        augment: Turns or mirrors each position, in one of the eight ways at random.
        seed: Decides the order and the symmetries. Change it for each pass over the same games.
        bootstrap: The share of a search's own value in its target; the rest is the target of the
            next position. With 0, or without a search, the target is the game's result.
        split: For a config, whether to give the decisions of its "train" or its "test" rows.
        options: For a config, the arguments of `dataset`. For a bare array, `game`, `pile` and
            `take` as for a `Board`.
    """
    ensure_counts(size=size, seed=seed)
    batching = (size, bool(augment), bootstrap, seed)
    if isinstance(games, Dataset | Rows):
        raise TypeError('rows have lost their games; call `batches(config, split="train")`')

    if isinstance(games, str | os.PathLike | Mapping):
        if split not in ("train", "test"):
            raise ValueError(
                'a config needs `split="train"` or `split="test"`; open a file of games with '
                "`read_games`"
            )

        def read(lab: _native.Lab, asked: Request) -> _native.Batches:
            return lab.batches_of_split(asked, split == "test", batching)

        return map(Batch._make, call_on_config(read, games, **options))

    if split is not None:
        raise ValueError("only a config has a `split`; slice these games instead")
    sets = [games] if isinstance(games, Games | np.ndarray) else list(games)
    if options and any(isinstance(it, Games) for it in sets):
        raise TypeError(f"`batches` takes no `{next(iter(options))}` with `Games`")
    sets = [it if isinstance(it, Games) else _of_moves(it, **options) for it in sets]
    if len(rules := {it._rules for it in sets}) != 1:
        raise ValueError("`batches` needs some games, and all of one kind")
    return map(Batch._make, in_lab(lambda lab: lab.batches(sets, rules.pop(), batching)))


def _of_moves(
    rows: Any, game: str = "othello", pile: int | None = None, take: int | None = None
) -> Games:
    moves = np.atleast_2d(checked_moves(rows))
    rules = _native.Board(game=game, pile=pile, take=take)._rules
    return Games(moves, np.full(len(moves), math.nan), [], None, rules)
