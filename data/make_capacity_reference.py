#!/usr/bin/env python3
"""Print reference capacities, computed from the definitions, at 150 digits.

    make_capacity_reference.py [CASES [SEED]] > capacity_reference.csv

It shares no code and no rearranged formula with the library. Each input is taken as its nearest double.
"""
import csv
import math
import random
import sys
from typing import Callable, Iterator

from mpmath import mp, mpf

mp.dps = 150
NEGLIGIBLE = mpf(10) ** -140

Law = dict[int, mpf]  # output number -> probability
Case = tuple[str, float, float]  # channel, s, and θ or λ

HARD_CASES: list[Case] = [
    ("or", 1, 0.25), ("or", 1e18, 2e-18), ("or", 900, 0.11), ("or", math.inf, 190),
    ("or:p0=0.02,p1=0.8", 1, 1e-13), ("or:p0=0.02,p1=0.8", 1, 1 - 1e-13), ("or:p0=0.02,p1=0.8", 700, 0.12),
    ("bsc:flip=0.49999999", 3, 0.2), ("bsc:flip=1e-30", 1, 1e-28), ("binary:0.3,0.3000000001", 6, 0.15),
    ("binary:1e-30,3e-30,2e-30,9e-30", 5, 0.4), ("binary:0.8,0.1", 2, 0.4), ("binary:0.4,0.4", 4, 0.5),
    ("threshold:level=7,p0=0.1,p1=0.9", 30, 1e-7), ("threshold:level=300", math.inf, 120),
    ("threshold:level=40000,p0=0.2,p1=0.7", 100000, 0.38), ("threshold:level=40000", 100000, 0.425),
    ("logistic:gain=1e-9,level=3", 12, 0.3), ("logistic:gain=3,level=2.5", 800, 0.2),
    ("logistic:gain=-1.5,level=4", 9, 0.5), ("logistic:gain=0.02,level=3000", math.inf, 2900),
    ("dilution:miss=0.9999999,p0=0.2", 40, 0.3), ("dilution:miss=0.4", 500, 0.45),
    ("dilution:miss=0", 4, 0.2), ("erasure:prob=0.999999,level=2", 7, 0.3), ("adder", 1500, 0.5),
    ("adder", 300, 1 - 1e-9), ("adder", math.inf, 30000), ("adder", math.inf, 1e-9),
    ("adder", math.inf, 1e-40), ("adder", 1e18, 1e-29), ("adder:cap=4", math.inf, 1e-90),
    ("adder:cap=400", math.inf, 700), ("poisson:base=2,gain=1e-8,cap=3", 5, 0.4),
    ("poisson:base=0,gain=1e-12,cap=2", 3, 0.3), ("poisson:base=0,gain=0.7", math.inf, 1e-8),
    ("poisson:base=1e-25,gain=3,cap=1", 1, 0.3), ("poisson:base=9,gain=-2,cap=4", 6, 0.3),
    ("poisson:base=3,gain=30,cap=2", 90, 0.6), ("gaussian:sigma=0.44,cap=2", 100, 0.55),
    ("poisson:base=9,gain=4,cap=3", 60, 0.7), ("gaussian:sigma=1e5,cap=2", 3, 0.3),
    ("gaussian:sigma=0.03,cap=2", 3, 0.4), ("gaussian:sigma=0.1,cap=1", 1, 1e-20),
    ("gaussian:sigma=0.5,cap=8", 20, 0.6), ("gaussian:sigma=0.5,cap=8", 20, 0.9),
    ("gaussian:sigma=2,cap=9", math.inf, 60),
]


