"""Simulation of finite networks, and the check of any simulator against the theory."""

import csv
import os
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Optional, Protocol, Union

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Reals, reals
from ._commands import Channels, Numbers, Words, run
from ._result import Result

FileName = Union[str, "os.PathLike[str]"]


class Columns(Protocol):
    """A table by columns, such as a DataFrame, a dictionary or the result of `simulate`."""

    def items(self) -> Iterable[tuple[Any, Any]]: ...


def simulate(
    channel: Channels,
    *,
    s: Numbers,
    N: Optional[Numbers] = None,
    M: Optional[Numbers] = None,
    theta: Optional[Numbers] = None,
    threshold: Optional[Numbers] = None,
    rule: Words = "neuronal",
    steps: Numbers = 1,
    trials: Optional[float] = None,
    seed: int = 1,
    literal: bool = False,
    trials_per_network: Optional[float] = None,
    each_network: bool = False,
    matrix: Union[FileName, ArrayLike, None] = None,
    save_matrix: Optional[FileName] = None,
    shard: Union[str, tuple[int, int], None] = None,
    theory: bool = False,
    values: Optional[ArrayLike] = None,
    threads: int = 1,
) -> Result:
    """Errors in random trials, with 95% intervals, for every combination of the settings.

    There are 10,000 trials by default. Each has a fresh network unless `trials_per_network`, `matrix` or
    `save_matrix` says otherwise.

    All the thresholds share the same trials. `matrix` is a file or an array of 0s and 1s with a row for each
    α-node, and gives M, N and theta. `shard=(I, K)` runs part I of K, with I from 1. `theory` adds the
    bounds of `error`. A seed gives the same counts on any number of threads.
    """
    options: dict[str, Any] = dict(
        channel=channel, values=values, N=N, M=M, s=s, theta=theta, threshold=threshold, rule=rule,
        steps=steps, trials=trials, seed=seed, literal=literal, trials_per_network=trials_per_network,
        each_network=each_network, save_matrix=save_matrix, theory=theory, threads=threads,
        shard=shard if shard is None or isinstance(shard, str) else "/".join(map(str, shard)),
    )
    if matrix is None or isinstance(matrix, (str, os.PathLike)):
        return run("simulate", matrix=matrix, **options)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "array")
        path.write_bytes(_matrix_text(reals("matrix", matrix)))
        result = _run_without(folder, "simulate", matrix=path, **options)
    result["matrix"][:] = path.name
    return result


def check(
    runs: Union[FileName, Columns, Sequence[Union[FileName, Columns]]],
    channel: Optional[Channels] = None,
    *,
    rule: Optional[str] = None,
    values: Optional[ArrayLike] = None,
    saturate: bool = False,
    threads: int = 1,
) -> Result:
    """A verdict on each setting of a simulator's results: consistent, inconclusive or inconsistent.

    `runs` is a file, a DataFrame, a dictionary of columns or a result of `simulate`, or a list of those, with
    the columns N, M, s, theta, threshold, trials and errors. `channel` and `rule` serve the rows that name
    none; pass a channel made from a matrix or a callable even if the rows name it.
    """
    several = isinstance(runs, Sequence) and not isinstance(runs, str)
    given: Any = runs
    with tempfile.TemporaryDirectory() as folder:
        written: dict[int, Path] = {}
        files: list[FileName] = []
        for number, table in enumerate(given if several else [given], 1):
            if not isinstance(table, (str, os.PathLike)) and id(table) not in written:
                written[id(table)] = _write_runs(table, Path(folder, f"table {number}"))
            files.append(table if isinstance(table, (str, os.PathLike)) else written[id(table)])
        return _run_without(
            folder, "check", files=files if several else files[0], channel=channel, rule=rule, values=values,
            saturate=saturate, threads=threads,
        )


def _run_without(folder: str, command: str, **options: Any) -> Result:
    """Runs a command, leaving the temporary folder out of its messages."""
    try:
        return run(command, **options)
    except ValueError as problem:
        raise type(problem)(str(problem).replace(folder + os.sep, "")) from None


def _matrix_text(links: Reals) -> bytes:
    if links.ndim != 2 or links.size == 0:
        raise ValueError(f"matrix has shape {links.shape}, not (M, N) with M, N ≥ 1")
    ones = links == 1
    if (wrong := ~ones & (links != 0)).any():
        j, k = np.argwhere(wrong)[0]
        raise ValueError(f"matrix[{j}, {k}] is {links[j, k]}, but a link must be 0 or 1")
    text = np.full((len(links), links.shape[1] + 1), ord("\n"), np.uint8)
    text[:, :-1] = ones.view(np.uint8) + ord("0")
    return text.tobytes()


def _write_runs(table: Columns, path: Path) -> Path:
    if not hasattr(table, "items"):
        raise TypeError(f"runs must be a file or a table of named columns, not {type(table).__name__}")
    columns = dict(table.items())
    cells = np.broadcast_arrays(*(np.atleast_1d(np.asarray(each, object)) for each in columns.values()))
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(columns)
        writer.writerows(zip(*(each.tolist() for each in cells)))
    return path
