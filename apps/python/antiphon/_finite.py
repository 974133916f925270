"""Error probabilities of finite networks, and the smallest network for a target."""

from __future__ import annotations

from typing import Any

from numpy.typing import ArrayLike

from ._commands import Channels, Numbers, Words, run
from ._result import Result


def error(
    channel: Channels,
    *,
    M: Numbers,
    s: Numbers,
    N: Numbers | None = None,
    rate: Numbers | None = None,
    theta: Numbers | None = None,
    lam: Numbers | None = None,
    links: Numbers | None = None,
    threshold: Numbers | None = None,
    rule: Words = "neuronal",
    steps: Numbers = 1,
    values: ArrayLike | None = None,
    unit: str = "nats",
    threads: int = 1,
    **reading: Any,
) -> Result:
    """Bounds on the chance that a random network loses its pattern, with a row for each combination.

    M, s       The number of α-nodes, and how many of them are excited.
    N, rate    The number of β-nodes, or the rate log C(M, s)/N in `unit` that sets it.
    theta      The probability of a link. In its place give `lam` = s·theta, or the exact number of `links` of
               each α-node, or nothing for the best theta.
    rule       "neuronal", "separate", "winner" or "efficient".
    threshold  The d of the first two rules; the best by default.
    steps      For how many steps one network has to hold the pattern.

    The bounds are the columns error_lower and error_upper, which are equal where the error is known exactly.
    Under a rule with a threshold, miss and false_alarm are the chances for one node in one step.
    See `channel` for `values` and `reading`.
    """
    return run("error", locals())


def design(
    channel: Channels,
    *,
    s: Numbers,
    error: Numbers,
    M: Numbers | None = None,
    N: Numbers | None = None,
    theta: Numbers | None = None,
    lam: Numbers | None = None,
    links: Numbers | None = None,
    rule: Words = "neuronal",
    steps: Numbers = 1,
    values: ArrayLike | None = None,
    threads: int = 1,
    **reading: Any,
) -> Result:
    """The least N for a given M, or the largest M for a given N, whose error is bounded by `error`.

    The best theta and threshold are found with it. `theta` or `lam` keeps theta fixed, and `links` gives each
    α-node exactly that many links, or the best number if it is "best". The rest is as for `error`.

    The columns include N, M, theta, threshold, error_upper and asymptotic_N, the size that the rule's
    capacity suggests. Raises ValueError if no network can meet the target.
    """
    return run("design", locals())
