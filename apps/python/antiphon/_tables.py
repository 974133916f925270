"""From DataFrames, dictionaries of columns and arrays to the tables and networks that the library reads."""

from __future__ import annotations

import numbers
import os
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Protocol, Union

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import complete, exact, is_small, reals, unmask

FileName = Union[str, "os.PathLike[str]"]


class Columns(Protocol):
    """A table by columns, such as a DataFrame, a dictionary or a `Result`."""

    def items(self) -> Iterable[tuple[Any, Any]]: ...


def is_file(source: object) -> bool:
    return isinstance(source, (str, bytes)) or hasattr(source, "__fspath__")


def has_headings(source: Any) -> bool:
    """Whether it is a DataFrame, a Series, a dictionary of columns or an array of records."""
    return hasattr(source, "items") or bool(getattr(getattr(source, "dtype", None), "names", None))


def data_table(source: Any, name: str | None = None, *, row_numbers: bool = False) -> _core.DataTable:
    """The table that a file of the same cells would be, with a blank for each masked or missing one.

    An index comes first, as `to_csv` writes it. One that only numbers the rows is kept if `row_numbers`.
    """
    is_pandas = hasattr(source, "reset_index")
    name = name or (type(source).__name__ if is_pandas else "table" if has_headings(source) else "array")
    if is_pandas:
        columns = _index_columns(source, row_numbers) + _frame_columns(source)
    elif hasattr(source, "items"):
        columns = list(source.items())
    elif has_headings(source):
        columns = [(field, source[field]) for field in source.dtype.names]
    else:
        columns = [("", column) for column in _array_columns(source, name)]
    cells = [_cells(column, f"column {heading!r} of {name}") for heading, column in columns]
    # One value, such as the N of every run, serves a whole column.
    single = [np.ndim(column) == 0 if len(each) == 1 else False for (_, column), each in zip(columns, cells)]
    lengths = {len(each) for each, alone in zip(cells, single) if not alone} or {1}
    if len(lengths) > 1:
        raise ValueError(f"the columns of {name} differ in length: {min(lengths)} and {max(lengths)}")
    for i in np.flatnonzero(single):
        cells[i] = cells[i] * max(lengths) if isinstance(cells[i], list) else cells[i].repeat(max(lengths))
    return _core.DataTable(name, [(_heading(heading), each) for (heading, _), each in zip(columns, cells)])


def network(source: Any) -> FileName | _core.DataTable | _core.Network | None:
    """The value of `matrix`."""
    if source is None or is_file(source):
        return source  # type: ignore[no-any-return]
    if has_headings(source):
        _refuse_masks(source, lambda heading: True)
        return data_table(source, row_numbers=True)
    links = np.asarray(complete("matrix", source.toarray() if hasattr(source, "toarray") else source))
    if links.dtype.kind not in "biuf":
        links = reals("matrix", links)
    if links.ndim != 2 or links.size == 0:
        raise ValueError(f"matrix has shape {links.shape}, not (M, N) with M, N ≥ 1")
    ones = links if links.dtype == bool else links == 1
    if ones is not links and np.count_nonzero(links != 0) != np.count_nonzero(ones):
        j, k = np.argwhere(~ones & (links != 0))[0]
        raise ValueError(f"matrix[{j}, {k}] is {links[j, k]}, but a link must be 0 or 1")
    return _core.Network(np.ascontiguousarray(ones).view(np.uint8))


def observations(source: Any, matrix: object) -> FileName | _core.DataTable:
    """The value of `observed`. A Series or a dictionary of single outputs goes by the β-nodes' labels."""
    if is_file(source):
        return source  # type: ignore[no-any-return]
    if isinstance(source, dict) and not any(np.ndim(each) for _, each in source.items()):
        source = {"pool": list(source), "y": [each for _, each in source.items()]}
    elif hasattr(source, "reset_index") and source.ndim == 1:
        # An index 0, 1, 2, … holds labels if the network's labels are those numbers too, in whatever order.
        is_labelled = set(getattr(matrix, "columns", ())) == set(source.index)
        labels = {"pool": source.index} if _index_columns(source, row_numbers=is_labelled) else {}
        source = {**labels, "y": source}
    return data_table(source, "observed")


def node_labels(nodes: NDArray[Any], matrix: Any) -> NDArray[Any]:
    """The labels as a DataFrame has them, which may be numbers, for the text that the library gives back."""
    own = {str(label): label for label in (*matrix.columns, *matrix.index)}
    return np.array([own.get(node, node) for node in nodes] + [None], object)[:-1]


def measurements(source: Any, name: str | None, reading: Mapping[str, Any]) -> dict[str, object]:
    """The table of a measured channel, as the keyword `channel`, and the keywords for reading it."""
    keywords = dict(reading)
    for role in reading.keys() & {"input", "response", "count", "by"}:
        if isinstance(column := reading[role], (int, np.integer)) and hasattr(source, "columns"):
            # A DataFrame's headings may be numbers themselves, and its index is not counted as a column.
            number = list(source.columns).index(column) + 1 if column in source.columns else int(column)
            keywords[role] = number + len(_index_columns(source, row_numbers=False)) if number > 0 else number
    if not has_headings(source):
        # The rows of a bare array are the inputs in order, whatever its first column looks like.
        keywords.setdefault("input", "none")
    # A blank in a matrix of counts is 0, which a masked count is not.
    if "response" not in reading and str(reading.get("cells")).lower() != "responses":
        if not has_headings(source):
            complete("matrix", source)
        _refuse_masks(source, lambda heading: isinstance(heading, numbers.Real))
    return {"channel": data_table(source, name), **keywords}


