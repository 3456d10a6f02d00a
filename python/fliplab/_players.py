"""Gives models, networks, searches and functions a name in a lab, by which they can be players."""

import itertools
import json
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, SupportsIndex

import numpy as np

from . import _native
from ._identity import Identities, digest
from ._model import Model
from ._network import Network
from ._search import Search

Move = str | SupportsIndex
OwnPlayer = Model | Network | Search | Callable[[_native.Board], Move | Iterable[Move]]
Player = str | OwnPlayer

_KINDS = "a fliplab.Model, a fliplab.Network, a search from `mcts` or a function of a Board"


def add_players(lab: _native.Lab, players: Mapping[str, OwnPlayer], identities: Identities) -> None:
    for name, player in players.items():
        if isinstance(player, str):
            raise TypeError(
                f"`players` takes only {_KINDS}; write the text {player!r} in the config itself, "
                f"in place of `{name}`"
            )
        if lab.has_player(name):
            raise ValueError(f"`{name}` is a built-in player; give yours another name")
        _add(lab, name, identities.get(name, ""), player)


def unidentified(own: Mapping[str, object], identities: Identities) -> list[str]:
    """The names that need an identity and lack one. A model without Python code needs none."""

    def needs_no_identity(thing: object) -> bool:
        return all(isinstance(part, Model) and part._is_its_file for part in parts(thing))

    return [name for name in own if name not in identities and not needs_no_identity(own[name])]


def parts(player: object) -> list[object]:
    """The guides of a search, or else the player itself."""
    return list(player.guides.values()) if isinstance(player, Search) else [player]


def spec_of(lab: _native.Lab, players: Iterable[Player]) -> list[str]:
    """The text that stands for each player. Brackets keep a name apart from the built-in ones."""
    taken: set[str] = set()

    def spec(player: Player) -> str:
        if isinstance(player, str):
            return player
        if isinstance(player, Search):
            return _inline_toml(player, {key: spec(guide) for key, guide in player.guides.items()})

        is_named = isinstance(player, Model | Network)
        name = getattr(player, "name" if is_named else "__name__", "function")
        name = "<" + re.sub(r"[^\w -]", "", name.replace(".", " ")) + ">"
        numbered = itertools.chain([name], (f"{name}{nth}" for nth in itertools.count(2)))
        taken.add(name := next(free for free in numbered if free not in taken))
        # Nothing of these games is kept, so the player needs no identity.
        _add(lab, name, "", player)
        return name

    return [spec(player) for player in players]


def _inline_toml(search: Search, guides: Mapping[str, str]) -> str:
    """The search as an inline table of TOML, given the texts of its guides."""
    fields = {**search.settings, **guides}.items()
    return (
        "{" + ", ".join(f"{key} = {json.dumps(it, ensure_ascii=False)}" for key, it in fields) + "}"
    )


def _add(lab: _native.Lab, name: str, identity: str, player: OwnPlayer) -> None:
    contents = [digest(part._content) for part in parts(player) if isinstance(part, Model)]
    known_by = "".join(contents) + identity

    if isinstance(player, Model):
        lab.add_model(name, known_by, player._native)
    elif isinstance(player, Network):
        lab.add_network(name, known_by, player._arrays)
    elif isinstance(player, Search):
        guides = {}
        for key, guide in player.guides.items():
            guides[key] = guide if isinstance(guide, str) else f"<{key} of {name}>"
            if not isinstance(guide, str):
                _add(lab, guides[key], identity, guide)
        table = _inline_toml(player, guides)
        lab.add_alias(name, known_by + table, table)
    elif callable(player):
        lab.add_function(name, known_by, lambda board: _as_list(player(board)))
    else:
        raise TypeError(f"a player is a text, {_KINDS}, not {player!r}")


def _as_list(moves: Any) -> Any:
    if isinstance(moves, Mapping):
        raise TypeError(
            "a player returns its move, or a list of equally good ones, and not a dict; for the "
            "likeliest move of a policy, return `max(policy, key=policy.get)`"
        )
    return moves if np.iterable(moves) and not isinstance(moves, str) else [moves]
