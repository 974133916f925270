"""From what users pass to the numbers and contiguous arrays that the extension reads."""

from __future__ import annotations

import numbers
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core

Reals = NDArray[np.float64]
Mask = NDArray[np.bool_]

# More than any machine has cores, and within a C int.
_MANY_THREADS = 2**20

_SCALARS = frozenset((bool, int, float, str, np.float64, np.int64))


def unmask(given: Any) -> tuple[Any, Mask | None]:
    """The data, and which of its elements are masked, or None if none is.

    `np.asarray` would drop the mask of an array, and of arrays in a list. pandas.NA counts as masked.
    """
    mask = None
    if isinstance(given, (list, tuple)):
        if not _SCALARS.issuperset(map(type, given)):
            parts = [unmask(each) for each in given]
            given = [data for data, _ in parts]
            if any(hidden is not None for _, hidden in parts):
                mask = np.array([np.zeros(np.shape(data), bool) if at is None else at for data, at in parts])
    elif isinstance(given, np.ndarray):
        if type(given) is not np.ndarray and np.ma.isMaskedArray(given):  # type: ignore[no-untyped-call]
            mask = np.asarray(np.ma.getmaskarray(given))  # type: ignore[no-untyped-call]
        given = np.asarray(given)
    elif hasattr(given, "isna"):
        given, mask = np.asarray(given), np.asarray(given.isna())
    elif type(given).__name__ == "NAType":
        given, mask = np.nan, np.array(True)
    return given, mask if mask is not None and mask.any() else None


def complete(name: str, given: object) -> Any:
    """The data of something that has no meaning for a missing element."""
    data, mask = unmask(given)
    if mask is not None:
        place = f"[{', '.join(map(str, np.argwhere(mask)[0]))}]" if mask.ndim else ""
        raise ValueError(f"{name}{place} is masked or missing, but needs a value")
    return data


def filled(given: object, missing: float) -> Any:
    """The data, with `missing` in place of each masked element."""
    data, mask = unmask(given)
    return data if mask is None else np.where(mask, missing, data)


def reals(name: str, given: object) -> Reals:
    """Real numbers as doubles. Text and complex numbers are refused, though NumPy would convert them."""
    array = np.asarray(complete(name, given))
    if array.dtype.kind == "O":
        for each in array.flat:
            if each is None or isinstance(each, (str, bytes)) or not hasattr(each, "__float__"):
                raise TypeError(f"{name} takes real numbers, not {type(each).__name__}")
    elif array.dtype.kind not in "biuf":
        raise TypeError(f"{name} takes real numbers, not {array.dtype.type.__name__}")
    return np.require(array, np.float64, ["C", "A"])


def real(name: str, given: object) -> float:
    """One real number."""
    if type(given) is float:
        return given
    array = reals(name, given)
    if array.size != 1:
        raise TypeError(f"{name} takes one number, not {array.size}")
    return float(array.item())


def whole(name: str, given: object) -> int:
    """One integer, which may be written as 1e6."""
    number = given if isinstance(given, (int, np.integer)) else real(name, given)
    if not -9e18 < number < 9e18 or number != int(number):
        raise ValueError(f"{name} = {number} is not a whole number below the limit of 9e18")
    return int(number)


def thread_count(threads: object) -> int:
    """The number of threads, as the extension takes it."""
    return max(-_MANY_THREADS, min(whole("threads", threads), _MANY_THREADS))


def word(name: str, given: object) -> str:
    """One string."""
    if not isinstance(given, str):
        raise TypeError(f"{name} takes one word, not {type(given).__name__}")
    return given


def flag(name: str, given: object) -> bool:
    """True or False, as Python or NumPy has them, or 1 or 0."""
    array = np.asarray(complete(name, False if given is None else given))
    if array.ndim or array.dtype.kind not in "biu" or array.item() not in (0, 1):
        raise TypeError(f"{name} takes True or False, not {given!r}")
    return bool(array)


def is_small(array: NDArray[Any]) -> bool:
    """Whether doubles hold all the integers up to the size of its finite elements."""
    return not np.any(np.isfinite(array) & (np.abs(array) >= 2**53))


def exact(given: object) -> NDArray[Any]:
    """An array in which no integer is rounded, as NumPy would round those of [10**18 - 1, inf]."""
    array = np.asarray(given)
    is_exact = array.dtype.kind != "f" or hasattr(given, "dtype") or is_small(array)
    return array if is_exact else np.asarray(given, object)


def excited(s: object) -> NDArray[Any]:
    """Values of s as int64 or float64."""
    array = exact(s)
    if array.dtype.kind == "i":
        return np.require(array, np.int64, ["C", "A"])
    if array.dtype.kind not in "uO":
        return reals("s", array)
    return np.array([one_excited(each) for each in array.flat], np.int64).reshape(array.shape)


def one_excited(s: object) -> int:
    """One value of s."""
    return _core.excited_count(s if isinstance(s, numbers.Integral) else real("s", s))


def at_points(function: Callable[..., Any], *points: object) -> Any:
    """function(*points), which broadcasts its arguments, called only where none of them is masked.

    A masked point gives a masked NaN, and a plain NaN if all the arguments are scalars.
    """
    arrays, masks = zip(*map(unmask, points))
    if all(mask is None for mask in masks):
        return function(*arrays)
    arrays = tuple(np.broadcast_arrays(*map(exact, arrays)))
    hidden = np.zeros(arrays[0].shape, bool)
    for mask in masks:
        hidden |= False if mask is None else mask
    if hidden.ndim == 0:
        return np.nan
    values = np.full(hidden.shape, np.nan)
    values[~hidden] = function(*(array[~hidden] for array in arrays))
    return np.ma.masked_array(values, hidden, fill_value=np.nan)  # type: ignore[no-untyped-call]
