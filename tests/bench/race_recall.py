"""The Hopfield and Kanerva memories beside tuned NumPy: storing the traces and recalling, on one core.

Every contender gets the same traces, cues and addresses, and must give the same outputs.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

from collections.abc import Callable, Mapping  # noqa: E402
from functools import partial  # noqa: E402

import numpy as np  # noqa: E402

import antiphon  # noqa: E402
import recall_peers as peers  # noqa: E402
from harness import duration, figure, print_table, race  # noqa: E402
from recall_peers import Array  # noqa: E402

FLIP, ROUNDS = 0.1, 3
Contender = Callable[[Array, Array], Array]
random = np.random.default_rng(0)


def draw(length: int, count: int, trials: int) -> tuple[Array, Array]:
    traces = 2 * random.integers(0, 2, (count, length), np.int8) - 1
    cues = traces[random.integers(0, count, trials)]
    return traces, np.where(random.random(cues.shape) < FLIP, -cues, cues)


def require_agreement(outputs: Mapping[str, Array]) -> None:
    for name, output in outputs.items():
        if not np.array_equal(output, outputs["antiphon"]):
            raise AssertionError(f"{name} and antiphon recall different patterns")


def row(memory: str, contenders: Mapping[str, Contender], length: int, count: int, trials: int) -> list[str]:
    def call(contender: Contender, patterns: tuple[Array, Array]) -> Array:
        return contender(*patterns)

    calls = {name: partial(call, contender) for name, contender in contenders.items()}
    seconds = race(calls, partial(draw, length, count, trials), ROUNDS, require_agreement)
    ours = seconds.pop("antiphon")
    best = min(seconds, key=seconds.__getitem__)
    return [memory, str(count), str(trials), duration(ours), duration(seconds[best]), best,
            f"{figure(seconds[best] / ours)}×"]


def hopfield(length: int, count: int, trials: int) -> list[str]:
    contenders: dict[str, Contender] = {
        "antiphon": lambda traces, cues: antiphon.HopfieldMemory(traces).recall(cues).outputs,
        "weights": peers.hopfield_with_weights,
        **{f"blocks of {width}": partial(peers.hopfield, width=width) for width in (64, 128, 256)},
    }
    return row(f"Hopfield, N = {length}", contenders, length, count, trials)


def kanerva(length: int, locations: int, count: int, trials: int) -> list[str]:
    """NumPy is given its addresses ready packed, while the library's time includes drawing them."""
    radius = antiphon.kanerva_radius(length, count, locations)
    packed = peers.pack(antiphon.KanervaMemory(np.ones((1, length)), locations).addresses())
    searches = {"products": peers.search_by_products}
    if hasattr(np, "bitwise_count"):
        searches["popcount"] = peers.search_by_popcount
    contenders: dict[str, Contender] = {
        "antiphon": lambda traces, cues: antiphon.KanervaMemory(traces, locations).recall(cues).outputs,
    }
    for name, make in searches.items():
        contenders[name] = partial(peers.kanerva, search=make(packed, length, radius))
    return row(f"Kanerva, N = {length}, {locations} locations", contenders, length, count, trials)


def main() -> None:
    races = [
        *(partial(hopfield, 4000, 500, trials) for trials in (1, 10, 1000)),
        *(partial(kanerva, 1000, 100_000, *sizes) for sizes in ((100, 10), (1000, 10), (1000, 500))),
    ]
    print_table(
        f"Storing and recalling, with {FLIP:.0%} of each cue flipped",
        ["memory", "traces", "cues", "antiphon", "NumPy", "its best method", "ratio"],
        (each() for each in races),
    )


if __name__ == "__main__":
    main()
