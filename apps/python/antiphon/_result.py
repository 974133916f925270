"""The table that a command returns."""

from __future__ import annotations

import html
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

_UNITS = ("_nats", "_bits", "_nats2", "_bits2")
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
        for key in name, *(["lambda"] if name == "lam" else [name + unit for unit in _UNITS]):
            if key in self:
                column = self[key].reshape(self._shape)
                return column if column.ndim else column.item()
        raise AttributeError(f"there is no column '{name}', only {', '.join(self)}")

    @property
    def values(self) -> Any:
        """The column of that name, if there is one. A call of it gives all the columns, as for a dict."""
        if "values" not in self:
            return super().values
        column = self.__getattr__("values")
        both = _ValuesText(column) if isinstance(column, str) else column.view(_ValuesArray)
        both.result = self
        return both

    def __dir__(self) -> list[str]:
        short = {"lam" if key == "lambda" else key.removesuffix(unit) for key in self for unit in _UNITS}
        return [*super().__dir__(), *{*self, *short} - {"lambda", "values"}]

    def __repr__(self) -> str:
        rows, footer = self._shown()
        widths = [max(map(len, column)) for column in zip(*rows)]
        lines = ["  ".join(map(str.rjust, row, widths)).rstrip() for row in rows]
        return "\n".join([*lines, footer] if footer else lines)

    def _repr_html_(self) -> str:
        rows, footer = self._shown()
        head, body = _html_rows("th", rows[:1]), _html_rows("td", rows[1:])
        # The classes keep a notebook from setting text between dollar signs as mathematics.
        start = '<table class="tex2jax_ignore mathjax_ignore">'
        table = f"{start}<thead>{head}</thead><tbody>{body}</tbody></table>"
        return f"{table}<p>{footer}</p>" if footer else table

    def _shown(self) -> tuple[list[tuple[str, ...]], str]:
        """The headings and first rows as text, and a line to say if there are more."""
        count = max((len(cells) for _, cells in self.items()), default=0)
        columns = [[name, *map(_cell, cells[:_SHOWN_ROWS])] for name, cells in self.items()]
        return list(zip(*columns)), f"… {count} rows in all" if count > _SHOWN_ROWS else ""


class _DictionaryMethod:
    """Lets the column `values` also serve the code that takes a Result for a dictionary."""

    result: Result

    def __call__(self) -> Iterable[NDArray[Any]]:
        return dict.values(self.result)


class _ValuesText(_DictionaryMethod, str):
    pass


class _ValuesArray(_DictionaryMethod, np.ndarray):  # type: ignore[type-arg]
    def __repr__(self) -> str:
        return repr(np.asarray(self))


def _cell(value: object) -> str:
    if isinstance(value, tuple):
        return " ".join(map(_cell, value))
    if isinstance(value, float):
        return "" if np.isnan(value) else f"{value:.6g}"
    return str(value)


def _html_rows(tag: str, rows: Iterable[Iterable[str]]) -> str:
    cells = ("".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in row) for row in rows)
    return "".join(f"<tr>{row}</tr>" for row in cells)
