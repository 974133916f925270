"""What the races share. A race is a script race_<topic>.py that prints Markdown tables; ./dev bench runs all.

The module is on the path, and the environment's ANTIPHON names the program.
"""

import math
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

Input = TypeVar("Input")
Answer = TypeVar("Answer")


def race(
    contenders: Mapping[str, Callable[[Input], Answer]],
    draw: Callable[[], Input],
    rounds: int,
    check: Callable[[Mapping[str, Answer]], None],
) -> dict[str, float]:
    """The median seconds that each contender takes for one call.

    Each round draws a fresh input and gives it to the contenders in turn, so that none can remember an answer
    and all meet the same noise. `check` sees every round's answers and raises if they disagree. A first,
    untimed round lets compilers and tables warm up.
    """
    seconds: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(1 + rounds):
        given, answers = draw(), {}
        for name, contender in contenders.items():
            start = time.perf_counter()
            answer = contender(given)
            seconds[name].append(time.perf_counter() - start)
            answers[name] = answer
        check(answers)
    return {name: sorted(times[1:])[rounds // 2] for name, times in seconds.items()}


def figure(value: float) -> str:
    """A positive number to three significant digits, without an exponent."""
    decimals = 2 - math.floor(math.log10(value))
    return f"{round(value, decimals):,.{max(decimals, 0)}f}"


def duration(seconds: float) -> str:
    """A time in the unit that suits it."""
    for unit, size in (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size:
            return f"{figure(seconds / size)} {unit}"
    return f"{figure(seconds * 1e9)} ns"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print a Markdown table, each row as soon as it is known; all columns but the first are set right."""
    print(f"### {title}\n\n| {' | '.join(header)} |\n|---|{'--:|' * (len(header) - 1)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
    print()
