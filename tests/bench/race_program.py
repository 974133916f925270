"""Whole runs of the program, from its start to its exit, and the cost of small calls from Python."""

import os
import subprocess
import timeit
from collections.abc import Callable

import numpy as np

import antiphon
from harness import duration, print_table

CHANNEL = "logistic:gain=2,level=1.5"
COMMAND_LINES = [
    "--version",
    f"optimum -c {CHANNEL} -s 1..1000",
    f"table -c {CHANNEL} -s 1..1000 --theta 0.001..0.999/1000 --format csv",
]


def best_seconds(call: Callable[[], object]) -> float:
    timer = timeit.Timer(call)
    number, _ = timer.autorange()
    return min(timer.repeat(5, number)) / number


def time_program(line: str) -> tuple[str, str]:
    command = [os.environ["ANTIPHON"], *line.split()]
    seconds = best_seconds(lambda: subprocess.run(command, stdout=subprocess.DEVNULL, check=True))
    return f"`antiphon {line}`", duration(seconds)


def main() -> None:
    print_table("The program, as a whole process", ("command", "time"), map(time_program, COMMAND_LINES))
    neuron = antiphon.channel("threshold:level=2,p0=0.01,p1=0.95")
    theta, s = np.linspace(0.01, 0.5, 16), np.arange(1, 17)
    calls: dict[str, Callable[[], object]] = {
        "`capacity` at one point": lambda: antiphon.capacity(neuron, s=10, theta=0.2),
        "`capacity` at 16 values of θ": lambda: antiphon.capacity(neuron, s=10, theta=theta),
        "`capacity` at 16 values of s": lambda: antiphon.capacity(neuron, s=s, theta=0.2),
        "`capacity` at 16 × 16 points": lambda: antiphon.capacity(neuron, s=s[:, None], theta=theta),
        "`optimum` at one s": lambda: antiphon.optimum(neuron, s=10),
    }
    rows = ((name, duration(best_seconds(call))) for name, call in calls.items())
    print_table("Small calls from Python", ("call", "time"), rows)


if __name__ == "__main__":
    main()
