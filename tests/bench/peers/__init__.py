"""The code that a user might write instead of calling antiphon, at three levels of effort.

Each module offers `efficient(law, s)`, `neuronal(law, s)` and `optimum(law)`. These do their set-up and
return the function to be timed, from an array of θ (of λ when s is inf; of s for `optimum`) to nats. All take
the usual difference of entropies, with no care for its rounding.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import stats

import antiphon

Array = NDArray[Any]
Evaluator = Callable[[Array], Array]


class Law(NamedTuple):
    """rows[u, j] is the probability of the output values[j]; the last row holds for all larger u."""

    rows: Array
    values: Array


def tabulate(spec: str, most: int) -> Law:
    """A channel's rows up to u = most, with no more rows or columns than double precision can tell."""
    channel = antiphon.channel(spec)
    inputs = np.arange(1 + (most if channel.last_row is None else min(most, channel.last_row)))
    family, _, fields = spec.partition(":")
    if family == "adder":
        return Law(np.eye(len(inputs)), inputs.astype(float))
    if family not in ("poisson", "gaussian"):
        rows = np.array([channel.row(u).probabilities for u in inputs])
        changes = np.flatnonzero(np.abs(rows - rows[-1]).max(axis=1) > 1e-16)
        return Law(rows[:changes.max(initial=0) + 2], channel.values)
    given = {key: float(value) for key, value in (field.split("=") for field in fields.split(","))}
    if family == "poisson":
        means = given["base"] + given["gain"] * inputs
        values = np.arange(1 + stats.poisson(means.max()).isf(1e-15))
        return Law(stats.poisson(means[:, None]).pmf(values), values)
    sigma = given["sigma"]
    spacing = sigma * min(sigma, 1) / 2
    values = spacing * np.arange(-math.ceil(8 * sigma / spacing), (inputs[-1] + 8 * sigma) / spacing)
    return Law(spacing * stats.norm(inputs[:, None], sigma).pdf(values), values)
