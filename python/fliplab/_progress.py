"""Shows what the lab is doing: a bar for each stage, and warnings."""

import html
import importlib
import sys
import time
import traceback
import warnings
from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path

from tqdm import tqdm

# The seconds before a stage shows its bar, and the least time between redraws.
_DELAY = 1.0
_INTERVAL = 0.2


class LabWarning(UserWarning):
    """Something that could mislead, though the work goes on."""


def warn(text: str) -> None:
    """Warns at the line that called into the package."""
    package, frames = Path(__file__).parent, reversed(traceback.extract_stack())
    ours = list(takewhile(lambda frame: Path(frame.filename).parent == package, frames))
    warnings.warn(_printable(text), LabWarning, stacklevel=len(ours) + 1)


def leak_warning(subject: str, leaks: Iterable[str]) -> str:
    causes = ", ".join(f"`{leak}`" for leak in leaks)
    return f"{subject} give the answer away, so their scores mislead; change {causes} in the config"


class Watcher:
    """Receives the progress events of one call."""

    def __init__(self, progress: bool | None) -> None:
        is_watched = _is_notebook() or bool(sys.stderr and sys.stderr.isatty())
        self._shows_bars = is_watched if progress is None else progress
        self._bar: _TextBar | _NotebookBar | None = None
        self._stage = ("", 0)
        self._due = float("inf")
        self._said: set[str] = set()
        self.failures: list[str] = []

    def begin(self, stage: str, steps: int) -> None:
        self.close()
        if self._shows_bars:
            self._stage, self._due = (stage, steps), time.monotonic() + _DELAY

    def advance(self, done: int, detail: str) -> None:
        if time.monotonic() >= self._due:
            self._bar = self._bar or (_NotebookBar if _is_notebook() else _TextBar)(*self._stage)
            self._bar.show(min(done, self._stage[1]), _printable(detail))
            self._due = time.monotonic() + _INTERVAL

    def warn(self, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            warn(text)

    def fail(self, text: str) -> None:
        self.failures.append(text)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None


class _TextBar:
    def __init__(self, stage: str, steps: int) -> None:
        layout = "{desc} {bar:30} {percentage:3.0f}%{postfix}" if steps else "{desc} {elapsed}"
        self._bar = tqdm(desc=stage, total=steps, bar_format=layout, leave=False)

    def show(self, done: int, detail: str) -> None:
        self._bar.n = done
        self._bar.set_postfix_str(detail)

    def close(self) -> None:
        self._bar.close()


class _NotebookBar:
    """A progress bar that needs no widgets, and leaves nothing in the saved notebook."""

    def __init__(self, stage: str, steps: int) -> None:
        display = importlib.import_module("IPython.display").display
        self._stage, self._steps = stage, steps
        self._place = display({"text/html": ""}, raw=True, display_id=True)

    def show(self, done: int, detail: str) -> None:
        share = f'value="{done}" max="{self._steps}"' if self._steps else ""
        bar = f"{self._stage} <progress {share}></progress> {html.escape(detail)}"
        self._place.update({"text/html": bar}, raw=True)

    def close(self) -> None:
        self._place.update({"text/html": ""}, raw=True)


def _is_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def _printable(text: str) -> str:
    """Keeps control characters in a name from a file away from the terminal."""
    return "".join(mark if mark.isprintable() or mark == "\n" else " " for mark in text)
