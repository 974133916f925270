"""Runs any command of the program from Python values. Each public function is a typed call of `run`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Union

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import Mask, exact, is_small, thread_count, unmask, word
from ._channel import Channel, ChannelLike, natives
from ._messages import OPTIONS, warn
from ._options import READING, as_options, is_listed
from ._result import Result
from ._tables import has_headings, is_file

Channels = Union[ChannelLike, Sequence[ChannelLike]]
"""One channel or several. A spec may hold ranges, as in "bsc:flip=0..0.5/11"."""

Numbers = ArrayLike
"""A number, a sequence or array of them, or a list as the command line spells it, such as "1..100"."""

Words = Union[str, Sequence[str]]

_COLUMN_OF = {"lam": "lambda", "error": "target"}


def run(command: str, arguments: Mapping[str, Any]) -> Result:
    """The table of a command for a function's arguments, among which `reading` holds its further keywords.

    The attributes of the result are scalars if it has one row and no argument was a list.
    """
    keywords = dict(arguments)
    unit, threads = word("unit", keywords.pop("unit", "nats")), thread_count(keywords.pop("threads", 1))
    reading = keywords.pop("reading", {})
    for keyword in reading.keys() - READING:
        raise TypeError(f"unexpected keyword argument '{keyword}'")
    sources, several = _sources(keywords.pop("channel", None))
    not_rows = ("values", "rule") if command == "table" else ("values", "shard")
    lists = [name for name, value in keywords.items() if is_listed(value) and name not in not_rows]
    masks = _leave_out_masked(keywords, [name for name in lists if OPTIONS[command][name].takes == "numbers"])

    channels: list[Any] = []
    for source in sources:
        channels.extend([source] if is_file(source) else natives(source, reading))
    if any(map(is_file, sources)) or all(isinstance(each, Channel) for each in sources):
        keywords.update(reading)
    options = as_options(command, {"channel": channels or None, **keywords})
    cells, notes = _core.run_command(command, options, unit, threads)
    warn(notes)

    columns = {name: _column(each) for name, each in cells.items()}
    for name, mask in masks.items():
        column = columns.get(_COLUMN_OF.get(name, name))
        if len(masks) == 1 and np.array_equal(column, keywords[name]):  # type: ignore[arg-type]
            columns = {heading: _column(_spread(each, mask)) for heading, each in cells.items()}
        else:
            warn([f"left out the rows of {mask.sum()} masked values of {name}"])
    one_row = len(next(iter(columns.values()), ())) == 1
    return Result(columns, () if one_row and not lists and not several else (-1,))


def _sources(given: Any) -> tuple[list[Any], bool]:
    """Each source of a channel, and whether they came as a list. A list of rows of numbers is one source."""
    is_vector = getattr(given, "ndim", 0) == 1
    if not is_listed(given) or (has_headings(given) and not is_vector) or getattr(given, "ndim", 1) == 2:
        return [] if given is None else [given], False
    items = list(given)
    if not items:
        raise ValueError("channel needs at least one value")
    first = items[0]
    is_source = is_file(first) or isinstance(first, Channel) or callable(first) or hasattr(first, "items")
    if is_source or np.ndim(unmask(first)[0]) == 2:
        return items, True
    return [given if is_vector else items], False


def _leave_out_masked(keywords: dict[str, Any], names: list[str]) -> dict[str, Mask]:
    """Takes the masked points out of these lists of numbers, and says where they were."""
    masks = {}
    for name in names:
        data, mask = unmask(keywords[name])
        if mask is not None and not mask.all():
            keywords[name], masks[name] = exact(data)[~mask], mask.ravel()
    return masks


def _spread(cells: _core.Cells, mask: Mask) -> _core.Cells:
    """The cells with an empty one at each masked point."""
    places = np.flatnonzero(mask) - np.arange(mask.sum())
    if isinstance(cells, tuple):
        labels, codes = cells
        return [*labels, type(labels[0])()], np.insert(codes, places, len(labels))
    return np.insert(cells, places, _core.no_integer if cells.dtype.kind == "i" else np.nan)


def _column(cells: _core.Cells) -> NDArray[Any]:
    if isinstance(cells, tuple):
        labels, codes = cells
        # The last label keeps NumPy from making a matrix of equally long tuples.
        return np.array([*labels, None], dtype=object).take(codes)
    if cells.dtype.kind != "i" or _core.are_finite(cells):
        return cells
    infinite, empty = cells == _core.infinite, cells == _core.no_integer
    # Only floats can be inf or NaN, and only Python's integers are exact beside them.
    column: NDArray[Any] = cells.astype(np.float64 if is_small(cells[~(infinite | empty)]) else object)
    column[infinite], column[empty] = np.inf, np.nan
    return column
