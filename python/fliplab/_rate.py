"""Ratings on the fixed ladder."""

from __future__ import annotations

import base64
import html
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any, overload

from . import _native
from ._columns import AsDataFrame
from ._config import FilePath, ensure_counts
from ._console import printable
from ._lab import in_lab
from ._players import Player, spec_of


@dataclass(frozen=True, repr=False)
class Rating:
    """A player's strength in Othello, in Elo above `random`.

    Attributes:
        rating: The place on the ladder at which it would score half the points.
        low, high: The ends of the 95% interval; None where that is too far beyond the ladder.
        ladder: The version of the ladder.
        rungs: A dict for each rung that it met, with the `opponent`, its `rating` and the `score`.
    """

    player: str
    rating: float
    low: float | None
    high: float | None
    games: int
    ladder: int
    rungs: list[dict[str, Any]]

    def __repr__(self) -> str:
        if self.high is None:
            return f"{self.player} rates at least {self.low or self.rating:.0f} Elo"
        if self.low is None:
            return f"{self.player} rates at most {self.high:.0f} Elo"
        return f"{self.player} rates {self.rating:.0f} Elo ({self.low:.0f} to {self.high:.0f})"


class Ratings(AsDataFrame):
    """A `Rating` for each of several players, found by the same index or key as the player.

    It prints as a table, and a notebook also draws its curve.
    """

    def __init__(self, keys: Sequence[Any], answer: dict[str, Any]) -> None:
        """Not to be called: ratings come from `fliplab.rate`."""
        self._keys = list(keys)
        self._ratings = [Rating(**fields) for fields in answer["ratings"]]
        self._text: str = answer["text"]
        self._curve: str | None = answer["curve"]
        names = ("player", "rating", "low", "high", "games")
        self._columns = {name: [getattr(it, name) for it in self._ratings] for name in names}

    def __len__(self) -> int:
        return len(self._ratings)

    def __iter__(self) -> Iterator[Rating]:
        return iter(self._ratings)

    def __getitem__(self, key: Any) -> Rating:
        by_key = dict(zip(self._keys, self._ratings, strict=True))
        is_list = self._keys == list(range(len(self)))
        return self._ratings[key] if is_list else by_key[key]

    def save_curve(self, path: FilePath) -> None:
        """Writes the curve of three or more ratings as SVG."""
        if self._curve is None:
            raise ValueError("a curve needs three or more players")
        if Path(path).suffix.lower() != ".svg":
            raise ValueError(f"a curve is saved as .svg, not as {Path(path).name}")
        Path(path).write_text(self._curve, encoding="utf-8")

    def __repr__(self) -> str:
        return printable(self._text.rstrip())

    def _repr_html_(self) -> str:
        table = f"<pre>{html.escape(self._text)}</pre>"
        if self._curve is None:
            return table
        image = base64.b64encode(self._curve.encode()).decode()
        return f'{table}<img alt="The ratings as a curve" src="data:image/svg+xml;base64,{image}">'


@overload
def rate(
    players: Player,
    *,
    within: float = ...,
    seed: int = ...,
    allow_exec: bool = ...,
    threads: int | None = ...,
    progress: bool | None = ...,
) -> Rating: ...
@overload
def rate(
    players: list[Any] | tuple[Player, ...] | Mapping[Any, Player],
    *,
    within: float = ...,
    seed: int = ...,
    allow_exec: bool = ...,
    threads: int | None = ...,
    progress: bool | None = ...,
) -> Ratings: ...


def rate(
    players: Any,
    *,
    within: float = 30,
    seed: int = 1,
    allow_exec: bool = False,
    threads: int | None = None,
    progress: bool | None = None,
) -> Rating | Ratings:
    """Rates a player of Othello on a fixed scale, or each of a list or a dict of players.

    Args:
        players: As for `match`. The keys of a dict name them. If those are numbers, such as the
            steps of checkpoints, they are the x axis of the curve.
        within: It plays until the 95% interval is within so many Elo of the rating. That takes
            500 to 1,400 games, and four times as many for half the width.
        allow_exec, threads, progress: As for `run`.
    """
    ensure_counts(seed=seed)
    is_dict, is_one = isinstance(players, Mapping), not isinstance(players, Mapping | list | tuple)
    by_key = players if is_dict else dict(enumerate([players] if is_one else players))
    has_steps = is_dict and all(isinstance(key, Real) and math.isfinite(key) for key in by_key)
    names = [str(key) for key in by_key] if is_dict else None
    settings = dict(
        names=names, steps=list(by_key) if has_steps else None, within=within, seed=seed
    )

    def work(lab: _native.Lab) -> dict[str, Any]:
        return lab.rate(settings | {"players": spec_of(lab, by_key.values())})

    answer = in_lab(work, allow_exec=allow_exec, threads=threads, progress=progress)
    return Rating(**answer["ratings"][0]) if is_one else Ratings(list(by_key), answer)
