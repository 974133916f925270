"""From what users pass to the contiguous int64 and float64 arrays that the extension reads."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core

Reals = NDArray[np.float64]


def reals(name: str, given: object) -> Reals:
    """Real numbers as doubles. Text and complex numbers are refused, though NumPy would convert them."""
    array = np.asarray(given)
    if array.dtype.kind not in "biufO":
        raise TypeError(f"{name} takes real numbers, not {array.dtype.type.__name__}")
    if array.dtype.kind == "O" and any(each is None for each in array.flat):
        raise TypeError(f"{name} takes real numbers, not None")
    return np.require(array, np.float64, ["C", "A"])


def excited(s: ArrayLike) -> NDArray[Any]:
    """Values of s, with every integer exact: NumPy would round those of [10**18 - 1, inf] to doubles."""
    array = np.asarray(s)
    if array.dtype.kind == "i":
        return np.require(array, np.int64, ["C", "A"])
    if array.dtype.kind == "f" and hasattr(s, "dtype"):
        return reals("s", array)
    counts = [_core.excited_count(each) for each in np.asarray(s, dtype=object).flat]
    return np.array(counts, dtype=np.int64).reshape(array.shape)


def broadcast(first: NDArray[Any], second: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Both at their common shape, except that a scalar stays one."""
    if first.ndim == 0 or second.ndim == 0:
        return first, second
    shape = np.broadcast(first, second).shape
    return np.full(shape, first), np.full(shape, second)


def whole(name: str, given: float) -> int:
    """An integer, which may be written as 1e6."""
    if not abs(given) < 9e18 or given != int(given):
        raise ValueError(f"{name} = {given} is not a whole number below the limit of 9e18")
    return int(given)
