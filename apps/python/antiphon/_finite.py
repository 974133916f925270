"""Error probabilities of finite networks, and the smallest network for a target."""

from numpy.typing import ArrayLike

from ._commands import Channels, Numbers, Words, run
from ._result import Result


def error(
    channel: Channels,
    *,
    N: Numbers,
    M: Numbers,
    s: Numbers,
    theta: Numbers,
    threshold: Numbers | None = None,
    rule: Words = "neuronal",
    steps: Numbers = 1,
    values: ArrayLike | None = None,
    unit: str = "nats",
    threads: int = 1,
) -> Result:
    """Bounds on the chance that a random network loses its pattern, with a row for each combination.

    The network has N beta-nodes, M alpha-nodes of which s are excited, and links of probability theta.
    `threshold` is the neuronal rule's d, and None picks the best. The other rules are "winner" and
    "efficient". `values` gives the channel's outputs other values.

    The columns are channel, rule, N, M, s, theta, threshold, steps, error_lower, error_upper, miss,
    false_alarm, rate_nats and capacity_nats. The two bounds are equal where the error is known exactly. miss
    and false_alarm are those of one node in one step under the neuronal rule, and NaN under the others.
    """
    return run(
        "error", channel=channel, N=N, M=M, s=s, theta=theta, threshold=threshold, rule=rule, steps=steps,
        values=values, unit=unit, threads=threads,
    )


def design(
    channel: Channels,
    *,
    M: Numbers,
    s: Numbers,
    error: Numbers,
    rule: Words = "neuronal",
    steps: Numbers = 1,
    values: ArrayLike | None = None,
    threads: int = 1,
) -> Result:
    """The least N, with its theta and threshold, whose bound on the error over `steps` is at most `error`.

    The columns are channel, rule, M, s, steps, N, theta, threshold, error_upper, asymptotic_N and target.
    asymptotic_N is the size that the rule's capacity suggests. Raises ValueError if no N can meet the target.
    """
    return run(
        "design", channel=channel, M=M, s=s, error=error, rule=rule, steps=steps, values=values,
        threads=threads,
    )
