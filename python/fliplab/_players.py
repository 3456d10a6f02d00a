"""Gives models and functions a name in a lab, by which they can be players."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, SupportsIndex

import numpy as np

from . import _native
from ._identity import Identities, digest
from ._model import Model

Move = str | SupportsIndex
OwnPlayer = Model | Callable[[_native.Board], Move | Iterable[Move]]
Player = str | OwnPlayer


def add_players(lab: _native.Lab, players: Mapping[str, OwnPlayer], identities: Identities) -> None:
    for name, player in players.items():
        if isinstance(player, str):
            raise TypeError(
                "`players` takes only a fliplab.Model or a function of a Board; write the text "
                f"{player!r} in the config itself, in place of `{name}`"
            )
        if lab.has_player(name):
            raise ValueError(f"`{name}` is a built-in player; give yours another name")
        content = digest(player._content) if isinstance(player, Model) else ""
        _add(lab, name, content + identities.get(name, ""), player)


def unidentified(own: Mapping[str, object], identities: Identities) -> list[str]:
    """The names that need an identity and lack one. A model without Python code needs none."""
    files = {name for name, thing in own.items() if isinstance(thing, Model) and thing._is_its_file}
    return [name for name in own if name not in identities and name not in files]


def spec_of(lab: _native.Lab, players: Iterable[Player]) -> list[str]:
    """The text that stands for each player. Brackets keep a name apart from the built-in ones."""
    specs: list[str] = []
    for player in players:
        if isinstance(player, str):
            specs.append(player)
            continue

        name = player.name if isinstance(player, Model) else getattr(player, "__name__", "function")
        name = "<" + re.sub(r"[^\w -]", "", name.replace(".", " ")) + ">"
        specs.append(name + "2" if name in specs else name)
        # Nothing of these games is kept, so the player needs no identity.
        _add(lab, specs[-1], "", player)
    return specs


def _add(lab: _native.Lab, name: str, known_by: str, player: OwnPlayer) -> None:
    if isinstance(player, Model):
        lab.add_model(name, known_by, player._native)
    elif callable(player):
        lab.add_function(name, known_by, lambda board: _as_list(player(board)))
    else:
        raise TypeError(
            f"a player is a text, a fliplab.Model or a function of a Board, not {player!r}"
        )


def _as_list(moves: Any) -> Any:
    if isinstance(moves, Mapping):
        raise TypeError(
            "a player returns its move, or a list of equally good ones, and not a dict; for the "
            "likeliest move of a policy, return `max(policy, key=policy.get)`"
        )
    return moves if np.iterable(moves) and not isinstance(moves, str) else [moves]
