"""The runs of a lab's folder."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ._columns import AsDataFrame
from ._config import FilePath
from ._lab import in_lab


def history(dir: FilePath = "") -> History:
    """The runs in the `reports` of the lab in `dir`. One that cannot be read gets a warning."""
    if not Path(dir).is_dir():
        raise FileNotFoundError(f"there is no folder {dir}")

    answer = in_lab(lambda lab: lab.history(), dir=dir, progress=False)
    found = History.__new__(History)
    found.runs, found._columns = answer["runs"], answer["columns"]
    return found


class History(AsDataFrame):
    """The runs of a lab, from the oldest.

    As a table it has a row for each entry of each run: its `report`, `name` and `date`, the columns
    of `results.csv`, and each setting under its dotted key.

    Attributes:
        runs: A dict for each run, with its settings and its best score.
    """

    runs: list[dict[str, Any]]

    def __init__(self, *_: object) -> None:
        """Not to be called: a history comes from `fliplab.history`."""
        raise TypeError("a fliplab.History comes from `fliplab.history`")

    def __len__(self) -> int:
        return len(self.runs)

    def __repr__(self) -> str:
        return f"<fliplab.History of {len(self)} run{'' if len(self) == 1 else 's'}>"
