"""Many games as an array: from self-play or from files, and the boards that they go through."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._config import FilePath, request
from ._lab import in_lab
from ._native import Board
from ._players import Player, spec_of
from ._progress import warn


@overload
def selfplay(count: int, *, targets: Literal[False] = ..., **keys: Any) -> NDArray[np.int8]: ...
@overload
def selfplay(count: int, *, targets: Literal[True], **keys: Any) -> Games: ...


def selfplay(
    count: int,
    *,
    black: Player = "random",
    white: Player = "random",
    seed: int = 1,
    targets: bool = False,
    allow_exec: bool = False,
    threads: int | None = None,
    progress: bool | None = None,
    **keys: Any,
) -> NDArray[np.int8] | Games:
    """Plays the games that `fliplab generate` does for this seed, and stores nothing.

    Each is a row of 60 numbers: its squares from a1 = 0 to h8 = 63, without passes, and then -1.

    Args:
        black, white: Players, as for `match`.
        targets: Returns the same games as `Games`, with the policy and the value that a tree search
            found for each of its moves. `batches` turns them into a network's training data.
        allow_exec, threads, progress: As for `run`.
        keys: Other keys of a config's `[games]`, such as `random_plies=8` or `keep="decisive"`.
    """

    def work(lab: _native.Lab) -> dict[str, Any]:
        players = dict(zip(("black", "white"), spec_of(lab, [black, white]), strict=True))
        asked = request({"seed": seed, "games": {"count": count, **players, **keys}})
        return lab.selfplay(asked, bool(targets))

    played = in_lab(work, allow_exec=allow_exec, threads=threads, progress=progress)
    moves: NDArray[np.int8] = played["moves"]
    sample = moves[:100]
    if len(sample) >= 20 and (sample == sample[0]).all():
        warn("these players repeat one game; vary the openings with random_plies=8")
    if not targets:
        return moves
    return Games(moves, played["results"], [{} for _ in moves], played["targets"], played["rules"])


def checked_moves(games: ArrayLike) -> NDArray[np.int8]:
    """One row of moves, or many."""
    moves = np.asarray(games)
    if moves.ndim not in (1, 2) or moves.dtype.kind not in "iu":
        raise TypeError(f"games are rows of whole numbers, not {moves.dtype} of {moves.shape}")
    if (wrong := moves[(moves < -1) | (moves > 63)]).size:
        raise ValueError(f"a move is a square from 0 to 63, or -1 past the end, not {wrong[0]}")
    return moves.astype(np.int8, copy=False)


def boards(
    games: ArrayLike,
    view: Literal["black", "mover", "legal"] = "black",
    *,
    game: str = "othello",
) -> NDArray[np.int8]:
    """The board after each move of one game or of many, which are rows as from `selfplay`.

    N games of 60 give N × 60 × 8 × 8 numbers, which are those of `Board.to_numpy(view)`. Past a
    game's end they are all 0. An illegal move is an error.
    """
    moves = checked_moves(games)
    squares = in_lab(lambda lab: lab.boards(np.atleast_2d(moves), (game, None, None), view))
    return squares.reshape(moves.shape + Board(game=game).to_numpy().shape)


@dataclass(frozen=True, repr=False, eq=False)
class Games:
    """Games from files or from `selfplay`, which `run`, `dataset` and `batches` take.

    `games[3]` is the `Board` at the end of one. A slice, a list of numbers or a mask gives `Games`.

    Attributes:
        moves: A row for each, as from `selfplay`.
        results: By how much Black won; NaN for an unfinished game whose file does not say.
        tags: What the file says about each, under PGN's names, such as "Black" and "Date".
        targets: From `selfplay(targets=True)`, two arrays for each. One has the search's value for
            each move, or NaN. The other has its policies over the legal moves, one after another.
    """

    moves: NDArray[np.int8]
    results: NDArray[np.float64]
    tags: list[dict[str, str]]
    targets: list[tuple[NDArray[np.float32], NDArray[np.float32]]] | None = None
    _rules: tuple[str, int | None, int | None] = ("othello", None, None)

    def __len__(self) -> int:
        return len(self.moves)

    @overload
    def __getitem__(self, which: int | np.integer[Any]) -> Board: ...
    @overload
    def __getitem__(self, which: slice | Sequence[int] | NDArray[Any]) -> Games: ...

    def __getitem__(self, which: Any) -> Board | Games:
        if isinstance(which, int | np.integer):
            return Board(self.moves[which], *self._rules)
        numbers = np.arange(len(self))[which]
        tags = [self.tags[nth] for nth in numbers]
        targets = self.targets and [self.targets[nth] for nth in numbers]
        return Games(self.moves[numbers], self.results[numbers], tags, targets, self._rules)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return self.moves.astype(dtype or np.int8, copy=bool(copy))

    def __repr__(self) -> str:
        return f"<fliplab.Games: {len(self):,}>"


def read_games(
    files: FilePath | Iterable[FilePath],
    *,
    format: str | None = None,
    skip_invalid: bool = False,
    progress: bool | None = None,
) -> Games:
    """Reads and checks games of Othello: PGN, WTHOR, transcripts and all that the command reads.

    Args:
        files: Files, folders, globs or datasets.
        format: Their format, where the content should not decide.
        skip_invalid: Goes on without invalid games, and warns of them.
    """
    paths = [files] if isinstance(files, str | os.PathLike) else list(files)
    read = in_lab(lambda lab: lab.read_games((paths, format, skip_invalid)), progress=progress)

    return Games(read["moves"], read["results"], [dict(tags) for tags in read["tags"]])
