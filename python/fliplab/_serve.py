"""The lab in a browser, with your own players."""

import contextlib
import os
import uuid
from collections.abc import Mapping

from . import _native
from ._config import FilePath, named
from ._lab import in_lab
from ._players import OwnPlayer, add_players


def serve(
    *,
    players: Mapping[str, OwnPlayer] | None = None,
    dir: FilePath = "",
    port: int | None = None,
    open: bool = False,
    allow_exec: bool = False,
    threads: int | None = None,
) -> None:
    """Does what `fliplab serve` does: it prints an address, and answers until you press Ctrl-C.

    Args:
        players: Yours by name, to play against on the board and to judge its moves.
        dir: The lab's folder, which is the current one until the call ends.
        port: By default the first that is free from 8064; 0 is any.
        open: Starts a browser on it.
        allow_exec, threads: As for `run`.
    """
    own = named("players", players)
    if port is not None and not 0 <= port < 2**16:
        raise ValueError(f"`port` must be from 0 to 65535, not {port}")

    def work(lab: _native.Lab) -> None:
        # An experiment in the browser can name these players. Its results must not be reused later.
        add_players(lab, own, dict.fromkeys(own, uuid.uuid4().hex))
        lab.serve(port, open, lambda text: print(text, end="", flush=True))

    with contextlib.chdir(os.getcwd()), contextlib.suppress(KeyboardInterrupt):
        in_lab(work, dir=dir, allow_exec=allow_exec, threads=threads)
