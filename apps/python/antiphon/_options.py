"""From keywords and their values to the options of a command."""

from __future__ import annotations

import numbers
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeGuard

import numpy as np

from . import _core
from ._arrays import complete, exact, flag, reals, whole
from ._messages import OPTIONS, LimitExceeded, Option
from ._tables import is_file

READING = ("saturate", "input", "response", "count", "levels", "by", "cells", "transpose")
"""The keywords that say how to read a measured channel."""


def is_listed(value: object) -> TypeGuard[Iterable[Any]]:
    return hasattr(value, "__iter__") and not is_file(value) and getattr(value, "ndim", 1) > 0


def as_options(command: str, keywords: Mapping[str, object]) -> list[tuple[str, object]]:
    """The options' names and values, as the extension takes them. None and False leave an option out."""
    options = OPTIONS[command]
    return [
        (options[keyword].name, piece)
        for keyword, value in keywords.items()
        if value is not None and value is not False
        for piece in _pieces(options[keyword], value)
    ]


def _pieces(option: Option, value: object) -> Iterator[object]:
    """The value in the pieces that the option takes one after another."""
    if option.takes == "flag":
        yield flag(option.keyword, value)
    elif isinstance(value, (str, bytes, os.PathLike)):
        yield os.fsencode(value)
    elif option.takes == "numbers":
        yield from _numbers(option, value)
    elif isinstance(value, (_core.Channel, _core.DataTable, _core.Network)):
        yield value
    elif isinstance(value, list) and value:
        for each in value:
            yield from _pieces(option, each)
    elif isinstance(value, (numbers.Real, np.bool_)):  # a label, such as a level or the number of a column
        yield str(int(value) if isinstance(value, (bool, np.bool_)) else value).encode()
    elif isinstance(value, np.ndarray):
        yield from _pieces(option, complete(option.keyword, value).tolist())
    elif isinstance(value, Iterable):
        if not (items := list(value)):
            raise ValueError(f"{option.keyword} needs at least one value")
        yield from _pieces(option, items)
    else:
        raise TypeError(f"{option.keyword} cannot be {value!r}")


def _numbers(option: Option, value: object) -> Iterator[object]:
    name = option.keyword
    if isinstance(value, range):
        if value[_core.max_rows:]:
            raise LimitExceeded(f"{name} has more values than the limit of {_core.max_rows}")
        value = np.arange(value.start, value.stop, value.step)
    elif not hasattr(value, "__array__") and isinstance(value, Iterable) and not isinstance(value, Sequence):
        value = list(value)
    value = complete(name, value)
    array = exact(value)
    if array.dtype.kind == "i" or (array.dtype.kind == "u" and array.max(initial=0) < 9e18):
        yield np.array(array, np.int64, order="C")
    elif array.dtype.kind in "OUu":  # text among the numbers, or integers that a double would round
        for each in np.asarray(value, object).flat:
            if isinstance(each, str):
                yield each.encode()
            else:
                yield np.array(whole(name, each)) if isinstance(each, numbers.Integral) else reals(name, each)
    elif array.dtype.kind == "b" and array.ndim == 0:
        raise TypeError(f"{name} takes numbers, not {value}")
    else:
        yield reals(name, array)
