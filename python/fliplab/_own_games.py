"""Games that are in memory, as the games of a run. They become a file, which its report can name."""

import hashlib
import json
import math
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._config import Config, FilePath, named
from ._games import Games, checked_moves


def with_games(
    config: Config, sets: Mapping[str, Any] | None, games: Games | ArrayLike | None, dir: FilePath
) -> tuple[Config, Mapping[str, Any]]:
    """Returns the config and its `set`, with each `Games` replaced by the path of a file."""

    def as_files(value: Any, key: str) -> Any:
        match value:
            case Games():
                files = [_write(value, dir)]
                return {"files": files} if key.split(".")[-1] == "games" else files
            case Mapping():
                return {name: as_files(inner, str(name)) for name, inner in value.items()}
            case list() | tuple() if any(isinstance(item, Games) for item in value):
                return [_write(item, dir) if isinstance(item, Games) else item for item in value]
        return value

    changes = dict(named("set", sets))
    if games is not None:
        changes = {"games.files": _as_games(games), **changes}
    return as_files(config, ""), as_files(changes, "")


def _as_games(games: Games | ArrayLike) -> Games:
    if isinstance(games, Games):
        return games
    moves = np.asarray(games)
    if moves.ndim != 2 or moves.dtype.kind not in "iu":
        raise TypeError(
            "`games` is what `read_games` or `selfplay` returns; name files in `games.files`"
        )
    return Games(checked_moves(moves), np.full(len(moves), math.nan), [{}] * len(moves))


def _write(games: Games, dir: FilePath) -> Path:
    """Writes one line of JSON for each game. Equal games get the same file."""
    if len(games) == 0:
        raise ValueError("there is no game among these `Games`")
    if games._rules[0] != "othello":
        raise ValueError(f"a config takes `Games` of Othello, not of {games._rules[0]}")

    lines = []
    for moves, result, tags in zip(games.moves.tolist(), games.results, games.tags, strict=True):
        transcript = "".join(f"{'abcdefgh'[at % 8]}{at // 8 + 1}" for at in moves if at != -1)
        fields = {"moves": transcript, "result": None if math.isnan(result) else int(result)}
        lines.append(json.dumps({"tags": dict(tags), **fields}, default=str) + "\n")
    content = "".join(lines).encode()

    folder = Path(dir).absolute() / "datasets" / "from-python"
    file = folder / f"{hashlib.sha256(content).hexdigest()[:16]}.jsonl"
    if not file.is_file() or file.read_bytes() != content:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder, prefix=".") as scratch:
            Path(scratch, file.name).write_bytes(content)
            os.replace(Path(scratch, file.name), file)
    return file
