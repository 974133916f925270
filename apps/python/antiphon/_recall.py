"""The paper's associative memories: experiments, the user's own patterns, and closed forms."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import Reals, at_points, complete, filled, real, reals, thread_count, whole, word
from ._channel import ChannelLike, native
from ._commands import Channels, Numbers, Words, run
from ._result import Result


def recall(
    channel: Channels,
    memory: Words,
    N: Numbers,
    M: Numbers,
    *,
    trials: float | None = None,
    seed: int | None = None,
    trials_per_network: float | None = None,
    passes: Numbers | None = None,
    rule: Words | None = None,
    theta: Numbers | None = None,
    threshold: Numbers | None = None,
    locations: Numbers | None = None,
    radius: Numbers | None = None,
    values: ArrayLike | None = None,
    threads: int = 1,
    **reading: Any,
) -> Result:
    """Store M random traces of length N, and count how often a cue from the channel fails to recall its own.

    `memory` is "two-phase" (with `rule`, `theta` and `threshold`), "hopfield" or "kanerva" (with `locations`
    and `radius`). The columns include error, its 95% interval ci_low to ci_high, and overlap. Beside them
    stand predicted_error for two-phase, predicted_overlap, critical_load and bit_error for Hopfield, and
    activation for Kanerva.
    """
    return run("recall", locals())


class Recalled(NamedTuple):
    """The outputs, in the shape of the cues; for each cue, the passes made and whether it had settled."""

    outputs: NDArray[Any]
    passes: NDArray[np.int64]
    settled: NDArray[np.bool_]


class _Memory:
    """Keeps the traces, at a bit for each component, so that a pickle can store them again."""

    _LOW = -1

    def _keep(self, traces: ArrayLike) -> NDArray[np.int8]:
        cells = _cells("traces", traces)
        if cells.ndim != 2:
            raise ValueError(f"traces has shape {cells.shape}, but must be a matrix with a trace in each row")
        self._shape, self._bits = cells.shape, np.packbits(cells > 0)
        self._layout: dict[str, int] = {}
        return cells

    def __getstate__(self) -> tuple[Any, ...]:
        return self._shape, self._bits, self._layout

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        (M, N), bits, layout = state
        traces = np.array([self._LOW, 1], np.int8)[np.unpackbits(bits, count=M * N).reshape(M, N)]
        self.__init__(traces, **layout)  # type: ignore[misc]

    def __repr__(self) -> str:
        return f"<antiphon.{type(self).__name__} with {self._shape[0]} traces of length {self._shape[1]}>"


class TwoPhaseMemory(_Memory):
    """The paper's (3)–(7), for traces of 0 and 1 in the rows of a matrix."""

    _LOW = 0

    def __init__(self, traces: ArrayLike) -> None:
        self._native = _core.TwoPhaseMemory(self._keep(traces))

    def recall(
        self,
        cues: ArrayLike,
        rule: str | None = None,
        *,
        d: float | None = None,
        channel: ChannelLike | None = None,
        passes: int = 1,
        seed: int = _core.default_seed,
        threads: int = 1,
    ) -> Recalled:
        """The sum of the traces that each cue evokes. Cues are real, and NaN or masked where missing.

        The rule is "neuronal" if the threshold `d` is given, "efficient" if the cues' `channel` is, and
        otherwise "winner". `seed` breaks ties.
        """
        array = reals("cues", filled(cues, np.nan))
        if rule is None:
            rule = "neuronal" if d is not None else "winner" if channel is None else "efficient"
        threshold, law = None if d is None else real("d", d), None if channel is None else native(channel)
        test = word("rule", rule), threshold, law, whole("passes", passes), _seed(seed)
        return _recalled(array, self._native.recall(array, *test, thread_count(threads)))


class HopfieldMemory(_Memory):
    """The paper's (8) with a zero diagonal, for traces of -1 and 1 in the rows of a matrix."""

    def __init__(self, traces: ArrayLike) -> None:
        self._native = _core.HopfieldMemory(self._keep(traces))

    def recall(self, cues: ArrayLike, *, passes: int = _core.max_passes, threads: int = 1) -> Recalled:
        """Update the units in turn until none changes. Cues are -1 or 1, and 0 or masked if missing."""
        array = _cells("cues", filled(cues, 0))
        return _recalled(array, self._native.recall(array, whole("passes", passes), thread_count(threads)))


