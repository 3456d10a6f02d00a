"""Shows what the lab is doing: a bar for each stage, and warnings."""

import sys
import traceback
import warnings
from itertools import takewhile
from pathlib import Path

from tqdm import tqdm

# Work that takes fewer seconds shows no bar.
_DELAY = 1.0
_BAR = "{desc} {bar:30} {percentage:3.0f}% {elapsed}{postfix}"


class LabWarning(UserWarning):
    """Something that could mislead, though the work goes on."""


class Watcher:
    """Hears of the events of one call."""

    def __init__(self, progress: bool | None) -> None:
        is_watched = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
        self._shows_bars = is_watched if progress is None else progress
        self._bar: tqdm | None = None
        self._said: set[str] = set()
        self.failures: list[str] = []

    def begin(self, stage: str, steps: int) -> None:
        self.close()
        if self._shows_bars:
            layout = _BAR if steps else "{desc} {elapsed}"
            self._bar = tqdm(
                desc=stage, total=steps, bar_format=layout, delay=_DELAY, leave=False, miniters=0
            )

    def advance(self, done: int, detail: str) -> None:
        if self._bar is not None:
            self._bar.set_postfix_str(_printable(detail), refresh=False)
            self._bar.update(min(done, self._bar.total) - self._bar.n)

    def warn(self, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            warnings.warn(_printable(text), LabWarning, stacklevel=_level_of_caller())

    def fail(self, text: str) -> None:
        self.failures.append(text)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None


def _printable(text: str) -> str:
    """A name from a file must not steer the terminal."""
    return "".join(mark if mark.isprintable() or mark == "\n" else " " for mark in text)


def _level_of_caller() -> int:
    """That of the line that called into the package, as seen from `Watcher.warn`."""
    package = Path(__file__).parent
    frames = reversed(traceback.extract_stack())
    return len(list(takewhile(lambda frame: Path(frame.filename).parent == package, frames)))
