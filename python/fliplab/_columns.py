"""Results as a data frame."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas
    import polars


class AsDataFrame:
    """A base class that gives its `_columns` as a data frame."""

    _columns: dict[str, list[Any]]

    def to_pandas(self) -> pandas.DataFrame:
        """The table, as a data frame."""
        import pandas

        return pandas.DataFrame(self._columns)

    def to_polars(self) -> polars.DataFrame:
        """The table, as a data frame."""
        import polars

        return polars.DataFrame(self._columns, strict=False)
