"""Overlap rates, growing s, and input laws other than the binomial."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _core
from ._arrays import Reals
from ._channel import ChannelLike, native
from ._commands import Channels, Numbers, run
from ._result import Result


def gamma(
    channel: Channels, s: Numbers, theta: Numbers | None = None, r: Numbers | None = None, *,
    lam: Numbers | None = None, values: ArrayLike | None = None, unit: str = "nats", threads: int = 1,
    **reading: Any,
) -> Result:
    """The overlap rates of Lemmas 1 and 2, for each `r` or by default for all from 1 to s.

    Give `theta`, or `lam` = s·theta.
    The columns are channel, s, theta, r, gamma_nats, rate_nats (s·gamma/r) and dispersion_nats2.
    Values above 1e-100 have a relative error of at most 1e-10.
    """
    return run("gamma", locals())


def scaling(
    channel: Channels, alpha: Numbers, lam: Numbers | None = None, *, values: ArrayLike | None = None,
    unit: str = "nats", threads: int = 1, **reading: Any,
) -> Result:
    """The neuronal rule's rates when s = M**alpha and theta = lam/s, by default at the best `lam`.

    The columns are channel, alpha, lambda, level (the threshold over N·theta), nominal_nats (the bound on
    (s/N) log M) and rate_nats (the information stored, which is 1 − alpha times that).
    """
    return run("scaling", locals())


class ShannonCapacity(NamedTuple):
    """A lower and an upper bound in nats, equal to 1e-9 relative, and the law that gives the lower."""

    capacity: float
    upper_bound: float
    inputs: NDArray[np.int64]
    probabilities: Reals


def shannon_capacity(channel: ChannelLike, s: float) -> ShannonCapacity:
    """The greatest mutual information over all laws of the input on 0, …, s.

    For s = inf, a family with no cap has infinite capacity and an empty law.
    """
    lower, upper, inputs, probabilities = _core.shannon_capacity(native(channel), _arrays.one_excited(s))
    return ShannonCapacity(lower, upper, np.array(inputs, dtype=np.int64), np.array(probabilities))


def mutual_information(
    channel: ChannelLike, probabilities: ArrayLike, inputs: ArrayLike | None = None
) -> float:
    """I(U; Y) in nats, when U takes the values `inputs`, by default 0, 1, 2, …, with these probabilities."""
    law = _arrays.reals("probabilities", probabilities)
    levels = np.arange(law.size) if inputs is None else _arrays.exact(_arrays.complete("inputs", inputs))
    if law.ndim != 1 or levels.ndim != 1:
        raise ValueError("probabilities and inputs are one-dimensional")
    whole = [_arrays.whole("input u", u) for u in levels.tolist()]
    return _core.mutual_information(native(channel), whole, law.tolist())
