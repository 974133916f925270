"""The table that a command returns."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

_UNITS = ("", "_nats", "_bits", "_nats2", "_bits2")
_SHOWN_ROWS = 20


class Result(dict[str, NDArray[Any]]):
    """A table: a dictionary of columns with the command line's names, which `pandas.DataFrame` takes.

    Each column is also an attribute, with or without its unit: `.capacity` is `["capacity_nats"]`, and `.lam`
    is `["lambda"]`. A key always gives a flat array. An attribute has the shape of the question, and so is a
    plain number or string when that had one answer. An empty cell is NaN or "".
    """

    def __init__(self, columns: Mapping[str, NDArray[Any]], shape: tuple[int, ...] = (-1,)) -> None:
        super().__init__(columns)
        self._shape = shape

    def __getattr__(self, name: str) -> Any:
        for unit in _UNITS:
            if (key := ("lambda" if name == "lam" else name) + unit) in self:
                column = self[key].reshape(self._shape)
                return column if column.ndim else column.item()
        raise AttributeError(f"there is no column '{name}', only {', '.join(self)}")

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *("lam" if key == "lambda" else key for key in self)]

    def __repr__(self) -> str:
        count = len(next(iter(self.values()), ()))
        columns = [[name, *map(_cell, cells[:_SHOWN_ROWS])] for name, cells in self.items()]
        widths = [max(map(len, column)) for column in columns]
        lines = ["  ".join(map(str.rjust, row, widths)).rstrip() for row in zip(*columns)]
        return "\n".join(lines + ([f"… {count} rows in all"] if count > _SHOWN_ROWS else []))


def _cell(value: object) -> str:
    if isinstance(value, tuple):
        return " ".join(map(_cell, value))
    if isinstance(value, float):
        return "" if np.isnan(value) else f"{value:.6g}"
    return str(value)
