"""Runs any command of the program from Python values. Each public function is a typed call of `run`."""

import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Union

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import reals
from ._channel import Channel, ChannelLike, channel
from ._result import Result

Channels = Union[ChannelLike, Sequence[ChannelLike]]
"""One channel or several. A spec may hold ranges, as in "bsc:flip=0..0.5/11"."""

Numbers = ArrayLike
"""A number, a sequence or array of them, or a list as the command line spells it, such as "1..100"."""

Words = Union[str, Sequence[str]]


def run(command: str, /, *, unit: str = "nats", threads: int = 1, **options: object) -> Result:
    """The table of a command, whose notes become warnings.

    A keyword is an option's letter or its long name with underscores, and `lam` is --lambda. None leaves the
    option at its default. The attributes of the result are scalars if it has one row and no option was a
    sequence or array.
    """
    if "channel" in options:
        options["channel"] = _as_channels(options["channel"])
    pieces = [
        ("lambda" if name == "lam" else name.replace("_", "-"), piece)
        for name, value in options.items()
        if value is not None
        for piece in _pieces(name, value)
    ]
    cells, notes = _core.run_command(command, pieces, unit, threads)
    for note in notes:
        warnings.warn(note, stacklevel=3)
    columns = {name: _column(each) for name, each in cells.items()}
    one_row = len(next(iter(columns.values()), ())) == 1
    listed = any(_is_listed(value) for name, value in options.items() if name != "values")
    return Result(columns, () if one_row and not listed else (-1,))


def _as_channels(given: Any) -> object:
    """Specs, paths and channels as they are; a matrix, a DataFrame or a callable as the channel it makes."""
    named = (Channel, str, bytes, os.PathLike)
    if given is None or isinstance(given, named):
        return given
    if _is_listed(given) and not hasattr(given, "columns"):
        items = list(given)
        if not items or any(isinstance(each, named) for each in items):
            return [_as_channels(each) for each in items]
    return channel(given)


def _is_listed(value: object) -> bool:
    is_text = isinstance(value, (str, bytes))
    return isinstance(value, Iterable) and not is_text and getattr(value, "ndim", 1) > 0


def _pieces(name: str, value: object) -> Iterator[object]:
    """The value as flags, channels, bytes and arrays, which the option takes one after another."""
    if isinstance(value, (bool, np.bool_)):
        yield bool(value)
    elif isinstance(value, Channel):
        yield value._native
    elif isinstance(value, (str, bytes, os.PathLike)):
        yield os.fsencode(value)
    elif isinstance(value, range) and value.step == 1 and value:
        # As text, a range past the limit is refused before it fills the memory.
        yield f"{value[0]}..{value[-1]}".encode()
    elif (array := np.asarray(value)).dtype.kind == "i":
        yield np.array(array, np.int64, order="C")
    elif isinstance(value, (int, np.integer)):
        yield b"%d" % int(value)
    elif _is_listed(value) and array.size > 0 and not (array.dtype.kind == "f" and _is_exact(value, array)):
        assert isinstance(value, Iterable)
        for each in value:
            yield from _pieces(name, each)
    else:
        yield reals(name, array)


def _is_exact(value: object, array: NDArray[Any]) -> bool:
    """Whether NumPy cannot have rounded an integer of the value in making this array of floats."""
    return hasattr(value, "dtype") or not np.any(np.isfinite(array) & (np.abs(array) >= 2**53))


def _column(cells: "_core.Cells") -> NDArray[Any]:
    if isinstance(cells, tuple):
        labels, codes = cells
        return np.array(labels, dtype=object).take(codes)
    if cells.dtype.kind != "i":
        return cells
    infinite, empty = cells == _core.infinite, cells == _core.no_integer
    special = infinite | empty
    if not special.any():
        return cells
    # Only floats can be inf or NaN, and only Python's integers are exact beside them.
    column: NDArray[Any] = cells.astype(object if np.any(~special & (np.abs(cells) > 2**53)) else np.float64)
    column[infinite], column[empty] = np.inf, np.nan
    return column
