"""What a player thinks of moves, and what perfect play gives."""

from __future__ import annotations

from typing import Any

from . import _native
from ._config import FilePath
from ._lab import in_lab
from ._players import Player, spec_of

Subject = _native.Board | FilePath


def analyse(
    subject: Subject,
    player: Player | None = None,
    *,
    number: int | None = None,
    format: str | None = None,
    skip_invalid: bool = False,
    allow_exec: bool = False,
    threads: int | None = None,
    progress: bool | None = None,
) -> dict[str, Any]:
    """Gives every move of a game a value, and returns a dict.

    Each of its `positions` has `turn`, `side`, `played`, `loss`, `exact`, and `moves` from the
    best, each with its `move` and `value`. The last position of an unfinished game is among them.

    Args:
        subject: A `Board`, a transcript, a board as text, or a file of games or positions.
        player: Who judges, as for `match`; by default "engine:6", or "perfect" in the small games.
        number: Takes only this game or position of a file, counting from 1.
        format, skip_invalid: As for `read_games`.
        allow_exec, threads, progress: As for `run`.
    """
    files = ([_text_of(subject)], format, skip_invalid)
    game = subject._rules if isinstance(subject, _native.Board) else (None, None, None)

    def work(lab: _native.Lab) -> dict[str, Any]:
        spec = None if player is None else spec_of(lab, [player])[0]
        return lab.analyse(files, spec, number, game)

    return in_lab(work, allow_exec=allow_exec, threads=threads, progress=progress)


def solve(
    subject: Subject,
    *,
    up_to: int | None = None,
    format: str | None = None,
    skip_invalid: bool = False,
    threads: int | None = None,
    progress: bool | None = None,
) -> dict[str, Any]:
    """Solves endgames of Othello, and returns a dict.

    Each of its `positions` has a best `move`, the final `score` for the side to move, and the
    `line` of perfect play. 20 empty squares take a moment, and each more over twice as long.

    Args:
        subject: As for `analyse`. Of a game, its last position is solved.
        up_to: Leaves out the positions with more empty squares than this.
    """
    if isinstance(subject, _native.Board) and subject.game != "othello":
        raise ValueError(f"`solve` is for Othello; `analyse` is exact in {subject.game}")
    files = ([_text_of(subject)], format, skip_invalid)
    return in_lab(lambda lab: lab.solve(files, up_to), threads=threads, progress=progress)


def _text_of(subject: Subject) -> FilePath:
    if not isinstance(subject, _native.Board):
        return subject
    if subject.start is None:
        return subject.transcript
    # A game that begins at a board has no record, so its last position stands for it.
    cells = "".join("-XO"[square] for square in subject.to_numpy().flat)
    return f"{cells} {subject.to_move or 'black'}"
