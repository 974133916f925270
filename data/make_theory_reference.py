"""Write theory-reference.csv from the definitions, with mpmath. It shares no method with the library."""

import csv
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import mpmath as mp

mp.mp.dps = 90
Real = Any
Rows = Callable[[int], dict[Real, Real]]


def binary(firing: Callable[[int], Real], values: tuple[float, float] = (0, 1)) -> Rows:
    return lambda u: {mp.mpf(values[0]): 1 - firing(u), mp.mpf(values[1]): firing(u)}


def noisy_or(p0: float, p1: float, values: tuple[float, float] = (0, 1)) -> Rows:
    return binary(lambda u: mp.mpf(p1 if u else p0), values)


def logistic(gain: float, level: float) -> Rows:
    return binary(lambda u: 1 / (1 + mp.exp(-mp.mpf(gain) * (u - mp.mpf(level)))))


def poisson_law(mean: Real, size: int) -> list[Real]:
    return [mp.exp(-mean) * mp.mpf(mean) ** k / mp.factorial(k) for k in range(size)]


def poisson(base: float, gain: float, cap: int) -> Rows:
    return lambda u: dict(enumerate(poisson_law(base + mp.mpf(gain) * min(u, cap), 110)))


def gaussian(sigma: float, cap: int) -> Rows:
    step = mp.mpf(sigma) / 10
    grid = [step * k for k in range(-150, int(cap / step) + 150)]
    return lambda u: {y: step * mp.npdf(y, min(u, cap), sigma) for y in grid}


def adder(u: int) -> dict[Real, Real]:
    return {u: mp.mpf(1)}


def mix(weights: list[Real], laws: list[dict[Real, Real]]) -> dict[Real, Real]:
    mixed: dict[Real, Real] = {}
    for weight, law in zip(weights, laws):
        for y, p in law.items():
            mixed[y] = mixed.get(y, 0) + weight * p
    return mixed


def binomial_law(n: int, theta: Real) -> list[Real]:
    return [mp.binomial(n, k) * theta**k * (1 - theta) ** (n - k) for k in range(n + 1)]


def overlap(rows: Rows, s: int, theta: float, r: int) -> tuple[Real, Real]:
    laws = [rows(u) for u in range(s + 1)]
    unknown = binomial_law(r, mp.mpf(theta))
    mean = square = mp.mpf(0)
    for v, known in enumerate(binomial_law(s - r, mp.mpf(theta))):
        mixed = mix(unknown, laws[v:])
        for weight, law in zip(unknown, laws[v:]):
            for y, p in law.items():
                density = mp.log(p / mixed[y]) if p else 0
                mean += known * weight * p * density
                square += known * weight * p * density**2
    return mean, square - mean**2


def expansion(rows: Rows, lam: float) -> Real:
    weights = poisson_law(mp.mpf(lam), int(3 * lam) + 80)
    laws = [rows(u) for u in range(len(weights))]
    mixed = mix(weights, laws)
    d = [mp.fsum(p * mp.log(p / mixed[y]) for y, p in law.items() if p) for law in laws]
    return -mp.mpf(lam) ** 2 / 2 * mp.fdot(weights, [c - 2 * b + a for a, b, c in zip(d, d[1:], d[2:])])


def root(rising: Callable[[Real], Real], low: Real, high: Real) -> Real:
    for _ in range(10):
        middle = (low + high) / 2
        low, high = (middle, high) if rising(middle) < 0 else (low, middle)
    scale = abs(rising(high))
    width = high - low
    share = mp.findroot(lambda x: rising(low + x * width) / scale, (0, 1), solver="anderson", tol=1e-26)
    return low + share * width


def scaling(rows: Rows, alpha: float, lam: float) -> tuple[Real, Real]:
    weights = poisson_law(mp.mpf(lam), int(3 * lam) + 45)
    laws = [rows(u) for u in range(len(weights) + 1)]
    absent, present = mix(weights, laws), mix(weights, laws[1:])

    def slope(law: dict[Real, Real], t: Real) -> Real:
        return mp.fsum(p * y * mp.exp(t * y) for y, p in law.items())

    def rate(law: dict[Real, Real], level: Real, way: int) -> Real:
        size = root(lambda x: way * (slope(law, way * mp.exp(x)) - level), mp.mpf(-80), mp.mpf(6))
        t = way * mp.exp(size)
        return t * level - mp.fsum(p * mp.expm1(t * y) for y, p in law.items())

    ends = slope(absent, 0), slope(present, 0)
    level = root(lambda x: alpha * rate(absent, x, 1) - rate(present, x, -1), *ends)
    return lam * rate(absent, level, 1), level


def lines() -> Iterator[list[object]]:
    families: dict[str, Rows] = {
        "or:p0=0.05,p1=0.9": noisy_or(0.05, 0.9),
        "or:p0=0.3,p1=0.3000000001": noisy_or(0.3, 0.3000000001),
        "or": noisy_or(0, 1),
        "logistic:gain=1e-7,level=3": logistic(1e-7, 3),
        "logistic:gain=3,level=20": logistic(3, 20),
        "adder": adder,
        "poisson:base=0.5,gain=2,cap=3": poisson(0.5, 2, 3),
        "poisson:base=4,gain=1e-8,cap=9": poisson(4, 1e-8, 9),
        "gaussian:sigma=0.4,cap=2": gaussian(0.4, 2),
    }
    for spec, rows in families.items():
        for s, theta, r in [(7, 0.3, 3), (7, 1e-25, 2), (7, 0.999999, 4), (40, 0.6, 1)]:
            yield ["gamma", spec, s, theta, r, *(mp.nstr(x, 17) for x in overlap(rows, s, theta, r))]
        for lam in [1e-20, 1.3, 30]:
            yield ["expansion", spec, lam, mp.nstr(expansion(rows, lam), 17)]
        for alpha, lam in [(1, 0.7), (0.3, 1e-20), (0.01, 12)]:
            yield ["scaling", spec, alpha, lam, *(mp.nstr(x, 17) for x in scaling(rows, alpha, lam))]


def main() -> None:
    with open(Path(__file__).with_name("theory-reference.csv"), "w", encoding="utf-8") as file:
        file.write("# gamma: s, theta, r, rate, dispersion\n# expansion: lambda, c1\n")
        file.write("# scaling: alpha, lambda, K*, level\n")
        csv.writer(file, lineterminator="\n").writerows(lines())


if __name__ == "__main__":
    main()
