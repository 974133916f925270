"""Tuned Numba: weights by recurrence from the mode, tables for what would divide, and fast-math."""

import math
from typing import Any

import numba
import numpy as np
from scipy import special

from . import Array, Evaluator, Law

jit: Any = numba.njit(fastmath=True, error_model="numpy")
inline: Any = numba.njit(fastmath=True, error_model="numpy", inline="always")
NEGLIGIBLE = 1e-17
GOLDEN = (3 - math.sqrt(5)) / 2


@jit
def recurrence(count: int, s: float) -> Array:
    """Rows of w(u+1)/w(u), w(u)/w(u+1) and log w(u), less the factors in the load. s < 0 is the limit."""
    steps = np.zeros((3, count if s < 0 else int(min(count, s + 1))))
    for u in range(steps.shape[1] - 1):
        steps[0, u] = (1 if s < 0 else s - u) / (u + 1)
        steps[1, u] = 1 / steps[0, u]
        steps[2, u + 1] = steps[2, u] + math.log(steps[0, u]) if count > 50 else 0
    return steps


@inline
def fill_weights(steps: Array, s: float, load: float, weights: Array) -> tuple[int, int]:
    """Returns the first and one past the last input whose weight matters."""
    count = steps.shape[1]
    odds, log_first = (load, -load) if s < 0 else (load / (1 - load), s * math.log1p(-load))
    peak = min(int(load if s < 0 else s * load), count - 1) if len(weights) > 50 else 0
    top = math.exp(log_first + steps[2, peak] + peak * math.log(odds) if peak > 0 else log_first)
    end, weight = peak, top
    while end < count and weight > NEGLIGIBLE * top:
        weights[end] = weight
        weight *= steps[0, end] * odds
        end += 1
    first, weight, against = peak, top, 1 / odds
    while first > 0 and weight > NEGLIGIBLE * top:
        first -= 1
        weight *= steps[1, first] * against
        weights[first] = weight
    return first, end


@inline
def mix(table: Array, weights: Array, first: int, end: int, mixed: Array) -> None:
    """The table's last row is whole, and the others are measured from it."""
    for j in range(len(mixed)):
        mixed[j] = table[-1, j]
    for u in range(first, end):
        row, weight = table[u], weights[u]
        for j in range(len(mixed)):
            mixed[j] += weight * row[j]


@inline
def information(table: Array, steps: Array, s: float, load: float, weights: Array, mixed: Array) -> float:
    first, end = fill_weights(steps, s, load, weights)
    if len(mixed) == 3:
        fires, noise = table[-1, 1], table[-1, 2]
        for u in range(first, end):
            fires += weights[u] * table[u, 1]
            noise += weights[u] * table[u, 2]
        fires = min(max(fires, 1e-200), 1 - 1e-16)
        return float(-fires * math.log(fires) - (1 - fires) * math.log(1 - fires) - noise)
    mix(table, weights, first, end, mixed)
    nats = -mixed[-1]
    for j in range(len(mixed) - 1):
        nats -= mixed[j] * math.log(max(mixed[j], 1e-200))
    return float(nats)


@jit
def efficient_at(table: Array, steps: Array, s: float, loads: Array) -> Array:
    nats, weights, mixed = np.empty(len(loads)), np.empty(len(table) - 1), np.empty(table.shape[1])
    for i in range(len(loads)):
        nats[i] = information(table, steps, s, loads[i], weights, mixed)
    return nats


@inline
def supremum(outputs: Array, target: float, theta: float, t: float) -> tuple[float, float]:
    """The top of t·target − E log(1 − θ + θ exp(ty)) for y = 0, 1, 2, …, and its t, by Newton's method."""
    for _ in range(40):
        z, lifted, mean, variance = math.exp(t), theta, 0.0, 0.0
        for y in range(1, len(outputs)):
            lifted *= z
            posterior = lifted / (lifted + 1 - theta)
            mean += y * outputs[y] * posterior
            variance += y * y * outputs[y] * posterior * (1 - posterior)
        change = (target - mean) / variance
        t = min(max(t + change, t / 3), t + 0.5)
        if abs(change) < 1e-3 * t:
            break
    z, lifted, top = math.exp(t), theta, t * target
    for y in range(1, len(outputs)):
        lifted *= z
        top -= outputs[y] * math.log(lifted + 1 - theta)
    return top, t


@jit
def neuronal_at(table: Array, steps: Array, s: float, last_mean: float, thetas: Array) -> Array:
    nats, weights, mixed = np.empty(len(thetas)), np.empty(len(table) - 1), np.empty(table.shape[1])
    t = 0.1  # each point starts from the answer at the one before
    for i in range(len(thetas)):
        first, end = fill_weights(steps, s, thetas[i], weights)
        mix(table, weights, first, end, mixed)
        top, t = supremum(mixed[:-1], mixed[-1] / s + thetas[i] * last_mean, thetas[i], t)
        nats[i] = s * top
    return nats


@jit
def optimum_at(table: Array, counts: Array) -> Array:
    """A scan of λ from 0.01 to 100, then golden sections in the best cell. A narrow peak can be missed."""
    nats, weights, mixed = np.empty(len(counts)), np.empty(len(table) - 1), np.empty(table.shape[1])
    means = 0.01 * 10 ** (np.arange(64) * 4 / 63)
    for i in range(len(counts)):
        s = float(counts[i])
        steps, best, middle = recurrence(len(weights), s), 0.0, 0.0
        for mean in means[means < s]:
            value = information(table, steps, s, mean / s, weights, mixed)
            if value > best:
                best, middle = value, mean / s
        near, far = middle * means[0] / means[1], min(middle * means[1] / means[0], 1.0)
        while abs(far - near) > 1e-6 * middle:
            trial = middle + GOLDEN * (far - middle)
            value = information(table, steps, s, trial, weights, mixed)
            if value > best:
                best, near, middle = value, middle, trial
            else:
                near, far = trial, near
        nats[i] = best
    return nats


def from_last_row(rows: Array, extra: Array) -> Array:
    table = np.column_stack([rows, extra])
    table[:-1] -= table[-1]
    return table


def efficient(law: Law, s: float) -> Evaluator:
    table = from_last_row(law.rows, special.entr(law.rows).sum(axis=1))
    nodes = -1.0 if s == np.inf else float(s)
    steps = recurrence(len(table) - 1, nodes)
    return lambda loads: efficient_at(table, steps, nodes, loads)


def neuronal(law: Law, s: float) -> Evaluator:
    # θ E[y | a given link is present] is E[y U]/s.
    means = law.rows @ law.values
    table = from_last_row(law.rows, np.arange(len(means)) * (means - means[-1]))
    steps = recurrence(len(table) - 1, float(s))
    return lambda thetas: neuronal_at(table, steps, float(s), means[-1], thetas)


def optimum(law: Law) -> Evaluator:
    table = from_last_row(law.rows, special.entr(law.rows).sum(axis=1))
    return lambda counts: optimum_at(table, counts)
