"""Capacities and their optima."""

from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _core
from ._arrays import Reals
from ._channel import Channel, ChannelLike, native
from ._commands import Channels, Numbers, Words, run
from ._result import Result

_ONE_LOAD = "give either theta or lam"


@overload
def capacity(
    channel: ChannelLike, s: float, theta: float | None = ..., *, lam: float | None = ...,
    rule: str = ..., unit: str = ..., threads: int = ...,
) -> float: ...


@overload
def capacity(
    channel: ChannelLike, s: ArrayLike, theta: ArrayLike | None = ..., *, lam: ArrayLike | None = ...,
    rule: str = ..., unit: str = ..., threads: int = ...,
) -> Any: ...


def capacity(
    channel: ChannelLike,
    s: ArrayLike,
    theta: ArrayLike | None = None,
    *,
    lam: ArrayLike | None = None,
    rule: str = "efficient",
    unit: str = "nats",
    threads: int = 1,
) -> float | Reals:
    """The capacity per β-node, with s nodes excited and links present with probability `theta`.

    `s` is a whole number up to 1e18, or inf for the Poisson limit. Give `theta`, or the mean input
    `lam` = s·theta, which the limit needs. They broadcast against `s`, and scalars give a float.
    `rule` is "efficient", "neuronal", "winner" or "separate", and `unit` is "nats" or "bits".
    `threads=0` uses every core, and no result depends on it.

    Every value above 1e-100 has a relative error of at most 1e-12 under the efficient rule with discrete
    outputs, and otherwise 1e-10. Where a channel's steps cancel, as in parity, other rules may lose more.
    """
    law = channel._native if isinstance(channel, Channel) else native(channel)
    by_lambda = theta is None
    if by_lambda == (lam is None):
        raise ValueError(_ONE_LOAD)
    load = lam if by_lambda else theta
    result = _core.capacity(law, s, load, by_lambda, rule, unit, threads)
    if result is None:
        points = _arrays.broadcast(_arrays.excited(s), _arrays.reals("lam" if by_lambda else "theta", load))
        result = _core.capacity(law, *points, by_lambda, rule, unit, threads)
        assert result is not None
    return result


class NeuronalSupremum(NamedTuple):
    """The neuronal capacity in nats, and the z that reaches it: 1 for no capacity, inf if only approached."""

    capacity: float
    z: float


def neuronal_supremum(
    channel: ChannelLike, s: float, theta: float | None = None, *, lam: float | None = None
) -> NeuronalSupremum:
    """The supremum in the paper's (18) at one point, which is given as for `capacity`."""
    load = lam if theta is None else theta
    if load is None or None not in (theta, lam):
        raise ValueError(_ONE_LOAD)
    top = _core.neuronal_supremum(native(channel), _core.excited_count(s), load, theta is None)
    return NeuronalSupremum(*top)


def table(
    channel: Channels,
    s: Numbers,
    theta: Numbers | None = None,
    *,
    lam: Numbers | None = None,
    rule: Words = ("efficient", "neuronal"),
    asymptotic: bool = False,
    unit: str = "nats",
    threads: int = 1,
) -> Result:
    """A row for every channel, s and `theta` or `lam`, with a column of capacities for each rule.

    The columns are channel, s, theta, lambda and `<rule>_nats`. `asymptotic` adds the efficient rule's
    Poisson limit and 1/s expansion, and a channel from counts adds debiased values and standard errors.
    Points with `lam` above s are left out with a warning.
    """
    rules = rule if isinstance(rule, str) else ",".join(rule)
    return run(
        "table", channel=channel, s=s, theta=theta, lam=lam, rule=rules, asymptotic=asymptotic, unit=unit,
        threads=threads,
    )


def optimum(
    channel: Channels,
    s: Numbers,
    *,
    rule: Words = "efficient",
    shannon: bool = False,
    unit: str = "nats",
    threads: int = 1,
) -> Result:
    """The global maximum of the capacity over theta, or over lam where s is inf.

    The columns are channel, rule, s, theta, lambda, capacity_nats, status and ties. With one channel and one
    rule, the attributes have the shape of `s`. The capacity is right to 1e-10 and a peak's position to 1e-8,
    both relative. The status is one of:

    - "ok": one highest peak;
    - "tie": equal peaks, of which the first is reported and the tuple `ties` holds the others;
    - "flat": a plateau, whose ends are in `ties`;
    - "zero": no information anywhere, so that theta and lam are NaN;
    - "rising": still growing where the search ends.

    `shannon` adds the capacity over all input laws on 0..s, an upper limit. A channel from counts adds a
    debiased value and its standard error.
    """
    result = run("optimum", channel=channel, s=s, rule=rule, shannon=shannon, unit=unit, threads=threads)
    ties = np.empty(len(result["ties"]), dtype=object)
    ties.fill(())
    for row in np.flatnonzero(result["ties"] != ""):
        ties[row] = tuple(map(float, result["ties"][row].split()))
    result["ties"] = ties
    return Result(result, np.shape(s)) if np.ndim(s) > 1 and np.size(s) == len(ties) else result


def families() -> Result:
    """The families that a spec can name, with columns spec and law."""
    return run("channel")


def describe(channel: Channels, u: Numbers | None = None) -> Result:
    """The law as it was understood: a row for each input u and output y that has a probability p above 0.

    By default `u` is every input up to the last row, or the first few of a family with many.
    """
    return run("channel", channel=channel, u=u)
