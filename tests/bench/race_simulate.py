"""`antiphon simulate`, start-up included, beside Numba simulators of a noisy OR channel, on one core."""

import csv
import math
import os
import subprocess
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numba
import numpy as np
from harness import figure, print_table, race
from numba.extending import intrinsic
from peers.draws import exponential
from scipy.special import bdtrc

P0, P1 = 0.05, 0.9
ONE = np.uint64(1)


class Setting(NamedTuple):
    N: int
    M: int
    s: int
    theta: float
    d: int


SETTINGS = [
    Setting(2000, 5000, 5, 0.1, 118),
    Setting(600, 20000, 2, 0.3, 124),
    Setting(8000, 2000, 20, 0.03, 144),
]


@intrinsic
def ones_in(typing_context: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return numba.int64(numba.uint64), emit


@numba.njit
def scatter(words: Any, bits: int, chance: float, rng: Any) -> None:
    """Sets each of the first `bits` bits with this chance, jumping from one to the next."""
    words[:] = 0
    stride = -1 / math.log1p(-chance)
    place = int(exponential(rng) * stride)
    while place < bits:
        words[place >> 6] |= ONE << np.uint64(place & 63)
        place += 1 + int(exponential(rng) * stride)


@numba.njit
def emit_outputs(links: Any, excited: Any, N: int, y: Any, noise: Any, rng: Any) -> None:
    """Draws only the outputs that the noise flips."""
    scatter(y, N, P0, rng)
    scatter(noise, N, 1 - P1, rng)
    for w in range(len(y)):
        driven = np.uint64(0)
        for j in excited:
            driven |= links[j, w]
        y[w] = (driven & ~noise[w]) | (~driven & y[w])


@numba.njit(inline="always")
def field(row: Any, y: Any) -> Any:
    total = 0
    for w in range(len(y)):
        total += ones_in(row[w] & y[w])
    return total


@numba.njit
def built(N: int, M: int, s: int, theta: float, d: int, trials: int, per_network: int, rng: Any) -> int:
    links = np.empty((M, (N + 63) // 64), np.uint64)
    y, noise, order = np.empty_like(links[0]), np.empty_like(links[0]), np.arange(M)
    errors = 0
    for trial in range(trials):
        if trial % per_network == 0:
            for j in range(M):
                scatter(links[j], N, theta, rng)
        for i in range(s):
            other = i + int(rng.random() * (M - i))
            order[i], order[other] = order[other], order[i]
        emit_outputs(links, order[:s], N, y, noise, rng)
        firing = held = 0
        for j in range(M):
            firing += field(links[j], y) >= d
        for j in order[:s]:
            held += field(links[j], y) >= d
        errors += held != s or firing != s
    return errors


@numba.njit
def in_law(N: int, s: int, theta: float, d: int, trials: int, alarm: Any, rng: Any) -> int:
    """Builds the excited rows alone. Another node fires with probability alarm[m] when m outputs are 1."""
    links = np.empty((s, (N + 63) // 64), np.uint64)
    y, noise, excited = np.empty_like(links[0]), np.empty_like(links[0]), np.arange(s)
    errors = 0
    for _ in range(trials):
        for j in range(s):
            scatter(links[j], N, theta, rng)
        emit_outputs(links, excited, N, y, noise, rng)
        weakest = N
        for j in range(s):
            weakest = min(weakest, field(links[j], y))
        errors += weakest < d or rng.random() < alarm[field(y, y)]
    return errors


def ours(setting: Setting, trials: int, flags: str, seed: int) -> float:
    line = "simulate -c or:p0={},p1={} -N {} -M {} -s {} --theta {} -d {}".format(P0, P1, *setting)
    line += f" --trials {trials} --seed {seed} --threads 1 --format csv {flags}"
    done = subprocess.run([os.environ["ANTIPHON"], *line.split()], check=True, capture_output=True, text=True)
    return float(next(csv.DictReader(done.stdout.splitlines()))["error"])


def compare(setting: Setting, name: str, target: int, trials: int, flags: str,
            peer: Callable[[Any], int]) -> list[str]:
    """One row of the table. The program runs `target` times as many trials as the peer."""
    def check(rates: Mapping[str, float]) -> None:
        # The two draw different networks, and one network's error can be twice another's.
        error = rates["antiphon"]
        allowed = 5 * math.sqrt(error * (1 - error) / trials) + 2 / trials + (error if "per" in flags else 0)
        if abs(rates["Numba"] - error) > allowed:
            raise AssertionError(f"{name} at {setting}: {rates}")

    seeds = iter(range(100))
    seconds = race(
        {
            "antiphon": lambda seed: ours(setting, target * trials, flags, seed),
            "Numba": lambda seed: peer(np.random.default_rng(seed)) / trials,
        },
        lambda: next(seeds), 3, check,
    )
    fast, slow = target * trials / seconds["antiphon"], trials / seconds["Numba"]
    sizes = "N = {}, M = {}, s = {}, θ = {}".format(*setting)
    return [f"{name}; {sizes}", figure(fast), figure(slow), figure(fast / slow), str(target)]


def rows(setting: Setting) -> list[list[str]]:
    N, M, s, theta, d = setting
    counts = np.arange(N + 1)
    one_fires = np.where(counts < d, 0, bdtrc(d - 1, np.maximum(counts, d), theta))
    alarm = -np.expm1((M - s) * np.log1p(-np.minimum(one_fires, 1 - 1e-16)))
    return [
        compare(setting, "fresh networks", 20, 50_000, "",
                lambda rng: in_law(N, s, theta, d, 50_000, alarm, rng)),
        compare(setting, "fresh, literal", 8, 40, "--literal", lambda rng: built(*setting, 40, 1, rng)),
        compare(setting, "one network", 3, 10_000, "--trials-per-network 1e9",
                lambda rng: built(*setting, 10_000, 10_000, rng)),
    ]


if __name__ == "__main__":
    print_table(
        "Simulation, in trials a second",
        ["experiment", "antiphon", "Numba", "ratio", "target"],
        (row for setting in SETTINGS for row in rows(setting)),
    )
