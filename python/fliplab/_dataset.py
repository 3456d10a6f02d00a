"""An experiment's rows, to learn from in your own way."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._config import Config, FilePath, Request, named, request
from ._features import Features
from ._games import Games
from ._identity import Identities, checked
from ._lab import ensure_not_forked, in_lab
from ._own_games import with_games
from ._players import OwnPlayer, add_players, unidentified
from ._progress import leak_warning, warn

if TYPE_CHECKING:
    import pandas
    import polars

T = TypeVar("T")


@dataclass(frozen=True, repr=False, eq=False)
class Rows:
    """One side of a split. Every array has the rows in the same order.

    Attributes:
        X: The values of the features.
        y: The number of each row's class, or its quantity. For the label `move` each legal move has
            a row, from a1, with 1 for the one played.
        groups: Rows of a group, such as a game, are not independent. Keep them together in a split.
        games: The number of each row's game.
        turns: The moves made before its decision.
        boards: The bitboards of the mover and the opponent then; none for a table or stones.
    """

    X: NDArray[np.float64]
    y: NDArray[Any]
    groups: NDArray[np.uint32]
    games: NDArray[np.uint32]
    turns: NDArray[np.uint32]
    boards: NDArray[np.uint64]

    def __len__(self) -> int:
        return len(self.y)

    def __repr__(self) -> str:
        return f"<fliplab.Rows: {len(self):,} rows of {self.X.shape[1]} columns>"


@dataclass(frozen=True, repr=False, eq=False)
class Dataset:
    """The rows of one experiment, split as its models get them; with folds, as in the first.

    `X_train`, `y_train` and `groups_train` are short for `train.X` and so on, as for `test`.

    Attributes:
        columns: The names of the columns of `X`.
        label: The name of `y`.
        classes: A text for each class, by its number: "0", "1" and so on, but the squares for the
            label `square` and its own values for a table. Empty if the label is a quantity.
        leaks: What gives the answer away: a feature, or the key of the config that mends it.
    """

    train: Rows
    test: Rows
    columns: list[str]
    label: str
    classes: list[str]
    leaks: list[str]

    @property
    def X_train(self) -> NDArray[np.float64]:
        return self.train.X

    @property
    def y_train(self) -> NDArray[Any]:
        return self.train.y

    @property
    def groups_train(self) -> NDArray[np.uint32]:
        return self.train.groups

    @property
    def X_test(self) -> NDArray[np.float64]:
        return self.test.X

    @property
    def y_test(self) -> NDArray[Any]:
        return self.test.y

    @property
    def groups_test(self) -> NDArray[np.uint32]:
        return self.test.groups

    def to_pandas(self) -> pandas.DataFrame:
        """All rows, with `game`, `turn`, `group` and `split` before the features and the label."""
        import pandas

        return pandas.DataFrame(self._table())

    def to_polars(self) -> polars.DataFrame:
        """All rows, with `game`, `turn`, `group` and `split` before the features and the label."""
        import polars

        return polars.DataFrame(self._table())

    def _table(self) -> dict[str, NDArray[Any]]:
        def both(field: str) -> NDArray[Any]:
            return np.concatenate([getattr(self.train, field), getattr(self.test, field)])

        are_counted = self.classes == [str(number) for number in range(len(self.classes))]
        labels = both("y") if are_counted else np.array(self.classes)[both("y")]
        own = dict(zip(self.columns, both("X").T, strict=True)) | {self.label: labels}

        split = np.repeat(["train", "test"], [len(self.train), len(self.test)])
        ours = dict(game=both("games"), turn=both("turns"), group=both("groups"), split=split)
        table = {}
        for name, values in ours.items():
            # A user's column keeps its name. The feature `turn` is ours anyway.
            while name in own and not np.array_equal(own[name], values):
                name += "_"
            table[name] = values
        return table | own

    def __repr__(self) -> str:
        sizes = f"{len(self.train):,} training and {len(self.test):,} test rows"
        return f"<fliplab.Dataset of `{self.label}`: {sizes} of {len(self.columns)} columns>"


def dataset(
    config: Config,
    *,
    set: Mapping[str, Any] | None = None,
    games: Games | ArrayLike | None = None,
    features: Features | None = None,
    players: Mapping[str, OwnPlayer] | None = None,
    identities: Identities | None = None,
    only: str | None = None,
    dir: FilePath = "",
    force: bool = False,
    allow_exec: bool = False,
    threads: int | None = None,
    progress: bool | None = None,
) -> Dataset:
    """Makes or reads the rows of a config, which must come to one experiment with one seed.

    Nothing is fitted. The arguments are those of `run`. It warns if the rows leak.
    """
    fields = call_on_config(
        _native.Lab.dataset,
        config,
        set=set,
        games=games,
        features=features,
        players=players,
        identities=identities,
        only=only,
        dir=dir,
        force=force,
        allow_exec=allow_exec,
        threads=threads,
        progress=progress,
    )
    for side in ("train", "test"):
        rows = Rows(**fields[side])
        fields[side] = replace(rows, y=rows.y.astype(np.int64)) if fields["classes"] else rows

    if fields["leaks"]:
        warn(leak_warning("these rows", fields["leaks"]))
    return Dataset(**fields)


def call_on_config(
    read: Callable[[_native.Lab, Request], T],
    config: Config,
    *,
    set: Mapping[str, Any] | None = None,
    games: Games | ArrayLike | None = None,
    features: Features | None = None,
    players: Mapping[str, OwnPlayer] | None = None,
    identities: Identities | None = None,
    only: str | None = None,
    dir: FilePath = "",
    force: bool = False,
    **options: Any,
) -> T:
    """Calls `read` with the lab and the request that the arguments of `dataset` describe."""
    ensure_not_forked()
    config, set = with_games(config, set, games, dir)
    asked = replace(request(config, set, only=only, estimators=None), force=force)
    asked.sets += [(table, False) for table in ("models", "play", "published")]

    features, players = named("features", features), named("players", players)
    identities = checked(identities, [*features, *players])
    asked.unidentified = unidentified(features, identities) + unidentified(players, identities)

    def work(lab: _native.Lab) -> T:
        add_players(lab, players, identities)
        return read(lab, asked)

    return in_lab(work, dir=dir, features=features, identities=identities, **options)