def _refuse_masks(source: object, is_chosen: Callable[[object], bool]) -> None:
    """For those columns of a dictionary in which a blank would count as 0."""
    for heading, column in source.items() if isinstance(source, dict) else ():
        if is_chosen(heading):
            complete(f"column {heading}", column)


def _index_columns(frame: Any, row_numbers: bool) -> list[tuple[Any, Any]]:
    index = frame.index
    if index.names == [None] and not row_numbers and np.array_equal(index, np.arange(len(index))):
        return []
    return [(name, index.get_level_values(level)) for level, name in enumerate(index.names)]


def _frame_columns(frame: Any) -> list[tuple[Any, Any]]:
    if frame.ndim == 1:
        return [(0 if frame.name is None else frame.name, frame)]
    # pivot_table and unstack put the name of the values in a level above the headings.
    if frame.columns.nlevels > 1 and frame.columns.droplevel(-1).nunique() > 1:
        raise ValueError("the DataFrame has several levels of headings; keep one")
    headings = frame.columns.get_level_values(-1)
    # The headings of a pivot on the trial are no values of y, though they are numbers.
    if re.search("trial|sweep|^rep(eat|etition)?$", str(headings.name).lower()):
        headings = [f"trial {heading}" for heading in headings]
    if frame.dtypes.nunique() == 1 and (cells := frame.to_numpy()).dtype.kind in "biuf":
        return list(zip(headings, np.ascontiguousarray(cells.T)))  # A wide matrix is slow to cut into Series.
    return [(heading, column) for heading, (_, column) in zip(headings, frame.items())]


def _array_columns(source: object, name: str) -> list[Any]:
    data, mask = unmask(source)
    array = _as_array(data)
    if array.ndim not in (1, 2):
        raise ValueError(f"{name} has shape {array.shape}, but a table has rows and columns")
    if mask is not None:
        array = np.ma.masked_array(array, mask)  # type: ignore[no-untyped-call]
    return [array] if array.ndim == 1 else list(array.T)


def _as_array(data: Any) -> NDArray[Any]:
    """NumPy would turn the numbers in a list into text if it held any text, and NaN into "nan"."""
    array = exact(data)
    return np.asarray(data, object) if array.dtype.kind in "US" else array


def _heading(label: object) -> str | float:
    if isinstance(label, (numbers.Real, np.bool_)):
        return float(label)
    return "" if label is None else str(label)


def _cells(column: object, name: str) -> Any:
    """An array of int64 or float64 if that holds the column exactly, and otherwise a list of text."""
    data, mask = unmask(column)
    array = np.atleast_1d(_as_array(data))
    if array.ndim > 1:
        raise ValueError(f"{name} has shape {array.shape}, but must be one-dimensional")
    if array.dtype.kind == "M":
        dates, places = np.unique(array, return_inverse=True)
        array = np.datetime_as_string(dates, unit="auto").astype(object)[places]
    if array.dtype == np.float32:
        array = _as_decimals(array)
    if array.dtype.kind == "f" or (mask is not None and array.dtype.kind in "biu" and is_small(array)):
        return reals(name, array if mask is None else np.where(mask, np.nan, array))
    if array.dtype.kind in "biu" and mask is None and np.can_cast(array.dtype, np.int64):
        return np.require(array, np.int64, ["C", "A"])
    items = (array if mask is None else np.where(mask, None, array)).tolist()  # type: ignore[call-overload]
    types = set(map(type, items))
    if types <= {str}:
        return items
    if all(issubclass(kind, (numbers.Real, np.bool_, type(None))) for kind in types):
        array = np.array(items, np.float64)
        if is_small(array):
            return array
    return [_text(item) for item in items]


def _as_decimals(singles: NDArray[Any]) -> NDArray[Any]:
    """The shortest decimals that round to these numbers, since a single-precision 0.1 means 0.1."""
    doubles = singles.astype(np.float64)
    with np.errstate(all="ignore"):
        exponents = np.floor(np.log10(np.abs(doubles)))
        # Single precision keeps any 6 digits, and 9 tell all its numbers apart.
        for digits in (9, 8, 7, 6):
            scale = 10.0 ** (digits - 1 - exponents)
            decimals = np.rint(singles.astype(np.float64) * scale) / scale
            doubles = np.where((scale >= 1) & (decimals.astype(np.float32) == singles), decimals, doubles)
    return doubles


def _text(item: object) -> str:
    if item is None or (isinstance(item, float) and np.isnan(item)):
        return ""
    return item.decode() if isinstance(item, bytes) else str(item)