class KanervaMemory(_Memory):
    """Counters at random addresses, for traces of -1 and 1 in the rows of a matrix.

    The default radius is `kanerva_radius`, and `seed` fixes the addresses. A cue has no missing components.
    """

    def __init__(
        self,
        traces: ArrayLike,
        locations: float = _core.default_kanerva_locations,
        radius: int | None = None,
        *,
        seed: int = _core.default_seed,
        threads: int = 1,
    ) -> None:
        count, seed = whole("locations", locations), _seed(seed)
        reach = None if radius is None else whole("radius", radius)
        self._native = _core.KanervaMemory(self._keep(traces), count, reach, seed, thread_count(threads))
        self._layout = dict(locations=count, radius=self.radius, seed=seed)

    @property
    def radius(self) -> int:
        """The Hamming distance within which a location is written and read."""
        return self._native.radius()

    def addresses(self) -> NDArray[np.int8]:
        """A row of -1 and 1 for each location."""
        return self._native.addresses().reshape(-1, self._shape[1])

    def recall(
        self, cues: ArrayLike, *, passes: int = _core.default_kanerva_passes, threads: int = 1
    ) -> Recalled:
        """Read at each cue of -1 and 1, then at what was read, until that settles."""
        array = _cells("cues", cues)
        return _recalled(array, self._native.recall(array, whole("passes", passes), thread_count(threads)))

    def coincidences(self, cue: ArrayLike, *, threads: int = 1) -> Reals:
        """For each trace, the fraction of the addresses within the radius of both it and one cue."""
        return self._native.coincidences(_cells("cue", cue), thread_count(threads))

    def test(self, cue: ArrayLike, threshold: float, *, threads: int = 1) -> NDArray[np.int64]:
        """The paper's test: the traces whose fraction exceeds the threshold."""
        return self._native.test(_cells("cue", cue), real("threshold", threshold), thread_count(threads))


def hopfield_critical_load() -> float:
    """The load M/N above which the replica-symmetric theory has no state near a trace."""
    return _core.hopfield_critical_load()


def hopfield_overlap(load: ArrayLike) -> Any:
    """The Amit–Gutfreund–Sompolinsky overlap at each load M/N: 0 above the critical load."""
    return _each(_core.hopfield_overlap, real, load=load)


def hopfield_bit_error(N: ArrayLike, M: ArrayLike) -> Any:
    """The exact chance that a unit of one of M random traces is unstable. Arguments broadcast."""
    return _each(_core.hopfield_bit_error, whole, N=N, M=M)


def hopfield_exact_recall_load(N: ArrayLike) -> Any:
    """1/(2 log N): for large N, the load below which a given trace is recalled with no wrong bit."""
    return _each(_core.hopfield_exact_recall_load, whole, N=N)


def kanerva_activation(N: ArrayLike, radius: ArrayLike) -> Any:
    """The chance that a random address is within the radius of a given vector. Arguments broadcast."""
    return _each(_core.kanerva_activation, whole, N=N, radius=radius)


def kanerva_radius(N: ArrayLike, M: ArrayLike, locations: ArrayLike) -> Any:
    """The least radius whose activation is at least (2 M locations)^(-1/3). Arguments broadcast."""
    return _each(_core.kanerva_radius, whole, N=N, M=M, locations=locations)


def kanerva_coincidence(N: ArrayLike, radius: ArrayLike, distance: ArrayLike) -> Any:
    """I(D): the share of addresses near both of two vectors at a distance. Arguments broadcast."""
    return _each(_core.kanerva_coincidence, whole, N=N, radius=radius, distance=distance)


def kanerva_limiting_rate(flip: ArrayLike) -> Any:
    """Chou's limit of log M / N in nats, for cues whose bits are flipped with each probability."""
    return _each(_core.kanerva_limiting_rate, real, flip=flip)


def _each(function: Callable[..., float], convert: Callable[[str, object], float], **given: ArrayLike) -> Any:
    """A function of numbers, at each point of the arguments as they broadcast."""

    def evaluate(*arrays: object) -> Any:
        points = np.broadcast(*map(reals, given, arrays))
        found = [function(*map(convert, given, map(float, point))) for point in points]
        return np.reshape(found, points.shape) if points.shape else found[0]

    return at_points(evaluate, *given.values())


def _seed(seed: int) -> int:
    if (number := whole("seed", seed)) < 0:
        raise ValueError(f"seed = {seed} is negative")
    return number


def _cells(name: str, given: ArrayLike) -> NDArray[np.int8]:
    """A cast alone would turn 0.5 into 0 and 257 into 1."""
    array = np.asarray(complete(name, given))
    if array.dtype.kind not in "biuf":
        array = reals(name, array)
    with np.errstate(invalid="ignore"):
        cells: NDArray[np.int8] = np.require(array, np.int8, ["C", "A"])
    if array.dtype != np.int8 and not np.array_equal(cells, array):
        raise ValueError(f"{name} has the component {array[cells != array][0]}, which is not -1, 0 or 1")
    return cells


def _recalled(cues: NDArray[Any], fields: _core.RecalledFields) -> Recalled:
    outputs, passes, settled = fields
    each = cues.shape[:-1]
    return Recalled(outputs.reshape(cues.shape), passes.reshape(each), np.array(settled, bool).reshape(each))
