"""Write the synthetic channel files in this folder. No neuron was measured for them."""

import math
import random
from collections import Counter
from pathlib import Path

HERE = Path(__file__).resolve().parent
LEVELS = range(5)
SPIKES = range(7)


def law(mean: float) -> list[float]:
    """A Poisson spike count, with all larger counts recorded as the last."""
    head = [math.exp(-mean) * mean**y / math.factorial(y) for y in SPIKES[:-1]]
    return [*head, 1 - sum(head)]


def trials(means: list[float], repeats: int, seed: int) -> list[tuple[int, int]]:
    draw = random.Random(seed)
    return [(u, draw.choices(SPIKES, law(means[u]))[0]) for _ in range(repeats) for u in LEVELS]


def label(u: int) -> str:
    return f"{u}+" if u == LEVELS[-1] else str(u)


def write(name: str, header: list[object], rows: list[list[object]]) -> None:
    lines = (",".join(map(str, row)) + "\n" for row in [header, *rows])
    (HERE / name).write_text("".join(lines), encoding="utf-8")


def write_counts(name: str, observed: list[tuple[int, int]]) -> None:
    counts = Counter(observed)
    write(name, ["u", *SPIKES], [[label(u), *(counts[u, y] for y in SPIKES)] for u in LEVELS])


def main() -> None:
    means = [0.2, 1.2, 2.4, 3.2, 3.6]
    neuron = trials(means, repeats=100, seed=1)
    write_counts("neuron-counts.csv", neuron)
    write("neuron-trials.csv", ["u", "y"], [[label(u), y] for u, y in neuron])
    cells = sorted(Counter(neuron).items())
    write("neuron-long.csv", ["u", "y", "count"], [[label(u), y, count] for (u, y), count in cells])
    exact: list[list[object]] = [[label(u), *(f"{p:.6f}" for p in law(means[u]))] for u in LEVELS]
    write("neuron-probabilities.csv", ["u", *SPIKES], exact)
    write_counts("unrelated-counts.csv", trials([2.5] * len(LEVELS), repeats=20, seed=2))


if __name__ == "__main__":
    main()
