"""Simulation and decoding of finite networks, and the check of any simulator against the theory."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike

from . import _core
from ._channel import ChannelLike
from ._commands import Channels, Numbers, Words, run
from ._messages import warn
from ._result import Result
from ._tables import Columns, FileName, data_table, has_headings, is_file, network, node_labels, observations


def simulate(
    channel: Channels,
    *,
    s: Numbers | None = None,
    prevalence: Numbers | None = None,
    M: Numbers | None = None,
    N: Numbers | None = None,
    rate: Numbers | None = None,
    theta: Numbers | None = None,
    lam: Numbers | None = None,
    links: Numbers | None = None,
    balanced: bool = False,
    threshold: Numbers | None = None,
    rule: Words = "neuronal",
    steps: Numbers = 1,
    trials: float | None = None,
    seed: int = _core.default_seed,
    literal: bool = False,
    trials_per_network: float | None = None,
    each_network: bool = False,
    matrix: FileName | Columns | ArrayLike | None = None,
    save_matrix: FileName | None = None,
    shard: str | tuple[int, int] | None = None,
    theory: bool = False,
    values: ArrayLike | None = None,
    unit: str = "nats",
    threads: int = 1,
    **reading: Any,
) -> Result:
    """Errors in random trials, with 95% intervals, for every combination of the settings.

    The settings are those of `error`, and these:

    prevalence    In place of s, the chance that each α-node is excited.
    balanced      With `links`, the β-nodes have equal numbers of links, to within one.
    trials        10,000 by default. All the thresholds share them.
    seed          The same seed gives the same counts, on any number of threads.
    literal       Build every network and follow the paper step by step.
    trials_per_network, each_network   Reuse each network for that many trials, and give a row for each.
    matrix        Run on this network: a file, DataFrame or array of 0s and 1s, with a row for each α-node.
    save_matrix   Run on one random network, and write it to this file.
    shard         (I, K) runs part I of K of the trials, with I from 1.
    theory        Add the bounds of `error`.
    """
    return run("simulate", dict(locals(), matrix=network(matrix)))


def decode(
    channel: ChannelLike,
    matrix: FileName | Columns | ArrayLike,
    observed: FileName | Columns | ArrayLike,
    *,
    s: int | None = None,
    prevalence: float | None = None,
    rule: str = "efficient",
    threshold: float | None = None,
    M: int | None = None,
    N: int | None = None,
    values: ArrayLike | None = None,
    threads: int = 1,
    **reading: Any,
) -> Result:
    """Which α-nodes of a network were excited, given the outputs of its β-nodes.

    matrix    A file, a DataFrame or an array of 0s and 1s with a row for each α-node. Labels such as
              "Pool 3", or `M` or `N`, can say that it is the other way round.
    observed  An output for each β-node: a file, a sequence in their order, or a Series or dictionary by their
              labels. NaN, None or a masked element is a missing observation.
    s, prevalence   The number of excited nodes, or the chance that each one is.

    There is a row for each α-node, the excited ones first. The columns are node (its label, or its number
    from 1), excited (1 or 0), posterior (an estimate) and status ("proved", "tie" or "best found").
    Without labels there is also the column index, which numbers the nodes from 0 as NumPy does.
    """
    result = run("decode", dict(locals(), matrix=network(matrix), observed=observations(observed, matrix)))
    if result["node"].dtype != object:
        result["index"] = result["node"] - 1
    elif hasattr(matrix, "columns"):
        result["node"] = node_labels(result["node"], matrix)
    return result


def check(
    runs: FileName | Columns | Sequence[FileName | Columns],
    channel: Channels | None = None,
    *,
    rule: str | None = None,
    values: ArrayLike | None = None,
    threads: int = 1,
    **reading: Any,
) -> Result:
    """A verdict on each setting of a simulator's results: consistent, inconclusive or inconsistent.

    `runs` is a file, a DataFrame, a dictionary of columns or a result of `simulate`, or a list of those, with
    the columns N, M, s, theta, threshold, trials and errors. `channel` and `rule` serve the rows that name
    none; pass a channel made from a matrix or a callable even if the rows name it.
    """
    return run("check", dict(locals(), runs=_run_tables(runs)))


def _run_tables(runs: Any) -> object:
    several = isinstance(runs, Sequence) and not is_file(runs)
    tables: dict[int, object] = {}
    for number, table in enumerate(runs if several else [runs], 1):
        if id(table) in tables:
            warn([f"table {number} is given twice and counted once"])
        elif is_file(table) or has_headings(table):
            tables[id(table)] = table if is_file(table) else data_table(table, f"table {number}")
        else:
            raise TypeError(f"runs must be a file or a table of named columns, not {type(table).__name__}")
    return list(tables.values()) if several else tables[id(runs)]
