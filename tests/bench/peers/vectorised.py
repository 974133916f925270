"""Tuned NumPy: blocks of points that fit the cache, matrix products and no temporary that can be avoided."""

import numpy as np
from scipy import special

from . import Array, Evaluator, Law

CELLS_IN_CACHE = 60_000
SMALLEST_EXPONENT = -200  # subnormal numbers are slow


def in_blocks(evaluate: Evaluator, law: Law) -> Evaluator:
    size = max(100, CELLS_IN_CACHE // sum(law.rows.shape))
    return lambda given: np.hstack([evaluate(given[at:at + size]) for at in range(0, len(given), size)])


def mixer(table: Array, s: float) -> Evaluator:
    """E table[U] at each load, with a column for each load."""
    u = np.arange(min(len(table) - 1, s + 1), dtype=float)
    falling = np.zeros(len(u)) if s == np.inf else np.cumsum(np.log(np.append(1, s - u[:-1])))
    coefficients = np.column_stack([falling - special.gammaln(u + 1), u, np.ones_like(u)])
    # The tiny floor spares a test for log 0.
    columns = np.ascontiguousarray(np.vstack([table[:len(u)], table[-1]]).T) + 1e-200

    def mix(loads: Array) -> Array:
        terms = np.ones((3, len(loads)))
        if s == np.inf:
            terms[1], terms[2] = np.log(loads), -loads
        else:
            absent = np.log1p(-loads)
            terms[1], terms[2] = np.log(loads) - absent, s * absent
        weights = np.empty((len(u) + 1, len(loads)))
        head = np.matmul(coefficients, terms, out=weights[:-1])
        np.exp(np.maximum(head, SMALLEST_EXPONENT, out=head), out=head)
        np.abs(1 - head.sum(axis=0), out=weights[-1])
        return np.asarray(columns @ weights)

    return mix


def with_entropies(law: Law) -> Array:
    return np.column_stack([law.rows, special.entr(law.rows).sum(axis=1)])


def information(mixed: Array) -> Array:
    outputs = mixed[:-1]
    nats: Array = -(np.einsum("j...,j...->...", outputs, np.log(outputs)) + mixed[-1])
    return nats


def efficient(law: Law, s: float) -> Evaluator:
    mix = mixer(with_entropies(law), s)
    return in_blocks(lambda loads: information(mix(loads)), law)


def neuronal(law: Law, s: float) -> Evaluator:
    """Newton's method in t = log z, on all the points of a block at once."""
    y, raised = law.values, np.vstack([law.rows[1:], law.rows[-1]])
    mix_outputs, mix_mean = mixer(law.rows, s), mixer(raised @ y[:, None], s - 1)

    def evaluate(theta: Array) -> Array:
        outputs, target = mix_outputs(theta), theta * mix_mean(theta)[0]
        odds_against, t = (1 - theta) / theta, np.full(len(theta), 0.1)
        for _ in range(40):
            posterior = 1 / (1 + odds_against * np.exp(np.multiply.outer(-y, t)))
            weighted = outputs * posterior
            change = (target - y @ weighted) / (y * y @ (weighted - weighted * posterior))
            t = np.clip(t + change, t / 3, t + 0.5)
            if np.abs(change / t).max() < 1e-5:
                break
        logs = np.log(1 - theta + theta * np.exp(np.multiply.outer(y, t)))
        nats: Array = s * (t * target - np.einsum("ji,ji->i", outputs, logs))
        return nats

    return in_blocks(evaluate, law)


def optimum(law: Law) -> Evaluator:
    """Grids in log λ that close in on their best point, for all s at once. A narrow peak can be missed."""
    table = with_entropies(law)
    excess, u = (table[:-1] - table[-1]).T, np.arange(len(table) - 2.0)[:, None, None]

    def curve(s: Array, log_mean: Array) -> Array:
        theta = np.minimum(np.exp(log_mean) / s, 0.999)
        rises = np.maximum(s - u, 0) / (u + 1) * (theta / (1 - theta))
        ratios = np.concatenate([(1 - theta)[None] ** s, rises])
        return information(np.tensordot(excess, np.cumprod(ratios, axis=0), 1) + table[-1, :, None, None])

    def evaluate(counts: Array) -> Array:
        s, centre, reach = counts[:, None], np.zeros((len(counts), 1)), 4.6
        for points in [33] + [7] * 9:
            grid = centre + np.linspace(-reach, reach, points)
            nats = curve(s, grid)
            centre = np.take_along_axis(grid, nats.argmax(axis=1)[:, None], 1)
            reach *= 2 / (points - 1)
        return np.asarray(nats.max(axis=1))

    return evaluate