class Channel:
    """The rows of a spec, the value of each output, and E[e^{ty}|u]."""

    def __init__(self, spec: str) -> None:
        self.family, _, rest = spec.partition(":")
        items = [item.rpartition("=") for item in rest.split(",") if item]
        self.listed = [mpf(float(value)) for _, _, value in items]
        self.key = {"p0": mpf(0), "p1": mpf(1), "level": mpf(1), "cap": mp.inf}
        self.key.update({name: mpf(float(value)) for name, _, value in items})
        self.cap = {"binary": len(items) - 1, "bsc": 1, "or": 1, "threshold": self.key["level"],
                    "erasure": self.key["level"]}.get(self.family, self.key["cap"])
        sigma = self.key.get("sigma", 0)
        self.step = sigma / (40 if sigma < 0.3 else 24) if sigma else mpf(1)
        self.rows: dict[int, Law] = {}

    def firing(self, u: int) -> mpf:
        k = self.key
        laws: dict[str, Callable[[], mpf]] = {
            "binary": lambda: self.listed[u],
            "bsc": lambda: 1 - k["flip"] if u else k["flip"],
            "dilution": lambda: 1 - (1 - k["p0"]) * k["miss"] ** u,
            "logistic": lambda: 1 / (1 + mp.exp(-k["gain"] * (u - k["level"]))),
        }
        return laws.get(self.family, lambda: k["p1"] if u >= k["level"] else k["p0"])()

    def mean(self, u: int) -> mpf:
        return self.key["base"] + self.key["gain"] * u if self.family == "poisson" else mpf(u)

    def make_row(self, u: int) -> Law:
        if self.family == "adder":
            return {u: mpf(1)}
        if self.family == "erasure":
            return {int(u >= self.key["level"]): 1 - self.key["prob"], -1: self.key["prob"]}
        if self.family == "poisson":
            return dict(poisson_weights(self.mean(u)))
        if self.family == "gaussian":
            sigma, step = self.key["sigma"], self.step
            grid = range(int((u - 24 * sigma) / step), int((u + 24 * sigma) / step))
            return {j: step * mp.npdf(j * step, u, sigma) for j in grid}
        return {0: 1 - self.firing(u), 1: self.firing(u)}

    def row(self, u: int) -> Law:
        if u not in self.rows:
            self.rows[u] = self.make_row(u)
        return self.rows[u]

    def value(self, output: int) -> mpf:
        return mpf(0) if self.family == "erasure" and output < 0 else output * self.step

    def generating_function(self, u: int, t: mpf) -> mpf:
        if self.family == "poisson":
            return mp.exp(self.mean(u) * mp.expm1(t))
        if self.family == "gaussian":
            return mp.exp(u * t + (self.key["sigma"] * t) ** 2 / 2)
        return mp.fsum(p * mp.exp(t * self.value(j)) for j, p in self.row(u).items())

    def clamp(self, weights: Iterator[tuple[int, mpf]], shift: int = 0) -> Law:
        law: Law = {}
        for u, w in weights:
            row = int(min(u + shift, self.cap))
            if self.family == "threshold" and row < self.cap:
                row = 0
            law[row] = law.get(row, 0) + w
        return law

    def mixture(self, inputs: Law) -> Law:
        law: Law = {}
        for u, w in inputs.items():
            for j, p in self.row(u).items():
                law[j] = law.get(j, 0) + w * p
        return law


def poisson_weights(mean: mpf, at_least: int = 0) -> Iterator[tuple[int, mpf]]:
    u, w = 0, mp.exp(-mean)
    while u <= max(mean, at_least) or w > NEGLIGIBLE:
        if w > NEGLIGIBLE or mean < u <= at_least:
            yield u, w
        u, w = u + 1, w * mean / (u + 1)


def input_weights(trials: float, load: mpf) -> Iterator[tuple[int, mpf]]:
    if trials == math.inf:
        yield from poisson_weights(load)
        return
    u, w, odds = 0, (1 - load) ** trials, load / (1 - load)
    while u <= trials and (u <= trials * load or w > NEGLIGIBLE):
        if w > NEGLIGIBLE:
            yield u, w
        u, w = u + 1, w * odds * (trials - u) / (u + 1)


def divergence(p: Law, q: Law) -> mpf:
    """The term b − a sums to 0, but keeps outputs that were cut off from counting."""
    pairs = ((p.get(j, 0), b) for j, b in q.items() if b > 0)
    return mp.fsum((a * mp.log(a / b) if a > 0 else 0) - a + b for a, b in pairs)


def supremum(objective: Callable[[mpf], mpf], start: mpf) -> mpf:
    """Golden section on a concave function of t ≥ 0 that is 0 at 0 and rises at first."""
    low, high = mpf(0), start
    while objective(high) < objective(high / 2):
        high /= 2
    while objective(2 * high) > objective(high) * (1 + mpf(10) ** -30):
        high *= 2
    high *= 2
    golden = (mp.sqrt(5) - 1) / 2
    left, right = high - golden * high, golden * high
    at_left, at_right = objective(left), objective(right)
    for _ in range(52):
        if at_left < at_right:
            low, left, at_left = left, right, at_right
            right = low + golden * (high - low)
            at_right = objective(right)
        else:
            high, right, at_right = right, left, at_left
            left = high - golden * (high - low)
            at_left = objective(left)
    return max(at_left, at_right)


