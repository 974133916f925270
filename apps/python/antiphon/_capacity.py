"""Capacities and their optima."""

from __future__ import annotations

from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import at_points, excited, one_excited, real, reals, thread_count, unmask, word
from ._channel import Channel, ChannelLike, native
from ._commands import Channels, Numbers, Words, run
from ._options import is_listed
from ._result import Result

_ONE_LOAD = "give either theta or lam"


@overload
def capacity(
    channel: ChannelLike, s: float, theta: float | None = ..., *, lam: float | None = ...,
    rule: str = ..., values: ArrayLike | None = ..., unit: str = ..., threads: int = ...,
) -> float: ...


@overload
def capacity(
    channel: ChannelLike, s: ArrayLike, theta: ArrayLike | None = ..., *, lam: ArrayLike | None = ...,
    rule: Words = ..., values: ArrayLike | None = ..., unit: str = ..., threads: int = ...,
) -> Any: ...


def capacity(
    channel: ChannelLike,
    s: ArrayLike,
    theta: ArrayLike | None = None,
    *,
    lam: ArrayLike | None = None,
    rule: Words = "efficient",
    values: ArrayLike | None = None,
    unit: str = "nats",
    threads: int = 1,
) -> Any:
    """The capacity per β-node, with s nodes excited and links present with probability `theta`.

    `s` is a whole number up to 1e18, or inf for the Poisson limit. Give `theta`, or the mean input
    `lam` = s·theta, which the limit needs. They broadcast against `s`, and scalars give a float.
    A masked point gives a masked result. `rule` is "efficient", "neuronal", "winner" or "separate", and a
    list of rules adds a first axis. `values` gives the outputs other values, and `unit` is "nats" or "bits".
    `threads=0` uses every core, and no result depends on it.

    Every value above 1e-100 has a relative error of at most 1e-12 under the efficient rule with discrete
    outputs, and otherwise 1e-10. Where a channel's steps cancel, as in parity, other rules may lose more.
    """
    law = channel._native if isinstance(channel, Channel) and values is None else native(channel, values)
    by_lambda = theta is None
    if by_lambda == (lam is None):
        raise ValueError(_ONE_LOAD)
    load = lam if by_lambda else theta
    # Numbers and plain arrays need nothing more.
    if (found := _core.capacity(law, s, load, by_lambda, rule, unit, threads)) is not None:
        return found
    return _converted(law, s, load, by_lambda, rule, unit, threads)


def _converted(
    law: _core.Channel, s: object, load: object, by_lambda: bool, rule: Any, unit: object, threads: object
) -> Any:
    if is_listed(rule):
        each = [_converted(law, s, load, by_lambda, word("rule", one), unit, threads) for one in rule]
        return np.array(each) if unmask(each)[1] is None else np.ma.stack(each)
    settings = by_lambda, word("rule", rule), word("unit", unit), thread_count(threads)

    def evaluate(s: object, load: object) -> Any:
        return _core.capacity(law, excited(s), reals("lam" if by_lambda else "theta", load), *settings)

    return at_points(evaluate, s, load)


class NeuronalSupremum(NamedTuple):
    """The neuronal capacity in nats, and the z that reaches it: 1 for no capacity, inf if only approached."""

    capacity: float
    z: float


def neuronal_supremum(
    channel: ChannelLike, s: float, theta: float | None = None, *, lam: float | None = None,
    values: ArrayLike | None = None,
) -> NeuronalSupremum:
    """The supremum in the paper's (18) at one point, which is given as for `capacity`."""
    load = lam if theta is None else theta
    if (theta is None) == (lam is None):
        raise ValueError(_ONE_LOAD)
    if unmask(s)[1] is not None or unmask(load)[1] is not None:
        return NeuronalSupremum(np.nan, np.nan)
    point = one_excited(s), real("lam" if theta is None else "theta", load), theta is None
    return NeuronalSupremum(*_core.neuronal_supremum(native(channel, values), *point))


def table(
    channel: Channels,
    s: Numbers,
    theta: Numbers | None = None,
    *,
    lam: Numbers | None = None,
    rule: Words = ("efficient", "neuronal"),
    asymptotic: bool = False,
    values: ArrayLike | None = None,
    unit: str = "nats",
    threads: int = 1,
    **reading: Any,
) -> Result:
    """A row for every channel, s and `theta` or `lam`, with a column of capacities for each rule.

    The columns are channel, s, theta, lambda and `<rule>_nats`. `asymptotic` adds the efficient rule's
    Poisson limit and 1/s expansion, and a channel from counts adds debiased values and standard errors.
    Points with `lam` above s are left out with a warning.
    """
    return run("table", locals())


def optimum(
    channel: Channels,
    s: Numbers,
    *,
    rule: Words = "efficient",
    shannon: bool = False,
    values: ArrayLike | None = None,
    unit: str = "nats",
    threads: int = 1,
    **reading: Any,
) -> Result:
    """The global maximum of the capacity over theta, or over lam where s is inf.

    The columns are channel, rule, s, theta, lambda, capacity_nats, status and ties. With one channel and one
    rule, the attributes have the shape of `s`. The capacity is right to 1e-10 and a peak's position to 1e-8,
    both relative. The status is one of:

    - "ok": one highest peak;
    - "tie": equal peaks, of which the first is reported and the tuple `ties` holds the others;
    - "flat": a plateau, whose ends are in `ties`;
    - "zero": no information anywhere, so that theta and lam are NaN;
    - "rising": no lam reaches the top. The capacity is its limit if lam is inf, and otherwise a lower bound.

    `shannon` adds the capacity over all input laws on 0..s, an upper limit. A channel from counts adds a
    debiased value and its standard error.
    """
    result = run("optimum", locals())
    shape = np.shape(unmask(s)[0])
    return Result(result, shape) if len(shape) > 1 and np.prod(shape) == len(result["s"]) else result


def families() -> Result:
    """The families that a spec can name, with columns spec and law."""
    return run("channel", {})


def describe(
    channel: Channels,
    u: Numbers | None = None,
    *,
    s: Numbers | None = None,
    theta: Numbers | None = None,
    lam: Numbers | None = None,
    values: ArrayLike | None = None,
    **reading: Any,
) -> Result:
    """The law as it was understood: a row for each input u and output y, with its probability p.

    By default `u` is every input up to the last row, or the first few of a family with many.

    With `s`, and `theta` or `lam`, there is a row for each y instead. Its probability is P0 when a β-node has
    no link to one given excited node, and P1 when it has. The separate rule sums their log_ratio.
    """
    return run("channel", locals())
