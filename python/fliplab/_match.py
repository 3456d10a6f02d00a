"""Matches."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Any

from . import _native
from ._config import FilePath, ensure_counts
from ._lab import in_lab
from ._model import Model
from ._players import Player, parts, spec_of


@dataclass(frozen=True, repr=False)
class Match:
    """A match, from the side of the player `a`.

    Attributes:
        score: Its share of the points, where a draw counts half.
        low, high: The ends of the score's 95% interval.
        elo: The difference in rating that the score implies. A score of 0 or 1 counts as if one
            game had been drawn.
        elo_low, elo_high: The same for `low` and `high`; None where that end is 0 or 1.
        winner: The player who is surely the better, or None if the interval holds 0.5.
        distinct: The games that differ, even under symmetry.
        repeatable: Whether the seed surely gives these games again. An outside engine, a function or
            a network may be random in a way that the seed does not decide.
    """

    a: str
    b: str
    games: int
    wins: int
    draws: int
    losses: int
    distinct: int
    score: float
    low: float
    high: float
    elo: float
    elo_low: float | None
    elo_high: float | None
    winner: str | None
    repeatable: bool

    def __repr__(self) -> str:
        return (
            f"{self.a} scores {self.score:.3f} ({self.low:.3f} to {self.high:.3f}) against "
            f"{self.b}: {self.wins:,} won, {self.draws:,} drawn, {self.losses:,} lost"
        )


def match(
    a: Player,
    b: Player,
    *,
    games: int = 1000,
    until_clear: bool = False,
    seed: int = 1,
    random_plies: int | None = None,
    openings: FilePath | None = None,
    save: FilePath | None = None,
    game: str | None = None,
    pile: int | None = None,
    take: int | None = None,
    allow_exec: bool = False,
    threads: int | None = None,
    progress: bool | None = None,
) -> Match:
    """Plays pairs of games from the same opening, with the colours swapped.

    Args:
        a, b: A text such as "weights:swh" or "engine:4", a `Model`, a `Network`, a `Search`, or a
            function that gets a `Board` and returns a move. From a list of moves, the seed picks one.
        until_clear: Stops before `games`, once one side is surely the better. The interval is
            wider, so that it holds wherever the match stops.
        random_plies: The random moves that open each pair. In Othello they are 8 by default, or
            none if a built-in player has chance of its own.
        openings: A file of games to open with instead.
        save: A file to write the games to, in the format that its name asks for.
        game, pile, take: As for a `Board`; by default a model's game, or else Othello.
        allow_exec, threads, progress: As for `run`.
    """
    ensure_counts(games=games, seed=seed, random_plies=random_plies or 0)
    settings = dict(games=games, seed=seed, random_plies=random_plies, openings=openings, save=save)
    settings["until_clear"] = bool(until_clear)

    def work(lab: _native.Lab) -> dict[str, Any]:
        return lab.play(settings | {"players": spec_of(lab, [a, b]), "game": (game, pile, take)})

    played = in_lab(work, allow_exec=allow_exec, threads=threads, progress=progress)
    played["repeatable"] &= all(isinstance(part, str | Model) for part in parts(a) + parts(b))
    return Match(**{field.name: played[field.name] for field in fields(Match)})
