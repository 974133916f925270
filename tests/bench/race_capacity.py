"""The module against SciPy, NumPy and Numba: speed on two sets of workloads, accuracy on hard cases."""

import csv
import math
import statistics
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

import antiphon
from harness import duration, figure, print_table, race
from peers import Array, Evaluator, Law, compiled, plain, tabulate, vectorised

REFERENCE = Path(__file__).resolve().parents[2] / "data" / "capacity_reference.csv"
PEERS = {"plain SciPy": plain, "tuned NumPy": vectorised, "tuned Numba": compiled}
PLAIN_POINTS = 20  # it is too slow for more, and its time for a point does not depend on their number
MOST_ROWS = 2000


class Workload(NamedTuple):
    job: str
    spec: str
    s: float
    highest: float  # the largest θ or λ
    points: int

    def __str__(self) -> str:
        return f"{self.job}, `{self.spec}`, s {'≤' if self.job == 'optimum' else '='} {self.s}"

    def draw(self, random: np.random.Generator) -> Array:
        if self.job == "optimum":
            return np.sort(random.permutation(np.arange(2, int(self.s) + 1))[:self.points])
        return np.sort(random.uniform(0.001, self.highest, self.points))


WORKLOADS = [
    Workload("efficient", "threshold:level=2,p0=0.01,p1=0.95", 10, 0.999, 4000),
    Workload("efficient", "logistic:gain=0.05,level=100", 1000, 0.3, 2000),
    Workload("efficient", "dilution:miss=0.3,p0=0.01", math.inf, 10, 4000),
    Workload("efficient", "poisson:base=0.5,gain=1.5,cap=16", 50, 0.4, 2000),
    Workload("efficient", "gaussian:sigma=0.5,cap=8", 20, 0.5, 2000),
    Workload("neuronal", "poisson:base=0.5,gain=1.5,cap=4", 10, 0.4, 2000),
    Workload("optimum", "logistic:gain=2,level=1.5", 1000, 1, 200),
]
OTHER_WORKLOADS = [
    Workload("efficient", "or:p0=0.05,p1=0.9", 5, 0.999, 4000),
    Workload("efficient", "adder:cap=10", 40, 0.5, 2000),
    Workload("efficient", "poisson:base=2,gain=0.5,cap=6", math.inf, 8, 2000),
    Workload("neuronal", "poisson:base=1,gain=0.7,cap=8", 30, 0.3, 2000),
    Workload("optimum", "dilution:miss=0.5,p0=0.02", 400, 1, 200),
    Workload("optimum", "poisson:base=0.5,gain=1.5,cap=4", 400, 1, 200),
]


def ours(job: str, spec: str, s: float) -> Evaluator:
    channel = antiphon.channel(spec)
    if job == "optimum":
        return lambda counts: antiphon.optimum(channel, counts).capacity
    if s == math.inf:
        return lambda loads: antiphon.capacity(channel, s, lam=loads, rule=job)
    return lambda loads: antiphon.capacity(channel, s, loads, rule=job)


def contenders(job: str, spec: str, law: Law, s: float) -> dict[str, Evaluator]:
    given = (law,) if job == "optimum" else (law, s)
    theirs = {name: getattr(peer, job)(*given) for name, peer in PEERS.items()}
    return theirs | {"antiphon": ours(job, spec, s)}


def must_agree(answers: Mapping[str, Array]) -> None:
    for name, nats in answers.items():
        np.testing.assert_allclose(nats, answers["antiphon"], rtol=1e-7, atol=1e-9, err_msg=name)


def seconds_for_a_point(work: Workload) -> dict[str, float]:
    calls = contenders(work.job, work.spec, tabulate(work.spec, int(min(work.s, MOST_ROWS))), work.s)
    random, few = np.random.default_rng(1), work._replace(points=PLAIN_POINTS)
    slow = {"plain SciPy": calls.pop("plain SciPy"), "antiphon": calls["antiphon"]}
    first = race(slow, lambda: few.draw(random), 3, must_agree)["plain SciPy"] / few.points
    rest = race(calls, lambda: work.draw(random), 41, must_agree)
    return {"plain SciPy": first} | {name: seconds / work.points for name, seconds in rest.items()}


def speed_rows(workloads: Sequence[Workload]) -> Iterator[list[str]]:
    ratios = []
    for work in workloads:
        *theirs, mine = seconds_for_a_point(work).values()
        ratios.append(min(theirs) / mine)
        yield [str(work), *map(duration, [*theirs, mine]), f"{figure(ratios[-1])}×"]
    yield ["geometric mean", *[""] * (len(PEERS) + 1), f"{figure(statistics.geometric_mean(ratios))}×"]


def relative_errors() -> Iterator[dict[str, float]]:
    """Each contender's error under the efficient rule, on the reference cases that all of them can take."""
    for case in csv.DictReader(REFERENCE.read_text().splitlines()):
        spec = case["channel"]
        s, load, exact = (float(case[column]) for column in ("s", "load", "efficient"))
        mean = load if s == math.inf else s * load
        rows = min(s, mean + 12 * math.sqrt(mean) + 60, antiphon.channel(spec).last_row or math.inf)
        if rows <= MOST_ROWS and exact > 1e-100 and (s == math.inf or load < 1):
            calls = contenders("efficient", spec, tabulate(spec, int(rows)), s)
            yield {name: abs(call(np.array([load]))[0] / exact - 1) for name, call in calls.items()}


def print_accuracy() -> None:
    cases, rows = list(relative_errors()), []
    for name in cases[0]:
        errors = np.nan_to_num([case[name] for case in cases], nan=math.inf)
        within = [str(np.sum(errors <= bound)) for bound in (1e-12, 1e-10, 1e-6)]
        rows.append([name, *within, str(np.sum(errors > 0.1)), f"{errors.max():.0e}"])
    header = ["contender", "within 1e-12", "within 1e-10", "within 1e-6", "no correct digit", "worst"]
    print_table(f"Relative error on {len(cases)} hard cases", header, rows)


def main() -> None:
    header = ["workload", *PEERS, "antiphon", "against the best"]
    print_table("Time for one point", header, speed_rows(WORKLOADS))
    print_table("The same on other channels and sizes", header, speed_rows(OTHER_WORKLOADS))
    print_accuracy()


if __name__ == "__main__":
    main()
