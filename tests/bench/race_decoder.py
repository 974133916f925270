"""`antiphon simulate --rule efficient`, start-up included, beside belief propagation in Numba, on one core.

Both draw a fresh network for each trial, for a noisy OR channel.
"""

import csv
import math
import os
import subprocess
from collections.abc import Mapping
from typing import Any

import numba
import numpy as np
from harness import figure, print_table, race
from peers.draws import exponential

P0, P1 = 0.01, 0.95

# N, M, s, θ and the trials in a round
SETTINGS = [(170, 600, 10, 0.08, 3000), (80, 3000, 4, 0.17, 1000), (2000, 10000, 80, 0.01, 100)]


@numba.njit(fastmath=True, error_model="numpy")
def revise(members: Any, messages: Any, odds: Any, contrast: float, cavity: Any, fresh: float) -> None:
    """One pool's turn. A message is a likelihood ratio, and `fresh` is the share of it that is replaced."""
    against_clean = 1.0
    for i in range(len(members)):
        cavity[i] = odds[members[i]] / messages[i]
    for i in range(len(members)):
        against_clean *= 1 + min(cavity[i], 1e9)
    scale = contrast / min(against_clean, 1e300)
    for i in range(len(members)):
        messages[i] += fresh * (1 / (1 + scale * (1 + min(cavity[i], 1e9))) - messages[i])
        cavity[i] *= messages[i]
    for i in range(len(members)):
        odds[members[i]] = cavity[i]


@numba.njit(fastmath=True, error_model="numpy")
def errors_of_numba(N: int, M: int, s: int, theta: float, trials: int, rng: Any) -> int:
    links = np.empty(int(1.2 * N * M * theta) + 1000, np.uint32)
    ends, contrasts, cavity = np.zeros(N + 1, np.int64), np.empty(N), np.empty(M)
    stride = -1 / math.log1p(-theta)
    errors = 0
    for _ in range(trials):
        # The first s nodes are excited, and a tie counts as an error.
        count = 0
        for k in range(N):
            j = int(exponential(rng) * stride)
            fires = rng.random() < (P1 if j < s else P0)
            contrasts[k] = P0 / P1 - 1 if fires else (1 - P0) / (1 - P1) - 1
            while j < M:
                links[count] = j
                count += 1
                j += 1 + int(exponential(rng) * stride)
            ends[k + 1] = count
        messages, odds, beliefs = np.ones(count), np.full(M, s / (M - s)), np.zeros(M)
        for sweep in range(30):
            for k in range(N):
                pool = slice(ends[k], ends[k + 1])
                revise(links[pool], messages[pool], odds, contrasts[k], cavity, 0.8 if sweep else 1.0)
            moved = 0.0
            for j in range(M):
                belief = 1 - 1 / (1 + odds[j])
                moved = max(moved, abs(belief - beliefs[j]))
                beliefs[j] = belief
            if moved < 0.02:
                break
        errors += odds[:s].min() <= odds[s:].max()
    return errors


def errors_of_ours(N: int, M: int, s: int, theta: float, trials: int, seed: int) -> int:
    line = f"simulate -c or:p0={P0},p1={P1} -N {N} -M {M} -s {s} --theta {theta} --rule efficient"
    line += f" --trials {trials} --seed {seed} --threads 1 --format csv"
    printed = subprocess.check_output([os.environ["ANTIPHON"], *line.split()], text=True)
    return int(next(csv.DictReader(printed.splitlines()))["errors"])


def no_more_errors(errors: Mapping[str, int]) -> None:
    if errors["antiphon"] - errors["Numba"] > 4 * math.sqrt(sum(errors.values())):
        raise AssertionError(errors)


def row(N: int, M: int, s: int, theta: float, trials: int) -> list[str]:
    seeds = iter(range(100))
    seconds = race(
        {
            "antiphon": lambda seed: errors_of_ours(N, M, s, theta, trials, seed),
            "Numba": lambda seed: errors_of_numba(N, M, s, theta, trials, np.random.default_rng(seed)),
        },
        lambda: next(seeds), 3, no_more_errors,
    )
    fast, slow = trials / seconds["antiphon"], trials / seconds["Numba"]
    return [f"N = {N}, M = {M}, s = {s}, θ = {theta}", figure(fast), figure(slow), figure(fast / slow), "2"]


if __name__ == "__main__":
    print_table(
        "The decoder, in trials a second",
        ["setting", "antiphon", "Numba", "ratio", "target"],
        (row(*setting) for setting in SETTINGS),
    )
