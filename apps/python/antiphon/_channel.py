"""Channels: the law p(y|u) of a β-node's output y given its input u."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, Union

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Reals, reals, whole

Rows = Callable[[int], ArrayLike]


class OutputLaw(NamedTuple):
    """A law on the outputs: `values[j]` has probability `probabilities[j]`."""

    values: Reals
    probabilities: Reals


class Channel:
    """The law p(y|u), as made by `channel` or `density_channel`.

    A channel never changes, and threads may share it. It keeps the tables that calls build on first use, so
    make it once for many calls. It can be pickled; one from a callable with no cap needs a callable that can.
    """

    __slots__ = ("_native", "_rows")

    def __init__(self, native: _core.Channel, rows: Rows | None = None) -> None:
        self._native = native
        self._rows = rows

    @property
    def name(self) -> str:
        """For a family, a spec that makes the same law; otherwise the name or path it was given."""
        return self._native.name()

    @property
    def is_continuous(self) -> bool:
        """Whether y has a density."""
        return self._native.is_continuous()

    @property
    def last_row(self) -> int | None:
        """The input from which all rows are equal, or the last row of a matrix; None if there is neither."""
        return self._native.last_row()

    @property
    def values(self) -> Reals:
        """The values of the outputs when there are finitely many, or else nothing."""
        return np.array(self._native.values())

    def row(self, u: int) -> OutputLaw:
        """p(·|u). A density comes as masses at the nodes of its quadrature rule."""
        values, probabilities = self._native.row(whole("u", u))
        return OutputLaw(np.array(values), np.array(probabilities))

    def with_values(self, values: ArrayLike) -> Channel:
        """The same law with other output values, which matter to the neuronal and winner rules alone."""
        return Channel(self._native.with_values(reals("values", values).ravel().tolist()), self._rows)

    def __repr__(self) -> str:
        values = self._native.values()
        if values == list(range(len(values))):
            return f"<antiphon.Channel {self.name}>"
        return f"<antiphon.Channel {self.name} with values {np.array2string(self.values, threshold=8)}>"

    def __reduce__(self) -> tuple[Callable[..., Channel], tuple[Any, ...]]:
        matrix = self._native.matrix()
        return _restore, (self.name, matrix, None if matrix else self._rows, self._native.values())


ChannelLike = Union[Channel, str, "os.PathLike[str]"]


def _restore(name: str, matrix: _core.MatrixFields | None, rows: Rows | None, values: list[float]) -> Channel:
    if matrix is not None:
        made = Channel(_core.matrix_channel(matrix, name))
    else:
        made = channel(name) if rows is None else channel(rows, name=name)
    return made if made._native.values() == values else made.with_values(values)


def _from_matrix(source: object, saturate: bool, trials: ArrayLike | None, name: str) -> Channel:
    rows = reals("a channel's matrix", source)
    if rows.ndim != 2:
        raise ValueError(f"a matrix has a row for each u and a column for each y, not shape {rows.shape}")
    counts = [] if trials is None else [whole("trials", n) for n in np.broadcast_to(trials, len(rows))]
    return Channel(_core.matrix_channel((rows.tolist(), [], saturate, counts, False), name))


def _from_frame(frame: Any, saturate: bool, name: str) -> Channel:
    """A DataFrame's labels mean what a file's do, so the same reader takes it."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table")
        frame.to_csv(path)
        try:
            matrix = _core.read_channel(os.fsencode(path), saturate).matrix()
        except ValueError as problem:
            raise type(problem)(str(problem).replace(str(path), f"{name} as CSV")) from None
    assert matrix is not None
    return Channel(_core.matrix_channel(matrix, name))


def _from_callable(rows: Rows, cap: int | None, name: str) -> Channel:
    def row(u: int) -> list[float]:
        return list(reals(f"the row at u = {u}", rows(u)).ravel().tolist())

    return Channel(_core.callable_channel(row, None if cap is None else whole("cap", cap), name), rows)


def _refuse_unused(source: str, **options: object) -> None:
    for option, value in options.items():
        if value is not None and value is not False:
            raise ValueError(f"{option} does not apply to a channel made from {source}")


def channel(
    source: ChannelLike | Rows | ArrayLike,
    *,
    values: ArrayLike | None = None,
    saturate: bool = False,
    cap: int | None = None,
    trials: ArrayLike | None = None,
    name: str | None = None,
) -> Channel:
    """Make a channel.

    `source` is one of these:

    - a spec such as "or:p0=0.05,p1=0.9"; `families()` lists them;
    - the path of a file of measurements;
    - a DataFrame in any layout of such a file, whose index and headings count as the file's would;
    - a matrix of probabilities, with a row for each input u = 0, 1, … and a column for each output;
    - a callable that gives the row of an input u, always over the same outputs.

    `values` gives the outputs other values than 0, 1, ….
    `saturate` lets the last row of a table or matrix hold for all larger inputs, which are otherwise refused.
    `cap` is the input from which a callable's rows stay the same. Rows up to it are read at once; with no
    cap the callable is kept, and is called from any thread as rows are needed.
    `trials` is the number of trials behind each row of a matrix of frequencies, and adds debiased columns.
    `name` labels a matrix or callable in results.
    """
    if isinstance(source, Channel):
        _refuse_unused("another", saturate=saturate, cap=cap, trials=trials, name=name)
        made = source
    elif isinstance(source, (str, os.PathLike)):
        _refuse_unused("a spec or file", cap=cap, trials=trials, name=name)
        read = _core.open_channel if isinstance(source, str) else _core.read_channel
        made = Channel(read(os.fsencode(source), saturate))
    elif hasattr(source, "to_csv"):
        _refuse_unused("a DataFrame", cap=cap, trials=trials)
        made = _from_frame(source, saturate, name or "DataFrame")
    elif callable(source):
        _refuse_unused("a callable", saturate=saturate, trials=trials)
        made = _from_callable(source, cap, name or "callable")
    else:
        _refuse_unused("a matrix", cap=cap)
        made = _from_matrix(source, saturate, trials, name or "matrix")
    return made if values is None else made.with_values(values)


def density_channel(
    pdf: Callable[[float, int], float], *, cap: int, breakpoints: ArrayLike, name: str = "density"
) -> Channel:
    """The channel whose continuous output has density `pdf(y, u)`, the same for all u from `cap` on.

    `breakpoints` are increasing and finite: the two ends of the range of y and, between them, any jumps or
    narrow peaks. A row whose integral is not 1 within 1e-9 is refused. `pdf` is called only here.

    The channel keeps the masses at its quadrature nodes. `error`, `design` and `simulate` work on those, so
    for the density itself their figures are estimates and not bounds.
    """
    points = reals("breakpoints", breakpoints).ravel().tolist()
    return Channel(_core.density_channel(lambda y, u: float(pdf(y, u)), whole("cap", cap), points, name))


def native(given: ChannelLike) -> _core.Channel:
    """The extension's channel, for a call that has no command."""
    return channel(given)._native