def capacities(spec: str, s: float, given_load: float) -> list[mpf]:
    """The efficient, neuronal and separate capacities."""
    channel, load, limit = Channel(spec), mpf(given_load), s == math.inf
    count = s if limit else int(s)
    inputs = channel.clamp(input_weights(count, load))
    overall = channel.mixture(inputs)
    absent, present = (channel.mixture(channel.clamp(input_weights(count - 1, load), shift))
                       for shift in (0, 1))
    efficient = mp.fsum(w * p * mp.log(p / overall[j])
                        for u, w in inputs.items() for j, p in channel.row(u).items() if p > 0)
    noise, signal, square = (mp.fsum(p * channel.value(j) ** power for j, p in law.items())
                             for law, power in ((absent, 1), (present, 1), (overall, 2)))
    if limit:
        separate = load * divergence(present, absent)
        # The tilt brings in inputs far beyond those that matter without it.
        far = channel.clamp(poisson_weights(load, at_least=120))

        def objective(t: mpf) -> mpf:
            tilted = mp.fsum(w * channel.generating_function(u, t) for u, w in far.items())
            return load * (t * signal + 1 - tilted)
    else:
        separate = count * (load * divergence(present, overall) + (1 - load) * divergence(absent, overall))
        bulk = [(channel.value(j), p) for j, p in overall.items()]

        def objective(t: mpf) -> mpf:
            cost = mp.fsum(p * mp.log(1 - load + load * mp.exp(t * y)) for y, p in bulk)
            return count * (load * t * signal - cost)

    informative = signal - noise > mpf(10) ** -62 * mp.sqrt(square)
    neuronal = supremum(objective, min((signal - noise) / square, 1 / signal)) if informative else mpf(0)
    return [efficient, neuronal, separate]


def random_case(rng: random.Random) -> Case:
    def chance(low: float = 0, high: float = 1) -> str:
        return f"{rng.uniform(low, high):.3f}"

    def spread(low: float, high: float) -> float:
        return float(f"{10 ** rng.uniform(low, high):.4g}")

    spec = rng.choice([
        "binary:" + ",".join(chance() for _ in range(rng.randint(2, 9))),
        f"threshold:level={rng.randint(1, 25)},p0={chance(0, 0.3)},p1={chance(0.5)}",
        f"or:p0={chance(0, 0.3)},p1={chance(0.5)}",
        f"bsc:flip={chance(0, 0.5)}",
        f"dilution:miss={chance()},p0={chance(0, 0.2)}",
        f"logistic:gain={spread(-2, 0.7)},level={chance(0, 30)}",
        f"erasure:prob={chance()},level={rng.randint(1, 4)}",
        rng.choice(["adder", f"adder:cap={rng.randint(1, 25)}"]),
        f"poisson:base={spread(-2, 1)},gain={spread(-1.5, 0.7)},cap={rng.randint(1, 12)}",
        f"gaussian:sigma={spread(-0.9, 0.5)},cap={rng.randint(1, 6)}",
    ])
    s = rng.choice([1, 2, 3, 8, 25, 200, 5000, 10**8, math.inf, math.inf])
    mean = rng.choice([spread(-11, -2), spread(-1.5, 1.3), spread(-1.5, 1.3), spread(0.5, 2.2)])
    if s == math.inf:
        return spec, s, mean
    return spec, s, float(f"{mean / s:.4g}") if mean < 0.99 * s else round(1 - spread(-9, -0.1), 13)


def main(cases: str = "200", seed: str = "1") -> None:
    rng = random.Random(int(seed))
    out = csv.writer(sys.stdout, lineterminator="\n")
    out.writerow(["channel", "s", "load", "efficient", "neuronal", "separate"])
    for spec, s, load in HARD_CASES + [random_case(rng) for _ in range(int(cases))]:
        values = [repr(float(c)) if c > mpf(10) ** -105 else "0" for c in capacities(spec, s, load)]
        out.writerow([spec, s if s == math.inf else int(s), repr(load), *values])
        sys.stdout.flush()


if __name__ == "__main__":
    main(*sys.argv[1:])
