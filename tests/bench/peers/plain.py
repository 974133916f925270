"""SciPy as users first write it: the formulas, one point at a time."""

import numpy as np
from scipy import optimize, stats

from . import Array, Evaluator, Law


def weights(count: int, s: float, load: float) -> Array:
    """P(U = u) for u below count - 1, and then the tail."""
    family, shape = (stats.poisson, (load,)) if s == np.inf else (stats.binom, (s, load))
    return np.append(family.pmf(np.arange(count - 1), *shape), family.sf(count - 2, *shape))


def information(law: Law, noise: Array, s: float, load: float) -> float:
    chances = weights(len(law.rows), s, load)
    return float(stats.entropy(chances @ law.rows) - chances @ noise)


def efficient(law: Law, s: float) -> Evaluator:
    noise = stats.entropy(law.rows, axis=1)
    return lambda loads: np.array([information(law, noise, s, load) for load in loads])


def neuronal(law: Law, s: float) -> Evaluator:
    raised = np.vstack([law.rows[1:], law.rows[-1]])

    def at(theta: float) -> float:
        mixed = weights(len(law.rows), s, theta) @ law.rows
        mean = weights(len(law.rows), s - 1, theta) @ raised @ law.values

        def loss(t: float) -> float:
            logs = np.log(1 - theta + theta * np.exp(t * law.values))
            return float(mixed @ logs - theta * t * mean)

        return float(-s * optimize.minimize_scalar(loss, bounds=(0, 10), method="bounded").fun)

    return lambda thetas: np.array([at(theta) for theta in thetas])


def optimum(law: Law) -> Evaluator:
    noise = stats.entropy(law.rows, axis=1)

    def best(s: int) -> float:
        # Over all of (0, 1) the search sees only the plateau once s is large, and returns 0.
        bounds = (0, min(1, 10 / s))
        found = optimize.minimize_scalar(
            lambda theta: -information(law, noise, s, theta), bounds=bounds, method="bounded",
            options={"xatol": 1e-5 / s},
        )
        return float(-found.fun)

    return lambda counts: np.array([best(s) for s in counts])
